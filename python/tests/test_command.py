"""The package and the pith command make the same files, and read each other's."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pith
import pytest
from numpy.testing import assert_array_equal
from pith import VAE


def assert_same_file(vae, path="cli.safetensors"):
    vae.save("python.safetensors")
    assert Path("python.safetensors").read_bytes() == Path(path).read_bytes()


@pytest.mark.parametrize(
    ("flags", "params"),
    [
        ("", {}),
        ("--conv 4,8", {"conv": (4, 8)}),
        ("--false-alarms 0.05", {"false_alarms": 0.05}),
        ("--model ae --likelihood l1", {"model": "ae", "likelihood": "l1"}),
        ("--conditional --labels y.npy", {"conditional": True}),
    ],
)
def test_images(cli, images, labels, flags, params):
    np.save("x.npy", images)
    np.save("y.npy", labels)
    cli(f"train x.npy -o cli.safetensors --epochs 2 {flags}")
    assert_same_file(VAE(epochs=2, **params).fit(images, labels))


@pytest.mark.parametrize("dtype", [np.int64, np.int16, np.uint16, bool])
def test_integer_images_are_scaled_alike(cli, images, dtype):
    pixels = (images // 20).astype(dtype)
    np.save("x.npy", pixels)
    cli("train x.npy -o cli.safetensors --epochs 1 --hidden 8")
    assert_same_file(VAE(epochs=1, hidden=8).fit(pixels))


@pytest.mark.parametrize(("flags", "params"), [("", {}), ("--window 4", {"window": 4})])
def test_tables(cli, frame, flags, params):
    frame.to_csv("x.csv", index=False)
    cli(f"train x.csv -o cli.safetensors {flags}")
    assert_same_file(VAE(**params).fit(frame))


def test_the_command_matches_a_frames_columns_and_classes_by_name(cli, frame):
    kinds = np.where(frame["a"] > 0, "pump", "fan")
    vae = VAE(epochs=3, conditional=True).fit(frame, kinds)
    vae.save("m.safetensors")
    frame.iloc[:, ::-1].assign(label=kinds).to_csv("x.csv", index=False)
    scored = pd.read_csv(io.StringIO(cli("score m.safetensors x.csv")))
    assert_array_equal(scored["score"].astype(np.float32), -vae.score_samples(frame, kinds))
    assert_array_equal(scored["anomaly"] == 1, vae.predict(frame, kinds) == -1)


def test_the_commands_model_matches_a_frames_columns_by_name(cli, frame):
    frame.assign(time=pd.date_range("2024", periods=len(frame))).to_csv("x.csv", index=False)
    cli("train x.csv -o m.safetensors --epochs 3")
    vae = pith.load("m.safetensors")
    assert list(vae.feature_names_in_) == list(frame)
    loss = json.loads(cli("eval m.safetensors x.csv --json"))["loss"]
    assert vae.evaluate(pd.read_csv("x.csv").iloc[:, ::-1]).loss == pytest.approx(loss, abs=1e-3)


def test_each_resumes_the_others_run(cli, images):
    np.save("x.npy", images)
    VAE(epochs=1, hidden=8).fit(images).save("m.safetensors")
    cli("train x.npy -o m.safetensors --resume --epochs 2")
    resumed = pith.load("m.safetensors").set_params(warm_start=True, epochs=3).fit(images)
    cli("train x.npy -o cli.safetensors --hidden 8 --epochs 3")
    assert_same_file(resumed)
