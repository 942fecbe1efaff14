import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pith import VAE


@pytest.fixture(scope="session")
def table():
    """600 rows of 6 columns that lie near a plane, in very different units."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(600, 2)) @ random.normal(size=(2, 6))
    rows += 0.05 * random.normal(size=rows.shape)
    return (rows * [1, 10, 100, 1, 1, 0.1] + [0, 0, 1000, 5, 0, 0]).astype(np.float32)


@pytest.fixture
def frame(table):
    return pd.DataFrame(table, columns=["a", "b", "Druck, °C", "d", "e", "f"])


@pytest.fixture(scope="session")
def labels():
    return np.arange(240) % 3


@pytest.fixture(scope="session")
def images(labels):
    """Colour images of 6 lines by 9 pixels; channel c is bright in those of class c."""
    pixels = np.random.default_rng(1).integers(0, 40, (len(labels), 6, 9, 3), np.uint8)
    pixels[np.arange(len(labels)), :, :, labels] += 200
    return pixels


@pytest.fixture(scope="session")
def table_vae(table):
    """Shared: tests leave it as it is."""
    return VAE(epochs=40).fit(table)


@pytest.fixture(scope="session")
def image_vae(images):
    """Shared: tests leave it as it is."""
    job = {"hidden": 16, "latent": 3, "epochs": 30, "batch_size": 32, "lr": 1e-2}
    return VAE(**job, likelihood="bernoulli", invert=False).fit(images)


def named_path(variable):
    if variable not in os.environ:
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture
def from_environment():
    return named_path


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the pith command in the test's folder, and returns what it prints."""
    command = named_path("PITH_CLI").resolve()
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        done = subprocess.run([command, *arguments.split()], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
