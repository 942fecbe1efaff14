"""Tables for checking that the defaults carry over: public and simulated ones."""

import importlib
import io
import re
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


def write_table(folder: Path, name: str, normal: pd.DataFrame, odd: pd.DataFrame) -> None:
    """Every second normal row trains; all other rows test."""
    normal[::2].to_csv(folder / f"{name}-train.csv", index=False)
    test = pd.concat([normal[1::2].assign(label=0), odd.assign(label=1)])
    test.to_csv(folder / f"{name}-test.csv", index=False)


def write_unseen_tables(folder: Path) -> None:
    for name, normal, odd in unseen_tables():
        write_table(folder, name, *(pd.DataFrame(rows).add_prefix("f") for rows in (normal, odd)))


def read_arff(path: Path) -> pd.DataFrame:
    names = re.findall(r"(?im)^@attribute\s+'?([^\s']+)", text := path.read_text("latin-1"))
    rows = io.StringIO(re.split(r"(?im)^@data", text)[1])
    return pd.read_csv(
        rows, names=names, comment="%", quotechar="'", na_values="?", skipinitialspace=True
    )


def read_rda(path: Path) -> pd.DataFrame:
    """With its last factor as the last column."""
    table = next(iter(importlib.import_module("pyreadr").read_r(path).values()))
    factors = list(table.select_dtypes("category"))
    classes = table.pop(factors[-1]).astype(str)
    return table.astype(float).assign(classes=classes)


def write_classified_tables(folder: Path, paths: list[Path]) -> None:
    """The rarest class of each file's last column is the anomaly."""
    for path in paths:
        table = read_rda(path) if path.suffix == ".rda" else read_arff(path)
        table = table[table.notna().mean(axis=1) > 0.6]  # pith gives emptier rows no score
        classes = table.pop(table.columns[-1])
        odd = classes == classes.value_counts().sort_index().idxmin()
        write_table(folder, path.stem, table[~odd], table[odd])
