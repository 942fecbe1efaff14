"""pith's shared library through ctypes, with as little Python around a call as can be."""

import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_double, c_int, c_size_t, c_uint64, c_void_p
from functools import partial
from pathlib import Path

from torch import Tensor


class Data(ctypes.Structure):
    """pith_data."""

    _fields_ = (
        ("values", c_void_p),
        ("type", c_int),
        ("rows", c_size_t),
        ("features", c_size_t),
        ("stride", c_size_t),
        ("labels", c_void_p),
        ("select", c_void_p),
        ("full_scale", c_double),
        ("reserved", c_uint64 * 4),
    )


class AnnealSettings(ctypes.Structure):
    """pith_anneal_settings."""

    _fields_ = (
        ("steps", ctypes.c_uint32),
        ("chains", ctypes.c_uint32),
        ("seed", c_uint64),
        ("true_codes", c_void_p),
        ("nll_only", ctypes.c_bool),
        ("reserved", c_uint64 * 4),
    )


class Model:
    def __init__(self, library: str, path: Path, isa: str) -> None:
        self.pith, self.handle = ctypes.CDLL(library), c_void_p()
        options = (c_uint64 * 64)()  # pith_options, which starts with the instruction set
        self.pith.pith_isa_parse(isa.encode(), options, None)
        if self.pith.pith_load(bytes(path), options, byref(self.handle), None):
            sys.exit(f"pith cannot load {path}")

    def call(self, name: str, x: Tensor, out: Tensor) -> Callable[[], int]:
        """The call on the rows of x. It writes to `out`, and returns a status."""
        data = byref(Data(x.data_ptr(), 0, *x.shape, full_scale=1))
        address, seed = c_void_p(out.data_ptr()), c_uint64(1)
        arguments = {
            "reconstruct": (data, address),
            "encode": (data, address, None),
            "sample": (c_size_t(len(x)), None, seed, address),
            "evaluate": (data, 0, seed, (c_double * 16)()),
            "score": (data, address, None),
        }
        return partial(getattr(self.pith, f"pith_{name}"), self.handle, *arguments[name], None)

    def train(self, x: Tensor) -> float:
        """One pass over the rows, in order. Returns the loss."""
        losses = (c_double * 4)()
        data = Data(x.data_ptr(), 0, *x.shape, full_scale=1)
        if self.pith.pith_train_step(self.handle, byref(data), losses, None):
            sys.exit("pith_train_step failed")
        return losses[0]

    def anneal(self, x: Tensor, steps: int) -> float:
        """The NLL alone."""
        result = (c_double * 16)()  # pith_annealing, whose second member is the NLL
        data, settings = (
            Data(x.data_ptr(), 0, *x.shape, full_scale=1),
            AnnealSettings(steps, nll_only=True),
        )
        if self.pith.pith_anneal(self.handle, byref(data), byref(settings), result, None):
            sys.exit("pith_anneal failed")
        return result[1]
