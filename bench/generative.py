"""Times training, AIS and sampling of an autoregressive model, in pith, JAX and PyTorch.

    bench/run generative IMAGES [--threads 2] [--isa avx2]

IMAGES is an IDX file of black and white digits, such as the fixed binarisation of MNIST.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from jobs import Settings
from runs import AVX2_ONLY, against_target, print_header, print_row, run_pith

TARGET, ROUNDS = 3, 4
TRAINING_ROWS, ANNEALED_ROWS, STEPS, SAMPLES = 2560, 32, 12, 2048
SETTINGS = Settings(
    conv=(16, 32),
    hidden=(256,),
    latent=32,
    decoder="autoregressive",
    decoder_hints=8,
    prior="mixture",
    lr=2e-3,
)
PLAIN_RUN = ("--lr-schedule", "constant", "--lr-warmup", 0, "--kl-warmup", 0, "--free-bits", 0)
PLAIN_ADAM = ("--adam-beta2", 0.999, "--weight-decay", 0, "--validation", 0)

Job = Callable[[], float]  # returns a figure that shows its result


def compare(name: str, jobs: dict[str, Job], tolerance: float) -> bool:
    """Prints the median times after the first round, which compiles. True if the results agree."""
    seconds: dict[str, list[float]] = {peer: [] for peer in jobs}
    results = {}
    for _ in range(ROUNDS):
        for peer, job in jobs.items():
            time.sleep(0.2)  # for the last one's threads to stop spinning
            start = time.perf_counter()
            results[peer] = job()
            seconds[peer].append(time.perf_counter() - start)
    own, *others = (statistics.median(times[1:]) for times in seconds.values())
    agree = all(abs(result / results["pith"] - 1) <= tolerance for result in results.values())
    print_row(
        name,
        *(f"{each:.3f}" for each in (own, *others)),
        against_target(min(others) / own, TARGET),
        " / ".join(f"{result:.2f}" for result in results.values()) + " DIFFER" * (not agree),
    )
    return agree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pith", type=Path)
    parser.add_argument("images", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--isa", default="auto", help="avx2 holds the peers to it too")
    args = parser.parse_args()
    os.environ |= AVX2_ONLY if args.isa == "avx2" else {}
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])

    # The peers size their pools of threads as they are imported.
    import jax_generative
    import library
    import torch
    import torch_sampling
    from torch_training import read_images, torch_epoch
    from torch_vae import AutoEncoder

    torch.set_num_threads(args.threads)
    images = read_images(args.images, TRAINING_ROWS).round()
    shared = str(args.pith.resolve().parent / "libpith.so")
    with tempfile.TemporaryDirectory() as scratch:
        fresh, trained = Path(scratch, "fresh"), Path(scratch, "trained")
        train = ("train", args.images, *SETTINGS.flags())
        run_pith(
            args.pith, *train, *PLAIN_RUN, *PLAIN_ADAM, "-o", fresh, "--epochs", 1, "--limit", 1
        )
        run_pith(args.pith, *train, "-o", trained, "--epochs", 4, "--lr", 6e-3)
        learner, own = (library.Model(shared, path, args.isa) for path in (fresh, trained))
        start, model = (AutoEncoder(SETTINGS).load(path).eval() for path in (fresh, trained))
    model = model.to(memory_format=torch.channels_last)
    annealed = images[:ANNEALED_ROWS]
    out = torch.empty(SAMPLES, SETTINGS.features)
    draw = own.call("sample", out, out)

    def own_ink() -> float:
        draw()
        return float(out.sum(1).mean()) / 255

    print_header("job", "pith, s", "JAX, s", "PyTorch, s", "speed-up", "results")
    training = {
        "pith": lambda: learner.train(images),
        "jax": jax_generative.epoch(start, images),
        "torch": torch_epoch(SETTINGS, images),
    }
    annealing = {
        "pith": lambda: own.anneal(annealed, STEPS),
        "jax": jax_generative.annealer(model, annealed, STEPS),
        "torch": torch_sampling.annealer(model, annealed, STEPS),
    }
    sampling = {
        "pith": own_ink,
        "jax": jax_generative.sampler(model, SAMPLES),
        "torch": torch_sampling.sampler(model, SAMPLES),
    }
    agreed = [
        compare(f"training, {TRAINING_ROWS} rows (loss)", training, 0.05),
        compare(f"AIS, {ANNEALED_ROWS} rows, {STEPS} steps (NLL)", annealing, 0.005),
        compare(f"{SAMPLES} samples (pixels set)", sampling, 0.05),
    ]
    sys.exit(None if all(agreed) else "the results differ")


if __name__ == "__main__":
    main()
