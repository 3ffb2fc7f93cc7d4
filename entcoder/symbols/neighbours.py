"""Quick estimates of what one byte says about a later one, free of small-sample bias.

Counted pairs always look related, because most of the 65,536 kinds are rare. Two things remove
that: Grassberger's (2003) G(n) in place of the logarithm of a count, and subtracting what the same
bytes score once they are shuffled.
"""

import math
from functools import cache

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Reals
from entcoder.symbols import Octets

_UNITS_PER_BIT = 1 << 16


def order_0_bits(sample: Octets) -> float:
    """What the bytes cost when each is coded alone, by the same estimate."""
    rewards = _rewards(len(sample))
    return (int(rewards.sum()) - native.neighbours.score_bytes(sample, rewards)) / _UNITS_PER_BIT


def lag_information(sample: Octets, lags: int) -> list[float]:
    """The mutual information of bytes that are 1 to `lags` apart, for lags within the sample."""
    # The sample is read as a ring, so that every lag pairs up the very same bytes.
    ring = np.concatenate([sample[len(sample) - lags :], sample])
    return information_from([ring[lags - lag :] for lag in range(1, lags + 1)], sample)


def information_from(clues: list[Octets], sample: Octets) -> list[float]:
    """The bits that each clue gives about the byte at its place. Clues must be alike in counts."""
    rewards, seen = _rewards(len(sample)), np.empty(1 << 16, np.uint32)
    shuffled = np.empty_like(sample)
    native.neighbours.shuffle(sample, shuffled)
    chance = native.neighbours.score_pairs(clues[0], shuffled, rewards, seen) if clues else 0
    scores = [native.neighbours.score_pairs(clue, sample, rewards, seen) for clue in clues]
    return [max(score - chance, 0) / (_UNITS_PER_BIT * len(sample)) for score in scores]


def _rewards(size: int) -> npt.NDArray[np.uint32]:
    return _reward_table((size - 1).bit_length())[:size]


@cache
def _reward_table(size_bits: int) -> npt.NDArray[np.uint32]:
    """How much n * G(n) grows from each n to the next, with G(1) taken as 0: constants cancel."""
    counts = np.arange((1 << size_bits) + 1)
    steps = np.zeros(len(counts))
    steps[2::2] = 2 / (counts[2::2] - 1)
    nats: Reals = np.diff(counts * steps.cumsum())
    return (nats * (_UNITS_PER_BIT / math.log(2))).round().astype(np.uint32)
