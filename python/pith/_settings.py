"""The estimator's parameters, and their translation to and from the library's settings."""

import dataclasses
import inspect
import numbers
from collections.abc import Callable, Mapping, Sequence, Sized
from typing import Any, Literal, Self

import numpy as np

from . import _native

TYPES = {name.replace("-", "_"): kind for name, kind in _native.setting_types().items()}
# These make the schema.
DATA = ("classes", "missing_values", "columns", "ignore", "label_column", "types")
COUNTED = ("features", "category_columns", "categories", "levels")  # settings that the data decides


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Parameters:
    """The fields of pith_config, where None picks the default for the data, and how to run."""

    shape: Sequence[int] | None = None
    window: int | None = None
    conditional: bool = False
    classes: int | Sequence[Any] | None = None
    scaling: Literal["image", "standard", "none"] | None = None
    invert: bool | None = None
    normalize: bool | None = None
    missing: bool | None = None
    missing_values: float | str | Sequence[float | str] | None = None
    columns: str | Sequence[Any] | None = None
    ignore: str | Sequence[Any] | None = None
    label_column: str | int | None = None
    types: Mapping[Any, str] | None = None

    model: Literal["vae", "ae"] | None = None
    conv: int | Sequence[int] | None = None
    hidden: int | Sequence[int] | None = None
    latent: int | None = None
    activation: Literal["relu", "tanh", "sigmoid"] | None = None
    norm: Literal["none", "batch", "layer"] | None = None
    dropout: float | None = None
    residual: bool | None = None
    likelihood: Literal["bernoulli", "gaussian", "mse", "l1"] | None = None
    fixed_scale: float | None = None
    variance_floor: float | None = None
    mean_bias: bool | None = None
    decoder: Literal["independent", "autoregressive"] | None = None
    decoder_width: int | None = None
    decoder_depth: int | None = None
    decoder_reach: int | None = None
    decoder_hints: int | None = None
    prior: Literal["normal", "mixture"] | None = None
    prior_components: int | None = None
    flow: int | None = None
    imputer_width: int | None = None
    imputer_depth: int | None = None
    centres: int | None = None

    beta: float | None = None
    kl_warmup: float | None = None
    free_bits: float | None = None
    samples: int | None = None
    iwae: bool | None = None
    contractive: float | None = None
    sparsity: float | None = None
    denoise: float | None = None
    denoise_kind: Literal["mask", "gaussian"] | None = None
    tail_cost: float | None = None
    surprise_cost: float | None = None

    epochs: int | None = None
    batch_size: int | None = None
    lr: float | None = None
    lr_schedule: Literal["constant", "cosine", "linear"] | None = None
    lr_warmup: int | None = None
    weight_decay: float | None = None
    adam_beta1: float | None = None
    adam_beta2: float | None = None
    adam_epsilon: float | None = None
    clip_norm: float | None = None
    freeze: Literal["none", "encoder", "decoder"] | None = None
    validation: float | None = None
    patience: int | None = None
    binarize: bool | None = None
    seed: int | None = None

    false_alarms: float | None = None
    warm_start: bool = False
    threads: int | None = None
    isa: Literal["auto", "scalar", "avx2", "avx512", "neon", "portable", "neon-inorder"] = "auto"
    verbose: bool = False

    def __post_init__(self) -> None:
        """For a subclass's own state."""

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: p.default for name, p in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Changes take effect at the next `fit`. Training that goes on with the fitted model takes
        a new `lr`, `beta` or `epochs`, and refuses other changes.
        """
        known = self._defaults()
        for name in params.keys() - known:
            raise ValueError(f"Invalid parameter {name!r}; the parameters are {', '.join(known)}")
        for name, value in params.items():
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, default in self._defaults().items()
            if getattr(self, name) is not default
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def _asked(self) -> dict[str, Any]:
        """The library's settings that were given. The classes reach it in the schema."""
        asked = {name: getattr(self, name, None) for name in TYPES if name != "classes"}
        return {name: value for name, value in asked.items() if value is not None}

    def _texts(self) -> dict[str, str]:
        """The settings and the data's parameters that were given, for telling what has changed."""
        given = {name: value for name in DATA if (value := getattr(self, name)) is not None}
        if self.conditional:
            given["conditional"] = True
        texts = {name: _to_text(name, value) for name, value in self._asked().items()}
        return texts | {name: repr(value) for name, value in given.items()}

    def _is_conditional(self) -> bool:
        declared = len(self.classes) if isinstance(self.classes, Sized) else self.classes
        return bool(self.conditional or declared)


def _to_text(name: str, value: Any) -> str:
    if TYPES[name] == "shape":
        if np.shape(value) not in ((2,), (3,)):
            raise ValueError(f"shape is {value!r}; it takes (height, width[, channels])")
        return "x".join(map(str, (value[1], value[0], *value[2:])))
    if TYPES[name] == "layers" and np.ndim(value):
        return ",".join(map(str, value)) or "none"
    if TYPES[name] == "real" and isinstance(value, numbers.Real):
        return repr(float(value))
    return str(value)


def to_texts(settings: Mapping[str, Any]) -> dict[str, str]:
    return {
        name.replace("_", "-"): _to_text(name, value)
        for name, value in settings.items()
        if value is not None
    }


def _read_shape(text: str) -> tuple[int, ...] | None:
    if text == "none":
        return None
    width, height, *channels = map(int, text.split("x"))
    return (height, width, *channels)


_READERS: dict[str, Callable[[str], Any]] = {
    "flag": lambda text: text == "true",
    "integer": int,
    "real": float,
    "choice": str,
    "layers": lambda text: () if text == "none" else tuple(map(int, text.split(","))),
    "shape": _read_shape,
}


def from_texts(texts: Mapping[str, str]) -> dict[str, Any]:
    return {name: _READERS[kind](texts[name.replace("_", "-")]) for name, kind in TYPES.items()}


def parse(asked: Mapping[str, Any]) -> dict[str, Any]:
    """The same settings as the library reads them. It refuses a value that is out of range."""
    every = from_texts(_native.parse_settings(to_texts(asked)))
    return {name: every[name] for name in asked}


def whole_number(name: str, value: Any, bits: int) -> int:
    if not isinstance(value, numbers.Integral) or not 0 <= int(value) < 1 << bits:
        raise ValueError(f"{name} is {value!r}; it takes a whole number from 0 to 2**{bits} - 1")
    return int(value)
