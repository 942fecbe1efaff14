"""Times each objective in pith and in PyTorch, and checks that PyTorch gives pith's loss on the
weights that pith trained. Exits 1 if it does not.

    bench/run objectives MNIST [--only iwae conv] [--threads 2]
"""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path

import torch
from jobs import Settings
from race import Trainer, pith_trainer, race
from runs import against_target, print_header, print_row, run_pith
from torch_training import read_split, torch_epoch
from torch_vae import AutoEncoder
from train_peer import timed

ROUNDS, TARGET = 6, 1.5
ROUNDING = 1e-3  # nats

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
def torch_loss(
    model: AutoEncoder, images: torch.Tensor, labels: torch.Tensor
) -> tuple[float, float]:
    """The loss per row, and how far one from other noise may be: four standard errors."""

    def batch_loss(x: torch.Tensor, y: torch.Tensor) -> float:
        losses = model(x, y)
        return float(losses.reconstruction + losses.kl) / len(images)

    batches = zip(images.split(100), labels.split(100), strict=True)
    first, second = zip(
        *((batch_loss(*batch), batch_loss(*batch)) for batch in batches), strict=True
    )
    return sum(first), ROUNDING + 4 * math.dist(first, second)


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
                "pith": pith_trainer(args.pith, data, path, settings.flags(), args.threads),
                "torch": torch_trainer(settings, images[:rows], labels[:rows]),
            }
            own, peer = (last["seconds"] for last in race(trainers, ROUNDS, args.threads).values())
            loss = run_pith(args.pith, "eval", path, args.mnist).lines[0]["loss"]
            peer_loss, tolerance = torch_loss(AutoEncoder(settings).load(path).eval(), *test)
        agree = abs(loss - peer_loss) <= tolerance
        agreed &= agree
        print_row(
            " ".join(settings.flags()) or "none",
            rows,
            f"{own:.3f}",
            f"{peer:.3f}",
            against_target(peer / own, TARGET),
            f"{loss:.3f} / {peer_loss:.3f} ± {tolerance:.3f}" + " DIFFER" * (not agree),
        )
    sys.exit(None if agreed else "PyTorch gives another loss on pith's weights")


if __name__ == "__main__":
    main()
