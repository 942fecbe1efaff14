"""What the model's methods return. Losses are means per row, in nats."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Epoch(NamedTuple):
    """A loss is NaN where there were no such rows."""

    epoch: int
    loss: float
    reconstruction: float
    kl: float
    test_loss: float
    test_reconstruction: float
    test_kl: float
    validation_loss: float
    seconds: float  # of the training pass; 0 for an epoch that was saved and loaded


class Evaluation(NamedTuple):
    rows: int
    loss: float  # reconstruction + kl: the negative ELBO
    reconstruction: float
    kl: float
    nll: float  # importance-sampled; NaN without `samples`
    active_units: int
    kl_per_unit: NDArray[np.float64]
    variance_per_unit: NDArray[np.float64]  # of the posterior mean, over rows


class Annealing(NamedTuple):
    rows: int
    nll: float  # by annealed importance sampling
    loss: float  # the negative ELBO
    encoder_gap: float  # of loss - nll, what goes if each row's posterior is fitted to it alone
    acceptance: float  # the share of the moves


class Finding(NamedTuple):
    id: str  # "posterior_collapse", "overfitting", ...
    title: str
    severity: Literal["problem", "note"]
    evidence: str
    remedy: str
