"""Tables for checking that the defaults carry over: scikit-learn's, and simulated machines."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import datasets

Rows = NDArray[np.float64]


def plant(rng: np.random.Generator, rows: int) -> Rows:
    """20 sensors that follow 3 hidden causes, each through its own curve and in its own units."""
    mixed = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, 20))
    readings = np.where(np.arange(20) % 2, np.tanh(mixed / 2), mixed + 0.1 * mixed**2)
    readings += 0.1 * readings.std(axis=0) * rng.normal(size=readings.shape)
    return np.asarray(readings * 10 ** rng.uniform(-2, 3, 20))


def modes(rng: np.random.Generator, rows: int) -> Rows:
    """8 sensors of a machine with 6 operating modes."""
    centres = rng.normal(size=(6, 8))
    return np.asarray(centres[rng.integers(6, size=rows)] + 0.2 * rng.normal(size=(rows, 8)))


def with_faults(rng: np.random.Generator, rows: Rows) -> tuple[Rows, Rows]:
    """In the last twentieth, two sensors show another row's values: in range, but out of step."""
    normal, faulty = np.split(rows, [len(rows) * 19 // 20])
    for row in faulty:
        sensors = rng.choice(len(row), 2, replace=False)
        row[sensors] = normal[rng.integers(len(normal)), sensors]
    return normal, faulty


def unseen_tables() -> Iterator[tuple[str, Rows, Rows]]:
    """Each table's name, normal rows and anomalies."""
    for name, load, odd_classes in [
        ("breast-cancer", datasets.load_breast_cancer, [0]),
        ("wine", datasets.load_wine, [0]),
        ("iris", datasets.load_iris, [2]),
        ("digits", datasets.load_digits, [8, 9]),
    ]:
        rows, classes = load(return_X_y=True)
        odd = np.isin(classes, odd_classes)
        yield name, rows[~odd], rows[odd]
    rng = np.random.default_rng(0)
    yield "plant", *with_faults(rng, plant(rng, 10000))
    yield "modes", *with_faults(rng, modes(rng, 4000))


def write_unseen_tables(folder: Path) -> None:
    """Every second normal row trains; all other rows test."""
    for name, normal, odd in unseen_tables():
        columns = [f"f{i}" for i in range(normal.shape[1])]
        pd.DataFrame(normal[::2], columns=columns).to_csv(folder / f"{name}-train.csv", index=False)
        test = pd.DataFrame(np.vstack([normal[1::2], odd]), columns=columns)
        test["label"] = [0] * len(normal[1::2]) + [1] * len(odd)
        test.to_csv(folder / f"{name}-test.csv", index=False)
