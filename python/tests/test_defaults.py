"""With no parameters, untidy data gives the same verdicts as tidy data."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal, assert_equal
from pith import VAE
from sklearn.metrics import roc_auc_score

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def sensors(rows, seed):
    """Eight columns that follow two causes."""
    random = np.random.default_rng(seed)
    mixing = np.random.default_rng(0).normal(size=(2, 8))
    values = random.normal(size=(rows, 2)) @ mixing + 0.1 * random.normal(size=(rows, 8))
    return pd.DataFrame(values, columns=["temp", *"bcdefgh"])


def flagged(vae, rows):
    return np.mean(vae.predict(rows) == -1)


@pytest.fixture
def train():
    return sensors(1000, seed=1)


@pytest.fixture
def fresh():
    return sensors(500, seed=2)


def test_a_sentinel_is_named_and_does_not_blind_its_column(train, fresh):
    train.loc[17, "temp"] = -9999
    with pytest.warns(UserWarning, match="row 18, column 'temp'"):
        vae = VAE().fit(train)
    assert flagged(vae, fresh.assign(temp=fresh["temp"] + 3)) == 1
    assert flagged(vae, fresh) < 0.05


@pytest.mark.parametrize("dtype", [np.float64, np.int64, np.uint32])
def test_a_large_offset_costs_no_digits(dtype):
    random = np.random.default_rng(3)
    rows = (1.7e9 + 5 * random.normal(size=(1500, 3))).astype(dtype)
    vae = VAE().fit(rows[:1000])
    assert flagged(vae, rows[1000:] + np.array([50, 0, 0], dtype)) == 1
    small = rows - 1.7e9
    expected = VAE().fit(small[:1000]).predict(small[1000:])
    assert np.mean(vae.predict(rows[1000:]) != expected) < 0.01


@pytest.mark.parametrize("change", [0.2, 1e-6])
def test_any_change_of_a_constant_column_is_flagged(train, fresh, change):
    vae = VAE().fit(train.assign(leak=0.0))
    assert flagged(vae, fresh.assign(leak=change)) == 1
    assert flagged(vae, fresh.assign(leak=0.0)) < 0.05


def test_repeated_rows_do_not_raise_false_alarms(train, fresh):
    assert flagged(VAE().fit(pd.concat([train] * 5)), fresh) < 0.06


@pytest.mark.parametrize("name", ["target", "class", "anomaly", "is_anomaly", "Outlier"])
def test_a_label_is_not_trained_on(train, name):
    with pytest.warns(UserWarning, match=rf"{name} \(the label\)"):
        vae = VAE(epochs=1).fit(train.assign(**{name: 0}))
    assert_equal(vae.state_dict(), VAE(epochs=1).fit(train).state_dict())


def test_a_conditional_model_takes_the_label_and_not_the_mark_of_anomalies(train):
    frame = train.assign(label=np.resize(["cat", "dog"], len(train)), anomaly=0)
    assert_array_equal(VAE(epochs=1, conditional=True).fit(frame).classes_, ["cat", "dog"])


def test_a_dead_sensor_is_named_even_row_by_row(train, fresh):
    vae, dead = VAE(epochs=1).fit(train), fresh.assign(temp=np.nan)
    with warnings.catch_warnings(action="error"):
        vae.predict(dead[:1])
        vae.predict(fresh)
    with pytest.warns(UserWarning, match="column 'temp' has stopped"):
        for row in dead.to_numpy()[:30]:
            vae.predict([row])
    with pytest.warns(UserWarning, match="column 1 has stopped") as caught:
        VAE(epochs=1).fit(train.to_numpy()).explain(dead.to_numpy())
    assert [warning.filename for warning in caught] == [__file__]


def test_a_row_with_too_few_cells_is_never_called_normal(train):
    vae, rows = VAE(epochs=5).fit(train), np.zeros((2, 8))
    rows[1, 1:] = np.nan
    assert_array_equal(np.isnan(vae.decision_function(rows)), [False, True])
    assert_array_equal(vae.predict(rows), [1, -1])
    assert vae.score(rows) == vae.score(rows[:1])


def bars(count, seed):
    """Images of 12 by 12 bytes, each with one bright row or column."""
    random = np.random.default_rng(seed)
    images = np.zeros((count, 12, 12), np.uint8)
    for image, place in zip(images, random.integers(0, 24, count), strict=True):
        (image if place < 12 else image.T)[place % 12] = random.integers(180, 256, 12)
    return images


def spotted(images):
    images = images.copy()
    images[:, 3:6, 3:6] = 255
    return images


def test_twelve_bit_pixels_do_as_well_as_bytes():
    def deep(images):
        return images.astype(np.uint16) * 16

    vae, test = VAE(epochs=30).fit(deep(bars(400, 1))), bars(100, 2)
    scores = vae.score_samples(deep(np.concatenate([test, spotted(test)])))
    assert roc_auc_score(np.arange(200) < 100, scores) > 0.97
    assert 0.5 < vae.reconstruct(deep(test)).max() / 4095 < 1.2


def test_one_bright_pixel_does_not_rescale_wide_integers():
    vae = VAE(epochs=30).fit(bars(400, 1).astype(np.int64))
    test = spotted(bars(100, 2)).astype(np.int64)
    before = vae.score_samples(test)
    test[0, 0, 0] = 256
    assert vae.score_samples(test)[1:] == pytest.approx(before[1:], rel=1e-5)
    assert flagged(vae, test) == 1


def test_a_bright_background_is_learned_like_a_dark_one():
    def variance_kept(train, test):
        error = VAE().fit(train).reconstruct(test) - test
        return 1 - np.mean(error**2) / test.var(0).mean()

    dark = variance_kept(bars(400, 1), bars(100, 2))
    assert dark > 0.5
    assert variance_kept(255 - bars(400, 1), 255 - bars(100, 2)) == pytest.approx(dark, abs=0.05)
