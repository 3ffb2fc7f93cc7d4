"""Quick estimates of what one byte says about a later one, free of small-sample bias.

Counted pairs always look related, because most of the 65,536 kinds are rare. Two things remove
that: Grassberger's (2003) G(n) in place of the logarithm of a count, and subtracting what the same
bytes score once they are shuffled.
"""

import math
from functools import cache

import numpy as np
import numpy.typing as npt

from entcoder.native import Kernels

Bytes = npt.NDArray[np.uint8]

_kernels = Kernels("neighbours")
_UNITS_PER_BIT = 1 << 16
_WINDOWS, _WINDOW_BYTES = 64, 256
_CHANCE_BITS = 64  # what luck can seem to save on a few bytes


def context_saving(block: memoryview) -> float:
    """The share of a block's order-0 bits that knowing the previous byte would save.

    It is estimated from 16 KiB at most, errs low, and is about 0 for random or tiny input.
    """
    sample = _sample_of(block)
    return _share(lag_information(sample, 1)[0], sample) if len(sample) > 1 else 0.0


def place_saving(block: memoryview) -> float:
    """Likewise for knowing a byte's place among eight, which tells much in an array of numbers."""
    sample = _sample_of(block)
    places = np.tile(np.arange(8, dtype=np.uint8), len(sample) // 8 + 1)[: len(sample)]
    return _share(information_from([places], sample)[0], sample) if len(sample) > 1 else 0.0


def _sample_of(block: memoryview) -> Bytes:
    sample = np.frombuffer(block, np.uint8)
    spacing = len(block) // _WINDOWS // 8 * 8  # so that each byte keeps its place among eight
    if spacing <= _WINDOW_BYTES:
        return sample[: _WINDOWS * _WINDOW_BYTES]
    return sample[: spacing * _WINDOWS].reshape(_WINDOWS, -1)[:, :_WINDOW_BYTES].ravel()


def _share(bits_per_byte: float, sample: Bytes) -> float:
    saved = bits_per_byte * len(sample) - _CHANCE_BITS
    if saved <= 0:
        return 0.0
    rewards = _rewards(len(sample))
    alone = int(rewards.sum()) - _kernels.score_bytes(sample, rewards)
    return min(float(saved * _UNITS_PER_BIT / alone), 1.0)


def lag_information(sample: Bytes, lags: int) -> list[float]:
    """The mutual information of bytes that are 1 to `lags` apart, for lags within the sample."""
    # The sample is read as a ring, so that every lag pairs up the very same bytes.
    ring = np.concatenate([sample[len(sample) - lags :], sample])
    return information_from([ring[lags - lag :] for lag in range(1, lags + 1)], sample)


def information_from(clues: list[Bytes], sample: Bytes) -> list[float]:
    """The bits that each clue gives about the byte at its place. Clues must be alike in counts."""
    rewards, seen = _rewards(len(sample)), np.empty(1 << 16, np.uint32)
    shuffled = np.empty_like(sample)
    _kernels.shuffle(sample, shuffled)
    chance = _kernels.score_pairs(clues[0], shuffled, rewards, seen) if clues else 0
    scores = [_kernels.score_pairs(clue, sample, rewards, seen) for clue in clues]
    return [max(score - chance, 0) / (_UNITS_PER_BIT * len(sample)) for score in scores]


def _rewards(size: int) -> npt.NDArray[np.uint32]:
    return _reward_table((size - 1).bit_length())[:size]


@cache
def _reward_table(size_bits: int) -> npt.NDArray[np.uint32]:
    """How much n * G(n) grows from each n to the next, with G(1) taken as 0: constants cancel."""
    counts = np.arange((1 << size_bits) + 1)
    steps = np.zeros(len(counts))
    steps[2::2] = 2 / (counts[2::2] - 1)
    nats: npt.NDArray[np.float64] = np.diff(counts * steps.cumsum())
    return (nats * (_UNITS_PER_BIT / math.log(2))).round().astype(np.uint32)
