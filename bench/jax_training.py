"""The VAEs of the comparisons in JAX, compiled in the way that trains it fastest."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jobs import Settings

Layer = tuple[jax.Array, jax.Array]
LAYOUT = ("NHWC", "HWIO", "NHWC")
ACTIVATIONS = {"relu": jax.nn.relu, "tanh": jnp.tanh}


def draw_layers(s: Settings, random: np.random.Generator) -> dict[str, Any]:
    """As PyTorch draws them."""

    def layer(shape: tuple[int, ...], fan_in: int) -> Layer:
        weight, bias = (random.uniform(-1, 1, n) / math.sqrt(fan_in) for n in (shape, shape[-1]))
        return jnp.float32(weight), jnp.float32(bias)

    def dense(*widths: int) -> list[Layer]:
        return [layer(pair, pair[0]) for pair in itertools.pairwise(widths)]

    channels = list(itertools.pairwise(shape[2] for shape in s.images())) if s.conv else []
    flat = math.prod(s.images()[-1]) if s.conv else s.features
    return {
        "down": [layer((4, 4, fine, coarse), 16 * fine) for fine, coarse in channels],
        "encoder": dense(flat, *s.hidden, 2 * s.latent),
        "decoder": dense(s.latent, *reversed(s.hidden), flat),
        "up": [layer((4, 4, coarse, fine), 16 * fine) for fine, coarse in reversed(channels)],
        "log_variance": jnp.zeros(s.features) if s.likelihood == "gaussian" else None,
    }


def run_dense(layers: list[Layer], x: jax.Array, s: Settings) -> jax.Array:
    for index, (weight, bias) in enumerate(layers):
        x = (ACTIVATIONS[s.activation](x) if index else x) @ weight + bias
    return x


def cell_costs(layers: Any, output: jax.Array, x: jax.Array, s: Settings) -> jax.Array:
    if s.likelihood == "bernoulli":
        return jax.nn.softplus(output) - x * output
    variance = jnp.exp(layers["log_variance"]) + s.variance_floor
    return (output - x) ** 2 * (0.5 / variance) + jnp.log(2 * math.pi * variance) / 2


def objective(
    layers: Any, x: jax.Array, key: jax.Array, s: Settings
) -> tuple[jax.Array, jax.Array]:
    """What is minimised, and the negative ELBO."""

    def as_images(rows: jax.Array, level: int) -> jax.Array:
        if not s.conv:
            return rows
        width, height, channels = s.images()[level]
        return rows.reshape(-1, height, width, channels)

    h = as_images(x, 0)
    if s.denoise:
        key, mask_key = jax.random.split(key)
        h = h * (jax.random.uniform(mask_key, h.shape) >= s.denoise)
    for weight, bias in layers["down"]:
        h = jax.lax.conv_general_dilated(h, weight, (2, 2), "SAME", dimension_numbers=LAYOUT)
        h = jax.nn.relu(h + bias)
    mean, log_variance = jnp.split(run_dense(layers["encoder"], h.reshape(len(x), -1), s), 2, 1)
    z = mean + jax.random.normal(key, mean.shape) * jnp.exp(log_variance / 2)
    h = as_images(run_dense(layers["decoder"], z, s), -1)
    for weight, bias in layers["up"]:
        h = jax.lax.conv_transpose(jax.nn.relu(h), weight, (2, 2), "SAME") + bias
    reconstruction = cell_costs(layers, h.reshape(x.shape), x, s).sum()
    kl = (mean**2 + jnp.exp(log_variance) - log_variance - 1).sum() / 2
    return reconstruction + s.beta * kl, reconstruction + kl


def jax_epoch(s: Settings, rows: np.ndarray, full_scale: int) -> Callable[[], float]:
    """Returns a function that trains a new model for one more epoch, and gives its loss per row."""
    random = np.random.default_rng(1)
    images = jnp.float32(rows) / full_scale
    layers, adam = draw_layers(s, random), optax.adam(s.lr)
    state = layers, adam.init(layers), jax.random.key(1)

    def step(state: Any, x: jax.Array) -> tuple[Any, jax.Array]:
        layers, moments, key = state
        key, noise_key = jax.random.split(key)
        gradients, loss = jax.grad(objective, has_aux=True)(layers, x, noise_key, s)
        updates, moments = adam.update(gradients, moments)
        return (optax.apply_updates(layers, updates), moments, key), loss

    @jax.jit
    def steps(state: Any, images: jax.Array, batches: jax.Array) -> tuple[Any, jax.Array]:
        return jax.lax.scan(lambda state, batch: step(state, images[batch]), state, batches)

    one_step = jax.jit(lambda state, images, batch: step(state, images[batch]))

    def epoch() -> float:
        nonlocal state
        order, losses = random.permutation(len(images)), []
        # One scan over the epoch is fastest, but XLA runs convolutions far slower within it.
        scanned = 0 if s.conv else len(order) // s.batch_size * s.batch_size
        if scanned:
            state, loss = steps(state, images, order[:scanned].reshape(-1, s.batch_size))
            losses.append(loss.sum())
        for first in range(scanned, len(order), s.batch_size):
            state, loss = one_step(state, images, order[first : first + s.batch_size])
            losses.append(loss)
        return sum(map(float, losses)) / len(images)

    return epoch
