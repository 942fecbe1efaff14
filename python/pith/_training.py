"""The estimator's training: fit, partial_fit and the anomaly threshold."""

import math
import numbers
import sys
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _names, _native, _settings
from ._estimator import Estimator
from ._model import Model, Rows
from ._results import Epoch

FALSE_ALARMS = 0.01


class Trainer(Estimator):
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        X_test: ArrayLike | None = None,
        y_test: ArrayLike | None = None,
        callback: Callable[[Epoch], object] | None = None,
    ) -> Self:
        """Trains a new model or, with `warm_start`, continues up to `epochs` in total.

        Only a conditional model uses y. X_test is evaluated after each epoch. `callback` gets
        each epoch, may use or save the estimator, and ends training by returning False. After
        Ctrl-C the estimator holds the model as trained so far; after bad data or divergence, the
        one that it had before.
        """

        def on_epoch(fields: tuple[Any, ...]) -> bool:
            epoch = Epoch(*fields)
            if self.verbose:
                print(_describe(epoch), file=sys.stderr)
            answer = callback(epoch) if callback else None
            return answer is not False and answer is not np.False_

        with self._lock:
            earlier = self._model
            if self.warm_start and earlier:
                model = self._resume(earlier)
                train = model.rows(X, y)
            else:
                model, train = self._create(X, y, tested=X_test is not None)
            test = None if X_test is None else model.rows(X_test, y_test)
            false_alarms = self._false_alarms(model)
            self._model = model
            try:
                model.native.fit(train, test, false_alarms, on_epoch, _warn)
            except BaseException as error:
                if _is_refusal(error) or not model.native.info()["steps"]:
                    self._model = earlier
                raise
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Takes one Adam step for each `batch_size` rows, in order, and clears the threshold.

        The first call picks the defaults and the scaling, so give it many rows.
        """
        with self._lock:
            model, rows = (
                (self._model, self._model.rows(X, y)) if self._model else self._create(X, y)
            )
            model.native.train_step(rows)
            self._model = model
        return self

    def calibrate(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Sets the anomaly threshold, for `false_alarms`, from normal rows not trained on."""
        with self._lock:
            model = self._fitted()
            model.native.calibrate(model.rows(X, y), self._false_alarms(model))
        return self

    def _false_alarms(self, model: Model) -> float:
        rate = self.false_alarms
        if rate is None:
            rate = float(model.native.info()["false_alarms_asked"] or FALSE_ALARMS)
        if not 0 < rate < 1:
            raise ValueError(f"false_alarms is {rate!r}; it must lie between 0 and 1")
        return rate

    def _class_names(self, y: ArrayLike | None) -> list[str]:
        if isinstance(self.classes, numbers.Integral):
            return _names.counting(_settings.resolve({"classes": self.classes})["classes"])
        if self.classes is not None:
            return _names.class_names(self.classes)
        if self.conditional and y is None:
            raise ValueError("a conditional VAE requires y to be passed, but the target y is None")
        return _names.class_names(y) if self.conditional else []

    def _create(self, X: ArrayLike, y: ArrayLike | None, tested: bool = True) -> tuple[Model, Rows]:
        hold_out = self.false_alarms is not None and not tested
        return Model.create(X, y, self._asked(), self._class_names(y), hold_out, self._options())

    def _resume(self, earlier: Model) -> Model:
        """A copy, so that a run that diverges loses nothing."""
        model = Model(_native.from_bytes(earlier.native.to_bytes(), *self._options()))
        asked = self._asked()
        if self.classes is not None:
            asked["classes"] = len(self._class_names(None))
        for name, value in _settings.resolve(model.settings | asked).items():
            if name == "epochs":
                model.native.set_epochs(value)
            elif value != model.settings[name]:
                raise ValueError(
                    f"warm_start keeps the fitted model's settings, where {name} is "
                    f"{model.settings[name]!r}, not {value!r}"
                )
        if self.conditional and not model.classes:
            raise ValueError("warm_start keeps the fitted model, which is not conditional")
        return model


def _is_refusal(error: BaseException) -> bool:
    """Whether the library raised it, rather than Ctrl-C or Python code that it called."""
    trace = error.__traceback__
    return isinstance(error, Exception) and not (trace and trace.tb_next)


def _warn(notice: str) -> None:
    warnings.warn(notice, stacklevel=3)


def _describe(epoch: Epoch) -> str:
    names = ("loss", "reconstruction", "kl", "test_loss", "validation_loss", "seconds")
    values = {name: getattr(epoch, name) for name in names}
    known = (f"{name} {value:.2f}" for name, value in values.items() if not math.isnan(value))
    return f"epoch {epoch.epoch}: {', '.join(known)}"
