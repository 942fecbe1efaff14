"""The estimator that users see: running a fitted model, saving and loading."""

import os
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _native
from ._model import Model
from ._reader import Labels
from ._results import Annealing, Evaluation, Finding, Floats
from ._settings import whole_number
from ._training import Trainer


class VAE(Trainer):
    """A variational or plain auto-encoder, as a scikit-learn transformer and outlier detector.

    The parameters are the `pith train` command's flags, with `_` for `-`; `shape` is (height,
    width[, channels]). Those left at None are picked from the data, and `settings_` shows them.
    Arrays of images and 2-D arrays of bytes are images; any other data is a table.

    X is any array-like of rows, or a data frame, whose columns are matched by name. Only a
    conditional model uses y. Threads may share an estimator, and take turns; each `copy.copy` of
    it runs in parallel, on the same weights.
    """

    def transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """The codes: each row's posterior mean, as (rows, latent)."""
        with self._lock:
            model = self._fitted()
            codes: Floats = self._output(model.native.encode(model.reader.rows(X, y), False)[0], X)
            return codes

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None, **fit: Any) -> Floats:
        with self._lock:
            return self.fit(X, y, **fit).transform(X, y)

    def posterior(self, X: ArrayLike, y: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """The posterior's means and log-variances, each (rows, latent)."""
        with self._lock:
            model = self._fitted()
            return model.native.encode(model.reader.rows(X, y), True)

    def inverse_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """Decodes codes, into the training data's units and layout."""
        codes = np.require(_arrays.as_array(X), np.float32, ["C", "A"])
        if codes.ndim > 2:
            raise ValueError(f"the codes have shape {codes.shape}, not (rows, latent)")
        with self._lock:
            model = self._fitted()
            return model.reader.shaped(
                model.native.decode((codes, model.reader.labels(y), False, None))
            )

    def reconstruct(
        self, X: ArrayLike, y: ArrayLike | None = None, *, mcmc: int = 0, seed: int = 1
    ) -> Floats:
        """Decodes X's codes, into X's units and layout. Missing cells are filled in.

        `mcmc` above 0 refines each code on its row's known cells, in that many moves.
        """
        chain = whole_number("mcmc", mcmc, 32), whole_number("seed", seed, 64)
        with self._lock:
            model = self._fitted()
            X = model.reader.take(X)
            out = model.native.reconstruct(model.reader.rows(X, y), *chain)
            return model.reader.shaped(out, like=X)

    def sample(
        self,
        n_samples: int = 1,
        y: ArrayLike | None = None,
        *,
        seed: int | None = None,
        mixture: ArrayLike | None = None,
        mixture_y: ArrayLike | None = None,
    ) -> Floats:
        """Decodes draws from the prior, or from a Gaussian mixture fitted to `mixture`'s codes.

        y is one class for all samples or one for each; without it the classes take turns. Each
        call draws afresh unless given a seed.
        """
        with self._lock:
            model = self._fitted()
            draws = _draws(model, n_samples, y, seed)
            rows = None if mixture is None else model.reader.rows(mixture, mixture_y)
            return model.reader.shaped(model.native.sample(*draws, rows))

    def sample_rejection(
        self,
        X: ArrayLike,
        n_samples: int = 1,
        y: ArrayLike | None = None,
        *,
        seed: int | None = None,
        X_y: ArrayLike | None = None,
    ) -> tuple[Floats, float]:
        """As `sample`, but accepts the prior's draws by how densely X's codes lie there.

        Also returns the share of draws that were accepted. `X_y` has X's own labels.
        """
        with self._lock:
            model = self._fitted()
            draws = _draws(model, n_samples, y, seed)
            out, acceptance = model.native.sample_rejection(*draws, model.reader.rows(X, X_y))
            return model.reader.shaped(out), acceptance

    def score_samples(self, X: ArrayLike, y: ArrayLike | None = None) -> NDArray[np.float64]:
        """Each row's estimated log-likelihood in nats: higher is more normal.

        NaN for a row that has too few cells to judge.
        """
        with self._lock:
            model = self._fitted()
            return -model.score(model.reader.rows(X, y), False)[0].ravel().astype(np.float64)

    def score(self, X: ArrayLike, y: ArrayLike | None = None) -> float:
        """The mean of `score_samples`, over the rows that have one."""
        return float(np.nanmean(self.score_samples(X, y)))

    def decision_function(self, X: ArrayLike, y: ArrayLike | None = None) -> NDArray[np.float64]:
        """`score_samples` less `offset_`: negative for an anomaly, NaN for too few cells."""
        with self._lock:
            return self.score_samples(X, y) - self.offset_

    def predict(self, X: ArrayLike, y: ArrayLike | None = None) -> NDArray[np.int_]:
        """1 for a normal row; -1 for an anomaly, or a row with too few cells to judge."""
        return np.where(self.decision_function(X, y) >= 0, 1, -1)

    def fit_predict(self, X: ArrayLike, y: ArrayLike | None = None, **fit: Any) -> NDArray[np.int_]:
        with self._lock:
            return self.fit(X, y, **fit).predict(X, y)

    def explain(self, X: ArrayLike, y: ArrayLike | None = None) -> Floats:
        """Each cell's cost above its feature's usual cost, in nats, in X's layout."""
        with self._lock:
            model = self._fitted()
            X = model.reader.take(X)
            return model.reader.shaped(model.score(model.reader.rows(X, y), True)[1], like=X)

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
        """The NLL by annealed importance sampling, and the encoder's part of its gap to the loss."""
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

    def state_dict(self) -> dict[str, Floats]:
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
        params = {name: value for name, value in model.settings.items() if name != "features"}
        names = model.class_names()
        counted = names == list(map(str, range(len(names))))
        params["classes"] = (len(names) if counted else names) or None
        params["missing_values"] = list(model.reader.schema.missing_values) or None
        return vae.set_params(**params, conditional=bool(names))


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
