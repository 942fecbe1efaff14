"""Times evaluating, encoding and sampling in pith's shared library and in PyTorch.

Both get the same weights and the same floats, already in memory. Prints a line of JSON for each
call; bench/run makes the table.
"""

import argparse
import ctypes
import json
import os
import statistics
import sys
import time
import timeit
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_size_t, c_uint64, c_void_p
from functools import partial
from pathlib import Path

import torch
from jobs import Settings
from race import SPIN_SECONDS
from runs import idx_file
from torch import Tensor
from torch_training import read_images
from torch_vae import AutoEncoder

Calls = dict[str, Callable[[], object]]
REFERENCE = Settings()
ROUNDS = 5
TORCH_BATCHES = (250, 1000, 10000)  # PyTorch gets whichever is fastest


class Data(ctypes.Structure):
    """pith_data."""

    _fields_ = (
        ("values", c_void_p),
        ("type", c_int),
        ("rows", c_size_t),
        ("features", c_size_t),
        ("stride", c_size_t),
        ("labels", c_void_p),
        ("select", c_void_p),
        ("full_scale", c_double),
        ("reserved", c_uint64 * 4),
    )


def pith_calls(pith: ctypes.CDLL, model: c_void_p, x: Tensor, out: Tensor) -> Calls:
    data, result = byref(Data(x.data_ptr(), 0, *x.shape, full_scale=1)), (c_double * 16)()
    address, seed = c_void_p(out.data_ptr()), c_uint64(1)
    return {
        "eval": partial(pith.pith_evaluate, model, data, 0, seed, result, None),
        "encode": partial(pith.pith_encode, model, data, address, None, None),
        "sample": partial(pith.pith_sample, model, c_size_t(len(x)), None, seed, address, None),
    }


def torch_calls(model: AutoEncoder, x: Tensor, batch: int) -> Calls:
    parts = x.split(batch)
    shapes = [(len(part), REFERENCE.latent) for part in parts]
    return {
        "eval": lambda: sum(model(part).objective.item() for part in parts),
        "encode": lambda: [model.encode(part) for part in parts],
        "sample": lambda: [model.decode(torch.randn(shape)).sigmoid_() for shape in shapes],
    }


def median_seconds(contestants: list[Callable[[], object]], rows: int) -> list[float]:
    """They take turns, pith first. Each turn starts with a call that is not timed."""
    number = max(1, 200 // rows)
    rounds = []
    for _ in range(ROUNDS):
        time.sleep(SPIN_SECONDS if torch.get_num_threads() > 1 else 0)
        rounds.append([timeit.timeit(call, call, number=number) / number for call in contestants])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="libpith.so")
    parser.add_argument("model", type=Path, help="a file of the reference model")
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--limit", type=int, help="rows")
    args = parser.parse_args()
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    torch.set_flush_denormal(True)
    pith, handle = ctypes.CDLL(args.library), c_void_p()
    if pith.pith_load(bytes(args.model), None, byref(handle), None):
        sys.exit(f"pith cannot load {args.model}")
    model = AutoEncoder(REFERENCE).load(args.model).eval()
    images = read_images(idx_file(args.mnist, "t10k"), args.limit)
    out = torch.empty_like(images)

    for x in (images, images[:1]):
        calls = pith_calls(pith, handle, x, out)
        if any(calls[name]() for name in ("eval", "sample", "encode")):
            sys.exit("a call of pith failed")
        codes = out.flatten()[: len(x) * REFERENCE.latent].reshape(len(x), -1)
        torch.testing.assert_close(codes, model.encode(x), atol=1e-4, rtol=1e-4)
        peers = [torch_calls(model, x, batch) for batch in {min(n, len(x)) for n in TORCH_BATCHES}]
        for name in calls:
            own, *others = median_seconds([each[name] for each in (calls, *peers)], len(x))
            print(json.dumps({"call": name, "rows": len(x), "pith": own, "torch": min(others)}))


if __name__ == "__main__":
    with torch.inference_mode():
        main()
