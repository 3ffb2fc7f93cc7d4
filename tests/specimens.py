"""Recipes for streams of every kind, shared by the damage sweep, the fuzzer and the golden files.

They are derived from the product's own tables, so a new method or symbol kind joins all three.
"""

import json
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import entcoder
from corpora.sources import SOURCES
from entcoder.planning.settings import METHODS, settings_for
from entcoder.streams.oneshot import encode_all
from entcoder.symbols import KINDS
from tests.codings.arrays import ARRAYS

_WORDS = [*"the tide 바다 rises, and 등대 é falls.\n".encode().split(b" "), b"\xff"]


def _text(size, seed):
    ranks = SOURCES["zipf"].sample(size, seed)
    return b" ".join(_WORDS[rank.bit_length()] for rank in ranks)[:size]


def _varied(size, seed):
    """Stretches with deep, wide and no statistics, and one that repeats."""
    names = ("zipf", "markov", "uniform", "dyadic")
    parts = b"".join(SOURCES[name].sample(size // 32, seed) for name in names)
    return (parts + parts[: size // 16] + SOURCES["skewed"].sample(size, seed))[:size]


def _calls(size, seed):
    """Like x86 code: relative calls to a few functions."""
    targets = enumerate(SOURCES["dyadic"].sample(size // 6 + 1, seed), 1)
    distances = (1000 * target - 6 * place for place, target in targets)
    return b"".join(b"\x90\xe8" + n.to_bytes(4, "little", signed=True) for n in distances)[:size]


def _counter(size, seed):
    steps = np.frombuffer(SOURCES["uniform"].sample(size, seed), np.uint8)
    return steps.cumsum().astype("<u4").tobytes()[:size]


def _revisions(size, seed):
    """Copies of a page, each with a few changes: long, but quick to code and small when coded."""
    page, random = (
        np.frombuffer(SOURCES["markov"].sample(30_000, seed), np.uint8),
        np.random.RandomState(seed),
    )
    copies = np.resize(page, size)
    copies[random.randint(0, size, size // 2000)] = 0
    return copies.tobytes()


def _gaps(size, seed):
    """A table of numbers, then copies of its parts across gaps of over a megabyte."""
    table = b" ".join(b"%d" % (7 * n) for n in range(seed, seed + 50_000))
    body = table + bytes(size // 2) + table[:999] + b"\1" * size
    return (body[: max(size - 999, 0)] + table[-999:])[:size]


CONTENTS = {
    **{name: source.sample for name, source in SOURCES.items()},
    "calls": _calls,
    "counter": _counter,
    "echo": lambda size, seed: (SOURCES["uniform"].sample(size // 2 + 1, seed) * 2)[:size],
    "gaps": _gaps,
    "lines": lambda size, seed: b"".join(b"%d\n" % (10**6 + n) for n in range(seed, seed + size))[
        :size
    ],
    "revisions": _revisions,
    "text": _text,
    "varied": _varied,
    "zeros": lambda size, seed: bytes(size),
}


class Recipe(NamedTuple):
    source: str = "text"
    size: int = 600  # in bytes, or in elements of `dtype`
    seed: int = 0
    method: str = "huffman"
    symbols: str = "byte"
    dtype: str | None = None
    noisy: bool = False
    block_size: int | None = None
    trained: bool = False
    #: A checkpoint in which `size` numbers differ from those of a base.
    tuned: bool = False
    array: bool = False
    flat: bool = False  # whether the array has one dimension, not two
    streams: int = 1

    def content(self):
        return self._piece() * self.streams

    def model(self):
        if self.tuned:
            return _base(self.dtype)
        return _model(self.symbols, self.method) if self.trained else None

    def saved_model(self):
        """The bytes of the model's file, or None."""
        if self.tuned:
            return _checkpoint(_base_numbers(self.dtype))
        return f"{self.model().to_json()}\n".encode() if self.model() else None

    def blob(self):
        if self.source in ARRAYS:
            return entcoder.compress_array(self._array(), self.method, 1)
        if self.array:
            array = np.frombuffer(self._piece(), self.dtype).reshape(-1 if self.flat else (1, -1))
            return entcoder.compress_array(array, threads=1)
        dtype = None if self.tuned else self.dtype
        settings = settings_for(self.method, symbols=self.symbols, dtype=dtype, model=self.model())
        settings = settings._replace(block_size=self.block_size or settings.block_size)
        return encode_all(memoryview(self._piece()), settings, 1) * self.streams

    def _array(self):
        return ARRAYS[self.source](np.random.RandomState(self.seed), max(self.size, 50))

    def _piece(self):
        if self.source in ARRAYS:
            return self._array().tobytes()
        data = CONTENTS[self.source](self.size, self.seed)
        if self.tuned:
            numbers = _base_numbers(self.dtype)
            changed = numbers[-len(data) :]
            steps = np.frombuffer(data[: len(changed)], np.uint8).astype(changed.dtype) - 2
            if self.noisy:  # as in training, a float with a lower exponent moves by more steps
                bits = 8 * numbers.itemsize
                steps <<= 4 + (~changed >> (bits - (12 if bits == 64 else 9))) % 8
            changed += steps
            return _checkpoint(numbers)
        if self.dtype is None:
            return data
        values = np.frombuffer(data, np.uint8) * 7.25 + 1000
        if self.noisy:  # like a model's weights: only the exponents have any pattern
            values *= np.random.RandomState(self.seed).random_sample(self.size) - 0.5
        return values.astype(self.dtype).tobytes()


@cache
def _model(symbols, method):
    """It has seen too little to know every symbol, so its streams have escapes."""
    samples = [_text(300, seed) for seed in range(1, 9)] if method == "lz" else [_text(60, 1)]
    return entcoder.Model.train(samples, symbols, method=method)


def _base_numbers(dtype):
    noise = SOURCES["uniform"].sample(2001 * np.dtype(dtype).itemsize, 1)
    numbers = np.frombuffer(noise, dtype)
    exponent = {1: 0, 2: 0x7C << 8, 4: 0x7C << 24, 8: 0x7F8 << 52}[numbers.itemsize]
    return numbers | exponent  # whose low three bits still vary


def _checkpoint(numbers):
    dtype = {1: "U8", 2: "BF16", 4: "F32", 8: "F64"}[numbers.itemsize]
    entry = {"dtype": dtype, "shape": numbers.shape, "data_offsets": [0, numbers.nbytes]}
    header = json.dumps({"w": entry}).encode()
    return len(header).to_bytes(8, "little") + header + numbers.tobytes()


_folder = cache(tempfile.TemporaryDirectory)


@cache
def _base(dtype):
    path = Path(_folder().name, np.dtype(dtype).name)
    path.write_bytes(_checkpoint(_base_numbers(dtype)))
    return entcoder.Model.load(path)


#: Each way that records can be put together.
FRAMINGS = {
    "empty": Recipe(size=0),
    "stored": Recipe("uniform", 20),
    "repeat": Recipe("zeros"),
    "blocks": Recipe("dyadic", 250, block_size=64),
    "joined": Recipe("dyadic", 100, block_size=64, streams=2),
    "array": Recipe("dyadic", 200, dtype="<f4", array=True),
    "short": Recipe(size=100),
    "short-empty": Recipe(size=0, streams=2),
    "short-joined": Recipe(size=100, streams=3),
    "short-largest": Recipe("zeros", 16_384),
    "short-row": Recipe("dyadic", 100, dtype="<i2", array=True, flat=True),
}
_READINGS = {
    **{name: Recipe(symbols=name) for name in KINDS},
    "int16": Recipe("dyadic", 300, dtype="<i2"),
    "float32": Recipe("dyadic", 200, dtype="<f4"),
}
SMALL = {
    **FRAMINGS,
    **{
        f"{method}-{name}": recipe._replace(method=method)
        for method in METHODS
        for name, recipe in _READINGS.items()
    },
    **{f"trained-{name}": Recipe(symbols=name, trained=True) for name in KINDS},
    "trained-lz": Recipe(method="lz", trained=True),
    "short-trained": Recipe(size=100, trained=True),
    "numeric-prices": Recipe("prices", 150),
    "numeric-records": Recipe("records", 60),
    "tuned": Recipe("dyadic", 100, dtype="<u2", tuned=True),
}
# The reference decoder takes about a second for these sizes.
_LONG_SIZES = {"sort": 20_000, "mix": 3000}
#: Long enough for several segments, and for the vector loops.
LONG = {
    **{
        f"{method}-long": Recipe("varied", _LONG_SIZES.get(method, 140_000), method=method)
        for method in METHODS
    },
    # Each of these leads its method to another form of payload.
    "sort-calls": Recipe("calls", 3000, method="sort"),
    "sort-counter": Recipe("counter", 2000, method="sort"),
    "sort-echo": Recipe("echo", 4000, method="sort"),
    "lz-echo": Recipe("echo", 4000, method="lz"),
    "lz-regular": Recipe("lines", 60_000, method="lz"),
    "lz-revisions": Recipe("revisions", 100_000, method="lz"),
    "mix-calls": Recipe("calls", 1000, method="mix"),
    "auto-counter": Recipe("counter", 20_002, method="auto"),
    "array-floats": Recipe("uniform", 3000, dtype=">f8", array=True),
    **{
        f"array-weights{bits}": Recipe(
            "uniform", 2000, dtype=f"<f{bits // 8}", noisy=True, array=True
        )
        for bits in (16, 32, 64)
    },
    **{
        f"numeric-{name}-long": Recipe(name, 5000, method="ans" if name == "bursts" else "huffman")
        for name in ARRAYS
    },
    "short-extended": Recipe("zipf", 16_000),
    "word-long": Recipe("text", 60_000, symbols="word"),
    "trained-lz-long": Recipe("text", 20_000, method="lz", trained=True),
    "trained-long": Recipe("text", 20_000, trained=True),
    **{
        f"tuned{8 * width}": Recipe("dyadic", 1500, dtype=f"<u{width}", noisy=width > 1, tuned=True)
        for width in (1, 2, 4, 8)
    },
    "array-long": Recipe("markov", 20_000, dtype="<i4", array=True),
}
RECIPES = SMALL | LONG
#: These pin the limits that only large blocks reach. The reference decoder is too slow for them.
LARGE = {
    "ans-large": Recipe("zipf", 220_000, method="ans"),
    "lz-far": Recipe("gaps", 8_000_000, method="lz", block_size=8 << 20),
    "lz-large": Recipe("text", 500_000, method="lz"),
    "mix-large": Recipe("revisions", 4_200_000, method="mix"),
    "short-large": Recipe("dyadic", 400_000, dtype="<i2", array=True, flat=True),
    "sort-far": Recipe("gaps", 3_500_000, method="sort"),
    "sort-large": Recipe("skewed", 400_000, method="sort"),
}
