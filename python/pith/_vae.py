"""The estimator that users see: running a fitted model, saving and loading."""

import os
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _frames, _native
from ._model import Model
from ._reader import Labels
from ._results import Annealing, Evaluation, Finding
from ._settings import COUNTED, whole_number
from ._table import Table
from ._training import Trainer


class VAE(Trainer):
    """A variational or plain auto-encoder, as a scikit-learn transformer and outlier detector.

    The parameters are the `pith train` command's flags, with `_` for `-`; `shape` is (height,
    width[, channels]). Those left at None are picked from the data, and `settings_` shows them.
    Arrays of images and 2-D arrays of bytes are images; any other data is a table.

    X is any array-like of rows, or a data frame, whose columns are matched by name. A frame
    gives frames and series back. Only a conditional model uses y.
    Threads may share an estimator, and take turns; each `copy.copy` of
    it runs in parallel, on the same weights.
    """

    def transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Any:
        """The codes: each row's posterior mean, as (rows, latent)."""
        with self._lock:
            model = self._fitted()
            return self._output(model.native.encode(model.reader.rows(X, y), False)[0], X)

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None, **fit: Any) -> Any:
        with self._lock:
            return self.fit(X, y, **fit).transform(X, y)

    def posterior(self, X: ArrayLike, y: ArrayLike | None = None) -> tuple[Any, Any]:
        """The posterior's means and log-variances, each (rows, latent)."""
        with self._lock:
            model = self._fitted()
            means, log_variances = model.native.encode(model.reader.rows(X, y), True)
            names = self.get_feature_names_out() if _frames.library_of(X) else None
        return _frames.frame(means, names, X), _frames.frame(log_variances, names, X)

    def inverse_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Any:
        """Decodes codes, into the training data's units and layout."""
        codes = np.require(_arrays.as_array(X), np.float32, ["C", "A"])
        if codes.ndim > 2:
            raise ValueError(f"the codes have shape {codes.shape}, not (rows, latent)")
        with self._lock:
            model = self._fitted()
            out = model.native.decode((codes, model.reader.labels(y), False, None))
            return (
                self._like_training(out, X) if _frames.library_of(X) else model.reader.shaped(out)
            )

    def _like_training(self, out: _arrays.Array, like: Any = None) -> Any:
        reader = self._fitted().reader
        form = self._form or _frames.stored_form(reader)
        return _frames.typed(out, reader.schema, form, like) if form else reader.shaped(out)

    def reconstruct(
        self, X: ArrayLike, y: ArrayLike | None = None, *, mcmc: int = 0, seed: int = 1
    ) -> Any:
        """Decodes X's codes, into X's units and layout. Every cell gets the decoder's value.

        `mcmc` above 0 refines each code on its row's known cells, in that many moves.
        """
        chain = whole_number("mcmc", mcmc, 32), whole_number("seed", seed, 64)
        with self._lock:
            model = self._fitted()
            taken = model.reader.take(X)
            out = model.native.reconstruct(model.reader.rows(taken, y), *chain)
            if form := _frames.form_of(X, model.reader):
                return _frames.typed(out, model.reader.schema, form, X)
            return model.reader.shaped(out, like=taken)

    def impute(
        self, X: ArrayLike, y: ArrayLike | None = None, *, draws: int | None = None, seed: int = 1
    ) -> Any:
        """A copy of the table X with the best guess in each missing cell, and no other change.

        With `draws`, a list of that many plausible fillings.
        """
        count = 1 if draws is None else whole_number("draws", draws, 31)
        seed = whole_number("seed", seed, 63)
        with self._lock:
            model = self._fitted()
            taken = model.reader.take(X)
            rows = model.reader.rows(taken, y)
            fillings = (
                model.native.impute(rows, draws is not None, seed + i) for i in range(count)
            )
            filled = [_filled(model, taken, rows[0], values) for values in fillings]
        return filled[0] if draws is None else filled

    def sample(
        self,
        n_samples: int = 1,
        y: ArrayLike | None = None,
        *,
        seed: int | None = None,
        given: Mapping[Any, Any] | None = None,
        mixture: ArrayLike | None = None,
        mixture_y: ArrayLike | None = None,
    ) -> Any:
        """New rows. A table's are drawn cell by cell, and `given` fixes some of its columns.

        Others are decoded from the prior, or from a Gaussian mixture fitted to `mixture`'s codes.
        y is one class for all samples or one for each; without it the classes take turns. Each
        call draws afresh unless given a seed.
        """
        with self._lock:
            model = self._fitted()
            draws = _draws(model, n_samples, y, seed)
            if given and mixture is not None:
                raise ValueError("given draws cells, while mixture decodes codes; pass one of them")
            if given or (model.settings["imputer_width"] and mixture is None):
                row = _frames.given_row(model.reader.schema, given or {})
                out = model.native.sample_rows(*draws, (row[None], None, False, None))
                return self._like_training(out)
            rows = None if mixture is None else model.reader.rows(mixture, mixture_y)
            return self._like_training(model.native.sample(*draws, rows))

    def sample_rejection(
        self,
        X: ArrayLike,
        n_samples: int = 1,
        y: ArrayLike | None = None,
        *,
        seed: int | None = None,
        X_y: ArrayLike | None = None,
    ) -> tuple[Any, float]:
        """As `sample`, but accepts the prior's draws by how densely X's codes lie there.

        Also returns the share of draws that were accepted. `X_y` has X's own labels.
        """
        with self._lock:
            model = self._fitted()
            draws = _draws(model, n_samples, y, seed)
            out, acceptance = model.native.sample_rejection(*draws, model.reader.rows(X, X_y))
            return self._like_training(out), acceptance

    def score_samples(self, X: ArrayLike, y: ArrayLike | None = None) -> Any:
        """Each row's estimated log-likelihood in nats: higher is more normal.

        NaN for a row that has too few cells to judge.
        """
        with self._lock:
            model = self._fitted()
            scores = model.score(model.reader.rows(X, y), False)[0]
        return _frames.series(-scores.ravel().astype(np.float64), X)

    def score(self, X: ArrayLike, y: ArrayLike | None = None) -> float:
        """The mean of `score_samples`, over the rows that have one."""
        return float(np.nanmean(np.asarray(self.score_samples(X, y))))

    def decision_function(self, X: ArrayLike, y: ArrayLike | None = None) -> Any:
        """`score_samples` less `offset_`: negative for an anomaly, NaN for too few cells."""
        with self._lock:
            return self.score_samples(X, y) - self.offset_

    def predict(self, X: ArrayLike, y: ArrayLike | None = None) -> Any:
        """1 for a normal row; -1 for an anomaly, or a row with too few cells to judge."""
        normal = np.asarray(self.decision_function(X, y)) >= 0
        return _frames.series(np.where(normal, 1, -1), X)

    def fit_predict(self, X: ArrayLike, y: ArrayLike | None = None, **fit: Any) -> Any:
        with self._lock:
            return self.fit(X, y, **fit).predict(X, y)

    def explain(self, X: ArrayLike, y: ArrayLike | None = None) -> Any:
        """Each cell's cost above its feature's usual cost, in nats, in X's layout."""
        with self._lock:
            model = self._fitted()
            taken = model.reader.take(X)
            excess = model.score(model.reader.rows(taken, y), True)[1]
            if form := _frames.form_of(X, model.reader):
                return _frames.frame(excess, form.names, X)
            return model.reader.shaped(excess, like=taken)

    def evaluate(
        self, X: ArrayLike, y: ArrayLike | None = None, *, samples: int = 0, seed: int = 1
    ) -> Evaluation:
        """The mean losses. `samples` above 0 estimates the NLL from that many draws per row."""
        draws = whole_number("samples", samples, 32), whole_number("seed", seed, 64)
        with self._lock:
            model = self._fitted()
            *means, kl, variance = model.native.evaluate(model.reader.rows(X, y), *draws)
        return Evaluation._make([*means, np.frombuffer(kl), np.frombuffer(variance)])

    def anneal(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        steps: int = 100,
        chains: int = 4,
        seed: int = 1,
    ) -> Annealing:
        """The NLL by annealed importance sampling, and the encoder's part of the gap to it."""
        run = (
            whole_number("steps", steps, 32),
            whole_number("chains", chains, 32),
            whole_number("seed", seed, 64),
        )
        with self._lock:
            model = self._fitted()
            return Annealing._make(model.native.anneal(model.reader.rows(X, y), *run))

    def diagnose(self, X: ArrayLike, y: ArrayLike | None = None, *, seed: int = 1) -> list[Finding]:
        """What is wrong with the model, problems first. Empty for a healthy one."""
        with self._lock:
            model = self._fitted()
            found = model.native.diagnose(model.reader.rows(X, y), whole_number("seed", seed, 64))
        return [Finding(*finding) for finding in found]

    def state_dict(self) -> dict[str, _arrays.Array]:
        """Copies of the weights, in PyTorch's names and layouts."""
        with self._lock:
            tensors = self._fitted().native.tensors()
        return {name: values.reshape(shape) for name, values, shape in tensors}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the safetensors file that the `pith` command reads, replacing it atomically."""
        with self._lock:
            self._fitted().owner.save(os.fsencode(path))

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        threads: int | None = None,
        isa: Literal[
            "auto", "scalar", "avx2", "avx512", "neon", "portable", "neon-inorder"
        ] = "auto",
    ) -> Self:
        """Reads pith's model file, or a PyTorch state_dict. Its settings become the parameters."""
        os.stat(path)  # for a FileNotFoundError
        vae = cls(threads=threads, isa=isa)
        options = vae._options()
        vae._model = model = Model(_native.load(os.fsencode(path), *options), options)
        params = {name: value for name, value in model.settings.items() if name not in COUNTED}
        names = model.class_names()
        counted = names == list(map(str, range(len(names))))
        params["classes"] = (len(names) if counted else names) or None
        params["missing_values"] = list(model.reader.schema.missing_values) or None
        return vae.set_params(**params, conditional=bool(names))


def _filled(model: Model, X: Any, before: _arrays.Array, after: _arrays.Array) -> Any:
    """X, as the reader took it, with the library's filling."""
    reader = model.reader
    if type(X) is not Table and (reader.window == 1 or X.ndim > 2):
        filled = reader.shaped(after, like=X).reshape(X.shape)
    else:
        before, filled = (_arrays.series(rows, reader.width) for rows in (before, after))
    if type(X) is Table:
        return _frames.filled(X.X, before, filled, reader.match(X))
    return filled.astype(X.dtype, copy=False) if X.dtype.kind == "f" else filled


def _draws(model: Model, n_samples: int, y: Any, seed: int | None) -> tuple[int, Labels, int]:
    """The number of samples, their classes and their seed."""
    count = whole_number("n_samples", n_samples, 31)
    seed = int.from_bytes(os.urandom(8)) if seed is None else whole_number("seed", seed, 64)
    if y is not None and not model.reader.classes:
        raise ValueError("y picks a class to sample, but this VAE is not conditional")
    labels = model.reader.labels(y)
    if labels is not None and np.ndim(y) == 0:
        labels = labels.repeat(count)
    return count, labels, seed


load = VAE.load
