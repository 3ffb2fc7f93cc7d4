"""What coding plain bytes would cost, going by a small sample that is spread over the data."""

import math

from entcoder import native
from entcoder.buffers import middles, snapshot, zeros
from entcoder.codings import Coded, ans, huffman, lz
from entcoder.forks import cached_property
from entcoder.planning.settings import ORDER_0

_WINDOWS, _WINDOW_BYTES = 8, 1536
_FEW_MATCHES = 0.85  # of a sample is unmatched
_TELLING_BITS = 64  # a repeat of so much information is no accident


def table_for(data: memoryview) -> memoryview:
    """Where `repeated_share` keeps what it has seen."""
    return zeros(4 << (len(data) >> 8).bit_length()).cast("I")


def repeated_share(
    data: memoryview, start: int, cost: float, seen: memoryview, if_unknown: float = 0
) -> float:
    """Of `data[start:]`: what repeats for too long to be chance, at `cost` bits a byte."""
    words = min(math.ceil(_TELLING_BITS / 8 / max(cost, 0.01)), 128)
    return native.survey.repeated_share(data, start, words, seen, if_unknown)


class Sample:
    """Costs are in bits per byte."""

    def __init__(self, data: memoryview) -> None:
        self._whole_size = len(data)
        self.data = snapshot(middles(data, _WINDOWS, _WINDOW_BYTES))

    @cached_property
    def plain_cost(self) -> float:
        """Of coding the bytes as they are."""
        return float(native.survey.ideal_bits(self.data) / len(self.data))

    @cached_property
    def matched_cost(self) -> float:
        """Of coding them with `lz`, tables aside."""
        return lz.encode(self.data).account().payload_bits / len(self.data)

    @property
    def has_matches(self) -> bool:
        return native.matches.unmatched_share(self.data) < _FEW_MATCHES

    def encode(self, method: str, block: memoryview) -> Coded:
        """The block by its bytes' frequencies: with Huffman's coder, unless rANS saves 1%."""
        if method in ORDER_0:
            return ORDER_0[method](block)
        states = native.survey.STATE_BITS * len(self.data) / self._whole_size
        gain = native.survey.huffman_loss(self.data) - states
        is_skewed = gain > 0.01 * self.plain_cost * len(self.data)
        return ans.encode(block) if is_skewed else huffman.encode(block)
