"""Codes a block that may have repeats or context, by whichever coding proves worth its time.

No sample can show how much of a block repeats, so `lz` is simply run. It is quick where it finds
nothing.
"""

from typing import NamedTuple

from entcoder.buffers import middles
from entcoder.codings import Coded, Coding, Encode, lz, sort, stored
from entcoder.planning.savings import context_saving
from entcoder.planning.settings import Settings
from entcoder.transforms.matches import GREATEST_EFFORT

#: A smaller share of the size is not worth a slower coding.
REAL_GAIN = 0.004
NOISE_BITS = 7.8  # for each byte
#: Sorting is about 20 times slower to decode than `lz`, so it must save this share.
_WORTH_SORTING = 0.04
_WORTH_SORTING_NUMBERS = 0.1  # which decode quicker still, for their bytes
_SORTED_AT_ONCE = 1 << 18  # bytes. Fewer take milliseconds, and any gain is welcome.
_SAMPLE_PARTS, _PART_BYTES = 4, 1 << 14
_FEW_MATCHES = 0.05  # of a payload. A harder search would then gain next to nothing.
_MANY_MATCHES = 0.7  # of the size without them. Sorting gains most where matches do.
_BEYOND_ERROR = 0.9  # of a sample's estimate, which is seldom further out
_CLEARLY = 0.8  # of another size, which then need not be measured or improved


class Quick(NamedTuple):
    """The coding for a cell that has no structure, and its bits per byte, going by a sample."""

    encode: Encode
    cost: float


def encode(block: memoryview, quick: Quick, settings: Settings) -> Coded:
    if settings.method != "auto":
        assert settings.level
        return _or_quick(lz.encode(block, settings.level), block, quick)
    # In noise, the lazy walk finds the headers of an archive's members, and is hardly slower.
    matched = lz.encode(block, 4 if quick.cost > NOISE_BITS else 3)
    best = _or_quick(matched, block, quick)
    sorted_ = sort.encode(block) if _may_suit_sorting(block, best, matched, quick) else None
    if sorted_ and len(sorted_.payload) < _CLEARLY * len(best.payload):
        return sorted_
    if best is matched and lz.share_of_matches(matched) > _FEW_MATCHES:
        best = _smaller(best, lz.encode(block, GREATEST_EFFORT), REAL_GAIN / 4)
    gain = REAL_GAIN if len(block) < _SORTED_AT_ONCE else _WORTH_SORTING
    gain = _WORTH_SORTING_NUMBERS if best.coding == Coding.NUMERIC else gain
    return _smaller(best, sorted_, gain) if sorted_ else best


def encode_if_misjudged(block: memoryview, quick: Quick, settings: Settings) -> Coded:
    """The quick coding, unless it comes out far above its estimate: the block is then uneven."""
    coded = quick.encode(block)
    cost = _cost(coded, block)
    return (
        coded
        if _CLEARLY * cost < quick.cost
        else encode(block, Quick(lambda _: coded, cost), settings)
    )


def _may_suit_sorting(block: memoryview, best: Coded, matched: Coded, quick: Quick) -> bool:
    if _cost(matched, block) < _MANY_MATCHES * quick.cost:
        return True
    if len(block) < _SORTED_AT_ONCE:
        return best is matched or len(block) < _PART_BYTES or context_saving(block) > _WORTH_SORTING
    if best is not matched and context_saving(block) < _WORTH_SORTING:
        return False
    # Both codings gain from a longer block, so the sample's sizes are compared with each other.
    sample = middles(block, _SAMPLE_PARTS, _PART_BYTES)
    rival = (
        len(lz.encode(sample, GREATEST_EFFORT).payload) * len(best.payload) / len(matched.payload)
    )
    return len(sort.encode(sample).payload) < (1 - _WORTH_SORTING) * rival


def _or_quick(matched: Coded, block: memoryview, quick: Quick) -> Coded:
    """The quick coding instead, if that is about as small. It is not run if it cannot be."""
    cost = _cost(matched, block)
    if cost < _BEYOND_ERROR * quick.cost:
        return matched
    is_noise = min(cost, quick.cost) > 8 * (1 - REAL_GAIN) and len(block) >= _SORTED_AT_ONCE
    return _smaller(
        stored.encode(block) if is_noise else quick.encode(block), matched, REAL_GAIN / 4
    )


def _smaller(quicker: Coded, slower: Coded, needed_gain: float) -> Coded:
    return slower if len(slower.payload) < (1 - needed_gain) * len(quicker.payload) else quicker


def _cost(coded: Coded, block: memoryview) -> float:
    return 8 * len(coded.payload) / len(block)
