"""What the benchmark scripts share: a job's settings, its data, and running pith or a peer on it."""

import dataclasses
import json
from typing import Any


@dataclasses.dataclass(frozen=True)
class Settings:
    """Fields of pith_config, with the reference job's values."""

    features: int = 784
    classes: int = 0
    scaling: str = "image"
    missing: bool = False
    model: str = "vae"
    hidden: tuple[int, ...] = (400,)
    latent: int = 20
    activation: str = "relu"
    likelihood: str = "bernoulli"
    fixed_scale: float = 0
    variance_floor: float = 0.01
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

    def texts(self) -> dict[str, str]:
        """Every setting, as pith_config_set takes it."""

        def text(value: Any) -> str:
            if isinstance(value, tuple | list):
                return ",".join(map(str, value)) or "none"
            return str(value).lower()

        return {k.replace("_", "-"): text(v) for k, v in dataclasses.asdict(self).items()}
