"""The autoregressive decoder, learned priors, MCMC and rejection."""

import numpy as np
import pith
import pytest
from numpy.testing import assert_array_equal
from pith import VAE


@pytest.fixture(scope="module")
def ordered_vae(table):
    return VAE(decoder="autoregressive", prior="mixture", prior_components=4, epochs=150).fit(table)


def test_samples_are_draws_that_resemble_the_table(ordered_vae, table):
    drawn = ordered_vae.sample(2000, seed=1)
    assert np.allclose(drawn.std(0), table.std(0), rtol=0.2)
    assert np.allclose(np.corrcoef(drawn.T), np.corrcoef(table.T), atol=0.15)


def test_a_loaded_model_draws_the_same(ordered_vae, tmp_path):
    ordered_vae.save(tmp_path / "m")
    assert_array_equal(pith.load(tmp_path / "m").sample(5, seed=2), ordered_vae.sample(5, seed=2))


def test_ais_agrees_with_importance_sampling(ordered_vae, table):
    annealed = ordered_vae.anneal(table[:30], steps=50)
    assert annealed.nll == pytest.approx(
        ordered_vae.evaluate(table[:30], samples=5000).nll, abs=0.2
    )
    assert 0 < annealed.encoder_gap < annealed.loss - annealed.nll + 0.1
    with pytest.raises(ValueError, match="steps"):
        ordered_vae.anneal(table, steps=0)


def test_mcmc_fills_in_colour_images_for_a_model_that_never_saw_a_gap(images, labels):
    vae = VAE(decoder="autoregressive", decoder_width=8, hidden=16, latent=2, epochs=60).fit(images)
    hidden = images[:9].astype(np.float32)
    hidden[:, 3:] = np.nan
    filled = vae.reconstruct(hidden, mcmc=10)
    assert_array_equal(filled[:, 3:].mean((1, 2)).argmax(1), labels[:9])


def test_rejection_gives_rows_and_its_rate(table_vae, table):
    drawn, acceptance = table_vae.sample_rejection(table, 20, seed=1)
    assert drawn.shape == (20, 6) and 0.05 < acceptance <= 1
    assert_array_equal(table_vae.sample_rejection(table, 20, seed=1)[0], drawn)
