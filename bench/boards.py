"""Models a training step of the reference job on the boards' cores, and its memory traffic.

    python3 bench/boards.py MNIST

Needs a release build with -DPITH_BUILD_BENCH=ON, and Debian's qemu-user, llvm-19 and valgrind.
Every figure is modelled, not measured. Exits 1 if pith misses a target.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from block_model import Block, add_cycles, cycles_by_function, trace
from runs import FOLDER, against_target, idx_file, idx_values, print_header, print_row, run_pith

ROOT = FOLDER.parent
BATCH_BYTES = 128 * 784
# Each core's table, and the least speed-up of pith's step over OpenBLAS's products.
CORES = {"cortex-a57": ("neon", 1.5), "cortex-a53": ("neon-inorder", 1.0)}
OPENBLAS_KERNELS = ("CORTEXA57", "CORTEXA53", "ARMV8")  # it gets whichever is fastest
# Cachegrind's first and last levels, as bytes, ways and bytes in a line.
CACHES = {
    "Pi 3, Zero 2 W": ("32768,4,64", "524288,16,64"),
    "Pi 4": ("32768,2,64", "1048576,16,64"),
    "Pi 5": ("65536,4,64", "2097152,16,64"),
}


def build_for_board(scratch: Path) -> tuple[list[object], Path]:
    """How QEMU starts pith's traced program, and OpenBLAS's."""
    openblas, products = ROOT / "build-sysroots/pi64-openblas", scratch / "products"
    libraries = "usr/lib/aarch64-linux-gnu/openblas-serial"
    commands: list[list[object]] = [
        ["toolchains/sysroot", "pi64"],
        ["toolchains/sysroot", "pi64", openblas, "libopenblas-serial-dev"],
        ["cmake", "--preset", "pi64", "-DPITH_BUILD_BENCH=ON"],
        ["cmake", "--build", "build-pi64", "--target", "bench_traced_step"],
        [
            *("aarch64-linux-gnu-gcc", "-O2", "-static", "bench/traced_products.c", "-o", products),
            f"-I{openblas / libraries.replace('lib', 'include', 1)}",
            *(openblas / libraries / "libopenblas.a", "-lm"),
        ],
    ]
    for command in commands:
        subprocess.check_call(list(map(str, command)), cwd=ROOT, stdout=sys.stderr)
    return [
        "-L",
        ROOT / "build-sysroots/pi64",
        ROOT / "build-pi64/bench/bench_traced_step",
    ], products


def cycles(blocks: list[Block], core: str) -> int:
    add_cycles(blocks, core)
    return sum(cycles_by_function(blocks).values())


def compare_steps(model: Path, pixels: bytes, scratch: Path) -> bool:
    """Returns whether pith meets its targets."""
    pith, products = build_for_board(scratch)
    peers = {
        kernel: trace(["-E", f"OPENBLAS_CORETYPE={kernel}", products], "cortex-a57")
        for kernel in OPENBLAS_KERNELS
    }
    columns = [f"OpenBLAS, {kernel}" for kernel in peers]
    print_header("million cycles", "table", "pith's step", *columns, "speed-up", "pith's largest")
    met = True
    for core, (isa, target) in CORES.items():
        blocks = trace([*pith, model, isa, 1], core, pixels[:BATCH_BYTES])
        own, *others = (cycles(each, core) for each in (blocks, *peers.values()))
        largest = cycles_by_function(blocks).most_common(5)
        print_row(
            core,
            isa,
            *(f"{count / 1e6:.1f}" for count in (own, *others)),
            against_target(min(others) / own, target),
            ", ".join(f"{name} {count / 1e6:.1f}" for name, count in largest),
        )
        met &= min(others) / own >= target
    return met


def missed_bytes(command: list[object], pixels: bytes, caches: tuple[str, str]) -> list[int]:
    """What the first level and the last had to fetch."""
    options = ["--cache-sim=yes", f"--D1={caches[0]}", f"--LL={caches[1]}"]
    valgrind = ["valgrind", "--tool=cachegrind", "--cachegrind-out-file=/dev/null", *options]
    done = subprocess.run(
        [*valgrind, *map(str, command)], input=pixels, capture_output=True, check=True
    )
    counts = re.findall(r"(?:D1 |LLd) misses: +([\d,]+)", done.stderr.decode())
    return [64 * int(count.replace(",", "")) for count in counts]


def report_traffic(program: Path, model: Path, pixels: bytes) -> None:
    """The portable table has NEON's four lanes. Two runs differ by two steps."""
    print_header("MB fetched in a step", "into L1", "from memory")
    for board, caches in CACHES.items():
        short, long = (
            missed_bytes([program, model, "portable", steps], pixels[: steps * BATCH_BYTES], caches)
            for steps in (1, 3)
        )
        print_row(board, *(f"{(b - a) / 2e6:.1f}" for a, b in zip(short, long, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path, help="the folder of MNIST's four files")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    args = parser.parse_args()
    pixels = idx_values(idx_file(args.mnist))
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.safetensors")  # trained, for a true share of zeros
        run_pith(args.build / "pith", "train", args.mnist, "-o", model, "--epochs", 3)
        met = compare_steps(model, pixels, Path(scratch))
        report_traffic(args.build / "bench/bench_traced_step", model, pixels)
    sys.exit(not met)


if __name__ == "__main__":
    main()
