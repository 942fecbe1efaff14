"""Turns anything array-like into rows that the library reads, in place where it can."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]

READABLE = frozenset(map(np.dtype, (np.float32, np.uint8, np.uint16, np.float64)))
MOST_CHANNELS = 4


def dense(X: Any) -> Array:
    """An array of any type. A masked cell becomes NaN."""
    if hasattr(X, "toarray"):
        raise TypeError("X is sparse, which is not supported; pass X.toarray()")
    if np.ma.is_masked(X):
        X = X.astype(np.float64).filled(np.nan)
    return np.asarray(X)


def as_array(given: Any) -> Array:
    """An array of real numbers, of two or more dimensions."""
    X = given if type(given) is np.ndarray else dense(given)
    if X.dtype.kind not in "fuib":
        if X.dtype.kind not in "OSUT":
            raise ValueError(f"X holds {X.dtype}. Complex data not supported, nor are times")
        X = X.astype(np.float64)
    if X.ndim < 2:
        raise ValueError(
            f"X has shape {X.shape}, not (rows, features). Reshape your data with "
            "reshape(1, -1) if it is one row, or reshape(-1, 1) if it is one feature"
        )
    return X


def is_frame(X: Any) -> bool:
    return type(X) is not np.ndarray and hasattr(X, "columns")


def has_channels_first(shape: tuple[int, ...]) -> bool:
    """Whether an image of this shape is laid out as PyTorch's are."""
    return len(shape) == 3 and shape[0] <= MOST_CHANNELS < shape[2]


def image_shape(shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """(height, width[, channels]) of a row of this shape, or None if it is no image."""
    if has_channels_first(shape):
        shape = (*shape[1:], shape[0])
    if len(shape) == 3 and shape[2] <= MOST_CHANNELS:
        return shape if shape[2] > 1 else shape[:2]
    return shape if len(shape) == 2 else None


def convert(values: Array, pixels: bool) -> tuple[Array, bool]:
    """The same numbers in a type that the library reads, and whether that is pith_data.packed."""
    native = values.dtype.newbyteorder("=")
    if native in READABLE:
        return values.astype(native, order="C"), False
    if native.kind == "b":
        return values.view(np.uint8), False
    exact = np.dtype(np.float32 if native.itemsize <= 2 else np.float64)
    integers = native.kind != "f"
    if integers and pixels and values.size and values.min() >= 0:
        narrowest = np.min_scalar_type(values.max())
        exact = narrowest if narrowest in READABLE else exact
    return values.astype(exact, order="C"), integers


def readable(rows: Array) -> Array:
    """The 2-D array itself if its rows are contiguous and ascend in memory, else a copy."""
    flags = rows.flags
    if flags.aligned and flags.c_contiguous:
        return rows
    down, across = rows.strides
    in_place = flags.aligned and across == rows.itemsize and down > 0 and down % across == 0
    return rows if in_place else rows.copy()


def windows(series: Array, length: int) -> Array:
    """Each run of `length` rows as one row. They overlap in memory."""
    rows, columns = series.shape
    if rows < length:
        raise ValueError(f"X has {rows} rows, too few for a window of {length}")
    return sliding_window_view(series.ravel(), length * columns)[::columns]


def series(rows: Array, columns: int) -> Array:
    """The inverse: the first window whole, and the last row of each other."""
    if rows.shape[1] == columns:
        return rows
    return np.concatenate([rows[0].reshape(-1, columns), rows[1:, -columns:]])
