"""Running pith's command and the peers' scripts, and finding their data."""

import dataclasses
import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
# The peers' own switches for AVX2. They leave some products on AVX-512: see hide_avx512.c.
AVX2_ONLY = {
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
IDX_HEADER_BYTES = {"images": 16, "labels": 8}


@dataclasses.dataclass
class Run:
    """A finished process that printed a line of JSON for each result."""

    lines: list[dict[str, Any]]
    first_line_seconds: float
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float  # never below this process's own size, which a child inherits


def on_cores(command: Sequence[object], cores: int | None) -> list[str]:
    """With `cores`, the command is held to that many, the same ones every time."""
    chosen = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    return ["taskset", "--cpu-list", chosen, *map(str, command)]


def run(command: Sequence[object], cores: int | None = None) -> Run:
    words = on_cores(command, cores)
    start = time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout
        timed = [(time.perf_counter() - start, json.loads(line)) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(words)}")
    return Run(
        lines=[line for _, line in timed],
        first_line_seconds=timed[0][0],
        wall_seconds=time.perf_counter() - start,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        peak_mib=usage.ru_maxrss / 1024,
    )


def run_pith(pith: Path, *arguments: object, cores: int | None = None) -> Run:
    threads = ["--threads", cores] if cores else []
    return run([pith.resolve(), *arguments, *threads, "--json", "--quiet"], cores)


def idx_file(folder: Path, split: str = "train", kind: str = "images") -> Path:
    """`split` is train or t10k, in a folder laid out as MNIST's."""
    for path in sorted(folder.glob(f"{split}-{kind}*")):
        return path
    sys.exit(f"{folder} has no {split}-{kind} file")


def idx_values(path: Path, kind: str = "images") -> bytes:
    raw = path.read_bytes()
    return (gzip.decompress(raw) if path.suffix == ".gz" else raw)[IDX_HEADER_BYTES[kind] :]


def against_target(ratio: float, target: float | None) -> str:
    verdict = f" (target {target}x{', MISSED' * (ratio < target)})" if target else ""
    return f"{ratio:.2f}x{verdict}"


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_header(*cells: str) -> None:
    """Starts a Markdown table."""
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
