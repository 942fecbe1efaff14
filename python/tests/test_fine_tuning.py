import numpy as np
import pith
import pytest
from pith import VAE


def test_a_frozen_encoder_keeps_its_codes_and_the_source_its_weights(image_vae, images):
    before = image_vae.state_dict()
    tuned = VAE(freeze="encoder", epochs=3, shape=(6, 9)).fit(images[:90], init_model=image_vae)
    assert np.array_equal(tuned.transform(images), image_vae.transform(images))
    assert not np.array_equal(tuned.reconstruct(images), image_vae.reconstruct(images))
    assert len(tuned.history_) == 3
    assert tuned.settings_["lr"] == image_vae.settings_["lr"]
    assert all(np.array_equal(before[name], now) for name, now in image_vae.state_dict().items())


def test_a_moved_column_becomes_normal(frame):
    source = VAE(epochs=40).fit(frame)
    moved = frame.assign(b=frame.b + 6 * frame.b.std())[frame.columns[::-1]]
    tuned = VAE(epochs=60).fit(moved[:400], init_model=source)
    assert list(tuned.feature_names_in_) == list(frame.columns)
    assert np.mean(source.predict(moved[400:]) < 0) > 0.9
    assert np.mean(tuned.predict(moved[400:]) < 0) < 0.1


def test_the_command_makes_the_same_weights(frame, cli):
    frame = frame.astype(float)
    VAE(epochs=3).fit(frame[:300]).save("source")
    frame[300:].to_csv("later.csv", index=False)
    cli("train later.csv --from source -o new --epochs 3 --freeze decoder")
    tuned = VAE(epochs=3, freeze="decoder").fit(frame[300:], init_model=pith.load("source"))
    assert np.array_equal(tuned.decision_function(frame), pith.load("new").decision_function(frame))


def test_warm_start_continues_the_fine_tuning(table_vae, table):
    job = {"lr_schedule": "constant", "clip_norm": 1, "adam_beta1": 0.5, "warm_start": True}
    whole = VAE(**job, epochs=4).fit(table, init_model=table_vae)
    broken = VAE(**job, epochs=2).fit(table, init_model=table_vae)
    broken.set_params(epochs=4).fit(table, init_model=table_vae)
    assert np.array_equal(whole.score_samples(table), broken.score_samples(table))


def test_a_model_can_start_from_itself(table):
    vae = VAE(epochs=5).fit(table)
    first = vae.history_[0].loss
    assert vae.fit(table, init_model=vae).history_[0].loss < first


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"latent": 2}, "latent"),
        ({"conditional": True}, "conditional"),
        ({"ignore": "a"}, "ignore"),
    ],
)
def test_a_contradiction_is_refused_by_name(frame, params, words):
    source = VAE(epochs=1).fit(frame)
    with pytest.raises(ValueError, match=words):
        VAE(**params).fit(frame, init_model=source)


def test_it_needs_a_fitted_model(table):
    with pytest.raises(ValueError, match="random"):
        VAE(freeze="decoder").fit(table)
    with pytest.raises(ValueError, match="not fitted"):
        VAE().fit(table, init_model=VAE())
    with pytest.raises(TypeError, match=r"pith\.load"):
        VAE().fit(table, init_model="model.safetensors")
