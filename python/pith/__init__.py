"""Train and diagnose variational auto-encoders on a CPU."""

from ._native import VERSION
from ._results import Epoch, Evaluation, Finding
from ._vae import VAE, load

__version__ = VERSION
__all__ = ["VAE", "Epoch", "Evaluation", "Finding", "load"]
