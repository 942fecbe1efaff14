"""The VAE and the IWAE of Burda, Grosse and Salakhutdinov (2016), on a much shorter schedule.

784-200-200-50, tanh, MNIST binarised afresh each epoch, the test NLL from 5,000 draws. The two
train at once, on a thread each.

    bench/run burda MNIST
"""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jobs import Settings
from runs import idx_file, print_header, print_row, run_pith

MODEL = Settings(hidden=(200, 200), latent=50, activation="tanh", binarize=True)
SCHEDULE = "--lr-schedule cosine --lr-warmup 500 --mean-bias"
# Flags, epochs, and the published NLL, which took 3,280 epochs.
RUNS = {
    "VAE": ("--batch-size 100 --lr 2.5e-3", 500, 86.76),
    "IWAE, 5 samples": ("--batch-size 100 --lr 2e-3 --kl-warmup 30 --samples 5 --iwae", 320, 85.54),
}


def train_and_test(name: str, args: argparse.Namespace) -> list[object]:
    flags, epochs, published = RUNS[name]
    epochs = max(1, round(epochs * args.share))
    job = [*MODEL.flags(), *SCHEDULE.split(), *flags.split(), "--epochs", epochs, "--threads", 1]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.safetensors")
        run = run_pith(args.pith, "train", idx_file(args.mnist), "-o", path, *job)
        draws = ["--samples", args.draws, "--threads", 1]
        test = run_pith(args.pith, "eval", path, args.mnist, *draws).lines[0]
    times = (f"{run.cpu_seconds:.0f}", f"{run.wall_seconds:.0f}")
    return [name, epochs, *times, test["active_units"], f"{test['nll']:.2f}", published]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", type=Path)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("--share", type=float, default=1, help="of the epochs, for a slower CPU")
    parser.add_argument("--draws", type=int, default=5000)
    parser.add_argument("--only", nargs="+", choices=RUNS, default=RUNS)
    args = parser.parse_args()
    print_header("model", "epochs", "CPU, s", "wall, s", "active units", "NLL", "published")
    with ThreadPoolExecutor(len(RUNS)) as pool:
        for row in pool.map(lambda name: train_and_test(name, args), args.only):
            print_row(*row)


if __name__ == "__main__":
    main()
