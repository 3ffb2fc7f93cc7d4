"""What coding plain bytes would cost, going by a small sample that is spread over the data."""

import math

from entcoder import native
from entcoder.buffers import equal_parts, zeros
from entcoder.codings import Coded, ans, huffman, lz
from entcoder.forks import cached_property
from entcoder.planning.settings import ORDER_0

_WINDOWS = 8
_WINDOW_BYTES = 1536
_COMMON_PERIOD = 48  # of the usual widths and channels, so that windows join in step
_STATE_BITS = 400  # what rANS spends on a stream, however short
_TELLING_BITS = 64  # a repeat of so much information is no accident


def table_for(data: memoryview) -> memoryview:
    """Where `repeated_share` keeps what it has seen."""
    return zeros(4 << (len(data) >> 8).bit_length()).cast("I")


def repeated_share(data: memoryview, start: int, cost: float, seen: memoryview) -> float:
    """Of `data[start:]`: what repeats for too long to be chance, at `cost` bits a byte."""
    words = min(math.ceil(_TELLING_BITS / 8 / max(cost, 0.01)), 128)
    return native.survey.repeated_share(data, start, words, seen)


class Sample:
    """Costs are in bits per byte."""

    def __init__(self, data: memoryview) -> None:
        self._whole_size = len(data)
        is_long = len(data) > _WINDOWS * (_WINDOW_BYTES + _COMMON_PERIOD)
        if is_long:
            parts = equal_parts(data, _WINDOWS, _COMMON_PERIOD)
            self._bytes = b"".join([part[:_WINDOW_BYTES] for part in parts])
        else:
            self._bytes = data.tobytes()  # a copy, since the caller's memory may change
        self.data = memoryview(self._bytes)

    @cached_property
    def plain_cost(self) -> float:
        """Of coding the bytes as they are."""
        return float(native.survey.ideal_bits(self.data, 1) / len(self.data))

    @cached_property
    def matched_cost(self) -> float:
        """Of coding them with `lz`, tables aside."""
        return lz.encode(self.data).account().payload_bits / len(self.data)

    @property
    def is_text(self) -> bool:
        """Numbers may lack zero bytes or have many matches, but seldom both."""
        if 0 in self._bytes:
            return False
        # In a short cell, looking for matches would take as long as coding them.
        return self._whole_size < 1 << 16 or self.matched_cost < 0.95 * self.plain_cost

    def encode(self, method: str, block: memoryview) -> Coded:
        """The block by its bytes' frequencies: with Huffman's coder, unless rANS saves 1%."""
        if method in ORDER_0:
            return ORDER_0[method](block)
        states = _STATE_BITS * len(self.data) / self._whole_size
        gain = native.survey.huffman_loss(self.data) - states
        is_skewed = gain > 0.01 * self.plain_cost * len(self.data)
        return ans.encode(block) if is_skewed else huffman.encode(block)
