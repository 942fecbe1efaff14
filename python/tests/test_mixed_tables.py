import copy
import pickle

import numpy as np
import pandas as pd
import pith
import pytest
import sklearn
from pith import VAE


@pytest.fixture(scope="module")
def staff():
    """Pilots earn about 80 and fly; the others earn 30."""
    random = np.random.default_rng(0)
    job = random.choice(["nurse", "clerk", "pilot"], 600)
    return pd.DataFrame(
        {
            "job": job,
            "grade": pd.Categorical(
                random.choice(["b", "a"], 600), ["b", "a", "unused"], ordered=True
            ),
            "age": random.integers(20, 65, 600).astype(np.int16),
            "pay": (np.where(job == "pilot", 80, 30) + random.normal(size=600)).round(2),
            "flies": job == "pilot",
            "children": pd.array(random.integers(0, 4, 600), "Int64"),
        },
        index=pd.Index(np.arange(600) * 3 + 7, name="number"),
    )


@pytest.fixture(scope="module")
def vae(staff):
    return VAE(epochs=60).fit(staff)


def test_types_are_found_or_given(vae, staff):
    assert vae.types_ == {
        "job": "category",
        "grade": "yes-no",
        "age": "whole",
        "pay": "positive",
        "flies": "yes-no",
        "children": "whole",
    }
    typed = VAE(epochs=1, types={"children": "category"}).fit(staff)
    assert typed.types_["children"] == "category"
    assert typed.sample(5).dtypes.equals(staff.dtypes)
    with pytest.raises(ValueError, match="has fractions"):
        VAE(types={"pay": "whole"}).fit(staff)


def test_impute_changes_only_missing_cells(vae, staff):
    X = staff.iloc[:30, ::-1].assign(note=[f"n{i}" for i in range(30)])
    holed = X.copy()
    for row, column in enumerate(["job", "grade", "pay", "children"]):
        holed.loc[holed.index[row::4], column] = None
    before = holed.copy()
    with pytest.warns(UserWarning, match="note"):
        filled = vae.impute(holed)
    pd.testing.assert_frame_equal(holed, before)
    pd.testing.assert_frame_equal(filled.mask(holed.isna()), holed)
    assert filled.notna().all().all()
    assert ((filled.job == "pilot") == X.flies).all()
    assert (filled.pay - X.pay).abs().max() < 5
    first, second = vae.impute(holed, draws=2)
    assert (first.pay != second.pay).equals(holed.pay.isna())


def test_impute_keeps_an_arrays_layout(table):
    holed = table.copy()
    holed[::5, 2] = np.nan
    for model in (VAE(epochs=5), VAE(epochs=5, window=3)):
        filled = model.fit(holed).impute(holed)
        assert filled.dtype == table.dtype
        assert np.array_equal(filled == holed, ~np.isnan(holed))
        assert np.isfinite(filled).all()


def test_a_frame_gives_frames_with_its_index_and_types(vae, staff):
    X = staff[5:25]
    codes = vae.transform(X)
    for rows in (vae.reconstruct(X), vae.inverse_transform(codes), vae.impute(X)):
        assert rows.index.equals(X.index)
        assert rows.dtypes.equals(X.dtypes)
    series = vae.predict(X), vae.score_samples(X), vae.decision_function(X)
    for result in (codes, *vae.posterior(X), vae.explain(X), *series):
        assert result.index.equals(X.index)
    assert list(vae.explain(X)) == list(X)
    for twin in (vae, copy.copy(vae), pickle.loads(pickle.dumps(vae))):
        assert twin.sample(9).dtypes.equals(X.dtypes)


def test_given_fixes_columns(vae):
    rows = vae.sample(50, given={"flies": True, "grade": "a"}, seed=1)
    assert rows.flies.all()
    assert (rows.grade == "a").all()
    assert (rows.job == "pilot").mean() > 0.9
    with pytest.raises(ValueError, match="none of its categories"):
        vae.sample(given={"job": "chef"})
    with pytest.raises(ValueError, match="'wage'"):
        vae.sample(given={"wage": 3})


def test_an_unseen_category_is_rare(vae, staff):
    X = staff[:2].assign(job=["chef", "chef"])
    assert (vae.score_samples(X) < vae.score_samples(staff[:2])).all()
    assert list(vae.impute(X).job) == ["chef", "chef"]


def test_set_output_outranks_the_global_setting(table_vae, table, frame):
    model = copy.copy(table_vae)
    with sklearn.config_context(transform_output="pandas"):
        assert isinstance(model.transform(table), pd.DataFrame)
        assert isinstance(model.set_output(transform="default").transform(frame), np.ndarray)
    assert isinstance(table_vae.transform(table), np.ndarray)


def test_polars_frames_come_back_as_such(staff):
    polars = pytest.importorskip("polars")
    X = polars.DataFrame({name: staff[name].tolist() for name in staff})
    model = VAE(epochs=5).fit(X)
    holed = X.with_columns(polars.when(polars.col("age") > 30).then(polars.col("job", "children")))
    filled = model.impute(holed)
    assert filled.schema == model.sample(4).schema == model.reconstruct(X).schema == X.schema
    assert filled.null_count().sum_horizontal().item() == 0
    assert isinstance(model.transform(X), polars.DataFrame)


def test_the_command_makes_the_same_model(cli, staff):
    staff.to_csv("staff.csv", index=False)
    cli("train staff.csv -o m --epochs 3")
    ours, theirs = VAE(epochs=3).fit(staff), pith.load("m")
    assert theirs.types_ == ours.types_
    assert theirs.score_samples(staff).equals(ours.score_samples(staff))
    assert list(theirs.sample(20, seed=1).job) == list(ours.sample(20, seed=1).job)
