"""Codes a block that may have repeats or context, by whichever coding proves worth its time."""

from typing import NamedTuple

from entcoder.codings import Coded, Encode, sort
from entcoder.planning.settings import Settings

#: A smaller share of the size is not worth a slower coding.
REAL_GAIN = 0.004


class Quick(NamedTuple):
    """The quick choice for a cell. Costs are in bits per byte, going by a sample."""

    encode: Encode
    cost: float
    #: Of the bytes by their frequencies alone.
    plain_cost: float


def encode(block: memoryview, quick: Quick, settings: Settings) -> Coded:
    sorted_ = sort.encode(block)
    if 8 * len(sorted_.payload) < 0.7 * quick.cost * len(block):
        return sorted_
    coded = quick.encode(block)
    return sorted_ if len(sorted_.payload) < (1 - REAL_GAIN) * len(coded.payload) else coded
