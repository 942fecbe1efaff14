"""Data and a training loop for torch_vae's models."""

from collections.abc import Callable
from pathlib import Path

import torch
from jobs import Settings
from runs import idx_file, idx_values
from torch import Tensor
from torch_vae import AutoEncoder


def read_images(path: Path, rows: int | None = None) -> Tensor:
    pixels = torch.frombuffer(bytearray(idx_values(path)), dtype=torch.uint8)
    return pixels.reshape(-1, Settings().features)[:rows] / 255


def read_split(folder: Path, split: str, rows: int | None = None) -> tuple[Tensor, Tensor]:
    labels = list(idx_values(idx_file(folder, split, "labels"), "labels"))[:rows]
    return read_images(idx_file(folder, split), rows), torch.tensor(labels)


def torch_epoch(
    settings: Settings, images: Tensor, labels: Tensor | None = None, style: str = "tuned"
) -> Callable[[], float]:
    """Returns a function that trains a new model for one more epoch, and gives its loss per row.

    plain: as tutorials write it, with a DataLoader. tuned: fused Adam, denormals flushed, batches
    indexed directly, channels last. compile: tuned, under torch.compile.
    """
    tuned = style != "plain"
    torch.set_flush_denormal(tuned)
    model = AutoEncoder(settings)
    model = model.to(memory_format=torch.channels_last) if tuned else model
    adam = model.optimiser(fused=tuned)
    forward = torch.compile(model, dynamic=False) if style == "compile" else model
    loader = torch.utils.data.DataLoader(images, batch_size=settings.batch_size, shuffle=True)

    def step(x: Tensor, y: Tensor | None = None) -> float:
        adam.zero_grad()
        losses = forward(x, y)
        losses.objective.backward()
        adam.step()
        return losses.reconstruction.item() + losses.kl.item()

    def epoch() -> float:
        if not tuned:
            return sum(map(step, loader)) / len(images)
        total = 0.0
        for rows in torch.randperm(len(images)).split(settings.batch_size):
            total += step(images[rows], labels[rows] if labels is not None else None)
        return total / len(images)

    return epoch
