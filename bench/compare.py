"""Runs pith and its peers in turn on the same jobs, cores and threads, and prints the tables.

Exits 1 if a peer's loss differs from pith's. Start it with bench/run, which sets up the peers.
"""

import argparse
import dataclasses
import json
import os
import struct
import sys
import tempfile
from pathlib import Path

from chart import draw_chart
from jobs import TABLE, Settings
from race import Epoch, peer_trainer, pith_trainer, race
from runs import (
    AVX2_ONLY,
    FOLDER,
    against_target,
    idx_file,
    idx_values,
    print_header,
    print_row,
    run,
    run_pith,
)
from train_peer import PEERS

LOSS_TOLERANCE = 0.03  # each draws its own weights and noise; seeds differ by 2% on a short run
TWICE, SMALL = (2.0, 2.0), (2.0, 2.2)
CONVOLUTIONAL = Settings(conv=(32, 64), hidden=())
INFERENCE_PEERS = ("ONNX Runtime", "PyTorch", "JAX")


@dataclasses.dataclass(frozen=True)
class Job:
    title: str
    settings: Settings
    targets: tuple[float, float] | None  # the least speed-up on one thread, and on more
    rows: int = 60000
    data: str = "mnist"


def sized(hidden: int, latent: int, batch: int, rows: int | None = None) -> Job:
    """A job with no target of its own, on rows enough for a short epoch."""
    settings = Settings(hidden=(hidden,), latent=latent, batch_size=batch)
    title = f"784-{hidden}-{latent}, batch {batch}"
    return Job(title, settings, None, rows or min(500 * batch, 12000))


JOBS = {
    "mnist": Job("reference job, MNIST", Settings(), SMALL),
    "fashion": Job("reference job, Fashion-MNIST", Settings(), (1.7, 1.9), data="fashion"),
    "batch1": Job("MNIST, batch 1", Settings(batch_size=1), SMALL, 1000),
    "batch16": Job("MNIST, batch 16", Settings(batch_size=16), SMALL, 8000),
    "small": dataclasses.replace(sized(64, 2, 32, 20000), targets=SMALL),
    "dense": Job("input without zeros", Settings(), (1.5, 1.7), 15360, "dense"),
    "conv": Job("--conv 32,64", CONVOLUTIONAL, TWICE, 10240),
    "table": Job("a table of 30 columns", TABLE, TWICE, data="table"),
}
# A job's model, and the calls that are timed on it.
INFERENCE = {
    "dense-inference": ("mnist", ("reconstruct", "encode", "sample", "evaluate")),
    "conv-inference": ("conv", ("reconstruct", "encode")),
    "scoring": ("table", ("score",)),
}
SECTIONS = ("whole-run", *INFERENCE)


def write_table(path: Path, rows: int) -> None:
    """Standardised columns that follow from five hidden causes, with noise."""
    import numpy as np

    random = np.random.default_rng(1)
    table = np.tanh(random.normal(size=(rows, 5)) @ random.normal(0, 0.4, (5, TABLE.features)))
    table += random.normal(0, 0.5, table.shape)
    np.save(path, np.float32((table - table.mean(0)) / table.std(0)))


def data_for(job: Job, args: argparse.Namespace) -> Path:
    path: Path = args.scratch / "table.npy"
    if job.data == "table":
        write_table(path, job.rows)
    elif job.data == "dense":
        path = args.scratch / "dense-images-idx3-ubyte"
        pixels = idx_values(idx_file(args.mnist)).replace(b"\0", b"\1")
        path.write_bytes(struct.pack(">4I", 0x803, len(pixels) // 784, 28, 28) + pixels)
    else:
        path = idx_file(getattr(args, job.data))
    return path


def pith_flags(job: Job) -> list[str]:
    """Like the peers, pith trains the VAE alone, on every row at a constant rate."""
    plain = ["--validation", "0", "--patience", "0", "--lr-schedule", "constant"]
    return [*job.settings.flags(), *plain, "--imputer-width", "0", "--centres", "0"]


def train_everywhere(job: Job, threads: int, args: argparse.Namespace) -> dict[str, Epoch]:
    data = [data_for(job, args), "--limit", min(job.rows, args.limit)]
    model = args.scratch / "job.safetensors"
    trainers = {
        "pith": pith_trainer(args.pith, [*data, "--isa", args.isa], model, pith_flags(job), threads)
    }
    trainers |= {peer: peer_trainer(peer, data, job.settings, threads) for peer in args.peers}
    return race(trainers, args.rounds, threads)


def compare_training(jobs: list[Job], args: argparse.Namespace) -> bool:
    """Returns whether the losses agree."""
    columns = [f"{name}, s" for name in ("pith", *args.peers)]
    print_header("job", "rows", "threads", *columns, "speed-up", "losses", "peers' MiB")
    agreed, charted = True, {}
    for job in jobs:
        for threads in args.threads:
            results = train_everywhere(job, threads, args)
            seconds = {name: result["seconds"] for name, result in results.items()}
            ratio = min(seconds[peer] for peer in args.peers) / seconds["pith"]
            losses = [result["loss"] for result in results.values()]
            agree = all(abs(loss / losses[0] - 1) <= LOSS_TOLERANCE for loss in losses)
            agreed &= agree
            print_row(
                job.title,
                min(job.rows, args.limit),
                threads,
                *(f"{value:.3f}" for value in seconds.values()),
                against_target(ratio, job.targets[threads > 1] if job.targets else None),
                " / ".join(f"{loss:.1f}" for loss in losses) + " DIFFER" * (not agree),
                " / ".join(f"{results[peer]['peak_mib']:.0f}" for peer in args.peers),
            )
            if job is JOBS["mnist"] and args.limit >= job.rows:
                charted[threads] = seconds
    if charted:
        draw_chart(charted, args.isa, args.chart)
    return agreed


def describe_whole_run(model: Path, args: argparse.Namespace) -> None:
    """The reference job as a user runs it: 30 epochs, each tested, and saved."""
    data = [args.mnist, "--limit", args.limit, "--isa", args.isa]
    whole = run_pith(args.pith, "train", *data, "-o", model)
    seconds = [line["seconds"] for line in whole.lines]
    start_up = whole.first_line_seconds - seconds[0]
    extra = (whole.wall_seconds - start_up) / sum(seconds) - 1
    arena = run_pith(args.pith, "plan", *data).lines[0]["arena_bytes"] / 2**20
    tests = f"{whole.lines[9]['test_loss']:.2f} / {whole.lines[-1]['test_loss']:.2f}"
    print_header("the reference job, all cores", "measured", "target")
    print_row("30 epochs", f"{whole.wall_seconds:.1f} s", "")
    print_row("test loss after 10 / 30 epochs", tests, "105.0-106.2 / at most 103.3")
    print_row("launch to the first step, plus one test pass", f"{start_up:.2f} s", "under 0.5 s")
    print_row("epoch 30 / epoch 2", f"{seconds[-1]:.3f} s / {seconds[1]:.3f} s", "no slower")
    print_row("testing and saving add", f"{extra:.1%}", "under 10%")
    print_row("arena", f"{arena:.2f} MiB", "at most 11 MiB")
    print_row("peak memory", f"{whole.peak_mib:.1f} MiB", "at most 75 MiB")


def compare_inference(sections: list[str], args: argparse.Namespace) -> None:
    columns = [f"{name}, ms" for name in ("pith", *INFERENCE_PEERS)]
    print_header("model", "call", "rows", "threads", *columns, "speed-up")
    library, model = args.pith.resolve().parent / "libpith.so", args.scratch / "job.safetensors"
    for name, calls in map(INFERENCE.__getitem__, sections):
        job = JOBS[name]
        data = data_for(job, args)
        training = ["--limit", min(job.rows, args.limit), "--epochs", 5, *pith_flags(job)]
        run_pith(args.pith, "train", data, "-o", model, "--force", *training)
        command = [sys.executable, FOLDER / "inference.py", library, model, data, "--calls", *calls]
        command += ["--settings", json.dumps(dataclasses.asdict(job.settings)), "--isa", args.isa]
        for threads in args.threads:
            for line in run([*command, "--limit", min(10000, args.limit)], threads).lines:
                peers = line["seconds"]
                own = peers.pop("pith")
                times = [own, *map(peers.get, INFERENCE_PEERS)]
                print_row(
                    job.title,
                    line["call"],
                    line["rows"],
                    threads,
                    *(f"{1000 * seconds:.3g}" if seconds else "" for seconds in times),
                    against_target(min(peers.values()) / own, 2.0),
                )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/run", description=__doc__)
    add = parser.add_argument
    add("pith", type=Path, help="the command, with libpith.so beside it; bench/run gives this")
    add("mnist", type=Path, help="the folder of MNIST's four files")
    add("--fashion", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    add("--only", nargs="+", choices=[*JOBS, *SECTIONS], default=[], help="default: all")
    add("--job", nargs=3, type=int, action="append", default=[], help="HIDDEN LATENT BATCH")
    add("--peers", nargs="+", choices=PEERS, default=PEERS[:2], help="default: the two fastest")
    add("--threads", nargs="+", type=int, default=[1, 2][: len(os.sched_getaffinity(0))])
    add("--isa", help="pith's kernels; avx2 holds the peers to it too. Default: the best")
    add("--rounds", type=int, default=6, help="epochs of each trainer, at least 2")
    add("--limit", type=int, default=60000, help="rows at most; fewer draw no chart")
    add("--chart", type=Path, default=FOLDER.parent / "docs/images/speed.svg")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    chosen = args.only if args.only or args.job else [*JOBS, *SECTIONS]
    jobs = [JOBS[name] for name in chosen if name in JOBS] + [sized(*job) for job in args.job]
    args.isa = args.isa or run_pith(args.pith, "bench").lines[0]["isa"]
    os.environ |= AVX2_ONLY if args.isa == "avx2" else {}
    print(f"pith runs its {args.isa} kernels.")
    with tempfile.TemporaryDirectory() as scratch:
        args.scratch = Path(scratch)
        model = args.scratch / "reference.safetensors"
        if "whole-run" in chosen:  # first, while this process is small
            describe_whole_run(model, args)
        agreed = not jobs or compare_training(jobs, args)
        if sections := [name for name in chosen if name in INFERENCE]:
            compare_inference(sections, args)
    sys.exit(None if agreed else "the losses differ, so the times do not compare")


if __name__ == "__main__":
    main()
