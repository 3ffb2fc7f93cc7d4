"""Quick estimates of what one byte says about a later one, free of small-sample bias.

Counted pairs always look related, because most of the 65,536 kinds are rare. Two things remove
that: Grassberger's (2003) G(n) in place of the logarithm of a count, and subtracting what the same
bytes score once they are shuffled.
"""

from collections.abc import Sequence
from functools import cache
from typing import TypeAlias

from entcoder import native
from entcoder.aliases import Octets
from entcoder.buffers import scratch

_UNITS_PER_BIT = native.neighbours.UNITS_PER_BIT
_Bytes: TypeAlias = "Octets | bytes | memoryview"


def order_0_bits(sample: _Bytes) -> float:
    """What the bytes cost when each is coded alone, by the same estimate."""
    rewards = _rewards(len(sample))
    score = native.neighbours.score_bytes(sample, rewards)
    return (native.neighbours.best_score(rewards) - score) / _UNITS_PER_BIT


def lag_information(sample: _Bytes, lags: int) -> list[float]:
    """The mutual information of bytes that are 1 to `lags` apart, for lags within the sample."""
    # The sample is read as a ring, so that every lag pairs up the very same bytes.
    ring = memoryview(bytes(sample[len(sample) - lags :]) + bytes(sample))
    return information_from([ring[lags - lag :] for lag in range(1, lags + 1)], sample)


def information_from(clues: Sequence[_Bytes], sample: _Bytes) -> list[float]:
    """The bits that each clue gives about the byte at its place. Clues must be alike in counts."""
    rewards, seen = _rewards(len(sample)), scratch(4 << 16).cast("I")
    shuffled = scratch(len(sample))
    native.neighbours.shuffle(sample, shuffled)
    chance = native.neighbours.score_pairs(clues[0], shuffled, rewards, seen) if clues else 0
    scores = [native.neighbours.score_pairs(clue, sample, rewards, seen) for clue in clues]
    return [max(score - chance, 0) / (_UNITS_PER_BIT * len(sample)) for score in scores]


def _rewards(size: int) -> memoryview:
    return _reward_table((size - 1).bit_length())[:size]


@cache
def _reward_table(size_bits: int) -> memoryview:
    native.neighbours.fill_rewards(table := scratch(4 << size_bits).cast("I"))
    return table
