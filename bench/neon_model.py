"""Model the NEON products' inner loops with llvm-mca, and check them for spills.

    python3 bench/neon_model.py [--verbose]

Needs Debian's clang and llvm-19. The figures are modelled, not measured: llvm-mca knows nothing of
caches or mispredicted branches. Exits 1 if the dense loop misses its target or a loop spills.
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

ROOT = Path(__file__).resolve().parents[1]
BOARDS = ("pi64", "pi32")
COMPILERS = ("gcc", "clang")
CPUS = ("cortex-a57", "cortex-a53")  # each peaks at one four-lane multiply-add a cycle
DENSE, SKIPPING, FUSED = "dense", "zero-skipping", "zero-skipping, fused"
TARGET = 0.85  # of peak, for the dense loop on the Cortex-A57
ITERATIONS = 200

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
    def multiplies(self) -> int:
        return self.count(MULTIPLY)

    @property
    def spills(self) -> list[str]:
        return [line for line in self.lines if re.search(r"\bsp\b|\[x29, #-", line)]

    @property
    def kind(self) -> str | None:
        """Known by what it does, since inlining leaves no names."""
        if not self.multiplies or not self.count("v?ld") or self.count(OTHER_MATHEMATICS):
            return None
        stores = self.count(r"v?st(?!.*\bsp\b)")
        if self.count("clz"):
            return FUSED if stores else SKIPPING
        return None if stores or self.count(r"fadd|vadd\.f") else DENSE


def assembly(board: str, compiler: str) -> str:
    """The NEON table, compiled with the flags of the board's build."""
    with tempfile.TemporaryDirectory() as build:
        options = ["-B", build, "-DPITH_BUILD_IO=OFF", "-DPITH_BUILD_TESTS=OFF"]
        if compiler == "clang":
            options.append("-DCMAKE_C_COMPILER=clang")
        subprocess.check_output(["cmake", "--preset", board, *options], cwd=ROOT)
        commands = json.loads(Path(build, "compile_commands.json").read_text())
    entry = next(c for c in commands if c["file"].endswith("arch/neon/kernels.c"))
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


def share_of_peak(loop: Loop, cpu: str) -> float:
    command = ["llvm-mca-19", "-mtriple=aarch64", f"-mcpu={cpu}", f"-iterations={ITERATIONS}"]
    report = subprocess.check_output([*command, "-json"], input="\n".join(loop.lines), text=True)
    cycles = json.loads(report)["CodeRegions"][0]["SummaryView"]["TotalCycles"]
    return loop.multiplies * ITERATIONS / cycles


def report(board: str, compiler: str, text: str) -> list[str]:
    """Prints a row for the largest loop of each kind, and returns the faults."""
    faults = []
    loops = inner_loops(text)
    for kind in (DENSE, SKIPPING, FUSED):
        name = f"{board} {compiler} {kind}"
        family = [loop for loop in loops if loop.kind == kind]
        if not family:
            faults.append(f"{name}: no such loop was found")
            continue
        # Of the tiles with most sums, the widest has fewest loads and does most of the work.
        largest = max(family, key=lambda loop: (loop.multiplies, -loop.count("v?ld")))
        spilling = [loop for loop in family if loop.spills]
        shares = [share_of_peak(largest, cpu) for cpu in CPUS] if board == "pi64" else []
        figures = [f"{share:.0%}" for share in shares] or ["" for _ in CPUS]
        cells = [board, compiler, kind, largest.multiplies, f"{len(spilling)} of {len(family)}"]
        print("|", " | ".join(map(str, [*cells, *figures])), "|")
        if "--verbose" in sys.argv:
            print(*("\n".join([*loop.lines, ""]) for loop in [largest, *spilling[:1]]), sep="\n")
        if spilling:
            faults.append(f"{name}: a loop spills")
        if kind == DENSE and shares and shares[0] < TARGET:
            faults.append(f"{name}: below {TARGET:.0%} of peak")
    return faults


def main() -> None:
    for board in BOARDS:
        subprocess.check_call([ROOT / "toolchains/sysroot", board])
    builds = list(product(BOARDS, COMPILERS))
    with ThreadPoolExecutor() as pool:
        texts = list(pool.map(lambda build: assembly(*build), builds))
    print("| build | compiler | loop | multiply-adds | loops that spill |", " | ".join(CPUS), "|")
    print("|---" * (5 + len(CPUS)) + "|")
    faults = [f for build, text in zip(builds, texts, strict=True) for f in report(*build, text)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
