"""The estimator's training: fit, partial_fit and the anomaly threshold."""

import math
import sys
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _frames, _notices
from ._estimator import Estimator
from ._model import Model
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
        init_model: Estimator | None = None,
    ) -> Self:
        """Trains a new model or, with `warm_start`, continues up to `epochs` in total.

        Only a conditional model uses y. X_test is evaluated after each epoch. `callback` gets
        each epoch, may use or save the estimator or set its `lr` and `beta`, and ends training by
        returning False. After Ctrl-C the estimator holds the model as trained so far; after bad
        data or divergence, the one that it had before.

        `init_model`, a fitted VAE, is fine-tuned: the new model starts from copies of its weights,
        scaling and columns. Parameters left at None then take its settings, except that `epochs`,
        `validation` and `patience` suit X, `lr_warmup` is short, and `freeze` and `kl_warmup`
        are off.
        """

        def on_epoch(fields: tuple[Any, ...]) -> bool:
            epoch = Epoch(*fields)
            if self.verbose:
                print(_describe(epoch), file=sys.stderr)
            answer = callback(epoch) if callback else None
            model.follow(self)
            return answer is not False and answer is not np.False_

        if not isinstance(init_model, Estimator | None):
            raise TypeError(f"init_model is {init_model!r}; it takes a VAE, as from pith.load")
        with self._lock:
            earlier = self._model
            if self.warm_start and earlier:
                model = earlier.clone(self._options())  # so that a run that diverges loses nothing
                model.follow(self)
                train = model.reader.rows(X, y, anomalies=True)
                test = None if X_test is None else model.reader.rows(X_test, y_test, anomalies=True)
            elif init_model is not None:
                with init_model._lock:
                    model, train, test = init_model._fitted().create_from(
                        (X, y), (X_test, y_test), self, self._options()
                    )
            else:
                model, train, test = Model.create((X, y), (X_test, y_test), self, self._options())
            false_alarms = self._false_alarms(model)
            self._model, model.training = model, True
            earlier_form, self._form = self._form, _frames.form_of(X, model.reader)
            try:
                model.native.fit(train, test, false_alarms, on_epoch, _notices.warn)
            except BaseException as error:
                if _is_refusal(error) or not model.native.info()["steps"]:
                    self._model, self._form = earlier, earlier_form
                raise
            finally:
                model.training = False
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Takes one Adam step for each `batch_size` rows, in order, and clears the threshold.

        The first call picks the defaults and the scaling, so give it many rows. Later calls take
        a changed `lr` or `beta`.
        """
        with self._lock:
            if self._model:
                model = self._changeable()
                model.follow(self)
                rows = model.reader.rows(X, y)
            else:
                model, rows, _ = Model.create(
                    (X, y), (None, None), self, self._options(), first_batch=True
                )
            model.native.train_step(rows)
            if self._model is None:
                self._form = _frames.form_of(X, model.reader)
            self._model = model
        return self

    def calibrate(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Sets the anomaly threshold, for `false_alarms`, from normal rows not trained on."""
        with self._lock:
            model = self._changeable()
            model.native.calibrate(
                model.reader.rows(X, y, anomalies=True), self._false_alarms(model)
            )
        return self

    def _false_alarms(self, model: Model) -> float:
        rate = self.false_alarms
        if rate is None:
            rate = float(model.native.info()["false_alarms_asked"] or FALSE_ALARMS)
        if not 0 < rate < 1:
            raise ValueError(f"false_alarms is {rate!r}; it must lie between 0 and 1")
        return rate


def _is_refusal(error: BaseException) -> bool:
    """Whether the library raised it, rather than Ctrl-C or Python code that it called."""
    trace = error.__traceback__
    return isinstance(error, Exception) and not (trace and trace.tb_next)


def _describe(epoch: Epoch) -> str:
    names = ("loss", "reconstruction", "kl", "test_loss", "validation_loss", "seconds")
    values = {name: getattr(epoch, name) for name in names}
    known = (f"{name} {value:.2f}" for name, value in values.items() if not math.isnan(value))
    return f"epoch {epoch.epoch}: {', '.join(known)}"
