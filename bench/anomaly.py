"""ROC AUC, training time and false alarms of pith's table defaults, beside two classic detectors.

    python bench/anomaly.py build/pith FOLDER [--seeds 5] [--classified FILES] [-- TRAIN FLAGS]

FOLDER holds NAME-train.csv (normal rows) and NAME-test.csv (with a column `label`, 1 for an
anomaly). A second group of tables, made by anomaly_tables.py, is a check on the defaults.
Classified tables, in ARFF or (with pyreadr) R's .rda, make a third.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from anomaly_tables import write_classified_tables, write_unseen_tables
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler


def run_pith(pith: Path, train: Path, test: Path, flags: list[str]) -> dict[str, float]:
    """Trains and scores once, as a user would."""
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.safetensors")
        start = time.perf_counter()
        run([pith, "train", train, "-o", model, "--quiet", *flags])
        seconds = time.perf_counter() - start
        scores = pd.read_csv(io.StringIO(run([pith, "score", model, test, "--top", "0"])))
        info = pd.read_json(io.StringIO(run([pith, "info", model, "--json"])), typ="series")
    return {
        "auc": roc_auc_score(scores["label"], scores["score"]),
        "seconds": seconds,
        "promised": info["false_alarms"],
        "false_alarms": scores["anomaly"][scores["label"] == 0].mean(),
    }


def run(command: list[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def run_peers(train: Path, test: Path) -> dict[str, float]:
    """The distance to the fifth nearest neighbour, and an isolation forest: PyOD's defaults."""
    normal, mixed = pd.read_csv(train), pd.read_csv(test)
    labels = mixed.pop("label")
    numbers = list(normal.select_dtypes("number"))
    both = pd.concat([normal, mixed])
    if numbers:
        both[numbers] = StandardScaler().fit(normal[numbers]).transform(both[numbers])
    rows = pd.get_dummies(both, dtype=float).fillna(0).to_numpy()
    known, fresh = rows[: len(normal)], rows[len(normal) :]
    distances, _ = NearestNeighbors(n_neighbors=5).fit(known).kneighbors(fresh)
    forest = IsolationForest(random_state=0).fit(known)
    return {
        "KNN": roc_auc_score(labels, distances[:, -1]),
        "IForest": roc_auc_score(labels, -forest.score_samples(fresh)),
    }


def measure(pith: Path, folder: Path, seeds: int, flags: list[str]) -> None:
    table, by_seed = {}, []
    for train in sorted(folder.glob("*-train.csv")):
        name = train.name.removesuffix("-train.csv")
        test = folder / f"{name}-test.csv"
        runs = pd.DataFrame(
            run_pith(pith, train, test, ["--seed", str(seed), *flags]) for seed in range(seeds)
        )
        by_seed.append(runs["auc"])
        table[name] = {
            "pith": runs["auc"].mean(),
            **run_peers(train, test),
            "slowest s": runs["seconds"].max(),
            "alarms promised %": 100 * runs["promised"].mean(),
            "alarms seen %": 100 * runs["false_alarms"].mean(),
        }
    results = pd.DataFrame(table).T
    results.loc["mean"] = results.mean()
    means = np.mean(by_seed, axis=0)
    print(results.to_string(float_format="%.3f"))
    print(f"pith's mean ROC AUC by seed: {means.min():.4f} to {means.max():.4f}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--classified", type=Path, nargs="+")
    parser.add_argument("flags", nargs="*", help="for pith train, after --")
    args = parser.parse_intermixed_args()
    pith = args.pith.resolve()
    measure(pith, args.folder, args.seeds, args.flags)
    with tempfile.TemporaryDirectory() as scratch:
        write_unseen_tables(Path(scratch))
        measure(pith, Path(scratch), args.seeds, args.flags)
    if args.classified:
        with tempfile.TemporaryDirectory() as scratch:
            write_classified_tables(Path(scratch), args.classified)
            measure(pith, Path(scratch), args.seeds, args.flags)


if __name__ == "__main__":
    main()
