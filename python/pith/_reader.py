"""Turns X and y into the library's rows, matched to the schema of the training data."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _notices, _schema, _settings
from ._arrays import Array
from ._schema import Schema
from ._settings import Parameters
from ._table import NUMBER_KINDS, Table, cells_of

Labels = NDArray[np.int32] | None
Rows = tuple[Array, Labels, bool, object]  # pith_data's values, labels, packed and schema

MOST_MATCHES = 16


class Reader:
    def __init__(
        self, schema: Schema, classes: int, pixels: bool, row_shape: tuple[int, ...] = ()
    ) -> None:
        """`classes` is 0 unless the model is conditional. `row_shape` is the training data's."""
        self.schema, self.classes, self.pixels = schema, classes, pixels
        self.width, self.window = schema.width, schema.window
        width, height, channels = schema.shape
        self.usual_shape: tuple[int, ...]
        if width:
            self.usual_shape = (height, width, channels) if channels > 1 else (height, width)
        else:
            self.usual_shape = (self.window, self.width) if self.window > 1 else (self.width,)
        self.row_shape = row_shape or self.usual_shape
        self.is_table = len(self.usual_shape) == 1 and not pixels  # and has no windows
        self._has_text = len(schema.columns) > self.width or bool(schema.categories)
        self._matches: dict[tuple[Any, ...], Schema] = {}  # by a frame's column names

    @classmethod
    def for_training(cls, X: Any, y: Any, params: Parameters, pixels: bool) -> tuple[Self, Rows]:
        """A reader for a new model, and the rows of X, which is a frame or an array of numbers."""
        table = Table(X) if _arrays.is_frame(X) else None
        size = (len(X), len(table.keys)) if table else X.shape
        if 0 in size:
            what = "feature(s)" if size[0] else "sample(s)"
            raise ValueError(f"X has 0 {what} (shape={size}) while a minimum of 1 is required.")
        conditional = params._is_conditional()
        given = cells_of(y).ravel() if conditional and y is not None else None
        schema = _describe(table, size[1:], params, pixels, labels_apart=given is not None)
        if params.classes is not None:
            schema = schema.with_classes(params.classes)
        cells = _label_cells(table, schema) if given is None else given
        if conditional and cells is None:
            raise ValueError("a conditional VAE requires y to be passed, but the target y is None")
        labels = None
        if cells is not None:
            schema, labels = schema.number(cells, len(schema.classes))

        row_shape = size[1:] if not table else (schema.width,)
        reader = cls(
            schema,
            classes=len(schema.classes) if conditional else 0,
            pixels=pixels or any(schema.shape),
            row_shape=row_shape if schema.window == 1 else (),
        )
        if conditional:
            _refuse_missing(labels)
        if table:
            reader._matches[table.keys] = schema
            X = table.values(schema)
        return reader, reader._in_place(X, labels, schema, from_table=bool(table))

    def take(self, X: Any) -> Any:
        """X as an array of numbers, unless its columns have to be matched."""
        if _arrays.is_frame(X):
            return Table(X)
        whole = self._has_text and (X := _arrays.dense(X)).shape[1:] == (len(self.schema.columns),)
        # Numbers in the place of categories are their numbers, as `sample` gives them.
        if whole and (X.shape[1] > self.width or X.dtype.kind not in NUMBER_KINDS):
            return Table(X)
        return _arrays.as_array(X)

    def rows(self, X: Any, y: Any, anomalies: bool = False) -> Rows:
        """`anomalies` asks for a frame's labels even if the model is not conditional on them."""
        if type(X) is not Table:
            X = self.take(X)
        labels = self.labels(y)
        if type(X) is not Table:
            return self._in_place(X, labels, self.schema, from_table=False)
        labelled = labels is None and bool(anomalies or self.classes)
        schema = self.match(X, labelled)
        if labelled and (cells := _label_cells(X, schema)) is not None:
            schema, labels = schema.number(cells, self.classes)
            if self.classes:
                _refuse_missing(labels)
        values = X.values(schema)
        return self._in_place(values, labels, schema, from_table=True)

    def labels(self, y: Any) -> Labels:
        """y's classes, for a conditional model."""
        if not self.classes or y is None:
            return None
        labels = self.schema.number(cells_of(y).ravel(), self.classes)[1]
        _refuse_missing(labels)
        return labels

    def match(self, table: Table, labelled: bool = False) -> Schema:
        """The last match of these columns holds, unless it depended on their cells."""
        known, count = self.schema, len(table.keys)
        if last := self._matches.get(table.keys):
            by_name = last.has_header and known.has_header and known.features
            features_hold = by_name or count == len(known.columns)
            label_holds = not labelled or last.label_column is not None
            if count == self.width or (features_hold and label_holds):
                return last
        schema = Schema.create(
            **table.source(known.missing_words),
            pixels=self.pixels,
            known=known.native,
            conditional=self.classes > 0,
        )
        if not last:
            _notices.warn(*schema.notices)
        if len(self._matches) >= MOST_MATCHES:
            self._matches.clear()
        self._matches[table.keys] = schema
        return schema

    def _in_place(self, values: Array, labels: Labels, schema: Schema, from_table: bool) -> Rows:
        """Rows that the library can read, which are `values` themselves where possible."""
        series = self.window > 1 and values.ndim == 2
        if values.ndim > 2:
            values = self._in_library_order(values)
        packed = from_table  # as in a CSV file, a column's type says nothing of the pixels' range
        if values.dtype not in _arrays.READABLE:
            values, narrowed = _arrays.convert(values, self.pixels)
            packed |= narrowed
        codes = schema.missing_in_frames if from_table else schema.missing_infinities
        if codes and values.dtype.kind == "f":
            values = np.where(np.isin(values, codes), np.nan, values)
        if values.ndim > 2:
            values = values.reshape(len(values), self.width * self.window)
        elif values.shape[1] != self.width:
            raise ValueError(
                f"X has {values.shape[1]} features, but VAE is expecting {self.width} features as "
                "input"
            )
        if series:
            values = _arrays.windows(values, self.window)
            labels = None if labels is None else labels[self.window - 1 :]
        return _arrays.readable(values), labels, packed, schema.native

    def _in_library_order(self, values: Array) -> Array:
        shape, usual = values.shape[1:], self.usual_shape
        if math.prod(shape) != self.width * self.window or (
            len(usual) > 1
            and usual not in (shape, _arrays.image_shape(shape))
            and shape != self.row_shape
        ):
            raise ValueError(f"X's rows have shape {shape}; the model takes {self.row_shape}")
        return values.transpose(0, 2, 3, 1) if self._channels_first(shape) else values

    def _channels_first(self, shape: tuple[int, ...]) -> bool:
        return (
            _arrays.has_channels_first(shape)
            and any(self.schema.shape)
            and shape != self.usual_shape
        )

    def shaped(self, out: Array, like: Any = None) -> Array:
        """The library's rows in the layout of `like`, from `take`, or else of the training data."""
        if like is None or self.window > 1:
            shape = self.row_shape
        elif type(like) is Table:
            return out
        else:
            shape = like.shape[1:]
        if self._channels_first(shape):
            return out.reshape(len(out), *shape[1:], shape[0]).transpose(0, 3, 1, 2)
        return out if len(shape) == 1 else out.reshape(len(out), *shape)


def _label_cells(table: Table | None, schema: Schema) -> Array | None:
    place = schema.label_column
    return table.column(place) if table and place is not None else None


def _refuse_missing(labels: Labels) -> None:
    if labels is not None and labels.size and labels.min() == _schema.NO_LABEL:
        row = labels.argmin() + 1
        raise ValueError(f"row {row} (counted from 1) has a missing label")


def _describe(
    table: Table | None,
    row_shape: tuple[int, ...],
    params: Parameters,
    pixels: bool,
    labels_apart: bool,
) -> Schema:
    """The schema of training data, which is `table` or else an array with rows of that shape."""
    asked = _settings.parse({"window": params.window or 1, "shape": params.shape})
    window, shape = asked["window"], asked["shape"]
    codes = list(map(_schema.text_of, _schema.as_list(params.missing_values)))
    source: dict[str, Any] = {"window": window, "missing_values": _schema.joined(codes)}
    if table:
        if params.columns is not None and not _schema.as_list(params.columns):
            raise ValueError("columns is empty; it takes the columns to train on, or None")
        source |= table.source({code.strip().lower() for code in codes}, training=True)
        source["types"] = table.types(params.types)
        source["numbers_only"] = bool(
            params.decoder == "autoregressive" or params.binarize or params.contractive
        )
        source["features"] = table.names(params.columns, "columns")
        source["ignore"] = table.names(params.ignore, "ignore")
        source["label_column"] = table.names(params.label_column, "label_column")
    else:
        for name in ("columns", "ignore", "label_column", "types"):
            if _schema.as_list(getattr(params, name)):
                raise ValueError(f"{name} is for data frames, and X is an array")
        # Rows of more than one dimension are whole windows.
        source["width"] = max(math.prod(row_shape) // (window if len(row_shape) > 1 else 1), 1)
        if window == 1:
            shape = shape or _arrays.image_shape(row_shape)
    if shape:
        source["shape"] = (shape[1], shape[0], shape[2] if len(shape) > 2 else 0)
    schema = Schema.create(
        **source, pixels=pixels, labels_apart=labels_apart, conditional=params._is_conditional()
    )
    _notices.warn(*schema.notices)
    return schema
