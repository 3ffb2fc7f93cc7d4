"""The ways to reach a codec other than one call: file objects and commands."""

import io
import os
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import entcoder
from benchmarks.harness import Trial, require, verified


def file_object(opener, piece_size, data):
    def compress(data):
        with opener(sink := io.BytesIO(), "wb") as file:
            for start in range(0, len(data), piece_size):
                file.write(data[start : start + piece_size])
        return sink.getvalue()

    def decompress(blob):
        with opener(io.BytesIO(blob), "rb") as file:
            return b"".join(iter(partial(file.read, piece_size), b""))

    return verified(data, compress, decompress)


def shell(command, folder=None):
    """A job that runs a shell command, in which `entcoder` and `python` are the ones in use."""
    environment = {**os.environ, "PYTHONPATH": str(Path(entcoder.__file__).parent.parent)}
    script = f'python() {{ {shlex.quote(sys.executable)} "$@"; }}\n'
    script += f'entcoder() {{ python -m entcoder "$@"; }}\n{command}'
    options = {"env": environment, "cwd": folder, "stdout": subprocess.DEVNULL, "check": True}
    return partial(subprocess.run, ["sh", "-ec", script], **options)


def commands(compress, decompress, data):
    """Two filters, from file to file. Their start-up counts."""
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "in").write_bytes(data)
    trial = Trial.tried(
        shell(f"{compress} <in >packed", folder.name),
        shell(f"{decompress} <packed >out", folder.name),
        lambda: Path(folder.name, "packed").stat().st_size,
    )
    require(Path(folder.name, "out").read_bytes() == data)
    trial.encode.folder = folder  # which goes when the trial does
    return trial
