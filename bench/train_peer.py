"""Trains one job in one peer: an epoch for each line of input, answered by a line of JSON."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from resource import RUSAGE_SELF, getrusage

from jobs import Settings
from runs import idx_values

PEERS = ("jax", "torch-tuned", "torch-plain", "torch-compile")


def prepare(peer: str, settings: Settings, images: Path, rows: int | None) -> Callable[[], float]:
    """Imports only the peer that runs, so that no other's threads or memory count against it."""
    if peer == "jax":
        from jax_training import jax_epoch

        return jax_epoch(settings, idx_values(images), rows)

    import torch
    from torch_training import read_images, torch_epoch

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.manual_seed(1)
    return torch_epoch(settings, read_images(images, rows), style=peer.removeprefix("torch-"))


def timed(epoch: Callable[[], float]) -> dict[str, float]:
    start = time.perf_counter()
    return {"loss": epoch(), "seconds": time.perf_counter() - start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("images", type=Path, help="an IDX file")
    parser.add_argument("--settings", type=json.loads, default={}, help="JSON; see jobs.Settings")
    parser.add_argument("--limit", type=int, help="rows")
    args = parser.parse_args()
    epoch = prepare(args.peer, Settings(**args.settings), args.images, args.limit)
    for _ in sys.stdin:
        result = timed(epoch) | {"peak_mib": getrusage(RUSAGE_SELF).ru_maxrss / 1024}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
