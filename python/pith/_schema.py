"""The library's schema, which says what a data set's columns and labels mean."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _native, _notices, _settings

NO_LABEL = -1


def as_list(items: Any) -> list[Any]:
    """A parameter that takes one item, several or None."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def text_of(value: Any) -> str:
    """A label or a missing-value code, as a file would hold it. Empty for None and NaN."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    whole = isinstance(value, float | np.floating) and value.is_integer()
    return str(int(value) if whole else value)


def joined(texts: Iterable[str]) -> str | None:
    return _native.LIST_SEPARATOR.join(texts) or None


def _distinct(labels: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """The text of the labels that differ, and each row's place among them."""
    if labels.dtype == object:
        seen: dict[Any, int] = {}
        # Each NaN is unlike every other.
        keys = (label if label == label else None for label in labels.tolist())
        places = np.array([seen.setdefault(key, len(seen)) for key in keys], np.intp)
        return list(map(text_of, seen)), places
    distinct, places = np.unique(labels, return_inverse=True)
    return list(map(text_of, distinct.tolist())), places


@dataclasses.dataclass(frozen=True)
class Schema:
    """The fields of a pith_schema."""

    native: object
    width: int
    shape: tuple[int, int, int]  # width, height and channels; zeros for a table
    window: int
    has_header: bool
    columns: list[tuple[str, int]]  # each one's name, and its place among the features or -1
    label_column: int | None  # its place among the columns
    features: list[str]
    classes: list[str]
    missing_values: list[str]
    notices: list[str]
    categories: dict[int, list[str]]  # of each feature that has them

    @classmethod
    def of(cls, native: object) -> Self:
        return cls(native, **_native.read_schema(native))

    @classmethod
    def create(cls, **source: Any) -> Self:
        """Takes the fields of a pith_source."""
        try:
            return cls.of(_native.create_schema(**source))
        except ValueError as error:
            raise ValueError(f"X: {error}") from None

    @functools.cached_property
    def feature_columns(self) -> list[int]:
        """Each feature's place among the columns."""
        places = {feature: place for place, (_, feature) in enumerate(self.columns)}
        return [places[feature] for feature in range(self.width)]

    @functools.cached_property
    def header_names(self) -> list[str]:
        """The features' names in the training data's header, those of pixels too; or none."""
        if self.features or not any(feature >= 0 for _, feature in self.columns):
            return self.features if self.has_header else []
        return [self.columns[place][0] for place in self.feature_columns if self.has_header]

    @functools.cached_property
    def missing_words(self) -> set[str]:
        return {code.lower() for code in self.missing_values}

    @functools.cached_property
    def missing_infinities(self) -> list[float]:
        """The library takes a code such as "inf" for a word, but an array holds it as a number."""
        return [code for code in self._missing_floats if math.isinf(code)]

    @functools.cached_property
    def missing_in_frames(self) -> list[float]:
        """Those, and what a code such as -99.9 becomes when a float32 column is widened."""
        with np.errstate(over="ignore"):
            rounded = {float(np.float32(code)) for code in self._missing_floats}
        inexact = rounded.difference(self._missing_floats)
        return [*self.missing_infinities, *filter(math.isfinite, inexact)]

    @functools.cached_property
    def _missing_floats(self) -> list[float]:
        floats = []
        for code in self.missing_values:
            with contextlib.suppress(ValueError):
                floats.append(float(code))
        return floats

    @functools.cached_property
    def _class_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.classes)}

    def _with_labels(self, texts: list[str], known: int) -> tuple[Self, NDArray[np.int32]]:
        native, classes = _native.number_labels(self.native, texts, known)
        schema = self.of(native)
        _notices.warn(*schema.notices[len(self.notices) :])
        return schema, np.frombuffer(classes, np.int32)

    def number_categories(self, feature: int, cells: NDArray[Any]) -> NDArray[np.float64]:
        """What a row holds for each cell. The first call for a feature chooses its categories."""
        texts, places = _distinct(cells)
        chooses = not self.categories[feature]
        counts = np.bincount(places).astype(np.uintp).tobytes() if chooses else None
        words = [text.strip() for text in texts]
        numbers = _native.number_categories(self.native, feature, words, counts)
        if chooses:
            self.categories[feature] = _native.read_schema(self.native)["categories"][feature]
        return numbers[places, 0]

    def with_classes(self, classes: Any) -> Self:
        """Adds the classes that a user declares: their number, or a list of them."""
        if np.ndim(classes) == 0:
            return self._with_labels([], _settings.parse({"classes": classes})["classes"])[0]
        return self._with_labels(list(map(text_of, classes)), 0)[0]

    def number(self, labels: NDArray[Any], known: int) -> tuple[Self, NDArray[np.int32]]:
        """A schema that has the labels' classes, and each row's class.

        With `known` above 0, a label must be one of that many first classes.
        """
        texts, places = _distinct(labels)
        classes = np.array([self._class_numbers.get(text, NO_LABEL) for text in texts], np.int32)
        if all(0 <= number < (known or len(self.classes)) for number in classes.tolist()):
            return self, classes[places]
        schema, classes = self._with_labels(texts, known)
        return schema, classes[places]
