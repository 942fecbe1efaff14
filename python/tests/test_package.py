"""What an installed wheel holds, and what it needs."""

import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import pith

PACKAGE = Path(pith.__file__).parent
SYSTEM_NAMES = ["libsleef.so.3", "libjansson.so.4"]


def test_it_trains_without_the_systems_libraries_or_scikit_learn(tmp_path):
    for name in SYSTEM_NAMES:  # the loader finds these first, and fails on them
        (tmp_path / name).write_bytes(b"")
    script = """
import sys
sys.modules.update(sklearn=None, pandas=None, scipy=None)
import numpy, pith
try:
    pith.VAE().transform([[1.0]])
except ValueError as error:
    assert "not fitted" in str(error)
pith.VAE(epochs=1).fit(numpy.eye(20)).sample()
print(open("/proc/self/maps").read())
"""
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path)}
    maps = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    for library in ("sleef", "jansson"):
        files = {line.split(None, 5)[5] for line in maps.splitlines() if f"{library}.so" in line}
        assert [Path(file).parent for file in files] == [PACKAGE / "lib"]


def test_carried_libraries_leave_the_usual_names_to_others():
    script = """
import ctypes, os, sys, pith
for name in sys.argv[1:]:
    try:
        ctypes.CDLL(name, os.RTLD_NOLOAD)
    except OSError:
        print(name)
"""
    free = subprocess.check_output([sys.executable, "-c", script, *SYSTEM_NAMES], text=True)
    assert free.split() == SYSTEM_NAMES


def test_metadata():
    distribution = importlib.metadata.distribution("pith-vae")
    assert distribution.version == pith.__version__
    assert [need for need in distribution.requires if "extra" not in need] == ["numpy>=1.24"]
    licences = {file.stem for file in distribution.files if file.parent.name == "licenses"}
    assert licences == {"LICENSE", "sleef", "jansson", "xxhash", "random123"}
    assert (PACKAGE / "py.typed").exists()
