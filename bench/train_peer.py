"""Trains one job in one peer: an epoch for each line of input, answered by a line of JSON."""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from typing import Any

from jobs import Settings
from runs import idx_values

PEERS = ("jax", "torch-tuned", "torch-plain", "torch-compile")


def read_rows(path: Path, settings: Settings, rows: int | None) -> tuple[Any, int]:
    """An IDX file's images or a .npy file's standardised table, and what to divide them by."""
    import numpy as np

    if path.suffix == ".npy":
        table = np.load(path)[:rows]
        return (table - table.mean(0)) / table.std(0), 1
    return np.frombuffer(idx_values(path), np.uint8).reshape(-1, settings.features)[:rows], 255


def prepare(peer: str, settings: Settings, rows: Any, full_scale: int) -> Callable[[], float]:
    """Imports only the peer that runs, so that no other's threads or memory count against it."""
    if peer == "jax":
        from jax_training import jax_epoch

        return jax_epoch(settings, rows, full_scale)

    import torch
    from torch_training import torch_epoch

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.manual_seed(1)
    return torch_epoch(settings, torch.tensor(rows) / full_scale, style=peer.removeprefix("torch-"))


def timed(epoch: Callable[[], float]) -> dict[str, float]:
    start = time.perf_counter()
    return {"loss": epoch(), "seconds": time.perf_counter() - start}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("data", type=Path, help="an IDX or .npy file")
    parser.add_argument("--settings", type=json.loads, default={}, help="JSON; see jobs.Settings")
    parser.add_argument("--limit", type=int, help="rows")
    args = parser.parse_args()
    settings = Settings(**args.settings)
    epoch = prepare(args.peer, settings, *read_rows(args.data, settings, args.limit))
    for _ in sys.stdin:
        result = timed(epoch) | {"peak_mib": getrusage(RUSAGE_SELF).ru_maxrss / 1024}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
