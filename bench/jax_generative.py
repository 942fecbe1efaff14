"""Training, AIS and sampling in JAX, for a grey autoregressive model with a mixture prior, two
convolutions and one hidden layer. Each starts from the weights of a PyTorch model."""

import itertools
from collections.abc import Callable
from typing import Any

import annealing
import jax
import jax.numpy as jnp
import optax
from jax import Array
from jax_training import LAYOUT
from jobs import Settings
from torch import Tensor
from torch_generative import PRIOR_VARIANCE_FLOOR
from torch_vae import BRISK, AutoEncoder

Weights = dict[str, Array]


def weights_of(model: AutoEncoder) -> Weights:
    def inputs_first(t: Tensor) -> Tensor:
        return t.permute(2, 3, 1, 0) if t.dim() == 4 else t.T

    tensors = model.tensors().items()
    return {
        k: jnp.array((inputs_first(t) if k.endswith("weight") else t).numpy()) for k, t in tensors
    }


def linear(w: Weights, name: str, x: Array) -> Array:
    return x @ w[f"{name}.weight"] + w.get(f"{name}.bias", 0)


def encode(w: Weights, x: Array, s: Settings) -> tuple[Array, Array]:
    h = x.reshape(-1, s.shape[1], s.shape[0], 1)
    for name in ("encoder.conv1", "encoder.conv2"):
        h = jax.lax.conv_general_dilated(
            h, w[f"{name}.weight"], (2, 2), "SAME", dimension_numbers=LAYOUT
        )
        h = jax.nn.relu(h + w[f"{name}.bias"])
    hidden = jax.nn.relu(linear(w, "encoder.fc1", h.reshape(len(x), -1)))
    return linear(w, "encoder.fc_mu", hidden), linear(w, "encoder.fc_logvar", hidden)


def hints_of(w: Weights, z: Array, s: Settings) -> Array:
    width, height, channels = s.images()[-1]
    h = linear(w, "decoder.fc2", jax.nn.relu(linear(w, "decoder.fc1", z)))
    h = h.reshape(-1, height, width, channels)
    for name in ("decoder.deconv1", "decoder.deconv2"):
        h = jax.lax.conv_transpose(
            jax.nn.relu(h), w[f"{name}.weight"], (2, 2), "SAME", transpose_kernel=True
        )
        h = h + w[f"{name}.bias"]
    return h.reshape(*z.shape[:-1], s.features, -1)


def windows_of(x: Array, s: Settings) -> Array:
    (width, height, _), reach = s.shape, s.decoder_reach
    side = 2 * reach + 1
    padded = jnp.pad(x.reshape(-1, height, width), ((0, 0), (reach, 0), (reach, reach)))
    places = itertools.islice(itertools.product(range(side), repeat=2), side * side // 2)
    shifted = [padded[:, top : top + height, left : left + width] for top, left in places]
    return jnp.stack(shifted, -1).reshape(len(x), s.features, -1)


def see(w: Weights, windows: Array) -> tuple[Array, Array]:
    return linear(w, "pixels.fc1", windows), windows.any(-1)


def predict(w: Weights, seen: tuple[Array, Array], hints: Array, s: Settings) -> Array:
    hidden = jax.nn.relu(seen[0] + linear(w, "pixels.hints", hints))
    for number in range(2, s.decoder_depth + 1):
        hidden = jax.nn.relu(linear(w, f"pixels.fc{number}", hidden))
    return hints[..., 0] + seen[1] * linear(w, "pixels.output", hidden)[..., 0]


def costs(w: Weights, x: Array, given: Any, noise: Array, s: Settings) -> Array:
    """-log(p(x, z) / q(z)), given the posterior and what the network makes of the windows."""
    (mean, log_variance), seen = given
    z = mean + noise * jnp.exp(log_variance / 2)
    logits = predict(w, seen, hints_of(w, z, s), s)
    variances = jnp.exp(w["prior.log_variances"]) + PRIOR_VARIANCE_FLOOR
    each = ((z[..., None, :] - w["prior.means"]) ** 2 / variances + jnp.log(variances)).sum(-1) / 2
    prior = jax.nn.logsumexp(jax.nn.log_softmax(w["prior.logits"]) - each, -1)
    cells = jax.nn.softplus(logits) - x * logits
    return cells.sum(-1) - prior - (noise**2 + log_variance).sum(-1) / 2


def look_at(w: Weights, x: Array, s: Settings) -> Any:
    return encode(w, x, s), see(w, windows_of(x, s))


def epoch(model: AutoEncoder, images: Tensor) -> Callable[[], float]:
    s, w, adam = model.settings, weights_of(model), optax.adam(model.settings.lr)
    batches = jnp.array(images.numpy()).reshape(-1, s.batch_size, s.features)
    state = w, adam.init(w), jax.random.key(1)

    def loss(w: Weights, x: Array, key: Array) -> Array:
        return costs(w, x, look_at(w, x, s), jax.random.normal(key, (len(x), s.latent)), s).sum()

    @jax.jit
    def step(state: Any, x: Array) -> tuple[Any, Array]:
        w, moments, key = state
        key, noise_key = jax.random.split(key)
        value, gradients = jax.value_and_grad(loss)(w, x, noise_key)
        updates, moments = adam.update(gradients, moments)
        w = {k: w[k] + updates[k] * (BRISK if k.startswith("prior.") else 1) for k in w}
        return (w, moments, key), value

    def run() -> float:
        nonlocal state
        losses = []
        for batch in batches:
            state, value = step(state, batch)
            losses.append(value)
        return sum(map(float, losses)) / len(images)

    return run


def annealer(model: AutoEncoder, images: Tensor, steps: int) -> Callable[[], float]:
    s, w, x = model.settings, weights_of(model), jnp.array(images.numpy())
    shape = annealing.CHAINS, len(x), s.latent
    keys = map(jax.random.key, itertools.count())
    look = jax.jit(lambda x: look_at(w, x, s))

    @jax.jit
    def evaluate(given: Any, position: Array) -> annealing.Point:
        cost, pull_back = jax.vjp(lambda noise: costs(w, x, given, noise, s), position)
        return position, cost[..., None], pull_back(jnp.ones_like(cost))[0]

    @jax.jit
    def move(given: Any, now: annealing.Point, step: Array, heat: float, key: Array) -> Any:
        first, second = jax.random.split(key)
        noise = jax.random.normal(first, shape), *jax.random.uniform(second, (2, *shape[:2], 1))
        return annealing.move(
            jnp, lambda position: evaluate(given, position), now, step, heat, noise
        )

    def run() -> float:
        given = look(x)
        return annealing.anneal(
            jnp,
            lambda: evaluate(given, jax.random.normal(next(keys), shape)),
            lambda now, step, heat: move(given, now, step, heat, next(keys)),
            steps,
        )

    return run


def sampler(model: AutoEncoder, count: int) -> Callable[[], float]:
    """A pixel of all images at a time. Gives the mean number of pixels that are set."""
    s, w = model.settings, weights_of(model)
    (width, height, _), reach = s.shape, s.decoder_reach
    side = 2 * reach + 1

    @jax.jit
    def sample(key: Array) -> Array:
        keys = jax.random.split(key, 3)
        chosen = jax.random.categorical(keys[0], w["prior.logits"], shape=(count,))
        spread = jnp.sqrt(jnp.exp(w["prior.log_variances"][chosen]) + PRIOR_VARIANCE_FLOOR)
        z = w["prior.means"][chosen] + spread * jax.random.normal(keys[1], spread.shape)
        each_pixel = (
            hints_of(w, z, s).swapaxes(0, 1),
            jax.random.uniform(keys[2], (s.features, count)),
        )

        def draw(canvas: Array, pixel: Any) -> tuple[Array, None]:
            (y, x), (hints, luck) = pixel
            square = jax.lax.dynamic_slice(canvas, (y, x, 0), (reach + 1, side, count))
            window = square.reshape(-1, count)[: side * side // 2].T
            drawn = luck < jax.nn.sigmoid(predict(w, see(w, window), hints, s))
            return canvas.at[y + reach, x + reach].set(drawn.astype(canvas.dtype)), None

        canvas = jnp.zeros((height + reach, width + 2 * reach, count))
        return jax.lax.scan(draw, canvas, (jnp.divmod(jnp.arange(s.features), width), each_pixel))[
            0
        ]

    return lambda: float(sample(jax.random.key(1)).sum()) / count
