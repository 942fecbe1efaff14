"""pith's models and objectives in PyTorch, for the test fixtures and every comparison in bench/.

Settings and tensors have pith's names, so a pith model file loads as a state_dict.
"""

import copy
import itertools
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from jobs import Settings, Shape
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch_generative import Columns, Flow, MixturePrior, Pixels, importance_bound

LOG_VARIANCE_CAP = 12.0
BRISK = 10  # times the learning rate, for the parameters that pith calls so
ACTIVATIONS = {"relu": torch.relu, "tanh": torch.tanh, "sigmoid": torch.sigmoid}


class Losses(NamedTuple):
    """Sums over a batch's rows."""

    objective: Tensor
    reconstruction: Tensor
    kl: Tensor


def numbered(stem: str, layers: Iterable[nn.Module]) -> dict[str, nn.Module]:
    return {f"{stem}{number}": layer for number, layer in enumerate(layers, 1)}


def dense_layers(widths: Iterable[int]) -> dict[str, nn.Module]:
    return numbered("fc", itertools.starmap(nn.Linear, itertools.pairwise(widths)))


def as_images(rows: Tensor, shape: Shape) -> Tensor:
    width, height, channels = shape
    return rows.reshape(-1, height, width, channels).permute(0, 3, 1, 2)


def as_rows(values: Tensor) -> Tensor:
    return values.permute(0, 2, 3, 1).flatten(1) if values.dim() == 4 else values


def norm_after(layer: nn.Module, kind: str) -> nn.Module:
    if isinstance(layer, nn.Linear):
        return (nn.BatchNorm1d if kind == "batch" else nn.LayerNorm)(layer.out_features)
    channels = layer.out_channels
    return nn.BatchNorm2d(channels) if kind == "batch" else nn.GroupNorm(1, channels)


def equip_hidden_layers(side: nn.ModuleDict, names: Iterable[str], s: Settings) -> None:
    """Adds the shortcuts and normalisations of these layers."""
    for name in names:
        layer = side[name]
        keeps_shape = isinstance(layer, nn.Linear) and layer.in_features == layer.out_features
        if s.residual and not keeps_shape:
            side[f"{name}_shortcut"] = shortcut = copy.deepcopy(layer)
            shortcut.reset_parameters()
        if s.norm != "none":
            side[f"{name}_norm"] = norm_after(layer, s.norm)
        layer.bias.requires_grad_(s.norm != "batch")


class AutoEncoder(nn.Module):
    """`capped` continues the variance linearly above LOG_VARIANCE_CAP, as pith does.

    Timings leave it off, so that PyTorch does no more work than its users would write.
    """

    def __init__(self, settings: Settings, capped: bool = False) -> None:
        super().__init__()
        self.settings = s = settings
        self.capped = capped
        self.activation = ACTIVATIONS[s.activation]
        self.images = s.images()
        steps = list(itertools.pairwise(self.images))
        down = (nn.Conv2d(fine[2], coarse[2], 4, 2, 1) for fine, coarse in steps)
        autoregressive = s.decoder == "autoregressive"
        hints = s.decoder_hints if autoregressive and s.shape else 1
        up = (
            nn.ConvTranspose2d(
                coarse[2],
                fine[2] * (hints if fine is s.shape else 1),
                4,
                2,
                1,
                (fine[1] % 2, fine[0] % 2),
            )
            for fine, coarse in reversed(steps)
        )
        flat = math.prod(self.images[-1]) if s.conv else s.features
        widths = [flat + s.classes, *s.hidden]
        self.encoder = nn.ModuleDict(numbered("conv", down) | dense_layers(widths))
        equip_hidden_layers(self.encoder, list(self.encoder), s)
        self.encoder["fc_mu"] = nn.Linear(widths[-1], s.latent)
        if s.model == "vae":
            self.encoder["fc_logvar"] = nn.Linear(widths[-1], s.latent)
        if s.flow:
            self.encoder["fc_context"] = nn.Linear(widths[-1], s.latent)
            self.flow = Flow(s)
        if s.prior == "mixture":
            self.prior = MixturePrior(s)
        widths = [s.latent + s.classes, *reversed(s.hidden), flat * (1 if s.conv else hints)]
        self.decoder = nn.ModuleDict(dense_layers(widths) | numbered("deconv", up))
        self.decoder_layers = list(self.decoder)
        equip_hidden_layers(self.decoder, self.decoder_layers[:-1], s)
        if autoregressive and s.shape:
            self.pixels = Pixels(s)
        elif autoregressive:
            self.columns = Columns(s, self.activation)
        if s.likelihood != "bernoulli" and not s.fixed_scale:
            count = s.features if s.likelihood == "gaussian" else 1
            likelihood = nn.ParameterDict({"log_variance": nn.Parameter(torch.zeros(count))})
            self.pith = nn.ModuleDict({"likelihood": likelihood})

    def load(self, path: Path) -> "AutoEncoder":
        tensors = load_file(path)
        self.load_state_dict({name: tensors[name] for name in self.tensors()})
        return self

    def tensors(self) -> dict[str, Tensor]:
        """Those that pith stores."""
        return {k: v for k, v in self.state_dict().items() if "num_batches_tracked" not in k}

    def optimiser(self, fused: bool = False) -> torch.optim.Optimizer:
        s = self.settings
        brisk = ("prior.", "pixels.mixing.") + (("pith.",) if s.decoder == "autoregressive" else ())
        named = dict(self.named_parameters())
        groups: list[dict[str, Any]] = [
            {"params": [p for k, p in named.items() if not k.startswith(brisk)]}
        ]
        if others := [p for k, p in named.items() if k.startswith(brisk)]:
            groups.append({"params": others, "lr": BRISK * s.lr, "weight_decay": 0})
        return torch.optim.AdamW(groups, s.lr, weight_decay=s.weight_decay, fused=fused)

    def with_labels(self, values: Tensor, labels: Tensor | None) -> Tensor:
        if labels is None or not self.settings.classes:
            return values
        one_hot = functional.one_hot(labels, self.settings.classes).to(values.dtype)
        return torch.cat([values, one_hot.expand(*values.shape[:-1], -1)], -1)

    def drop(self, values: Tensor) -> Tensor:
        return functional.dropout(values, self.settings.dropout, self.training)

    def hidden_layer(self, side: nn.ModuleDict, name: str, x: Tensor) -> tuple[Tensor, Tensor]:
        """A layer's activations, and its output."""
        s = self.settings
        y = side[name](x)
        activations = self.activation(y if s.norm == "none" else side[f"{name}_norm"](y))
        y = self.drop(activations) if s.dropout else activations
        if s.residual:
            y = y + (side[f"{name}_shortcut"](x) if f"{name}_shortcut" in side else x)
        return activations, y

    def hidden_layers(self, x: Tensor, labels: Tensor | None) -> tuple[Tensor, Tensor]:
        """The activations of the encoder's first hidden layer, and the input of its heads."""
        s = self.settings
        layers = []
        x = as_images(x, self.images[0]) if s.conv else x
        for number in range(1, len(s.conv) + 1):
            activations, x = self.hidden_layer(self.encoder, f"conv{number}", x)
            layers.append(activations)
        x = self.with_labels(as_rows(x), labels)
        for number in range(1, len(s.hidden) + 1):
            activations, x = self.hidden_layer(self.encoder, f"fc{number}", x)
            layers.append(activations)
        return layers[0] if layers else x, x

    def encode(self, x: Tensor, labels: Tensor | None = None) -> Tensor:
        return self.encoder["fc_mu"](self.hidden_layers(x, labels)[1])

    def decode(self, z: Tensor, labels: Tensor | None = None) -> Tensor:
        """Logits, or the means of a continuous likelihood."""
        values = self.with_labels(z, labels).flatten(0, -2)
        for name in self.decoder_layers:
            values = as_images(values, self.images[-1]) if name == "deconv1" else values
            if name == self.decoder_layers[-1]:
                values = self.decoder[name](values)
            else:
                values = self.hidden_layer(self.decoder, name, values)[1]
        return as_rows(values).reshape(*z.shape[:-1], -1)

    def cell_costs(self, output: Tensor, x: Tensor) -> Tensor:
        s = self.settings
        if s.decoder == "autoregressive":
            output = (self.pixels if s.shape else self.columns)(output, x)
        if s.likelihood == "bernoulli":
            target = x.expand_as(output)
            return functional.binary_cross_entropy_with_logits(output, target, reduction="none")
        if s.fixed_scale:
            scale = output.new_tensor(s.fixed_scale)
        else:
            scale = (
                self.get_parameter("pith.likelihood.log_variance").exp() + s.variance_floor
            ).sqrt()
        residual = (output - x) / scale
        if s.likelihood == "l1":
            return residual.abs() + (2 * scale).log()
        return residual.square() / 2 + (scale.log() + math.log(2 * math.pi) / 2)

    def jacobian_norms(self, hidden: Tensor) -> Tensor:
        """Each row's squared Frobenius norm of d(first hidden layer) / d(features)."""
        if self.settings.activation == "relu":
            slope = (hidden > 0).to(hidden.dtype)
        elif self.settings.activation == "tanh":
            slope = 1 - hidden.square()
        else:
            slope = hidden * (1 - hidden)
        weights = self.get_parameter("encoder.fc1.weight")[:, : self.settings.features]
        return slope.square() @ weights.square().sum(1)

    def log_ratio(
        self, draw: Tensor, noise: Tensor, log_variance: Tensor, last: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The code that a draw from the Gaussian posterior leads to, and log q - log p there."""
        s = self.settings
        z, stretch = self.flow(draw, self.encoder["fc_context"](last)) if s.flow else (draw, 0)
        cost = self.prior(z) if s.prior == "mixture" else z.square().sum(-1) / 2
        return z, cost - stretch - (noise.square() + log_variance).sum(-1) / 2

    def corrupt(self, x: Tensor) -> Tensor:
        s = self.settings
        if not (s.denoise and self.training):
            return x
        if s.denoise_kind == "mask":
            return x * (torch.rand_like(x) >= s.denoise)
        return x + s.denoise * torch.randn_like(x)

    def forward(
        self, x: Tensor, labels: Tensor | None = None, noise: Tensor | None = None
    ) -> Losses:
        """x is scaled, [rows, features]; noise is [samples, rows, latent], or drawn here."""
        s = self.settings
        present = ~x.isnan() if s.missing else None
        x = x.nan_to_num(0) if s.missing else x
        x = torch.bernoulli(x) if s.binarize else x
        first, last = self.hidden_layers(self.corrupt(x), labels)
        mean = self.encoder["fc_mu"](last)

        def costs(z: Tensor) -> Tensor:
            cells = self.cell_costs(self.decode(z, labels), x)
            return cells if present is None else cells * present

        if s.model == "ae":
            objective = reconstruction = costs(mean).sum()
            if s.contractive:
                objective = objective + s.contractive * self.jacobian_norms(first).sum()
            if s.sparsity:
                objective = objective + s.sparsity * first.abs().sum()
            return Losses(objective, reconstruction, x.new_zeros(()))

        log_variance = self.encoder["fc_logvar"](last)
        exact = log_variance.clamp(max=LOG_VARIANCE_CAP) if self.capped else log_variance
        variance = exact.exp() * (1 + log_variance - exact) if self.capped else exact.exp()
        if noise is None:
            noise = torch.randn(mean.shape if s.samples == 1 else (s.samples, *mean.shape))
        z = draw = mean + noise * (exact / 2).exp()
        twice_kl = mean.square() + variance - log_variance - 1
        estimated = s.flow or s.prior == "mixture"
        if s.iwae:
            noise = (draw - mean.detach()) / (exact.detach() / 2).exp()
            log_variance = log_variance.detach()
        if s.iwae or estimated:
            z, log_ratio = self.log_ratio(draw, noise, log_variance, last)
        if estimated:
            twice_kl = 2 * log_ratio.reshape(s.samples, -1, 1).mean(0).expand_as(mean) / s.latent
        cells = costs(z)
        reconstruction = cells.sum() if s.samples == 1 else cells.sum() / s.samples
        kl = twice_kl.sum() / 2
        if s.iwae:
            objective = importance_bound(draw, -cells.sum(-1) - s.beta * log_ratio, s.beta)
        elif s.free_bits:
            floored = (twice_kl.sum(0) / 2).clamp(min=s.free_bits * len(x))
            objective = reconstruction + s.beta * floored.sum()
        else:
            objective = reconstruction + (kl if s.beta == 1 else s.beta * kl)
        return Losses(objective, reconstruction, kl)
