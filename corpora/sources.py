"""Seeded byte sources whose entropy is known: `python -m corpora.sources NAME SIZE > FILE`."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Source(NamedTuple):
    #: Bits per byte, of one byte alone and of a byte given all before it.
    entropy: float
    entropy_rate: float
    #: sample(size, seed=0) -> bytes
    sample: Callable[..., bytes]


def _entropy(probabilities):
    return float(-(probabilities * np.log2(probabilities)).sum())


def _draw(probabilities, size, seed):
    # RandomState's stream is frozen for good, so a seed gives the same bytes with any NumPy.
    uniform = np.random.RandomState(seed).random_sample(size)
    return np.searchsorted(probabilities.cumsum()[:-1], uniform, side="right").astype(np.uint8)


def independent(weights):
    probabilities = np.asarray(weights, float) / np.sum(weights)
    entropy = _entropy(probabilities)
    return Source(entropy, entropy, lambda size, seed=0: _draw(probabilities, size, seed).tobytes())


def markov(states, stay):
    """A chain on a power of two of states that stays put, or else moves to any other alike."""
    steps = np.array([stay, *[(1 - stay) / (states - 1)] * (states - 1)])

    def sample(size, seed=0):
        return (_draw(steps, size, seed).cumsum(dtype=np.uint8) & states - 1).tobytes()

    return Source(float(np.log2(states)), _entropy(steps), sample)


SOURCES = {
    "dyadic": independent([4, 2, 1, 1]),
    "skewed": independent(0.1 ** np.arange(12)),
    "zipf": independent(1 / np.arange(1, 257)),
    "markov": markov(16, 0.9),
    "uniform": independent(np.ones(256)),
}

if __name__ == "__main__":
    sys.stdout.buffer.write(SOURCES[sys.argv[1]].sample(int(sys.argv[2])))
