import copy
import pickle
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pith import VAE
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

with warnings.catch_warnings(action="ignore"):  # that VAE is no subclass of BaseEstimator
    CHECKS = list(estimator_checks_generator(VAE(epochs=5, hidden=8)))


@pytest.mark.parametrize(("vae", "check"), CHECKS, ids=[check.func.__name__ for _, check in CHECKS])
def test_estimator_checks(vae, check):
    check(vae)


def test_pipeline_and_grid_search(images, labels):
    rows = images.reshape(len(images), -1)
    steps = make_pipeline(VAE(hidden=16, epochs=10, lr=1e-2), LogisticRegression())
    search = GridSearchCV(steps, {"vae__latent": np.array([2, 4])}, cv=2).fit(rows, labels)
    assert search.best_score_ > 0.95


def test_grid_search_prefers_the_better_model(table):
    search = GridSearchCV(VAE(epochs=10), {"lr": [1e-6, 3e-3]}, cv=2).fit(table)
    assert search.best_params_ == {"lr": 3e-3}


def test_pandas_output(frame):
    steps = make_pipeline(StandardScaler(), VAE(epochs=1, latent=2)).set_output(transform="pandas")
    codes = clone(steps).fit_transform(frame[100:])
    assert list(codes) == ["z0", "z1"]
    assert codes.index[0] == 100


def test_clone_keeps_parameters_and_drops_the_model(table_vae, table):
    fresh = clone(table_vae)
    assert repr(fresh) == "VAE(epochs=40)"
    with pytest.raises(NotFittedError):
        fresh.transform(table)
    with pytest.raises(ValueError, match="'latnet'"):
        fresh.set_params(latnet=3)


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_is_independent_and_trains_on_alike(frame, again):
    vae = VAE(epochs=2).fit(frame)
    twin, before = again(vae), vae.decision_function(frame)
    vae.partial_fit(frame)
    assert_array_equal(twin.decision_function(frame.iloc[:, ::-1]), before)
    assert_array_equal(twin.partial_fit(frame).transform(frame), vae.transform(frame))
