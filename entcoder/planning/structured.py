"""Codes a block that may have repeats or context, by whichever coding proves worth its time."""

from typing import NamedTuple

from entcoder.codings import Coded, Encode, lz, sort
from entcoder.planning.savings import context_saving
from entcoder.planning.settings import Settings
from entcoder.transforms.matches import GREATEST_EFFORT, LEAST_EFFORT

#: A smaller share of the size is not worth a slower coding.
REAL_GAIN = 0.004
#: Sorting is about 20 times slower to decode than `lz`, so it must save this share.
_WORTH_SORTING = 0.03
_PROMISING = 0.9  # a hope is optimistic, so it must be clearly below what is in hand
_SORTED_AT_ONCE = 1 << 16  # bytes. Fewer take milliseconds, and any gain is welcome.


class Quick(NamedTuple):
    """The quick choice for a cell. Costs are in bits per byte, going by a sample."""

    encode: Encode
    cost: float
    #: Of the bytes by their frequencies alone.
    plain_cost: float


def encode(block: memoryview, quick: Quick, settings: Settings) -> Coded:
    if settings.method != "auto":
        assert settings.level
        return _or_quick(lz.encode(block, settings.level), block, quick)
    is_short = len(block) < _SORTED_AT_ONCE
    matched_cost = _cost(lz.encode(block, LEAST_EFFORT), block)
    in_hand = min(matched_cost, quick.cost)
    sorted_ = None
    if is_short or _hope_of_sorting(block, quick, matched_cost) < _PROMISING * in_hand:
        sorted_ = sort.encode(block)
        if _cost(sorted_, block) < 0.75 * in_hand:  # no effort of `lz` would come near
            return sorted_
    best = _or_quick(lz.encode(block, GREATEST_EFFORT), block, quick)
    needed = REAL_GAIN if is_short else _WORTH_SORTING
    return sorted_ if sorted_ and len(sorted_.payload) < (1 - needed) * len(best.payload) else best


def _hope_of_sorting(block: memoryview, quick: Quick, matched_cost: float) -> float:
    """Sorting gains at most about what quick matches gained, once more; or what context would."""
    gained_twice = matched_cost**2 / max(quick.plain_cost, matched_cost)
    return min(gained_twice, quick.plain_cost * (1 - context_saving(block)))


def _or_quick(matched: Coded, block: memoryview, quick: Quick) -> Coded:
    """The quick choice instead, if that is about as small. It is not run if it cannot be."""
    if _cost(matched, block) < _PROMISING * quick.cost:
        return matched
    coded = quick.encode(block)
    return matched if len(matched.payload) < (1 - REAL_GAIN) * len(coded.payload) else coded


def _cost(coded: Coded, block: memoryview) -> float:
    return 8 * len(coded.payload) / len(block)
