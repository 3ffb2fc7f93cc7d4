"""Small checkpoints, which the real safetensors package writes."""

import numpy as np
from safetensors.numpy import save

import entcoder


def normal(shape, seed=0, dtype="f4", spread=0.02):
    return np.random.default_rng(seed).normal(0, spread, shape).astype(dtype)


def nudged(array, seed=1):
    """As a little training leaves it."""
    return (array.astype("f8") + normal(array.shape, seed, "f8", 2e-4)).astype(array.dtype)


def as_base(path, tensors):
    path.write_bytes(save(tensors))
    return entcoder.Model.load(path)


def shifted(data, spaces):
    """The same checkpoint, with its tensors at other alignments."""
    length = int.from_bytes(data[:8], "little")
    header = (length + spaces).to_bytes(8, "little") + data[8 : 8 + length] + b" " * spaces
    return header + data[8 + length :]
