"""Trainers take turns, an epoch each, so that a machine's changing pace meets all alike."""

import contextlib
import dataclasses
import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

from jobs import Settings
from runs import FOLDER, on_cores, run_pith

Epoch = dict[str, Any]  # with `loss` and `seconds`
Trainer = Generator[Epoch, None, None]
SPIN_SECONDS = 0.2  # how long OpenMP's idle workers go on spinning


def pith_trainer(
    pith: Path, data: Sequence[object], model: Path, flags: Sequence[str], cores: int
) -> Trainer:
    """Resuming is exact, so these are the epochs of one run."""
    for epoch in itertools.count(1):
        job = ["--resume"] if epoch > 1 else ["--force", *flags]
        run = run_pith(pith, "train", *data, "-o", model, "--epochs", epoch, *job, cores=cores)
        yield run.lines[-1]


def peer_trainer(peer: str, data: Sequence[object], settings: Settings, cores: int) -> Trainer:
    job = ["--settings", json.dumps(dataclasses.asdict(settings))]
    command = on_cores([sys.executable, FOLDER / "train_peer.py", peer, *data, *job], cores)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        assert process.stdin and process.stdout
        while True:
            process.stdin.write(b"\n")
            yield json.loads(process.stdout.readline() or sys.exit(f"{peer} failed"))


def race(trainers: dict[str, Trainer], rounds: int, cores: int) -> dict[str, Epoch]:
    """Each one's last epoch, with the median seconds of all but the first, which compiles."""
    epochs: dict[str, list[Epoch]] = {name: [] for name in trainers}
    with contextlib.ExitStack() as stack:
        for trainer in trainers.values():
            stack.enter_context(contextlib.closing(trainer))
        for _, name in itertools.product(range(rounds), trainers):
            epochs[name].append(next(trainers[name]))
            time.sleep(SPIN_SECONDS if cores > 1 and name.startswith("torch") else 0)
    return {
        name: done[-1] | {"seconds": statistics.median(epoch["seconds"] for epoch in done[1:])}
        for name, done in epochs.items()
    }
