"""Times each objective in pith and in PyTorch, and checks that PyTorch gives pith's loss on the
weights that pith trained. Exits 1 if it does not.

    bench/run objectives MNIST [--only iwae conv] [--threads 2]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import torch
from jobs import Settings
from race import Trainer, pith_trainer, race
from runs import judged, print_header, print_row, run_pith
from torch_training import read_split, torch_epoch
from torch_vae import AutoEncoder
from train_peer import timed

ROUNDS, TARGET = 6, 1.5
LOSS_TOLERANCE = 0.3  # nats; the two draw their own noise, and their own pixels under binarize

OBJECTIVES = {
    "reference": Settings(),
    "gaussian": Settings(likelihood="gaussian"),
    "mse": Settings(likelihood="mse"),
    "l1": Settings(likelihood="l1"),
    "free-bits": Settings(beta=4, free_bits=0.5),
    "samples": Settings(samples=5),
    "iwae": Settings(samples=5, iwae=True),
    "conditional": Settings(classes=10),
    "tanh": Settings(activation="tanh"),
    "sigmoid": Settings(activation="sigmoid"),
    "binarize": Settings(binarize=True),
    "ae": Settings(model="ae", weight_decay=0.01),
    "masking": Settings(model="ae", denoise=0.3),
    "gaussian-noise": Settings(model="ae", denoise=0.3, denoise_kind="gaussian"),
    "sparse": Settings(model="ae", sparsity=0.01),
    "contractive": Settings(model="ae", contractive=0.1, activation="sigmoid"),
    "conv": Settings(conv=(32, 64), hidden=()),
}


def torch_trainer(settings: Settings, images: torch.Tensor, labels: torch.Tensor) -> Trainer:
    epoch = torch_epoch(settings, images, labels if settings.classes else None)
    while True:
        yield timed(epoch)


@torch.inference_mode()
def torch_loss(model: AutoEncoder, images: torch.Tensor, labels: torch.Tensor) -> float:
    batches = zip(images.split(250), labels.split(250), strict=True)
    losses = [model(x, y) for x, y in batches]
    return sum(float(part.reconstruction + part.kl) for part in losses) / len(images)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", type=Path)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--only", nargs="+", choices=OBJECTIVES, default=OBJECTIVES)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--limit", type=int, default=12800, help="rows; a fifth in slow jobs")
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])
    torch.set_num_threads(args.threads)
    torch.manual_seed(1)
    images, labels = read_split(args.mnist, "train", args.limit)
    test = read_split(args.mnist, "t10k")

    print_header("flags", "rows", "pith, s", "PyTorch, s", "speed-up", "test loss: pith / PyTorch")
    agreed = True
    for settings in (OBJECTIVES[name] for name in args.only):
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "model.safetensors")
            rows = args.limit // (5 if settings.conv or settings.samples > 1 else 1)
            data = [args.mnist, "--limit", rows]
            trainers = {
                "pith": pith_trainer(args.pith, data, path, settings, args.threads),
                "torch": torch_trainer(settings, images[:rows], labels[:rows]),
            }
            own, peer = (last["seconds"] for last in race(trainers, ROUNDS, args.threads).values())
            loss = run_pith(args.pith, "eval", path, args.mnist).lines[0]["loss"]
            peer_loss = torch_loss(AutoEncoder(settings).load(path).eval(), *test)
        agree = abs(loss - peer_loss) <= (LOSS_TOLERANCE if settings.model == "vae" else 1e-3)
        agreed &= agree
        print_row(
            " ".join(settings.flags()) or "none",
            rows,
            f"{own:.3f}",
            f"{peer:.3f}",
            judged(peer / own, TARGET),
            f"{loss:.3f} / {peer_loss:.3f}" + " DIFFER" * (not agree),
        )
    sys.exit(None if agreed else "PyTorch gives another loss on pith's weights")


if __name__ == "__main__":
    main()
