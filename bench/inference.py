"""Times inference in pith's shared library and in its peers.

All get the same weights and the same floats, already in memory. Prints a line of JSON for each
call; bench/run makes the table.
"""

import argparse
import json
import math
import os
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from inference_peers import PEERS, Call, Run
from jobs import Settings
from library import Model
from race import SPIN_SECONDS
from torch import Tensor
from torch_vae import AutoEncoder
from train_peer import read_rows

ROUNDS = 7
BATCHES = (10, 25, 100, 500, 2000)  # a peer gets whichever is fastest


def seconds_of(run: Callable[[], object], rows: int) -> float:
    """A short call is repeated, after one that is not timed."""
    time.sleep(SPIN_SECONDS if torch.get_num_threads() > 1 else 0)
    number = max(1, 300 // rows)
    return timeit.timeit(run, run if number > 1 else "pass", number=number) / number


def at_best_batch(peer: str, call: Call, x: Tensor) -> Run:
    trial = x[: BATCHES[-1]]

    def seconds(batch: int) -> float:
        return min(timeit.repeat(PEERS[peer](call, list(trial.split(batch))), number=1, repeat=3))

    best = min({math.gcd(batch, len(x)) for batch in BATCHES}, key=seconds)
    return PEERS[peer](call, list(x.split(best)))


def check_results(name: str, own: Tensor, peer: Run) -> None:
    """Samples and losses rest on each one's own draws, and scores agree only on average."""
    theirs = np.concatenate([np.ravel(batch) for batch in peer()])
    ours = own.numpy().ravel()[: len(theirs)]
    if name in ("encode", "reconstruct"):
        np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=1e-4)
    elif name == "score" and len(theirs) > 1000:
        np.testing.assert_allclose(np.median(ours - theirs), 0, atol=1)


def compare(pith: Model, call: Call, x: Tensor) -> dict[str, float]:
    """They take turns."""
    out = torch.zeros_like(x)
    own = pith.call(call.name, x, out)
    if own():
        sys.exit(f"pith_{call.name} failed")
    names = [name for name in PEERS if name != "JAX" or call.name == "score"]
    peers = {name: at_best_batch(name, call, x) for name in names}
    for peer in peers.values():
        check_results(call.name, out, peer)
    runs = {"pith": own, **peers}
    rounds = [[seconds_of(run, len(x)) for run in runs.values()] for _ in range(ROUNDS)]
    return dict(zip(runs, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="libpith.so")
    parser.add_argument("model", type=Path)
    parser.add_argument("data", type=Path, help="an IDX or .npy file")
    parser.add_argument("--settings", type=json.loads, default={}, help="JSON; see jobs.Settings")
    parser.add_argument("--calls", nargs="+", default=["reconstruct"])
    parser.add_argument("--isa", default="auto")
    parser.add_argument("--limit", type=int, default=10000, help="rows")
    args = parser.parse_args()
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_flush_denormal(True)
    settings = Settings(**args.settings)
    pith = Model(args.library, args.model, args.isa)
    model = AutoEncoder(settings).load(args.model).eval().requires_grad_(False)
    model = model.to(memory_format=torch.channels_last)
    values, full_scale = read_rows(args.data, settings, args.limit)
    rows = torch.tensor(values) / full_scale
    for name in args.calls:
        for x in (rows[:1], rows):
            seconds = compare(pith, Call(model, name).eval(), x)
            print(json.dumps({"call": name, "rows": len(x), "seconds": seconds}), flush=True)


if __name__ == "__main__":
    main()
