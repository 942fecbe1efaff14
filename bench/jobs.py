"""A job's settings, under pith's names."""

import dataclasses
from typing import Any

Shape = tuple[int, ...]  # width, height, channels


@dataclasses.dataclass(frozen=True)
class Settings:
    """Fields of pith_config, with the reference job's values."""

    features: int = 784
    shape: Shape = (28, 28, 1)
    classes: int = 0
    scaling: str = "image"
    missing: bool = False
    model: str = "vae"
    conv: tuple[int, ...] = ()
    hidden: tuple[int, ...] = (400,)
    latent: int = 20
    activation: str = "relu"
    norm: str = "none"
    dropout: float = 0
    residual: bool = False
    likelihood: str = "bernoulli"
    fixed_scale: float = 0
    variance_floor: float = 1e-3
    decoder: str = "independent"
    decoder_width: int = 48
    decoder_depth: int = 2
    decoder_reach: int = 3
    decoder_hints: int = 2
    prior: str = "normal"
    prior_components: int = 64
    flow: int = 0
    beta: float = 1
    free_bits: float = 0
    samples: int = 1
    iwae: bool = False
    contractive: float = 0
    sparsity: float = 0
    denoise: float = 0
    denoise_kind: str = "mask"
    batch_size: int = 128
    lr: float = 1e-3
    weight_decay: float = 0
    binarize: bool = False

    def images(self) -> list[Shape]:
        """The input's shape, and that after each convolution."""
        shapes = [self.shape]
        for channels in self.conv:
            shapes.append((shapes[-1][0] // 2, shapes[-1][1] // 2, channels))
        return shapes

    def texts(self) -> dict[str, str]:
        """Every setting, as pith_config_set takes it."""

        def text(name: str, value: Any) -> str:
            if isinstance(value, tuple | list):
                return ("x" if name == "shape" else ",").join(map(str, value)) or "none"
            return str(value).lower()

        return {k.replace("_", "-"): text(k, v) for k, v in dataclasses.asdict(self).items()}

    def flags(self) -> list[str]:
        """What `pith train` needs to be told, beyond its defaults for this kind of data."""
        usual = (Settings() if self.scaling == "image" else TABLE).texts()
        flags = ["--conditional"] if self.classes else []
        for name, text in self.texts().items():
            if text != usual[name] and name != "classes":
                flags += [f"--{name}"] if text == "true" else [f"--{name}", text]
        return flags


# pith's default VAE for a table of 30 columns.
TABLE = Settings(
    features=30,
    shape=(),
    scaling="standard",
    hidden=(96, 96, 96),
    latent=30,
    activation="tanh",
    likelihood="gaussian",
    variance_floor=0.01,
    beta=0.3,
    denoise=0.03,
    batch_size=64,
    lr=0.01,
)
