"""Times loading CSV files in pith and in pandas, at two sizes.

    python bench/csv_load.py build/pith

pith's time is the whole run of `pith plan FILE`, which loads the table; pandas' is the call of
`read_csv` alone. Memory is the peak of each process, and never reads below this script's own.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

PANDAS = """
import sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1], sep=sys.argv[2], decimal=sys.argv[3])
print(time.perf_counter() - start)
"""

# A process's peak memory starts from its parent's, so the tables are made in a child.
MAKE = """
import sys, numpy, pandas
kind, rows, path = sys.argv[1], int(sys.argv[2]), sys.argv[3]
random = numpy.random.default_rng(0)
if kind == "pixels":
    lit = random.random((rows, 784)) < 0.2
    table = pandas.DataFrame(lit * random.integers(256, size=lit.shape)).add_prefix("p")
else:
    table = pandas.DataFrame(random.normal(size=(rows, 20)).astype("f4")).add_prefix("f")
if kind == "sensor log":
    table = (table * 20).round(2).mask(random.random(table.shape) < 0.01)
    table.insert(0, "time", pandas.date_range("2024-01-01", periods=rows, freq="s"))
    table.insert(1, "site", random.choice(["north hall", "yard"], rows))
table.to_csv(path, index=False, sep=sys.argv[4], decimal=sys.argv[5])
"""

# Name: rows of the smaller file, delimiter, decimal mark, pith's flags.
TABLES: dict[str, tuple[int, str, str, list[str]]] = {
    "floats": (30_000, ",", ".", []),
    "sensor log": (30_000, ";", ",", []),
    "pixels": (3_000, ",", ".", ["--shape", "28x28"]),
}


def run(command: list[str]) -> tuple[str, float, float]:
    """The command's output, its seconds and its peak MiB."""
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as child:
        assert child.stdout is not None
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return output, time.perf_counter() - start, usage.ru_maxrss / 1024


def time_pith(command: list[str]) -> tuple[float, float]:
    _, seconds, peak = run(command)
    return seconds, peak


def time_pandas(arguments: list[str]) -> tuple[float, float]:
    output, _, peak = run([sys.executable, "-c", PANDAS, *arguments])
    return float(output), peak


def best(
    timer: Callable[[list[str]], tuple[float, float]], arguments: list[str]
) -> tuple[float, float]:
    return min(timer(arguments) for _ in range(3))


def repeat_rows(small: Path, large: Path) -> None:
    with small.open("rb") as source, large.open("wb") as out:
        out.write(source.readline())
        body = source.tell()
        for _ in range(10):
            source.seek(body)
            out.writelines(source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", help="the path of the pith command")
    pith = parser.parse_args().pith
    print("| table | rows | MB | pith s | pandas s | ratio | pith MiB | pandas MiB |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        for name, (rows, delimiter, mark, flags) in TABLES.items():
            run([sys.executable, "-c", MAKE, name, str(rows), str(small), delimiter, mark])
            repeat_rows(small, large)
            for path, count in ((small, rows), (large, 10 * rows)):
                own, own_peak = best(time_pith, [pith, "plan", str(path), *flags])
                peer, peer_peak = best(time_pandas, [str(path), delimiter, mark])
                print(
                    f"| {name} | {count:,} | {path.stat().st_size / 1e6:.0f} | {own:.3f} "
                    f"| {peer:.3f} | {peer / own:.1f}x | {own_peak:.0f} | {peer_peak:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
