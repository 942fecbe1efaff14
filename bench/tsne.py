"""Times t-SNE of a model's codes in pith, scikit-learn and openTSNE, and scores each map.

pith's time is that of the whole command, with reading and encoding the data. The peers get the
codes in memory. All use perplexity 30, a PCA start and their own default schedule.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openTSNE
import sklearn.manifold
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

Points = NDArray[np.float32]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", help="the command-line tool")
    parser.add_argument("data", help="MNIST's folder")
    parser.add_argument("--model", help="default: the reference job, trained here")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--no-peers", action="store_true")
    return parser.parse_args()


def compare(options: argparse.Namespace, folder: Path) -> None:
    def pith(*words: str | Path) -> None:
        command = [options.pith, *words, "--quiet", "--threads", str(options.threads)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def pith_array(command: str, *flags: str) -> Points:
        pith(command, model, options.data, *flags, "-o", folder / "out.npy")
        return np.load(folder / "out.npy")

    def measure(name: str, make_map: Callable[[], Points]) -> float:
        start = time.perf_counter()
        xy = np.asarray(make_map())
        seconds = time.perf_counter() - start
        trust = sklearn.manifold.trustworthiness(codes, xy, n_neighbors=10)
        print(f"| {name} | {seconds:.2f} | {trust:.4f} |", flush=True)
        return seconds

    model = options.model or folder / "model.safetensors"
    if not options.model:
        pith("train", options.data, "-o", model)
    codes = pith_array("encode")
    print(f"{len(codes)} codes of {codes.shape[1]} units, {options.threads} threads\n")
    print("| t-SNE | seconds | trustworthiness |\n|---|---|---|")
    own = measure("pith", lambda: pith_array("project", "--method", "tsne"))
    if not options.no_peers:
        settings = {"n_jobs": options.threads, "random_state": 0}
        peers = [
            measure("scikit-learn", lambda: sklearn.manifold.TSNE(**settings).fit_transform(codes)),
            measure("openTSNE", lambda: openTSNE.TSNE(**settings).fit(codes)),
        ]
        print(f"\npith is {min(peers) / own:.1f}x as fast as the faster peer.")

    start = time.perf_counter()
    pith("report", model, options.data, "-o", folder / "report.html")
    print(f"The whole report takes {time.perf_counter() - start:.2f} s.")


def main() -> None:
    options = parse_arguments()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(options.threads):
        compare(options, Path(folder))


if __name__ == "__main__":
    main()
