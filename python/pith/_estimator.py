"""The fitted state, and what scikit-learn asks of an estimator, without importing it."""

import re
import sys
import threading
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from . import _frames, _native, _settings
from ._model import Model, Options
from ._results import Epoch, Floats


class NotFittedError(ValueError, AttributeError):
    """Stands in for scikit-learn's where that is not imported."""


def not_fitted(message: str) -> Exception:
    error: type[Exception] = getattr(
        sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError
    )
    return error(message)


class Estimator(_settings.Parameters):
    def __post_init__(self) -> None:
        self._model: Model | None = None
        self._form: _frames.Form | None = None  # of the training frame
        # Held around each use of the model. A callback of `fit` may take it again.
        self._lock = threading.RLock()

    def _fitted(self) -> Model:
        if self._model is None:
            raise not_fitted("this VAE is not fitted yet; call fit or partial_fit first")
        return self._model

    def _options(self) -> Options:
        return _settings.whole_number("threads", self.threads or 0, 31), self.isa

    def _changeable(self) -> Model:
        """The fitted model, with weights that are this estimator's alone."""
        model, options = self._fitted(), self._options()
        if model.shared or (model.options != options and not model.training):
            self._model = model = model.clone(options)
        return model

    def _threshold(self) -> tuple[float, float]:
        with self._lock:
            threshold = self._fitted().native.threshold()
        if threshold is None:
            raise not_fitted("this VAE has no anomaly threshold; call calibrate on normal rows")
        return threshold

    @property
    def settings_(self) -> dict[str, Any]:
        """Every setting of the fitted model, with the defaults filled in."""
        with self._lock:
            return _settings.from_texts(self._fitted().native.settings())

    @property
    def history_(self) -> list[Epoch]:
        """The finished epochs, oldest first."""
        with self._lock:
            return [Epoch(*epoch) for epoch in self._fitted().native.history()]

    @property
    def offset_(self) -> float:
        """A row whose `score_samples` is below this is an anomaly."""
        return -self._threshold()[0]

    @property
    def false_alarms_(self) -> float:
        """The rate to expect: the one asked for, or the least that the threshold's rows allow."""
        return self._threshold()[1]

    @property
    def n_features_in_(self) -> int:
        return self._fitted().reader.width

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        if not (names := self._fitted().reader.schema.header_names):
            raise AttributeError("this VAE's training data had no column names")
        return np.array(names, object)

    @property
    def classes_(self) -> NDArray[Any]:
        if not (names := self._fitted().class_names()):
            raise AttributeError("this VAE is not conditional")
        whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names)
        return np.array(names).astype(int if whole else str)

    @property
    def types_(self) -> dict[Any, str]:
        """Each feature's type, by its name or else its place."""
        with self._lock:
            return self._fitted().types()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of `transform`'s columns: z0, z1, ..."""
        return np.array([f"z{unit}" for unit in range(self._fitted().settings["latent"])], object)

    def set_output(
        self, *, transform: Literal["default", "pandas", "polars"] | None = None
    ) -> Self:
        """What `transform` returns for any X: an array, or that library's frame."""
        if transform not in ("default", *_frames.LIBRARIES, None):
            raise ValueError(
                f"transform is {transform!r}; it takes 'default', 'pandas' or 'polars'"
            )
        if transform:
            self._sklearn_output_config = {"transform": transform}  # the name that `clone` copies
        return self

    def _output(self, codes: Floats, X: Any) -> Any:
        """By `set_output`, else by scikit-learn's global setting, else like X."""
        library = getattr(self, "_sklearn_output_config", {}).get("transform")
        if library == "default":
            return codes
        if not library and (get_config := getattr(sys.modules.get("sklearn"), "get_config", None)):
            library = get_config()["transform_output"]
        library = library if library in _frames.LIBRARIES else _frames.library_of(X)
        return _frames.frame(codes, self.get_feature_names_out(), X, library) if library else codes

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type="outlier_detector",
            target_tags=TargetTags(required=bool(self.conditional)),
            transformer_tags=TransformerTags(preserves_dtype=["float32"]),
            input_tags=InputTags(three_d_array=True, allow_nan=self.missing is not False),
        )

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            state = vars(self) | {"_model": self._model and self._model.owner.to_bytes()}
        del state["_lock"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.RLock())
        if state["_model"]:
            options = self._options()
            self._model = Model(_native.from_bytes(state["_model"], *options), options)

    def __copy__(self) -> Self:
        """Shares the weights until either estimator changes them."""
        twin = object.__new__(type(self))
        with self._lock:
            vars(twin).update(vars(self), _lock=threading.RLock())
            if model := self._model:
                options = self._options()
                alike = model.options == options and not model.training
                twin._model = model.share() if alike else model.clone(options)
        return twin
