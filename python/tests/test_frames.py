"""A frame's columns and labels mean what they mean to the command."""

import warnings

import numpy as np
import pandas as pd
import pith
import pytest
from numpy.testing import assert_array_equal, assert_equal
from pith import VAE

pytestmark = pytest.mark.filterwarnings("ignore:set aside", "ignore:there is no header")

QUICK = {"epochs": 1, "hidden": 8}


def features(x, **params):
    return list(VAE(**QUICK, **params).fit(x).feature_names_in_)


def test_numbers_that_are_no_measurements_are_set_aside(frame):
    count = np.arange(len(frame))
    extras = {
        "sensor_id": count % 4,
        "index": count,
        "created_at": 1_700_000_000 + 60 * count,
        "when": pd.date_range("2024", periods=len(frame), tz="UTC"),
        "note": [f"visit {i}" for i in count],
        "spare": np.nan,
    }
    with pytest.warns(UserWarning, match=r"sensor_id \(an ID\).*spare \(empty\)") as caught:
        assert features(frame.assign(**extras)) == list(frame)
    assert [warning.filename for warning in caught] == [__file__]


def test_a_column_that_starts_late_is_judged_by_its_first_cell(frame):
    long = pd.concat([frame] * 3, ignore_index=True)
    late = long.assign(g=long["a"][1200:], note=pd.Series({1500: "oiled", 1600: "7"}))
    with pytest.warns(UserWarning, match=r"set aside: note \(text\)$"):
        assert features(late) == [*frame, "g"]


def test_parameters_name_the_columns(frame):
    wider = frame.assign(user_id=np.arange(len(frame)) % 7, broken=0)
    assert features(wider, columns=["user_id", "Druck, °C"]) == ["user_id", "Druck, °C"]
    assert features(wider, ignore="Druck, °C", label_column="broken") == [*"abdef"]
    assert VAE(**QUICK, ignore=[0, 5]).fit(pd.DataFrame(frame.to_numpy())).n_features_in_ == 4
    # New frames need not have the columns that were set aside.
    assert VAE(**QUICK, ignore="broken").fit(wider).transform(frame).shape == (600, 6)
    with pytest.raises(ValueError, match="no column 'z', which label_column names"):
        features(frame, label_column="z")
    with pytest.raises(ValueError, match="ignore is for data frames"):
        features(frame.to_numpy(), ignore=[0])


def test_an_array_has_the_features_or_all_the_columns(frame):
    wider = frame.assign(site="north", user_id=3).iloc[:, ::-1]
    vae = VAE(**QUICK).fit(wider)
    for x in (wider.to_numpy(), wider.to_numpy().tolist(), wider.iloc[:, 2:].to_numpy()):
        assert_array_equal(vae.reconstruct(x), vae.reconstruct(wider))


def test_a_layout_is_announced_once(frame):
    vae, wider = VAE(**QUICK).fit(frame), frame.assign(site="north")
    with warnings.catch_warnings(record=True, action="always") as caught:
        for row in range(3):
            vae.calibrate(wider).predict(wider[row : row + 1])
    assert [str(warning.message) for warning in caught] == ["set aside: site (text)"]


def test_declared_codes_are_missing_cells_and_travel_with_the_model(frame, tmp_path):
    coded, clean = frame.astype({"b": object}), frame.copy()
    for rows, name, code in ((3, "a", -99.9), (5, "b", "Err"), (7, "d", np.inf), (9, "b", " ")):
        coded.loc[rows::10, name] = np.float32(code) if name != "b" else code
        clean.loc[rows::10, name] = np.nan
    vae = VAE(**QUICK, missing_values=[-99.9, "ERR", np.inf]).fit(coded)
    assert_equal(vae.state_dict(), VAE(**QUICK).fit(clean).state_dict())
    vae.save(tmp_path / "m")
    loaded = pith.load(tmp_path / "m")
    assert_array_equal(loaded.score_samples(coded), vae.score_samples(clean))
    loaded.partial_fit(coded)


def test_a_declared_number_is_missing_in_an_array_of_any_type(table):
    whole = np.round(table).astype(np.int64)
    whole[::10, 2] = -9999
    vae = VAE(**QUICK, missing_values=-9999).fit(whole)
    holes = np.where(whole == -9999, np.nan, whole)
    assert_equal(vae.state_dict(), VAE(**QUICK).fit(holes).state_dict())


@pytest.mark.filterwarnings("ignore:.*labelled")
@pytest.mark.parametrize("marks", [(0, 1), (False, True), ("ok", "leak")])
def test_rows_labelled_as_anomalies_stay_out(frame, marks):
    faulty = np.arange(len(frame)) % 8 == 0
    mixed = frame.assign(d=frame["d"] + 3 * faulty, anomaly=np.array(marks)[faulty.astype(int)])
    vae = VAE().fit(mixed)
    assert np.mean(vae.predict(mixed[faulty]) == -1) > 0.95
    assert vae.calibrate(mixed).offset_ == vae.calibrate(mixed[~faulty]).offset_
    # y is no such mark.
    rows = mixed[list(frame)]
    assert_equal(VAE(**QUICK).fit(rows, faulty).state_dict(), VAE(**QUICK).fit(rows).state_dict())


def test_a_conditional_model_takes_the_label_column_or_y(frame):
    y = np.where(frame["a"] > 0, 100, 1000)
    labelled = frame.assign(label=y)
    vae = VAE(**QUICK, conditional=True).fit(labelled)
    assert list(vae.classes_) == [100, 1000]
    assert_equal(vae.state_dict(), VAE(**QUICK, conditional=True).fit(frame, y).state_dict())
    assert_array_equal(vae.transform(labelled), vae.transform(frame.assign(label=100), y))
    with pytest.raises(ValueError, match=r"row 2 .* missing label"):
        vae.transform(frame[:2], [100, None])


def test_large_labels_keep_their_digits(table):
    days = 20240101 + np.arange(len(table)) % 6
    assert_array_equal(VAE(**QUICK, conditional=True).fit(table, days).classes_, days[:6])


def test_a_frame_of_pixels_may_start_with_its_label(images, labels):
    pixels = pd.DataFrame(np.column_stack([labels, images.reshape(len(images), -1)]))
    vae = VAE(**QUICK, shape=(6, 9), conditional=True).fit(pixels)
    assert_equal(vae.state_dict(), VAE(**QUICK, conditional=True).fit(images, labels).state_dict())


def test_named_pixels_are_matched_by_name(images):
    pixels = pd.DataFrame(images.reshape(len(images), -1)).add_prefix("pixel")
    vae = VAE(**QUICK, shape=(6, 9, 3)).fit(pixels)
    assert list(vae.feature_names_in_) == list(pixels)
    assert_array_equal(vae.transform(pixels.iloc[:, ::-1]), vae.transform(images))


class PlainFrame:
    """The least that a frame of another library offers."""

    def __init__(self, **cells):
        self.cells, self.columns = cells, list(cells)

    def __getitem__(self, name):
        return self.cells[name]

    def __len__(self):
        return len(self.cells[self.columns[0]])


def test_any_frame_with_columns_will_do(frame):
    other = PlainFrame(site=["north"] * len(frame), **{n: frame[n].tolist() for n in frame})
    assert_equal(VAE(**QUICK).fit(other).state_dict(), VAE(**QUICK).fit(frame).state_dict())
