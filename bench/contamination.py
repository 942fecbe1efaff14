"""What anomalies among the training rows cost in ROC AUC, for pith and for KNN.

    python bench/contamination.py build/pith FOLDER [--seeds 5] [--share 0.02] [-- FLAGS FOR TRAIN]

FOLDER is as for anomaly.py. For each seed, some of a table's anomalies move from its test rows to
its training rows, without their labels. Both detectors train with and without them, and are
judged on the test rows that remain.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd
from anomaly import run_peers, run_pith


def measure(pith: Path, train: Path, share: float, seed: int, flags: list[str]) -> dict[str, float]:
    normal = pd.read_csv(train)
    test = pd.read_csv(train.with_name(train.name.replace("-train", "-test")))
    count = round(len(normal) * share / (1 - share))
    moved = test[test["label"] == 1].sample(count, random_state=seed)
    mixed = pd.concat([normal, moved.drop(columns="label")]).sample(frac=1, random_state=seed)
    with tempfile.TemporaryDirectory() as scratch:
        mixed_path, rest_path = Path(scratch, "mixed.csv"), Path(scratch, "rest.csv")
        mixed.to_csv(mixed_path, index=False)
        test.drop(moved.index).to_csv(rest_path, index=False)
        seeded = ["--seed", str(seed), *flags]
        clean, dirty = (run_pith(pith, path, rest_path, seeded) for path in (train, mixed_path))
        knn = [run_peers(path, rest_path)["KNN"] for path in (train, mixed_path)]
    return {
        "pith": clean["auc"],
        "pith mixed": dirty["auc"],
        "pith loses": clean["auc"] - dirty["auc"],
        "KNN loses": knn[0] - knn[1],
        "alarms mixed %": 100 * dirty["false_alarms"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--share", type=float, default=0.02)
    parser.add_argument("flags", nargs="*", help="for pith train, after --")
    args = parser.parse_intermixed_args()
    results = {
        train.name.removesuffix("-train.csv"): pd.DataFrame(
            measure(args.pith.resolve(), train, args.share, seed, args.flags)
            for seed in range(args.seeds)
        ).mean()
        for train in sorted(args.folder.glob("*-train.csv"))
    }
    print(pd.DataFrame(results).T.to_string(float_format="%.3f"))


if __name__ == "__main__":
    main()
