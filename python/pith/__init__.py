"""Train and diagnose variational auto-encoders on a CPU."""

from ._native import VERSION
from ._results import Annealing, Epoch, Evaluation, Finding
from ._vae import VAE, load

__version__ = VERSION
__all__ = ["VAE", "Annealing", "Epoch", "Evaluation", "Finding", "load"]
