"""Trains auto-encoders with and without the contractive penalty in pith, and measures their first
layer's Jacobian on the test images in PyTorch.

    bench/run contractive MNIST
"""

import argparse
import tempfile
from pathlib import Path

import torch
from jobs import Settings
from runs import print_header, print_row, run_pith
from torch_training import read_split
from torch_vae import AutoEncoder


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", type=Path)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--activations", nargs="+", default=["sigmoid", "relu"])
    parser.add_argument("--penalties", nargs="+", type=float, default=[0, 0.1])
    parser.add_argument("--epochs", type=int, default=10)
    args = parser.parse_args()
    images, _ = read_split(args.mnist, "t10k")

    print_header("activation", "penalty", "reconstruction, nats", "mean norm", "mean squared norm")
    for activation in args.activations:
        for penalty in args.penalties:
            settings = Settings(model="ae", activation=activation, contractive=penalty)
            with tempfile.TemporaryDirectory() as scratch:
                path = Path(scratch, "model.safetensors")
                job = ["-o", path, "--epochs", args.epochs, *settings.flags()]
                loss = run_pith(args.pith, "train", args.mnist, *job).lines[-1]["test_loss"]
                model = AutoEncoder(settings).load(path)
            squares = model.jacobian_norms(model.hidden_layers(images, None)[0])
            figures = (loss, squares.sqrt().mean(), squares.mean())
            print_row(activation, penalty, *(f"{figure:.2f}" for figure in figures))


if __name__ == "__main__":
    main()
