"""Cycles of an AArch64 program between two calls of its function `mark`, by a model.

QEMU says which basic blocks ran and how often, and llvm-mca how long each takes if repeated.
Neither knows of caches or mispredicted branches.
"""

import re
import subprocess
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

ITERATIONS = 50
BRANCHES = 0b101  # bits 26 to 28 of every branch and system instruction
# Counting ten million lines takes awk a fraction of Python's time.
COUNT_BLOCKS = """
/^Trace/ { if ($NF == "mark") inside = !inside; else if (inside) runs[$4 " " $5]++; next }
{ print }
END { for (block in runs) print "ran", runs[block], block }
"""
RAN = re.compile(r"^ran (\d+) \[\w+/(\w+)/\S+ (\S*)$", re.MULTILINE)
TRANSLATED = re.compile(r"^IN:.*\n((?:0x\w+:.*\n)+)", re.MULTILINE)
# llvm-mca charges a call 100 cycles for its callee, whose blocks are counted here anyway.
CALL = re.compile(r"^\s*(?:bl|blr|svc)\s.*", re.MULTILINE)


@dataclass
class Block:
    function: str
    runs: int
    opcodes: list[int]
    text: str = ""
    cycles: float = 0  # of one run


def join_split_blocks(blocks: dict[int, Block]) -> None:
    """QEMU also ends a block where a page does, or where it grows long. `blocks` is by address."""
    for address, block in sorted(blocks.items()):
        while block.runs and block.opcodes[-1] >> 26 & 7 != BRANCHES:
            rest = blocks[address + 4 * len(block.opcodes)]
            block.opcodes = block.opcodes + rest.opcodes
            rest.runs -= block.runs


def trace(command: Sequence[object], cpu: str, stdin: bytes = b"") -> list[Block]:
    """`command` starts with QEMU's own options."""
    with subprocess.Popen(
        ["awk", COUNT_BLOCKS], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as counter:
        qemu = ["qemu-aarch64", "-cpu", cpu, "-d", "in_asm,exec,nochain", "-D", "/dev/stdout"]
        with ThreadPoolExecutor() as pool:
            assert counter.stdin and counter.stdout
            output = pool.submit(counter.stdout.read)
            with counter.stdin:
                subprocess.run(
                    [*qemu, *map(str, command)], input=stdin, stdout=counter.stdin, check=True
                )
            log = output.result()
    opcodes = {}
    for lines in TRANSLATED.findall(log):
        fields = [line.split() for line in lines.splitlines()]
        opcodes[int(fields[0][0].rstrip(":"), 16)] = [int(words[1], 16) for words in fields]
    blocks = {
        int(at, 16): Block(name, int(runs), opcodes[int(at, 16)])
        for runs, at, name in RAN.findall(log)
    }
    join_split_blocks(blocks)
    return [block for block in blocks.values() if block.runs]


def disassemble(blocks: list[Block]) -> None:
    words = [word.to_bytes(4, "little") for block in blocks for word in block.opcodes]
    text = subprocess.check_output(
        ["llvm-mc-19", "--disassemble", "-triple=aarch64"],
        input="\n".join(" ".join(map(hex, word)) for word in words),
        text=True,
    )
    lines = [line for line in text.splitlines() if not line.strip().startswith(".")]
    assert len(lines) == len(words)
    remaining = iter(lines)
    for block in blocks:
        block.text = CALL.sub("b #4", "\n".join(next(remaining) for _ in block.opcodes))


def add_cycles(blocks: list[Block], cpu: str) -> None:
    disassemble(blocks)
    regions = "".join(f"# LLVM-MCA-BEGIN\n{block.text}\n# LLVM-MCA-END\n" for block in blocks)
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={ITERATIONS}"]
    command += ["-instruction-info=false", "-resource-pressure=false"]
    report = subprocess.run(command, input=regions, text=True, capture_output=True, check=True)
    totals = re.findall(r"Total Cycles:\s+(\d+)", report.stdout)
    for block, total in zip(blocks, totals, strict=True):
        block.cycles = int(total) / ITERATIONS


def cycles_by_function(blocks: list[Block]) -> Counter[str]:
    cycles: Counter[str] = Counter()
    for block in blocks:
        cycles[block.function.partition(".")[0] or "libraries"] += round(block.runs * block.cycles)
    return cycles
