"""pith's annealed importance sampling, over the arrays of either JAX or PyTorch (`xp`)."""

import math
from collections.abc import Callable
from typing import Any

CHAINS, LEAPS, PILOT_MOVES = 4, 5, 12
FIRST_STEP, LONGEST_STEP, WANTED_ACCEPTANCE = 0.25, 0.5, 0.7

Array = Any
Point = tuple[Array, Array, Array]  # position, cost and gradient; [chains, rows, units or 1]
Evaluate = Callable[[Array], Point]
Move = Callable[[Point, Array, float], tuple[Point, Array]]


def move(
    xp: Any, evaluate: Evaluate, now: Point, step: Array, heat: float, noise: tuple[Array, ...]
) -> tuple[Point, Array]:
    """One move, and its chance. `noise` is the momentum and two uniforms for each chain."""
    momentum, jitter, luck = noise
    h = step / xp.sqrt(heat + (1 - heat) * (step / LONGEST_STEP) ** 2) * (1 + jitter) / 2

    def energy(point: Point, p: Array) -> Array:
        return (point[0] ** 2 + p**2).sum(-1)[..., None] / 2 + heat * point[1]

    before, trial = energy(now, momentum), now
    for leap in range(LEAPS):
        momentum = momentum - heat * h * trial[2] / (1 if leap else 2)
        position = xp.cos(h) * trial[0] + xp.sin(h) * momentum
        momentum = xp.cos(h) * momentum - xp.sin(h) * trial[0]
        trial = evaluate(position)
    chance = xp.exp(-(energy(trial, momentum - heat * h * trial[2] / 2) - before).clip(0))
    position, cost, gradient = (
        xp.where(luck < chance, *pair) for pair in zip(trial, now, strict=True)
    )
    return (position, cost, gradient), chance


def anneal(xp: Any, start: Callable[[], Point], advance: Move, steps: int) -> float:
    """The mean NLL. `start` draws fresh points from the encoder's posterior."""
    now = start()
    step = xp.full_like(now[1][0], FIRST_STEP)
    for done in range(1, PILOT_MOVES + 1):
        now, chance = advance(now, step, 1.0)
        step = step * xp.exp(2 / math.sqrt(done + 1) * (chance.mean(0) - WANTED_ACCEPTANCE))
        step = step.clip(0, LONGEST_STEP)
    now = start()
    log_weights = xp.zeros_like(now[1])
    for done in range(1, steps + 1):
        log_weights = log_weights - (2 * done - 1) / steps**2 * now[1]
        now = advance(now, step, (done / steps) ** 2)[0]
    most = xp.amax(log_weights, 0)
    return -float((most + xp.log(xp.exp(log_weights - most).mean(0))).mean())
