"""Reads the columns of a data frame, which may hold text and times beside numbers."""

import itertools
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from . import _native, _schema
from ._arrays import Array

NUMBER_KINDS = "fuib"
SMALL_FRAME = 1000  # rows: few enough to convert to Python objects in vain


def cells_of(data: Any) -> Array:
    """With NaN for each of pandas' kinds of missing cell."""
    cells = np.asarray(data)
    if cells.dtype == object and hasattr(data, "isna"):
        return np.where(data.isna(), np.nan, cells)
    return cells


def _split(cells: Array, missing: Container[str]) -> tuple[Array, dict[int, str]]:
    """A column's numbers, with NaN in place of the rest, and its words by their rows.

    `missing` has the words that mark a missing cell, in lower case.
    """
    if cells.dtype.kind in "mM":
        rows = np.flatnonzero(~np.isnat(cells)).tolist()
        return np.full(len(cells), np.nan), {row: str(cells[row]) for row in rows}
    if cells.dtype.kind == "c":
        raise ValueError(f"X holds {cells.dtype}. Complex data not supported")
    try:
        return cells.astype(np.float64, copy=False), {}
    except (TypeError, ValueError):
        numbers, words = np.full(len(cells), np.nan), {}
    for row, cell in enumerate(cells.tolist()):
        try:
            numbers[row] = cell
        except (TypeError, ValueError):
            if (word := str(cell).strip()) and word.lower() not in missing:
                words[row] = word
    return numbers, words


class Table:
    """A pandas frame, any other frame with `columns`, or a 2-D array that stands for one."""

    def __init__(self, X: Any) -> None:
        self.X = X
        keys = range(X.shape[1]) if isinstance(X, np.ndarray) else X.columns
        self.keys: tuple[Any, ...] = tuple(keys.tolist() if hasattr(keys, "tolist") else keys)

    def has_header(self) -> bool:
        """Whether the columns are named by text."""
        others = [key for key in self.keys if not isinstance(key, str)]
        if 0 < len(others) < len(self.keys):
            raise TypeError(f"X's column {others[0]!r} is not named by text, as its others are")
        return not others

    def names(self, keys: Any, parameter: str) -> str | None:
        """A parameter's list of columns, as the library names them."""
        if self.has_header():
            return _schema.joined(map(str, _schema.as_list(keys)))
        places = {key: place for place, key in enumerate(self.keys)}
        try:
            return _schema.joined([str(places[key] + 1) for key in _schema.as_list(keys)])
        except KeyError as key:
            raise ValueError(f"X: it has no column {key}, which {parameter} names") from None

    def types(self, types: Mapping[Any, str] | None) -> str | None:
        """The parameter `types`, as the library takes it."""
        items = (types or {}).items()
        return _schema.joined([f"{self.names([key], 'types')}={kind}" for key, kind in items])

    def column(self, place: int, rows: int | None = None) -> Array:
        """Its cells, or the first `rows` of them."""
        X = self.X
        if isinstance(X, np.ndarray):
            return X[:rows, place]
        if hasattr(X, "iloc"):
            return cells_of(X.iloc[:rows, place])
        return cells_of(X[self.keys[place]][:rows])

    def _block(self, places: list[int]) -> Array | None:
        """The columns all at once, if they are plain numbers."""
        X = self.X
        if isinstance(X, np.ndarray):
            return X[:, places] if X.dtype.kind in NUMBER_KINDS else None
        if not hasattr(X, "iloc"):
            return None
        if places != list(range(len(self.keys))):
            X = X.take(places, axis=1)
        if len(X) > SMALL_FRAME and X.iloc[:0].to_numpy().dtype.kind not in NUMBER_KINDS:
            return None
        values: Array = X.to_numpy()
        return values if values.dtype.kind in NUMBER_KINDS else None

    def values(self, schema: _schema.Schema) -> Array:
        """The features, with NaN for a missing cell. Words among numbers are refused."""
        places, missing = schema.feature_columns, schema.missing_words
        if not schema.categories and (block := self._block(places)) is not None:
            return block
        values = np.empty((len(self.X), len(places)))
        for feature, place in enumerate(places):
            if feature in schema.categories:
                values[:, feature] = schema.number_categories(feature, self.column(place))
                continue
            values[:, feature], words = _split(self.column(place), missing)
            for row, word in words.items():
                raise ValueError(
                    f"X's column {self.keys[place]!r} has {word[:60]!r} in row {row + 1} (counted "
                    "from 1), which is not a number; list it in missing_values if it marks a "
                    "missing cell"
                )
        return values

    def source(self, missing: Container[str], training: bool = False) -> dict[str, Any]:
        """The fields of a pith_source that describe the columns by their first rows."""
        width = len(self.keys)
        rows = min(_native.profile_rows(width), len(self.X))
        numbers = np.full((rows + 1, width), np.nan)
        words: list[list[str]] = [[] for _ in self.keys]
        # pandas is slow to hand out columns one by one, so its first rows become one array.
        X = cells_of(self.X.iloc[:rows]) if hasattr(self.X, "iloc") else self.X
        head = Table(X[:rows] if isinstance(X, np.ndarray) else X)
        if (block := head._block(list(range(width)))) is not None:
            numbers[:rows] = block
        else:
            for place in range(width):
                numbers[:rows, place], found = _split(head.column(place, rows), missing)
                words[place] += found.values()
        # A column that is empty so far adds its first later cell, in the spare row. One that holds
        # a single word adds the first other.
        for place in np.flatnonzero(np.isnan(numbers).all(0)).tolist():
            if training and len(set(words[place])) == 1 and rows < len(self.X):
                texts = map(_schema.text_of, self.column(place))
                others = (text for text in texts if text.strip() not in ("", words[place][0]))
                words[place] += itertools.islice(others, 1)
            elif not words[place] and rows < len(self.X):
                later, found = _split(self.column(place), missing)
                first = min([*np.flatnonzero(~np.isnan(later))[:1], *found], default=0)
                numbers[rows, place] = later[first]
                words[place] += [found[first]] if first in found else []
        has_header = self.has_header()
        names = self.keys if has_header else [None] * width
        columns = list(zip(names, words, strict=True))
        return {"width": width, "columns": columns, "numbers": numbers, "has_header": has_header}
