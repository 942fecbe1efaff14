"""Training, results and errors."""

import numpy as np
import pith
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from pith import VAE

SMALL = {"hidden": 8, "latent": 2, "batch_size": 32}


def test_every_setting_of_the_library_is_a_parameter(table_vae):
    counted = {"features", "category_columns", "categories", "levels"}
    assert table_vae.settings_.keys() - table_vae.get_params().keys() == counted


def test_settings_reach_the_library_and_come_back_from_a_file(images, tmp_path):
    params = {"conv": (4, 2), "hidden": (7,), "lr": 1 / 300, "iwae": True, "samples": 2}
    params |= {"seed": 2**64 - 1, "activation": "tanh", "shape": (6, 9, 3), "epochs": 1}
    vae = VAE(**params).fit(images.reshape(240, -1))
    vae.save(tmp_path / "m")
    loaded = pith.load(tmp_path / "m").get_params()
    assert params.items() <= loaded.items()
    assert_equal(VAE(**loaded).fit(images).state_dict(), vae.state_dict())


def test_state_dict_holds_the_encoder(image_vae, images):
    w = image_vae.state_dict()
    hidden = images.reshape(240, -1) / 255 @ w["encoder.fc1.weight"].T + w["encoder.fc1.bias"]
    for head, result in zip(("mu", "logvar"), image_vae.posterior(images), strict=True):
        expected = hidden.clip(0) @ w[f"encoder.fc_{head}.weight"].T + w[f"encoder.fc_{head}.bias"]
        assert_allclose(result, expected, atol=1e-4)


def test_norm_dropout_and_residual_give_the_documented_encoder(images):
    layers = {"norm": "batch", "dropout": 0.2, "residual": True}
    vae = VAE(**SMALL, **layers, epochs=2, normalize=False, invert=False).fit(images)
    w = {name.removeprefix("encoder."): tensor for name, tensor in vae.state_dict().items()}

    def linear(name, x):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    x = images.reshape(240, -1) / 255
    u = (linear("fc1", x) - w["fc1_norm.running_mean"]) / np.sqrt(w["fc1_norm.running_var"] + 1e-5)
    hidden = (u * w["fc1_norm.weight"] + w["fc1_norm.bias"]).clip(0) + linear("fc1_shortcut", x)
    assert_allclose(vae.transform(images), linear("fc_mu", hidden), atol=1e-4)


def test_evaluate_agrees_with_the_history(images):
    vae = VAE(**SMALL, epochs=2).fit(images, X_test=images[:50])
    result = vae.evaluate(images[:50])
    assert [epoch.epoch for epoch in vae.history_] == [1, 2]
    assert result.loss == pytest.approx(vae.history_[-1].test_loss)
    assert result.kl == pytest.approx(result.kl_per_unit.sum())
    assert_allclose(result.variance_per_unit, vae.transform(images[:50]).var(0), rtol=0.03)
    assert vae.evaluate(images[:50], samples=64).nll < result.loss


def test_an_anomaly_is_flagged_and_explained(table_vae, table):
    strange = table[:1].copy()
    strange[0, 3] += 8
    assert table_vae.predict(strange) == -1
    assert table_vae.explain(strange).argmax() == 3
    assert np.mean(table_vae.predict(table) == -1) < 0.08


def test_partial_fit_clears_the_threshold_and_calibrate_sets_it(table):
    vae = VAE(false_alarms=0.2, epochs=5).fit(table).partial_fit(table)
    with pytest.raises(ValueError, match="call calibrate"):
        vae.predict(table)
    assert np.mean(vae.calibrate(table).predict(table) == -1) == pytest.approx(0.2, abs=0.005)
    assert vae.false_alarms_ == 0.2


def test_partial_fit_takes_a_step_per_batch(images):
    job = SMALL | {"likelihood": "bernoulli"}  # which takes no scale from the first rows
    parts = VAE(**job).partial_fit(images[:64]).partial_fit(images[64:])
    assert_equal(parts.state_dict(), VAE(**job).partial_fit(images).state_dict())


def test_sampling(table_vae, table):
    assert_array_equal(table_vae.sample(3, seed=5), table_vae.sample(3, seed=5))
    assert not np.array_equal(table_vae.sample(3), table_vae.sample(3))
    plain = VAE(model="ae", latent=2, epochs=20).fit(table)
    assert_allclose(plain.sample(2000, seed=1, mixture=table).std(0), table.std(0), rtol=0.2)


def test_collapse_is_warned_of_and_diagnosed(images):
    with pytest.warns(UserWarning, match="(?i)collapse") as caught:
        vae = VAE(**SMALL, beta=5000, lr=1e-2).fit(images)
    assert [warning.filename for warning in caught] == [__file__]
    assert vae.diagnose(images)[0].id == "posterior_collapse"


def test_a_callback_stops_and_warm_start_goes_on(images, capsys):
    vae = VAE(**SMALL, epochs=4, warm_start=True, verbose=True)
    vae.fit(images, callback=lambda epoch: vae.sample().size and epoch.epoch < 2)
    assert capsys.readouterr().err.count("epoch") == len(vae.history_) == 2
    assert_equal(vae.fit(images).state_dict(), VAE(**SMALL, epochs=4).fit(images).state_dict())
    with pytest.raises(ValueError, match="latent is 2, not 3"):
        vae.set_params(latent=3).fit(images)


def test_a_loaded_model_trains_on_at_a_new_rate(table_vae, table, tmp_path):
    table_vae.save(tmp_path / "m")

    def moved(**params):
        after = pith.load(tmp_path / "m").set_params(**params).partial_fit(table).state_dict()
        learned = {n: w for n, w in table_vae.state_dict().items() if "centres" not in n}
        return max(np.abs(after[name] - w).max() for name, w in learned.items())

    assert 0 < moved(lr=1e-6) < 1e-4 and moved() > 1e-2


def test_beta_and_the_rate_change_between_steps(table):
    changed = VAE(**SMALL, epochs=1, lr_schedule="constant", warm_start=True).fit(table)
    changed.set_params(epochs=2, lr=1e-3, beta=4).fit(table)
    assert (changed.settings_["lr"], changed.settings_["beta"]) == (1e-3, 4)
    vae = VAE(**SMALL, epochs=2, lr_schedule="constant")
    vae.fit(table, callback=lambda epoch: vae.set_params(lr=1e-3, beta=4))
    assert_equal(vae.state_dict(), changed.state_dict())
    vae.set_params(beta=0).partial_fit(table)
    assert vae.settings_["beta"] == 0
    assert vae.score(table) != changed.partial_fit(table).score(table)


@pytest.mark.parametrize(
    "change",
    [
        {"batch_size": 7},
        {"weight_decay": 0.1},
        {"hidden": (8, 8)},
        {"conditional": True},
        {"classes": 3},
        {"missing_values": -1},
        {"columns": ["a", "b"]},
        {"ignore": "a"},
        {"label_column": "a"},
        {"lr": -1},
    ],
    ids=str,
)
def test_a_change_that_cannot_take_effect_is_refused(frame, change):
    vae = VAE(**SMALL, epochs=1, warm_start=True).fit(frame).set_params(**change)
    before = vae.decision_function(frame)
    for train in (vae.partial_fit, vae.fit):
        with pytest.raises(ValueError, match=f"{next(iter(change))} is"):
            train(frame)
    assert_array_equal(vae.decision_function(frame), before)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_finished_model_refuses_a_warm_start_on_other_data(table):
    vae = VAE(**SMALL, epochs=2, warm_start=True).fit(table)
    before = vae.decision_function(table)
    with pytest.raises(ValueError, match="finished its 2 epochs on other data"):
        vae.fit(table * 3)
    assert_array_equal(vae.decision_function(table), before)
    assert len(vae.set_params(epochs=3).fit(table * 3).history_) == 3


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"latent": 0}, ValueError, "latent is 0; it must be from 1"),
        ({"latent": 2.5}, ValueError, "latent is '2.5'"),
        ({"activation": "gelu"}, ValueError, "it takes relu"),
        ({"iwae": True}, ValueError, "iwae needs samples"),
        ({"conv": 8}, ValueError, "conv needs images"),
        ({"shape": 28}, ValueError, "height, width"),
        ({"isa": "mmx"}, ValueError, "mmx"),
        ({"threads": -2}, ValueError, "threads is -2"),
        ({"false_alarms": 5}, ValueError, "between 0 and 1"),
        ({"conditional": True}, ValueError, "requires y"),
        ({"likelihood": "bernoulli"}, ValueError, "row 1, column"),
        ({"lr": 1e9, "weight_decay": 0}, FloatingPointError, "diverged"),
    ],
)
def test_a_failed_fit_says_why_and_loses_nothing(table, params, error, message):
    vae = VAE(epochs=2).fit(table)
    before = vae.decision_function(table)
    with pytest.raises(error, match=message):
        vae.set_params(**params).fit(table)
    assert_array_equal(vae.decision_function(table), before)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_empty_rows_lose_nothing_and_a_failing_callback_keeps_the_run(table):
    vae = VAE(epochs=2).fit(table)
    with pytest.raises(ValueError, match="every value of the training data is missing"):
        vae.set_params(epochs=3).fit(table * np.nan)
    assert len(vae.history_) == 2
    with pytest.raises(ZeroDivisionError):
        vae.fit(table, callback=lambda epoch: 1 / 0)
    assert len(vae.history_) == 1


def test_bad_rows_and_files(table_vae, tmp_path):
    with pytest.raises(ValueError, match=r"row 2, column 3 .* is inf"):
        table_vae.transform([[0] * 6, [0, 0, np.inf, 0, 0, 0]])
    with pytest.raises(ValueError, match="the codes have 1 columns"):
        table_vae.inverse_transform([[0]])
    with pytest.raises(OSError, match="nowhere"):
        table_vae.save(tmp_path / "nowhere/m")
    with pytest.raises(FileNotFoundError):
        pith.load(tmp_path / "m")
    table_vae.save(tmp_path / "m")
    (tmp_path / "m").write_bytes((tmp_path / "m").read_bytes()[:-1])
    with pytest.raises(ValueError, match="cannot load"):
        pith.load(tmp_path / "m")
