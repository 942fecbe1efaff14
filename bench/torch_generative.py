"""pith's autoregressive decoders, flows and mixture prior in PyTorch, under pith's tensor names."""

import math
from collections.abc import Callable

import torch
from jobs import Settings
from torch import Tensor, nn
from torch.nn import functional

PRIOR_VARIANCE_FLOOR = 1e-3


class MaskedLinear(nn.Linear):
    """`mask` is [outputs, inputs]."""

    mask: Tensor

    def __init__(self, mask: Tensor, bias: bool = True) -> None:
        super().__init__(mask.shape[1], mask.shape[0], bias)
        self.register_buffer("mask", mask, persistent=False)
        with torch.no_grad():
            self.weight.mul_(mask)

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight * self.mask, self.bias)


def sees(units: int, values: int) -> Tensor:
    """[units, values]: whether a hidden unit depends on a value."""
    return torch.arange(values) < (torch.arange(units) * values // units)[:, None]


class Pixels(nn.ModuleDict):
    def __init__(self, s: Settings) -> None:
        self.settings = s
        channels, width = s.shape[2], s.decoder_width
        inputs = [2 * s.decoder_reach * (s.decoder_reach + 1) * channels]
        inputs += [width] * (s.decoder_depth - 1)
        layers: dict[str, nn.Module] = {
            f"fc{number}": nn.Linear(count, width) for number, count in enumerate(inputs, 1)
        }
        layers["hints"] = nn.Linear(s.decoder_hints * channels, width, bias=False)
        layers["output"] = nn.Linear(width, channels, bias=False)
        if channels > 1:
            layers["mixing"] = MaskedLinear(torch.ones(channels, channels).tril(-1) > 0, bias=False)
        super().__init__(layers)

    def windows(self, x: Tensor) -> Tensor:
        """[rows, pixels, preceding values]"""
        (width, height, channels), reach = self.settings.shape, self.settings.decoder_reach
        side = 2 * reach + 1
        padded = functional.pad(x.view(-1, height, width, channels), (0, 0, reach, reach, reach, 0))
        squares = padded.unfold(1, reach + 1, 1).unfold(2, side, 1).permute(0, 1, 2, 4, 5, 3)
        return squares.reshape(len(x), width * height, -1)[..., : side * side // 2 * channels]

    def predict(self, windows: Tensor, seen: Tensor, hints: Tensor) -> Tensor:
        """Without the pixel's own channels. `seen` is the first layer's output for the windows."""
        hidden = torch.relu(seen + self["hints"](hints))
        for number in range(2, self.settings.decoder_depth + 1):
            hidden = torch.relu(self[f"fc{number}"](hidden))
        reached = windows.any(-1, keepdim=True)
        return hints[..., : self.settings.shape[2]] + reached * self["output"](hidden)

    def forward(self, output: Tensor, x: Tensor) -> Tensor:
        windows = self.windows(x)
        hints = output.unflatten(-1, (windows.shape[1], -1))
        prediction = self.predict(windows, self["fc1"](windows), hints)
        if "mixing" in self:
            prediction = prediction + self["mixing"](x.view(len(x), windows.shape[1], -1))
        return prediction.flatten(-2)


class Columns(nn.ModuleDict):
    def __init__(self, s: Settings, activation: Callable[[Tensor], Tensor]) -> None:
        self.activation = activation
        sight = sees(s.decoder_width, s.features)
        masks = [torch.cat([torch.ones_like(sight), sight], 1)]
        masks += [sight.sum(1) <= sight.sum(1)[:, None]] * (s.decoder_depth - 1)
        layers = {f"fc{number}": MaskedLinear(mask) for number, mask in enumerate(masks, 1)}
        earlier = torch.ones(s.features, s.features).tril(-1) > 0
        super().__init__(layers | {"output": MaskedLinear(torch.cat([~sight.T, earlier], 1))})

    def forward(self, output: Tensor, x: Tensor) -> Tensor:
        x = x.expand_as(output)
        hidden = torch.cat([output, x], -1)
        for number in range(1, len(self)):
            hidden = self.activation(self[f"fc{number}"](hidden))
        return output + self["output"](torch.cat([hidden, x], -1))


class Flow(nn.ModuleDict):
    def __init__(self, s: Settings) -> None:
        super().__init__()
        sight = sees(max(4 * s.latent, 32), s.latent)
        for number in range(1, s.flow + 1):
            self[f"hidden{number}"] = MaskedLinear(torch.cat([sight, torch.ones_like(sight)], 1))
            self[f"output{number}"] = MaskedLinear((~sight.T).repeat(2, 1))
            sight = sight.flip(1)

    def forward(self, z: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """The code, and the logarithm of the Jacobian's determinant."""
        stretch = z.new_zeros(())
        for number in range(1, len(self) // 2 + 1):
            hidden = self[f"hidden{number}"](torch.cat([z, context.expand_as(z)], -1)).tanh()
            shift, scale = self[f"output{number}"](hidden).chunk(2, -1)
            z = z * scale.tanh().exp() + shift
            stretch = stretch + scale.tanh().sum(-1)
        return z, stretch


class MixturePrior(nn.Module):
    def __init__(self, s: Settings) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(s.prior_components))
        self.means = nn.Parameter(2 * torch.rand(s.prior_components, s.latent) - 1)
        self.log_variances = nn.Parameter(torch.zeros(s.prior_components, s.latent))

    def variances(self) -> Tensor:
        return self.log_variances.exp() + PRIOR_VARIANCE_FLOOR

    def forward(self, z: Tensor) -> Tensor:
        """-log p(z), without the constant in 2 pi."""
        variances = self.variances()
        costs = ((z[..., None, :] - self.means).square() / variances + variances.log()).sum(-1) / 2
        return -(self.logits.log_softmax(0) - costs).logsumexp(-1)


def importance_bound(draw: Tensor, log_weights: Tensor, beta: float) -> Tensor:
    """The negative bound, summed over rows, with doubly reparameterised gradients.

    The log-weights are [samples, rows], and must reach the posterior through `draw` alone.
    """
    if draw.requires_grad:
        path = 1 - beta + beta * log_weights.detach().softmax(0)
        draw.register_hook(lambda gradient: gradient * path[..., None])
    return (math.log(len(log_weights)) - log_weights.logsumexp(0)).sum()
