"""How well pith's table defaults fill in and generate rows, beside scikit-learn.

    python bench/tables.py build/pith [--mixed TRAIN.csv TEST.csv TARGET] [-- FLAGS FOR TRAIN]

A fifth of the cells is emptied, and each method trains on what is left. With --mixed,
rows are also drawn from a model of TRAIN, and judged on TEST.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score


class Pith:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.command, self.flags = args.pith.resolve(), args.flags
        self.data, self.model, self.out = folder / "in.csv", folder / "model", folder / "out.csv"

    def run(self, *words: object) -> float:
        start = time.perf_counter()
        subprocess.run(
            [self.command, *map(str, words), "--quiet"], check=True, stdout=subprocess.DEVNULL
        )
        return time.perf_counter() - start

    def train(self, table: pd.DataFrame) -> float:
        table.to_csv(self.data, index=False)
        return self.run("train", self.data, "-o", self.model, "--force", *self.flags)

    def result(self, command: str, *words: object) -> tuple[pd.DataFrame, float]:
        seconds = self.run(command, self.model, *words, "-o", self.out)
        return pd.read_csv(self.out), seconds


def words_of(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes(exclude="number"))


def as_numbers(table: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    """With each category as its place among those of `like`."""
    places = {
        name: {word: i for i, word in enumerate(sorted(like[name].dropna().unique()))}
        for name in words_of(like)
    }
    return table.assign(**{name: table[name].map(places[name]) for name in places}).astype(float)


def with_gaps(table: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    return table.mask(np.random.default_rng(seed).random(table.shape) < 0.2)


def number_error(filled: Any, holed: pd.DataFrame, truth: pd.DataFrame) -> float:
    """The mean over the columns of the root mean square error, in deviations."""
    misses = ((filled - truth) / truth.std())[holed.isna()]
    return float((misses**2).mean().pow(0.5).mean())


def fill_small_tables(pith: Pith) -> None:
    rows = {}
    for name in ("breast_cancer", "wine", "diabetes", "iris", "digits"):
        truth = getattr(datasets, f"load_{name}")(as_frame=True).data
        truth = truth.loc[:, truth.std() > 0]
        runs = []
        for seed in range(3):
            holed = with_gaps(truth, seed)
            mean, deviation = holed.mean(), holed.std().replace(0, 1)
            seconds = pith.train(holed)
            run = {"pith": number_error(pith.result("impute", pith.data)[0], holed, truth)}
            for peer in (IterativeImputer(random_state=0), KNNImputer()):
                filled = peer.set_output(transform="pandas").fit_transform(
                    (holed - mean) / deviation
                )
                run[type(peer).__name__] = number_error(filled * deviation + mean, holed, truth)
            runs.append(run | {"training, s": seconds})
        rows[name] = pd.DataFrame(runs).mean()
    print(pd.DataFrame(rows).T.to_string(float_format="%.3f"), "\n")


def fill_by_trees(holed: pd.DataFrame, words: list[str]) -> pd.DataFrame:
    """A boosted model for each column."""
    filled = holed.copy()
    for name in holed:
        known, others = holed[name].notna(), holed.drop(columns=name)
        common = {"categorical_features": others.columns.isin(words), "random_state": 0}
        trees = (
            HistGradientBoostingClassifier(
                **common, early_stopping=False, max_iter=60, l2_regularization=5
            )
            if name in words
            else HistGradientBoostingRegressor(**common)
        )
        filled.loc[~known, name] = trees.fit(others[known], holed[name][known]).predict(
            others[~known]
        )
    return filled


def fill_mixed_table(pith: Pith, table: pd.DataFrame) -> None:
    words, holed = words_of(table), with_gaps(table)
    training = pith.train(holed)
    own, filling = pith.result("impute", pith.data)
    truth, holed = as_numbers(table, table), as_numbers(holed, table)
    start = time.perf_counter()
    trees = fill_by_trees(holed, words)
    seconds = time.perf_counter() - start
    print(f"pith trains in {training:.1f} s and fills in {filling:.2f} s; trees {seconds:.1f} s")
    asked = holed.isna() & truth.notna()
    for name, filled in (("pith", as_numbers(own, table)), ("boosted trees", trees)):
        wrong = (filled != truth)[asked][words].astype(float).mean().mean()
        numbers = number_error(*(each.drop(columns=words) for each in (filled, holed, truth)))
        print(f"{name}: category error {wrong:.3f}, number RMSE {numbers:.3f}")


def judge_rows(rows: pd.DataFrame, test: pd.DataFrame, target: str) -> str:
    """By trees that learn the target from the rows, and trees that tell them from the test rows."""
    trees = HistGradientBoostingClassifier(random_state=0)
    rare = test[target].value_counts().idxmin()
    predicted = trees.fit(rows.drop(columns=target), rows[target]).predict(
        test.drop(columns=target)
    )
    f1 = f1_score(test[target] == rare, predicted == rare)
    sides = rows.dropna(), test.dropna()
    count = min(map(len, sides))
    mixed = pd.concat([side[:count] for side in sides])
    told = cross_val_score(trees, mixed, np.arange(2 * count) >= count, cv=3, scoring="roc_auc")
    return f"F1 {f1:.3f}, AUC of telling them apart {told.mean():.3f}"


def generate(pith: Pith, train: pd.DataFrame, test: pd.DataFrame, target: str) -> None:
    training = pith.train(train)
    drawn, drawing = pith.result("sample", "-n", len(train))
    print(f"\npith trains in {training:.1f} s and draws {len(train)} rows in {drawing:.1f} s")
    seen, real, own = (as_numbers(table, train) for table in (train, test, drawn))
    for name, rows, fresh in (("pith's samples", own, own), ("real rows", seen, real)):
        copies = len(fresh.merge(seen.drop_duplicates())) / len(fresh)
        print(f"{name}: {judge_rows(rows, real, target)}; {copies:.3%} copy a training row")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", type=Path)
    parser.add_argument("--mixed", nargs=3, metavar=("TRAIN", "TEST", "TARGET"))
    parser.add_argument("flags", nargs="*", help="for pith train, after --")
    args = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        pith = Pith(args, Path(scratch))
        fill_small_tables(pith)
        if args.mixed:
            train, test = map(pd.read_csv, args.mixed[:2])
            fill_mixed_table(pith, train)
            generate(pith, train, test, args.mixed[2])


if __name__ == "__main__":
    main()
