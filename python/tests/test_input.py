"""Arrays of any layout and type, data frames, labels and windows."""

import tracemalloc

import numpy as np
import pandas as pd
import pith
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pith import VAE


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


def field_of_records(x):
    records = np.zeros(len(x), [("row", x.dtype, x.shape[1:]), ("flag", np.uint8)])
    records["row"] = x
    return records["row"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "every second row": lambda x: x.repeat(2, 0)[::2],
    "every second column": lambda x: x.repeat(2, 1)[:, ::2],
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "records": field_of_records,
    "list": np.ndarray.tolist,
    "masked": np.ma.masked_invalid,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("rows", [1, 50])
def test_layouts(table_vae, table, image_vae, images, layout, rows):
    for vae, x in ((table_vae, table[:rows]), (image_vae, images[:rows])):
        codes = vae.transform(x)
        assert_array_equal(vae.transform(layout(x)), codes)
        assert_array_equal(vae.inverse_transform(layout(codes)), vae.inverse_transform(codes))


@pytest.mark.parametrize("dtype", [*"bBhHiIlLefdg?OU"])
def test_types(table_vae, dtype):
    x = np.arange(60).reshape(10, 6) % (2 if dtype == "?" else 100)
    assert_array_equal(table_vae.transform(x.astype(dtype)), table_vae.transform(np.float32(x)))


def test_broadcast_and_empty(table_vae, table, image_vae, images):
    codes = table_vae.transform(np.broadcast_to(table[0], (3, 6)))
    assert_array_equal(codes, table_vae.transform(table[[0, 0, 0]]))
    assert table_vae.score_samples(table[:0]).shape == (0,)
    assert image_vae.reconstruct(images[:0]).shape == (0, 6, 9, 3)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64, bool])
def test_readable_arrays_are_not_copied(dtype):
    wide = np.ones((8000, 300), dtype)
    for x, window in ((wide, 1), (wide[::2, 20:], 1), (wide, 3)):
        vae = VAE(hidden=(), latent=1, window=window).partial_fit(x[:10])
        tracemalloc.start()
        vae.transform(x)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < x.nbytes / 10


def test_defaults_follow_the_data(table, images):
    def scaling(x, **params):
        return VAE(**params).partial_fit(x).settings_["scaling"]

    flat = images.reshape(len(images), -1)
    assert {scaling(x) for x in (images, images / 255, images[..., 0], flat)} == {"image"}
    assert {scaling(x) for x in (table, table.astype(int), pd.DataFrame(flat))} == {"standard"}
    assert VAE(shape=(6, 9)).partial_fit(flat.astype(int)).settings_["shape"] == (6, 9, 3)
    for x, likelihood in ((flat / 255, "mse"), (np.eye(200), "bernoulli")):
        assert VAE(scaling="image").partial_fit(x).settings_["likelihood"] == likelihood


@pytest.mark.parametrize("rows", [1, 2, 32])
def test_a_first_small_batch_gets_the_defaults_of_its_kind(table, rows):
    whole, first = VAE().partial_fit(table).settings_, VAE().partial_fit(table[:rows]).settings_
    only_for_fit = {"epochs", "validation", "patience"}
    assert {name for name in whole if whole[name] != first[name]} <= only_for_fit


def test_images_come_back_in_their_own_units_and_layout(image_vae, images):
    expected = image_vae.reconstruct(images)
    assert np.abs(expected - images).mean() < 20
    assert_allclose(image_vae.reconstruct(images / 255) * 255, expected, atol=0.01)
    first = image_vae.reconstruct(images.transpose(0, 3, 1, 2))
    assert_array_equal(first, expected.transpose(0, 3, 1, 2))
    assert image_vae.reconstruct(images.reshape(240, -1)).shape == (240, 162)
    with pytest.raises(ValueError, match=r"\(9, 6, 3\); the model takes \(6, 9, 3\)"):
        image_vae.transform(images.transpose(0, 2, 1, 3))


def test_a_saved_model_keeps_channels_first(image_vae, images, tmp_path):
    VAE(**image_vae.get_params()).fit(images.transpose(0, 3, 1, 2)).save(tmp_path / "m")
    samples = pith.load(tmp_path / "m").sample(2, seed=1)
    assert_array_equal(samples, image_vae.sample(2, seed=1).transpose(0, 3, 1, 2))


def test_columns_are_matched_by_name(frame):
    extras = {"label": 1, "site": "north", "time": pd.Timestamp("2024"), "Unnamed: 0": frame.index}
    with pytest.warns(UserWarning, match=r"label \(the label\), site .*, time .*, Unnamed: 0"):
        vae = VAE(epochs=1).fit(frame.assign(**extras))
    codes = vae.transform(frame.to_numpy())
    respelled = frame.rename(columns=str.upper).assign(more="x").iloc[:, ::-1]
    with pytest.warns(UserWarning, match=r"more \(text\)"):
        assert_array_equal(vae.transform(respelled), codes)
    with pytest.raises(ValueError, match="no column 'b'"):
        vae.transform(frame.drop(columns="b"))
    with pytest.warns(UserWarning, match=r"a \(column 7\)"):
        assert_array_equal(vae.transform(pd.concat([frame, -frame["a"]], axis=1)), codes)


def test_a_stray_word_names_its_column(frame):
    frame = frame.astype({"d": object})
    frame.loc[0, "d"] = "broken"
    with pytest.raises(ValueError, match=r"column 'd'.*'broken'"):
        VAE().fit(frame)


def test_missing_cells(table_vae, table, frame):
    holes = np.eye(*table.shape, dtype=bool)
    filled = table_vae.reconstruct(np.where(holes, np.nan, table))
    assert np.isfinite(filled).all()
    nullable = frame.astype("Float64").astype({"a": "Float32"}).mask(holes)
    for x in (np.ma.array(table, mask=holes), nullable):
        assert_array_equal(table_vae.reconstruct(x), filled)
    empty = np.full((1, 6), np.nan)
    assert np.isnan(table_vae.score_samples(empty)) and table_vae.predict(empty) == -1
    assert table_vae.score(np.vstack([table, empty])) == pytest.approx(table_vae.score(table))


def test_a_window_is_its_rows_side_by_side(table):
    y = np.arange(len(table)) % 2
    vae = VAE(window=3, epochs=2, conditional=True).fit(table, y)
    stacked = np.stack([table[:-2], table[1:-1], table[2:]], axis=1)
    assert_array_equal(vae.score_samples(table, y), vae.score_samples(stacked, y[2:]))
    assert vae.reconstruct(table, y).shape == stacked.shape
    with pytest.raises(ValueError, match="too few for a window of 3"):
        vae.transform(table[:2], y[:2])


@pytest.mark.parametrize(
    "names", [[0, 1, 2], [0.0, 1.0, 2.0], [-1, 7, 3], ["red", "green", "blue"]]
)
def test_classes(images, labels, names, tmp_path):
    y = np.array(names)[labels]
    VAE(conditional=True, hidden=16, latent=1, lr=1e-2, batch_size=32).fit(images, y).save(
        tmp_path / "m"
    )
    vae = pith.load(tmp_path / "m")
    for channel, name in enumerate(names):
        assert vae.sample(20, name, seed=0).mean((0, 1, 2)).argmax() == channel
    with pytest.raises(ValueError, match="'9' is not a class"):
        vae.sample(1, 9)
    with pytest.raises(ValueError, match="needs labels"):
        vae.transform(images)
    with pytest.raises(ValueError, match="3 labels for 240 rows"):
        vae.transform(images, y[:3])


def test_classes_can_be_declared_before_they_are_seen(table):
    vae = VAE(classes=["on", "off"]).partial_fit(table[:2], ["on", "on"])
    assert list(vae.partial_fit(table[:1], ["off"]).classes_) == ["off", "on"]
    assert list(VAE(classes=3).partial_fit(table[:1], [0]).classes_) == [0, 1, 2]
