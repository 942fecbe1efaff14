import gzip

import numpy as np
import pandas as pd
import pith
import pytest
from sklearn.metrics import roc_auc_score


@pytest.fixture
def mnist(from_environment):
    def read(split):
        path = from_environment("PITH_MNIST_DIR") / f"{split}-images-idx3-ubyte.gz"
        return np.frombuffer(gzip.decompress(path.read_bytes())[16:], np.uint8).reshape(-1, 28, 28)

    return read


def test_an_epoch_of_mnist_reaches_pytorchs_loss(mnist):
    vae = pith.VAE(epochs=1).fit(mnist("train"), X_test=mnist("t10k"))
    assert vae.history_[0].loss == pytest.approx(164.2, abs=1.5)
    assert vae.history_[0].test_loss == pytest.approx(127.2, abs=1.5)


def test_pytorchs_weights_give_pytorchs_loss(mnist, from_environment):
    vae, images = pith.load(from_environment("PITH_TORCH_MODEL")), mnist("t10k")
    for form in (images, images.reshape(-1, 784) / 255, images[:, None].astype(np.int64)):
        assert vae.evaluate(form).loss == pytest.approx(105.3, abs=0.2)


def test_defaults_find_anomalies(from_environment):
    folder = from_environment("PITH_ANOMALY_DIR")
    vae = pith.VAE().fit(pd.read_csv(folder / "thyroid-train.csv"))
    test = pd.read_csv(folder / "thyroid-test.csv")
    assert roc_auc_score(test["label"], -vae.score_samples(test)) > 0.95
    assert np.mean(vae.predict(test[test["label"] == 0]) == -1) < 0.04
