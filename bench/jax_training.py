"""The ReLU, Bernoulli VAE in JAX, compiled in the way that trains it fastest."""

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


def draw_layers(s: Settings, random: np.random.Generator) -> dict[str, list[Layer]]:
    """As PyTorch draws them."""

    def layer(shape: tuple[int, ...], fan_in: int) -> Layer:
        weight, bias = (random.uniform(-1, 1, n) / math.sqrt(fan_in) for n in (shape, shape[-1]))
        return jnp.float32(weight), jnp.float32(bias)

    def dense(*widths: int) -> list[Layer]:
        return [layer(pair, pair[0]) for pair in itertools.pairwise(widths)]

    channels = list(itertools.pairwise(shape[2] for shape in s.images()))
    flat = math.prod(s.images()[-1])
    return {
        "down": [layer((4, 4, fine, coarse), 16 * fine) for fine, coarse in channels],
        "encoder": dense(flat, *s.hidden, 2 * s.latent),
        "decoder": dense(s.latent, *reversed(s.hidden), flat),
        "up": [layer((4, 4, coarse, fine), 16 * fine) for fine, coarse in reversed(channels)],
    }


def run_dense(layers: list[Layer], x: jax.Array) -> jax.Array:
    for index, (weight, bias) in enumerate(layers):
        x = (jax.nn.relu(x) if index else x) @ weight + bias
    return x


def negative_elbo(layers: Any, x: jax.Array, key: jax.Array, s: Settings) -> jax.Array:
    def as_images(rows: jax.Array, level: int) -> jax.Array:
        width, height, channels = s.images()[level]
        return rows.reshape(-1, height, width, channels) if s.conv else rows

    h = as_images(x, 0)
    for weight, bias in layers["down"]:
        h = jax.lax.conv_general_dilated(h, weight, (2, 2), "SAME", dimension_numbers=LAYOUT)
        h = jax.nn.relu(h + bias)
    mean, log_variance = jnp.split(run_dense(layers["encoder"], h.reshape(len(x), -1)), 2, axis=1)
    z = mean + jax.random.normal(key, mean.shape) * jnp.exp(log_variance / 2)
    h = as_images(run_dense(layers["decoder"], z), -1)
    for weight, bias in layers["up"]:
        h = jax.lax.conv_transpose(jax.nn.relu(h), weight, (2, 2), "SAME") + bias
    logits = h.reshape(x.shape)
    twice_kl = mean**2 + jnp.exp(log_variance) - log_variance - 1
    return (jax.nn.softplus(logits) - x * logits).sum() + twice_kl.sum() / 2


def jax_epoch(s: Settings, pixels: bytes, rows: int | None) -> Callable[[], float]:
    """Returns a function that trains a new model for one more epoch, and gives its loss per row."""
    random = np.random.default_rng(1)
    images = jnp.float32(np.frombuffer(pixels, np.uint8).reshape(-1, s.features)[:rows]) / 255
    layers, adam = draw_layers(s, random), optax.adam(s.lr)
    state = layers, adam.init(layers), jax.random.key(1)

    def step(state: Any, x: jax.Array) -> tuple[Any, jax.Array]:
        layers, moments, key = state
        key, noise_key = jax.random.split(key)
        loss, gradients = jax.value_and_grad(negative_elbo)(layers, x, noise_key, s)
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
