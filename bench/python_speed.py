"""Times the installed Python package: `fit` beside the pith command, and inference beside PyTorch.

Exits 1 if `fit` and the command write different model files.
"""

import argparse
import gzip
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pith
import torch
from jobs import Settings
from numpy.typing import NDArray
from torch_vae import AutoEncoder

Images = NDArray[np.uint8]
EPOCHS, ROUNDS = 3, 6


def command_epochs(command: Path, data: Path, threads: int, model: Path) -> list[float]:
    flags = f"--epochs {EPOCHS} --threads {threads} --json --quiet --force".split()
    lines = subprocess.check_output([command, "train", data, "-o", model, *flags]).splitlines()
    return [json.loads(line)["seconds"] for line in lines][1:]


def package_epochs(images: Images, threads: int, model: Path) -> list[float]:
    """From one callback to the next, so that all of the package's overhead counts."""
    ends: list[float] = []
    vae = pith.VAE(epochs=EPOCHS, threads=threads)
    vae.fit(images, callback=lambda _: ends.append(time.perf_counter())).save(model)
    return list(np.diff(ends))


def compare_training(command: Path, data: Path, images: Images, threads: int, model: Path) -> None:
    theirs, ours, other = [], [], model.with_stem("command")
    for _ in range(ROUNDS):
        theirs += command_epochs(command, data, threads, other)
        ours += package_epochs(images, threads, model)
        if model.read_bytes() != other.read_bytes():
            sys.exit("fit and the command wrote different files")
    for name, summary in (("median", statistics.median), ("fastest", min)):
        command_time, fit_time = summary(theirs), summary(ours)
        gap = fit_time / command_time - 1
        print(f"{name} epoch: command {command_time:.3f} s, fit {fit_time:.3f} s ({gap:+.1%})")
    print("the files are identical")


def microseconds(call: Callable[[], Any], calls: int) -> float:
    return min(timeit.repeat(call, number=calls, repeat=7)) / calls * 1e6


def compare_inference(vae: pith.VAE, peer: AutoEncoder, images: Images) -> None:
    """Both sides get the same float32 rows, scaled beforehand."""
    x = images.reshape(len(images), -1) / np.float32(255)
    tensor, rows = torch.from_numpy(x), len(x)
    np.testing.assert_allclose(vae.transform(x), peer.encode(tensor).numpy(), atol=1e-4)
    pairs: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "transform": (lambda: vae.transform(x), lambda: peer.encode(tensor)),
        "reconstruct": (
            lambda: vae.reconstruct(x),
            lambda: peer.decode(peer.encode(tensor)).sigmoid_(),
        ),
        "sample": (
            lambda: vae.sample(rows),
            lambda: peer.decode(torch.randn(rows, peer.settings.latent)).sigmoid_(),
        ),
        "evaluate": (lambda: vae.evaluate(x), lambda: peer(tensor)),
    }
    for name, calls in pairs.items():
        ours, theirs = (microseconds(call, 300 if rows == 1 else 1) for call in calls)
        print(f"{name:<12}{rows:>6}{ours:>12.1f}{theirs:>12.1f}{theirs / ours:>7.2f}x")


def overhead() -> float:
    row = np.ones((1, 1), np.float32)
    vae = pith.VAE(hidden=(), latent=1).partial_fit(row)
    return microseconds(lambda: vae.transform(row), 10_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="the pith command")
    parser.add_argument("mnist", type=Path, help="a folder with MNIST's gzipped files")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    # Cores can differ in speed, so both sides get the same ones.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-args.threads :])
    data = args.mnist / "train-images-idx3-ubyte.gz"
    images = np.frombuffer(gzip.decompress(data.read_bytes())[16:], np.uint8).reshape(-1, 28, 28)

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "package.safetensors")
        compare_training(args.command, data, images, args.threads, model)
        vae, peer = pith.load(model, threads=args.threads), AutoEncoder(Settings()).load(model)
    print(f"transform of one row by the smallest model: {overhead():.1f} microseconds")
    print(f"{'microseconds':<12}{'rows':>6}{'pith':>12}{'PyTorch':>12}")
    torch.set_num_threads(args.threads)
    with torch.inference_mode():
        for rows in (1, 10_000):
            compare_inference(vae, peer.eval(), images[:rows])


if __name__ == "__main__":
    main()
