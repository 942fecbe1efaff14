"""pith's inference calls in PyTorch, ONNX Runtime and JAX.

Each peer takes a call's name and its rows, cut into batches, and returns a function that runs it.
"""

import io
import math
import os
import warnings
from collections.abc import Callable
from typing import Any

import onnxruntime
import torch
from torch import Tensor, nn
from torch_vae import AutoEncoder

SCORE_DRAWS = 32
Run = Callable[[], list[Any]]


class Call(nn.Module):
    def __init__(self, model: AutoEncoder, name: str) -> None:
        super().__init__()
        self.model, self.name = model, name
        self.register_buffer("noise", torch.randn(SCORE_DRAWS, 1, model.settings.latent))

    def score(self, x: Tensor) -> Tensor:
        """The importance-sampled NLL, with the same draws for every row."""
        model = self.model
        hidden = model.hidden_layers(x, None)[1]
        log_variance = model.encoder["fc_logvar"](hidden)
        z = model.encoder["fc_mu"](hidden) + self.noise * (log_variance / 2).exp()
        log_ratio = (z.square() - self.noise.square() - log_variance).sum(-1) / 2
        costs = model.cell_costs(model.decode(z), x).sum(-1) + log_ratio
        return math.log(SCORE_DRAWS) - (-costs).logsumexp(0)

    def forward(self, x: Tensor) -> Tensor:
        if self.name == "encode":
            return self.model.encode(x)
        if self.name == "reconstruct":
            return self.model.decode(self.model.encode(x)).sigmoid()
        if self.name == "sample":
            return self.model.decode(torch.randn_like(x[:, : self.model.settings.latent])).sigmoid()
        return self.score(x) if self.name == "score" else self.model(x).objective.reshape(1)


def in_torch(call: Call, batches: list[Tensor]) -> Run:
    def run() -> list[Any]:
        with torch.inference_mode():
            return [call(batch) for batch in batches]

    return run


def in_onnx_runtime(call: Call, batches: list[Tensor]) -> Run:
    """With fixed shapes, every optimisation, and inputs and outputs bound beforehand."""
    exported = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(call, (batches[0],), exported, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    session = onnxruntime.InferenceSession(exported.getvalue(), options, ["CPUExecutionProvider"])
    outputs = [output.clone().numpy() for output in in_torch(call, batches)()]
    bindings = [session.io_binding() for _ in batches]
    for binding, batch, output in zip(bindings, batches, outputs, strict=True):
        output.fill(0)
        for argument in session.get_inputs():
            binding.bind_cpu_input(argument.name, batch.numpy())
        name = session.get_outputs()[0].name
        binding.bind_output(name, "cpu", 0, output.dtype.type, output.shape, output.ctypes.data)

    def run() -> list[Any]:
        for binding in bindings:
            session.run_with_iobinding(binding)
        return outputs

    return run


def in_jax(call: Call, batches: list[Tensor]) -> Run:
    """Only `score`, with all batches compiled into one loop."""
    import jax
    import jax.numpy as jnp
    from jax_training import cell_costs, run_dense

    s = call.model.settings
    tensors = {name: jnp.asarray(value.numpy()) for name, value in call.state_dict().items()}

    def layers(side: str, count: int, *last: str) -> list[Any]:
        names = [f"model.{side}.{name}" for name in (*(f"fc{i + 1}" for i in range(count)), *last)]
        return [(tensors[f"{name}.weight"].T, tensors[f"{name}.bias"]) for name in names]

    *encoder, mu, logvar = layers("encoder", len(s.hidden), "fc_mu", "fc_logvar")
    encoder.append((jnp.hstack([mu[0], logvar[0]]), jnp.hstack([mu[1], logvar[1]])))
    decoder, noise = layers("decoder", len(s.hidden) + 1), tensors["noise"]
    likelihood = {"log_variance": tensors["model.pith.likelihood.log_variance"]}

    def score(x: Any) -> Any:
        mean, log_variance = jnp.split(run_dense(encoder, x, s), 2, 1)
        z = mean + noise * jnp.exp(log_variance / 2)
        output = run_dense(decoder, z.reshape(-1, s.latent), s).reshape(SCORE_DRAWS, *x.shape)
        log_ratio = (z**2 - noise**2 - log_variance).sum(-1) / 2
        costs = cell_costs(likelihood, output, x, s).sum(-1) + log_ratio
        return math.log(SCORE_DRAWS) - jax.nn.logsumexp(-costs, 0)

    score_all = jax.jit(lambda rows: jax.lax.map(score, rows).ravel())
    rows = jnp.asarray(torch.stack(batches).numpy())
    return lambda: [score_all(rows).block_until_ready()]


PEERS = {"ONNX Runtime": in_onnx_runtime, "PyTorch": in_torch, "JAX": in_jax}
