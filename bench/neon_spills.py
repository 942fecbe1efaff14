"""Checks that the inner loops of the NEON products keep their sums in registers.

    python3 bench/neon_spills.py [--verbose]

Compiles each NEON table for 64 and 32 bits, with GCC and Clang. Exits 1 if such a loop spills.
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from runs import print_header, print_row

ROOT = Path(__file__).resolve().parents[1]
BOARDS = ("pi64", "pi32")
COMPILERS = ("gcc", "clang")
TABLES = ("neon", "neon_inorder")
DENSE, MASKS, LISTS = "dense", "over masks", "over lists"

BRANCH = re.compile(r"(?:b|b\.?[a-z]{2}|[ct]bn?z)(?:\.w)?\s.*?(\.L\w+)$")
NEVER_FALLS_THROUGH = re.compile(r"(?:b|br|bx|ret|tb[bh])(?:\.w)?(?:\s|$)|pop.*\bpc\b")
MULTIPLY = re.compile(r"(?:fmla|fmul)\s+v\d+\.4s|v(?:fma|mul)\.f32\s+q")
OTHER_MATHEMATICS = re.compile(r"f(?:sub|div|sqrt|cm|max|min|abs)|v(?:sub|r|c|max|min|abs)|bl\s")

Graph = defaultdict[int, set[int]]


@dataclass
class Loop:
    lines: list[str]

    def count(self, pattern: str | re.Pattern[str]) -> int:
        return sum(bool(re.match(pattern, line)) for line in self.lines)

    @property
    def spills(self) -> list[str]:
        return [line for line in self.lines if re.search(r"\bsp\b|\[x29, #-", line)]

    @property
    def kind(self) -> str | None:
        """Known by what it does, since inlining leaves no names."""
        if not self.count(MULTIPLY) or not self.count("v?ld") or self.count(OTHER_MATHEMATICS):
            return None
        if self.count("clz"):
            return MASKS
        if self.count("ldu?rh"):  # a non-zero's offset
            return LISTS
        return None if self.count(r"v?st(?!.*\bsp\b)|fadd|vadd\.f") else DENSE


def assembly(board: str, compiler: str, table: str) -> str:
    """A table, compiled with the flags of the board's build."""
    with tempfile.TemporaryDirectory() as build:
        options = ["-B", build, "-DPITH_BUILD_IO=OFF", "-DPITH_BUILD_TESTS=OFF"]
        if compiler == "clang":
            options.append("-DCMAKE_C_COMPILER=clang")
        subprocess.check_output(["cmake", "--preset", board, *options], cwd=ROOT)
        commands = json.loads(Path(build, "compile_commands.json").read_text())
    entry = next(c for c in commands if c["file"].endswith(f"arch/{table}/kernels.c"))
    words = shlex.split(entry["command"])
    words[words.index("-o") + 1] = "-"
    words[words.index("-c")] = "-S"
    return subprocess.check_output(words, text=True)


def basic_blocks(text: str) -> tuple[list[list[str]], Graph]:
    """The straight runs of instructions, and which may follow each."""
    blocks: list[list[str]] = [[]]
    labels = {}
    for raw in text.splitlines():
        line = re.sub(r"\s*(//|@).*", "", raw).strip()
        if line.endswith(":"):
            if blocks[-1]:
                blocks.append([])
            labels[line[:-1]] = len(blocks) - 1
        elif line and not line.startswith((".", "#")):
            blocks[-1].append(line)
            if BRANCH.match(line) or NEVER_FALLS_THROUGH.match(line):
                blocks.append([])
    after: Graph = defaultdict(set)
    for index, lines in enumerate(blocks[:-1]):
        if branch := BRANCH.match(lines[-1]):
            after[index].add(labels[branch[1]])
        if not NEVER_FALLS_THROUGH.match(lines[-1]):
            after[index].add(index + 1)
    return blocks, after


def reached(start: int, edges: Graph, within: set[int]) -> set[int]:
    found: set[int] = set()
    frontier = {start}
    while frontier := {b for a in frontier for b in edges[a] if b in within} - found:
        found |= frontier
    return found


def inner_loops(text: str) -> list[Loop]:
    """Each loop that holds no other, with both sides of any branch inside it."""
    blocks, after = basic_blocks(text)
    before: Graph = defaultdict(set)
    for block, successors in after.items():
        for successor in successors:
            before[successor].add(block)

    def search(left: set[int]) -> list[Loop]:
        loops = []
        while left:
            start = min(left)
            cycle = reached(start, after, reached(start, before, left))
            left -= cycle | {start}
            if cycle:
                entries = {block for block in cycle if before[block] - cycle} or {start}
                whole = Loop([line for block in sorted(cycle) for line in blocks[block]])
                loops += search(cycle - entries) or [whole]
        return loops

    return search(set(range(len(blocks))))


def report(build: tuple[str, ...], text: str) -> list[str]:
    """Prints a row for each kind of loop, and returns the faults."""
    faults = []
    loops = inner_loops(text)
    for kind in (DENSE, MASKS, LISTS):
        family = [loop for loop in loops if loop.kind == kind]
        spilling = [loop for loop in family if loop.spills]
        print_row(*build, kind, f"{len(spilling)} of {len(family)}")
        if "--verbose" in sys.argv and spilling:
            print(*spilling[0].lines, sep="\n")
        if spilling or not family:
            faults.append(f"{' '.join(build)}, {kind}: {'a loop spills' if family else 'no loop'}")
    return faults


def main() -> None:
    for board in BOARDS:
        subprocess.check_call([ROOT / "toolchains/sysroot", board])
    builds = list(product(BOARDS, COMPILERS, TABLES))
    with ThreadPoolExecutor() as pool:
        texts = list(pool.map(lambda build: assembly(*build), builds))
    print_header("board", "compiler", "table", "product", "loops that spill")
    faults = [f for build, text in zip(builds, texts, strict=True) for f in report(build, text)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
