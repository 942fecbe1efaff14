"""Gives results the form of the data frame that they came from."""

import importlib
import importlib.util
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._reader import Reader
from ._schema import Schema
from ._table import Table

LIBRARIES = ("pandas", "polars")


def library_of(X: Any) -> str | None:
    """The one whose frame X is. No library is imported to find that out."""
    if type(X) is np.ndarray:
        return None
    for name in LIBRARIES:
        if isinstance(X, getattr(sys.modules.get(name), "DataFrame", ())):
            return name
    return None


def _index(like: Any, rows: int) -> Any:
    """A window has that of its last row."""
    if library_of(like) != "pandas":
        return None
    return like.index if len(like) == rows else like.index[len(like) - rows :]


def frame(values: Array, names: Any, like: Any, library: str | None = None) -> Any:
    """In `library`, else in that of `like`; else `values` as they are."""
    library = library or library_of(like)
    if library is None:
        return values
    DataFrame = importlib.import_module(library).DataFrame
    if library == "polars":
        return DataFrame(values, schema=list(map(str, names)), orient="row")
    return DataFrame(values, _index(like, len(values)), names, copy=False)


def series(values: Array, like: Any) -> Any:
    library = library_of(like)
    if library == "pandas":
        return sys.modules[library].Series(values, _index(like, len(values)), copy=False)
    return sys.modules[library].Series(values) if library else values


def cells(values: Array, categories: Sequence[str] | None) -> Array:
    """A column's numbers or, if it has categories, their names."""
    if not categories:
        return values
    return np.array([*categories, None], object)[np.nan_to_num(values, nan=-1).astype(np.intp)]


def _as_pandas(column: Array, dtype: Any) -> Any:
    import pandas

    if isinstance(dtype, pandas.CategoricalDtype):
        inner = pandas.Series(_as_pandas(column, dtype.categories.dtype))
        known = dtype.categories.get_indexer(inner) >= 0
        extra = pandas.Index(inner[~known & inner.notna()].unique())
        categories = dtype.categories.append(extra) if len(extra) else dtype.categories
        return pandas.Categorical(inner, categories, dtype.ordered)
    kind = dtype.kind
    if kind in "iubf" and column.dtype == object:
        column = np.array([{"True": 1, "False": 0}.get(cell, cell) for cell in column], float)
    if kind in "iub":
        limits = (0, 1) if kind == "b" else _limits(getattr(dtype, "numpy_dtype", dtype))
        column = column.round().clip(*limits)
    return pandas.Series(column).astype(dtype).array


def _limits(dtype: Any) -> tuple[int, int]:
    limits = np.iinfo(dtype)
    return limits.min, limits.max


def _as_polars(column: Array, dtype: Any) -> Any:
    import polars

    words = column.dtype == object
    made = polars.Series(values=column.tolist() if words else column, nan_to_null=True)
    whole = not words and (dtype.is_integer() or dtype == polars.Boolean)
    return (made.round() if whole else made).cast(dtype)


class Form(NamedTuple):
    """A frame's features. A column whose dtype is None keeps the one that the library gave it."""

    library: str
    names: list[Any]
    dtypes: list[Any]


def form_of(X: Any, reader: Reader) -> Form | None:
    """None unless X is a frame whose rows are the model's."""
    library = library_of(X)
    if not library or not reader.is_table:
        return None
    table, dtypes = Table(X), list(X.dtypes)
    places = reader.match(table).feature_columns
    return Form(library, [table.keys[i] for i in places], [dtypes[i] for i in places])


def stored_form(reader: Reader) -> Form | None:
    """That of a model whose training frame is not known, if its columns have names."""
    library = next(filter(importlib.util.find_spec, LIBRARIES), None)
    if not (library and reader.is_table and reader.schema.header_names):
        return None
    return Form(library, reader.schema.header_names, [None] * reader.width)


def typed(values: Array, schema: Schema, form: Form, like: Any = None) -> Any:
    """The features as a frame, with the index of `like`."""
    library, names, dtypes = form
    if not schema.categories and all(dtype is None for dtype in dtypes):
        return frame(values, names, like, library)
    floats = isinstance(dtypes[0], np.dtype) and dtypes[0].kind == "f"
    if floats and not schema.categories and len(set(dtypes)) == 1:
        return frame(values.astype(dtypes[0], copy=False), names, like, library)
    convert = _as_pandas if library == "pandas" else _as_polars
    columns = {}
    for feature, dtype in enumerate(dtypes):
        column = cells(values[:, feature], schema.categories.get(feature))
        columns[str(feature)] = column if dtype is None else convert(column, dtype)
    DataFrame = importlib.import_module(library).DataFrame
    if library == "polars":
        made = DataFrame(
            {k: c.tolist() if isinstance(c, np.ndarray) else c for k, c in columns.items()}
        )
    else:
        made = DataFrame(columns, _index(like, len(values)))
    made.columns = list(names)
    return made


def filled(X: Any, before: Array, after: Array, schema: Schema) -> Any:
    """A copy of the frame or array X, with the cells changed in which its features differ."""
    library = library_of(X)
    out = X.clone() if library == "polars" else X.copy()
    changed = (before != after) & ~np.isnan(after)
    for feature in np.flatnonzero(changed.any(0)).tolist():
        place, rows = schema.feature_columns[feature], np.flatnonzero(changed[:, feature])
        new = cells(after[rows, feature], schema.categories.get(feature))
        if library == "pandas":
            column = X.iloc[:, place].copy()
            column = column.astype(object) if new.dtype == object and _is_blank(column) else column
            values = _as_pandas(new, column.dtype)
            if hasattr(values, "categories"):
                column = column.cat.set_categories(values.categories)
            column.iloc[rows] = values
            out.isetitem(place, column)
        elif library == "polars":
            column = out.to_series(place).clone()
            out.replace_column(place, column.scatter(rows, _as_polars(new, column.dtype)))
        else:
            out[rows, place] = new
    return out


def _is_blank(column: Any) -> bool:
    """pandas takes a column without values for one of floats."""
    return bool(column.dtype.kind == "f" and column.isna().all())


def given_row(schema: Schema, given: Mapping[Any, Any]) -> Array:
    """The features' values from a mapping by name, or by place for an array; NaN for the others."""
    row = np.full(schema.width, np.nan)
    names = schema.header_names or range(schema.width)
    places = {name: feature for feature, name in enumerate(names)}
    for name, value in given.items():
        if name not in places:
            raise ValueError(f"given names {name!r}, which is not among the model's features")
        if places[name] in schema.categories:
            value = schema.number_categories(places[name], np.array([value], object))[0]
        row[places[name]] = value
        if np.isnan(row[places[name]]):
            raise ValueError(f"given has a missing value for {name!r}")
    return row
