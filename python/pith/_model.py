"""A native model, with what it remembers of its training data: names and layout."""

import json
import math
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _names, _native, _settings
from ._arrays import Array
from ._results import Floats

Rows = tuple[Array, NDArray[np.int32] | None, float]

SHARE_FOR_THRESHOLD = 0.1


class Model:
    """Names are in the notes that pith_io reads and writes, so the command shares them."""

    def __init__(self, native: _native.Model) -> None:
        self.native = native
        self.settings = s = _settings.from_texts(native.settings())
        self.window: int = s["window"]
        self.width: int = s["features"] // self.window
        self.pixels: bool = s["scaling"] == "image"

        header = self._recall("header")
        named = header != _names.counting(len(header), first=1)
        self.columns: list[str] = self._recall("columns") if named else []
        classes = self._recall("classes") or _names.counting(s["classes"])
        self.classes = {name: place for place, name in enumerate(classes[: s["classes"]])}
        self.row_shape = tuple(self._recall("row_shape")) or _usual_row_shape(s)

    def _recall(self, key: str) -> list[Any]:
        items: list[Any] = json.loads(self.native.get_note(key) or "[]")
        return items

    @classmethod
    def create(
        cls,
        X: Any,
        y: Any,
        asked: Mapping[str, Any],
        classes: list[str],
        hold_out: bool,
        options: tuple[int, str],
    ) -> tuple[Self, Rows]:
        """An untrained model that suits X, and X's rows. `hold_out` asks for validation rows."""
        header = _names.header_of(X)
        columns = _choose_columns(X, header)
        is_frame = hasattr(X, "columns")
        X = _arrays.as_array(_names.frame_values(X, columns or list(X.columns)) if is_frame else X)
        settings = _choose_settings(X, is_frame, {**asked, "classes": len(classes)})
        if hold_out and "validation" not in asked:
            settings["validation"] = settings["validation"] or SHARE_FOR_THRESHOLD
        native = _native.create(_settings.to_texts(settings), *options)

        notes: dict[str, Any] = {"columns": columns, "classes": classes, "header": header}
        if X.shape[1:] != _usual_row_shape(settings) and settings["window"] == 1:
            notes["row_shape"] = X.shape[1:]
        for key, items in notes.items():
            if items:
                native.set_note(key, json.dumps(items, ensure_ascii=False, separators=(",", ":")))
        model = cls(native)
        return model, model.rows(X, y)

    def array(self, X: Any) -> Array:
        if type(X) is not np.ndarray and hasattr(X, "columns"):
            by_name = self.columns and _names.header_of(X)
            X = _names.frame_values(X, self.columns if by_name else list(X.columns))
        return _arrays.as_array(X)

    def labels(self, y: Any) -> NDArray[np.int32] | None:
        return _names.class_numbers(y, self.classes) if self.classes and y is not None else None

    def rows(self, X: Any, y: Any) -> Rows:
        values, labels, scale = self.array(X), self.labels(y), 0.0
        series = self.window > 1 and values.ndim == 2
        if values.ndim > 2:
            values = self._in_library_order(values)
        if values.dtype not in _arrays.READABLE:
            if self.pixels:
                values, scale = _arrays.convert_pixels(values, self.native.info()["full_scale"])
            else:
                values = _arrays.convert(values)
        if values.ndim > 2:
            values = values.reshape(len(values), self.settings["features"])
        elif values.shape[1] != self.width:
            raise ValueError(
                f"X has {values.shape[1]} features, but VAE is expecting {self.width} features as "
                "input"
            )
        if series:
            values = _arrays.windows(values, self.window)
            labels = None if labels is None else labels[self.window - 1 :]
        return _arrays.readable(values), labels, scale

    def _in_library_order(self, values: Array) -> Array:
        shape, usual = values.shape[1:], _usual_row_shape(self.settings)
        if math.prod(shape) != self.settings["features"] or (
            len(usual) > 1
            and usual not in (shape, _arrays.image_shape(shape))
            and shape != self.row_shape
        ):
            raise ValueError(f"X's rows have shape {shape}; the model takes {self.row_shape}")
        return values.transpose(0, 2, 3, 1) if self._channels_first(shape) else values

    def _channels_first(self, shape: tuple[int, ...]) -> bool:
        return _arrays.has_channels_first(shape) and self.settings["shape"] not in (None, shape)

    def shaped(self, out: Floats, like: Array | None = None) -> Floats:
        """The library's rows in the layout of `like`, or else of the training data."""
        shape = self.row_shape if like is None or self.window > 1 else like.shape[1:]
        if self._channels_first(shape):
            return out.reshape(len(out), *shape[1:], shape[0]).transpose(0, 3, 1, 2)
        return out if len(shape) == 1 else out.reshape(len(out), *shape)


def _usual_row_shape(settings: Mapping[str, Any]) -> tuple[int, ...]:
    features, window = settings["features"], settings["window"]
    return settings["shape"] or ((window, features // window) if window > 1 else (features,))


def _choose_columns(frame: Any, header: list[str]) -> list[str]:
    columns = [name for name in header if _names.is_feature(frame, name)]
    if header and not columns:
        raise ValueError("X has no column of numbers to train on")
    if columns != header:
        aside = ", ".join(map(repr, sorted(set(header).difference(columns))))
        warnings.warn(f"set aside, and not trained on: {aside}", stacklevel=5)
    return columns


def _choose_settings(X: Array, is_frame: bool, asked: dict[str, Any]) -> dict[str, Any]:
    if not X.size:
        what = "feature(s)" if len(X) else "sample(s)"
        raise ValueError(f"X has 0 {what} (shape={X.shape}) while a minimum of 1 is required.")
    given = _settings.resolve(asked)
    rows, features, window = len(X), math.prod(X.shape[1:]), given["window"]
    if window > 1 and X.ndim == 2:
        rows, features = max(rows - window + 1, 1), features * window
    shape = given["shape"] or (_arrays.image_shape(X.shape[1:]) if window == 1 else None)
    if "scaling" in asked and not shape:
        images = given["scaling"] == "image"
    else:
        images = bool(shape) or (X.dtype in (np.uint8, bool) and not is_frame and window == 1)
    return _settings.resolve({**asked, "shape": shape}, features, 0 if images else rows)
