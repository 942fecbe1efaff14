"""A native model, with its settings and the reader of its data."""

import copy
import dataclasses
import json
import operator
from typing import Any, Self

import numpy as np

from . import _arrays, _native, _notices, _schema, _settings
from ._reader import Reader, Rows
from ._results import Floats
from ._schema import Schema
from ._settings import Parameters

Options = tuple[int, str]  # threads and isa

CHANGEABLE = ("lr", "beta", "epochs")

_values_of = operator.attrgetter(*(field.name for field in dataclasses.fields(Parameters)))


class Model:
    def __init__(
        self, native: _native.Model, options: Options, reader: Reader | None = None
    ) -> None:
        self.native, self.options = native, options
        self.settings = settings = _settings.from_texts(native.settings())
        self.reader = reader or Reader(
            Schema.of(native.schema()),
            settings["classes"],
            settings["scaling"] == "image",
            tuple(json.loads(native.get_note("row_shape") or "[]")),
        )
        self.owner = native  # of the weights and the optimiser's state
        self.shared = False  # if so, the weights must stay as they are
        self.training = False  # inside fit
        self._followed: dict[str, str] = {}  # the parameters that `follow` last accepted
        self._last_values: tuple[Any, ...] = ()  # the same as objects, for a quick check

    @classmethod
    def create(
        cls,
        train: tuple[Any, Any],
        test: tuple[Any, Any],
        params: Parameters,
        options: Options,
        first_batch: bool = False,
    ) -> tuple[Self, Rows, Rows | None]:
        """An untrained model that suits the pair (X, y), and the rows of both pairs."""
        X, y = train
        asked = params._asked()
        if not _arrays.is_frame(X):
            X = _arrays.as_array(X)
            # Bytes are pixels, even in rows of unknown shape.
            if X.dtype in (np.uint8, bool) and asked.get("window", 1) == 1:
                asked.setdefault("scaling", "image")
        reader, rows = Reader.for_training(X, y, params, asked.get("scaling") == "image")
        if first_batch and not reader.pixels:
            # These follow from a whole table's rows, which one batch does not show.
            asked = {"weight_decay": 0, "centres": 0, "imputer_width": 0} | asked
        test_rows = None if test[0] is None else reader.rows(*test, anomalies=True)
        texts = _settings.to_texts(asked)
        native = _native.create(rows, test_rows, params._is_conditional(), texts, *options)
        if reader.row_shape != reader.usual_shape:
            native.set_note("row_shape", json.dumps(reader.row_shape, separators=(",", ":")))
        model = cls(native, options, reader)
        model._followed = params._texts()
        return model, rows, test_rows

    def create_from(
        self, train: tuple[Any, Any], test: tuple[Any, Any], params: Parameters, options: Options
    ) -> tuple[Self, Rows, Rows | None]:
        """As `create`, with this model's weights, and its way of reading data."""
        rows = self.reader.rows(*train, anomalies=True)
        test_rows = None if test[0] is None else self.reader.rows(*test, anomalies=True)
        texts = _settings.to_texts(self._with_channels(params._asked()))
        native = self.owner.create_from(rows, test_rows, texts, *options)
        if row_shape := self.owner.get_note("row_shape"):
            native.set_note("row_shape", row_shape)
        model = type(self)(native, options, self.reader)
        model.follow(params)  # refuses columns or classes that are not the model's
        return model, rows, test_rows

    def _with_channels(self, asked: dict[str, Any]) -> dict[str, Any]:
        """A shape without channels takes the model's."""
        if np.shape(asked.get("shape", ())) == (2,) and self.settings["shape"]:
            return asked | {"shape": (*asked["shape"], *self.settings["shape"][2:])}
        return asked

    def clone(self, options: Options) -> Self:
        """With weights of its own."""
        twin = type(self)(_native.from_bytes(self.owner.to_bytes(), *options), options, self.reader)
        twin._followed = self._followed
        return twin

    def share(self) -> Self:
        """With the same weights, for another thread."""
        self.shared = True
        twin = copy.copy(self)
        twin.native = self.owner.share()
        return twin

    def score(self, rows: Rows, with_excess: bool) -> tuple[Floats, Any]:
        result, dead = self.native.score(rows, with_excess)
        if dead:
            schema = self.reader.schema
            names = (repr(schema.features[j]) if schema.has_header else str(j + 1) for j in dead)
            warning = "column {} has stopped giving values, so a fault there goes unseen"
            _notices.warn(*map(warning.format, names))
        return result

    def follow(self, params: Parameters) -> None:
        """Takes the parameters that have changed, or refuses those that it cannot take."""
        values = _values_of(params)
        if self._last_values and all(map(operator.is_, values, self._last_values)):
            return
        texts = params._texts()
        changed = {name for name in texts if texts[name] != self._followed.get(name)}
        asked = _settings.parse({n: v for n, v in params._asked().items() if n in changed})
        asked = self._with_channels(asked)
        for name, value in asked.items():
            if name not in CHANGEABLE and value != self.settings[name]:
                raise _kept(name, self.settings[name], value)
        for name in changed.difference(asked):
            self._check_data_parameter(name, getattr(params, name))
        for name in CHANGEABLE:
            if name in asked:
                getattr(self.native, f"set_{name}")(asked[name])
                self.settings = self.settings | {name: asked[name]}
        self._followed, self._last_values = texts, values

    def _check_data_parameter(self, name: str, value: Any) -> None:
        schema = self.reader.schema
        items = list(map(_schema.text_of, _schema.as_list(value)))
        features = [column for column, feature in schema.columns if feature >= 0]
        if name in ("columns", "ignore", "label_column") and not schema.has_header:
            items = [str(int(item) + 1) if item.isdecimal() else item for item in items]
        fitted: Any
        if name == "conditional":
            fitted = self.reader.classes > 0
            agrees = fitted
        elif name == "classes":
            fitted = self.class_names()
            declared = Schema.create(width=1).with_classes(value).classes
            agrees = set(fitted) in (set(declared), set(items))
        elif name == "types":
            fitted = self.types()
            agrees = all(fitted.get(key) in (kind, "yes-no") for key, kind in value.items())
        elif name == "missing_values":
            fitted = schema.missing_values
            agrees = set(fitted) == {item.strip() for item in items} - {""}
        elif name == "label_column":
            fitted = None if schema.label_column is None else schema.columns[schema.label_column][0]
            agrees = [fitted] == items
        elif name == "columns":
            fitted = features
            agrees = set(fitted) == set(items)
        else:
            fitted = [column for column, feature in schema.columns if feature < 0]
            agrees = set(features).isdisjoint(items)
        if not agrees:
            raise _kept(name, fitted, value)

    def types(self) -> dict[Any, str]:
        """By the features' names, or else their places."""
        names = self.reader.schema.header_names or range(self.reader.width)
        return dict(zip(names, self.native.types(), strict=True))

    def class_names(self) -> list[str]:
        """Empty unless the model is conditional."""
        count = self.reader.classes
        return self.reader.schema.with_classes(count).classes[:count] if count else []


def _kept(name: str, fitted: Any, asked: Any) -> ValueError:
    return ValueError(
        f"further training keeps the fitted model's settings, where {name} is {fitted!r}, not "
        f"{asked!r}; only {', '.join(CHANGEABLE)} can change"
    )
