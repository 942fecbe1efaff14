"""AIS and sampling in PyTorch, for a grey autoregressive model with a mixture prior."""

import itertools
from collections.abc import Callable

import annealing
import torch
from torch import Tensor
from torch.nn import functional
from torch_vae import AutoEncoder


def annealer(model: AutoEncoder, x: Tensor, steps: int) -> Callable[[], float]:
    model.requires_grad_(False)

    def run() -> float:
        last = model.hidden_layers(x, None)[1]
        mean, log_variance = (model.encoder[head](last) for head in ("fc_mu", "fc_logvar"))
        windows = model.pixels.windows(x)
        seen = model.pixels["fc1"](windows)
        shape = annealing.CHAINS, *mean.shape

        def evaluate(position: Tensor) -> annealing.Point:
            noise = position.detach().requires_grad_()
            z, ratio = model.log_ratio(
                mean + noise * (log_variance / 2).exp(), noise, log_variance, last
            )
            hints = model.decode(z).unflatten(-1, (x.shape[1], -1))
            logits = model.pixels.predict(windows, seen, hints)[..., 0]
            cells = functional.binary_cross_entropy_with_logits(
                logits, x.expand_as(logits), reduction="none"
            )
            cost = cells.sum(-1) + ratio
            return position, cost.detach()[..., None], torch.autograd.grad(cost.sum(), noise)[0]

        def advance(
            now: annealing.Point, step: Tensor, heat: float
        ) -> tuple[annealing.Point, Tensor]:
            noise = torch.randn(shape), *torch.rand(2, *shape[:2], 1)
            return annealing.move(torch, evaluate, now, step, heat, noise)

        return annealing.anneal(torch, lambda: evaluate(torch.randn(shape)), advance, steps)

    return run


def sampler(model: AutoEncoder, count: int) -> Callable[[], float]:
    """A pixel of all images at a time. Gives the mean number of pixels that are set."""
    (width, height, _), reach = model.settings.shape, model.settings.decoder_reach
    side, prior = 2 * reach + 1, model.prior

    @torch.inference_mode()
    def run() -> float:
        chosen = torch.multinomial(prior.logits.softmax(0), count, replacement=True)
        z = torch.normal(prior.means[chosen], prior.variances()[chosen].sqrt())
        hints = model.decode(z).view(count, height, width, -1)
        canvas = torch.zeros(count, height + reach, width + 2 * reach)
        for y, x in itertools.product(range(height), range(width)):
            window = canvas[:, y : y + reach + 1, x : x + side].flatten(1)[:, : side * side // 2]
            logits = model.pixels.predict(window, model.pixels["fc1"](window), hints[:, y, x])
            canvas[:, y + reach, x + reach] = torch.bernoulli(logits[:, 0].sigmoid())
        return float(canvas.sum()) / count

    return run
