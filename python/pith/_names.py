"""A data frame's named columns, and classes' names. Any frame with `columns` will do."""

import collections
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Array, as_array

CELLS_JUDGED = 100


def header_of(X: Any) -> list[str]:
    """Empty unless X is a frame whose columns are named by text."""
    names = list(getattr(X, "columns", ()))
    if not any(isinstance(name, str) for name in names):
        return []
    for name, count in collections.Counter(names).items():
        if count > 1:
            raise ValueError(f"X has {count} columns named {name!r}")
        if not isinstance(name, str):
            raise TypeError(f"X's column {name!r} is not named by text, as its others are")
    return names


def _cells(column: Any) -> Array:
    cells = np.asarray(column)
    if cells.dtype == object and hasattr(column, "isna"):
        return np.where(column.isna(), np.nan, cells)
    return cells


def _is_number(cell: Any) -> bool:
    try:
        return math.isfinite(float(cell))
    except (TypeError, ValueError):
        return False


def is_feature(frame: Any, name: str) -> bool:
    """False for the label, an index that pandas saved, times and text."""
    if name.lower() in ("label", "unnamed: 0"):
        return False
    cells = _cells(frame[name])
    if cells.dtype.kind in "OSUT":
        return any(map(_is_number, cells[:: len(cells) // CELLS_JUDGED + 1]))
    return cells.dtype.kind not in "mM"


def frame_values(frame: Any, names: list[Any]) -> Array:
    """The named columns in that order, with NaN for each kind of missing cell."""
    present = list(frame.columns)
    if present != names:
        for name in set(names).difference(present):
            raise ValueError(f"X has no column {name!r}, which the model was trained on")
        frame = frame[names]
    values = np.asarray(frame)
    if values.dtype.kind in "fuib":
        return values
    values = np.empty(values.shape)
    for place, name in enumerate(names):
        try:
            values[:, place] = as_array(_cells(frame[name])[None], "it")
        except (TypeError, ValueError) as error:
            raise ValueError(f"X's column {name!r} is not all numbers: {error}") from None
    return values


def counting(count: int, first: int = 0) -> list[str]:
    return [str(number) for number in range(first, first + count)]


def _label_name(label: Any) -> str:
    if isinstance(label, str):
        return label
    if label is None or label != label:
        raise ValueError("y has a missing label")
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _distinct(y: Any) -> tuple[list[str], NDArray[np.intp]]:
    """The names of y's labels, and each row's place among them."""
    labels = _cells(y).ravel()
    if labels.dtype == object:
        labels = np.array([_label_name(label) for label in labels])
    distinct, places = np.unique(labels, return_inverse=True)
    return [_label_name(label) for label in distinct.tolist()], places


def class_names(y: Any) -> list[str]:
    """Small whole numbers keep their values as classes; other labels are numbered in order."""
    names, _ = _distinct(y)
    if names and all(name.isdecimal() and name == str(int(name)) for name in names):
        count = max(map(int, names)) + 1
        if count <= _native.MAX_CLASSES:
            return counting(count)
    return names


def class_numbers(y: Any, classes: dict[str, int]) -> NDArray[np.int32]:
    names, places = _distinct(y)
    for name in names:
        if name not in classes:
            raise ValueError(f"the label {name!r} is not a class of the model")
    return np.array([classes[name] for name in names], np.int32)[places]
