"""Runs every `pith` command of docs/objectives.md on a tiny stand-in for MNIST.

usage: test_objectives_page.py PITH
"""

import random
import re
import shlex
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/objectives.md"
ROWS, SIDE = 20, 8


def write_mnist(folder):
    folder.mkdir()
    pixels = random.Random(0).randbytes(ROWS * SIDE * SIDE)
    labels = bytes(row % 10 for row in range(ROWS))
    for split in ("train", "t10k"):
        header = struct.pack(">4I", 0x803, ROWS, SIDE, SIDE)
        (folder / f"{split}-images-idx3-ubyte").write_bytes(header + pixels)
        (folder / f"{split}-labels-idx1-ubyte").write_bytes(
            struct.pack(">2I", 0x801, ROWS) + labels
        )


def main():
    commands = re.findall(r"^pith (.*)$", PAGE.read_text().replace("\\\n", ""), re.MULTILINE)
    assert len(commands) > 10, "the page's commands were not found"
    with tempfile.TemporaryDirectory() as folder:
        write_mnist(Path(folder, "mnist"))
        for command in commands:
            words = [sys.argv[1], *shlex.split(command), "--quiet", "--threads", "1"]
            subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    print(f"{len(commands)} passed, 0 failed")


if __name__ == "__main__":
    main()
