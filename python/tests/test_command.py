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

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def frame(frame):
    """In the type that holds a CSV file's numbers exactly."""
    return frame.astype(float)


def contents(path):
    """A model file's header and tensors, less the decimal mark, which a frame does not have."""
    file = Path(path).read_bytes()
    end = 8 + int.from_bytes(file[:8], "little")
    header = json.loads(file[8:end])
    metadata = header["__metadata__"]
    metadata["pith.schema"] = json.loads(metadata["pith.schema"]) | {"decimal": None}
    del metadata["pith.checksum"]
    return header, file[end:]


def assert_same_file(vae, path="cli.safetensors"):
    vae.save("python.safetensors")
    assert contents("python.safetensors") == contents(path)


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


def messy_table(random):
    """A table with a random choice of what real ones have. Returns it, flags and parameters."""
    rows, width = random.integers(80, 1400), random.integers(2, 7)
    values = random.normal(size=(rows, 2)) @ random.normal(size=(2, width))
    values += 0.1 * random.normal(size=values.shape)
    values = values * 10.0 ** random.integers(-2, 3, width) + random.choice([0, 50, 1.7e9], width)
    table = pd.DataFrame(values.round(4), columns=[f"Sensor {j}" for j in range(width)])
    table = table.mask(random.random(table.shape) < random.choice([0, 0.05]))
    count, rare = np.arange(rows), random.random(rows) < 0.05
    extras = {
        "unit_id": count % 5,
        "row": count + 1,
        "timestamp": 1_700_000_000 + 10 * count,
        "when": pd.date_range("2024", periods=rows, freq="h"),
        "site": random.choice(["north", "south"], rows),
        "spare": np.nan,
        "running": random.random(rows) < 0.7,
        "parts": random.poisson(4, rows),
        "meter": 1_700_000_000 + random.integers(-9, 9, rows),
        "level": np.where(rare, -9999, random.normal(size=rows).round(2)),
        "target": rare.astype(int),
        "Class": np.where(rare, "leak", "normal"),
        "label": random.choice([100, 1000], rows),
    }
    table = table.assign(**{name: cells for name, cells in extras.items() if random.random() < 0.5})
    table = table.iloc[:, random.permutation(table.shape[1])]
    if random.random() < 0.4:
        table = table.iloc[random.integers(0, rows, 2 * rows)]
    choices = [
        ("", {}),
        ("--missing-values -9999", {"missing_values": -9999}),
        ("--window 3", {"window": 3}),
    ]
    if "parts" in table:
        choices += [("--ignore parts", {"ignore": "parts"})]
    if "site" in table:
        choices += [
            ("--label-column site --conditional", {"label_column": "site", "conditional": True})
        ]
    return table, *choices[random.integers(len(choices))]


@pytest.mark.parametrize("seed", range(30))
def test_the_same_table_makes_the_same_model(cli, seed):
    table, flags, params = messy_table(np.random.default_rng(seed))
    table.to_csv("x.csv", index=False)
    if seed % 10:  # the others also compare the default length of a run
        flags, params = f"{flags} --epochs 2", params | {"epochs": 2}
    cli(f"train x.csv -o cli.safetensors --hidden 8 {flags}")
    vae = VAE(hidden=8, **params).fit(table)
    assert vae.offset_ == pith.load("cli.safetensors").offset_
    assert_same_file(vae)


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
    VAE(epochs=1, hidden=8, lr_schedule="constant").fit(images).save("m.safetensors")
    cli("train x.npy -o m.safetensors --resume --epochs 2")
    resumed = pith.load("m.safetensors").set_params(warm_start=True, epochs=3).fit(images)
    cli("train x.npy -o cli.safetensors --hidden 8 --epochs 3 --lr-schedule constant")
    assert_same_file(resumed)
