"""Splits a block into copies of its earlier bytes, and the literals between them."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from entcoder.buffers import scratch, zeros
from entcoder.native import Kernels

SHORTEST = 4
#: Sorting codes a shorter repeat about as well, and keeps its bytes as context for others.
LONG = 256
_MOST_ROWS = 1 << 17  # of 16 places each
_search = Kernels("sort.search")


class Split(NamedTuple):
    block: memoryview
    #: A row for each copy: the literals before it, its length and its distance.
    copies: npt.NDArray[np.int32]

    @property
    def literal_count(self) -> int:
        return len(self.block) - int(self.copies[:, 1].sum())

    def literals(self) -> memoryview:
        if not len(self.copies):
            return self.block
        literals = scratch(self.literal_count)
        _search.gather_literals(self.block, self.copies, literals)
        return literals


def long_repeats(block: memoryview, shortest: int = LONG) -> Split:
    """Repeats of at least `shortest` bytes, however far apart. It looks at one place in 32."""
    table = zeros(4 << (len(block) // 32).bit_length())
    copies = np.empty((len(block) // shortest, 3), np.int32)
    return Split(block, copies[: _search.find_long(block, table, shortest, copies)])


def all_repeats(block: memoryview) -> Split:
    """Every repeat that is likely to cost less than its bytes."""
    rows = min(1 << (len(block) // 16).bit_length(), _MOST_ROWS)
    copies = np.empty((len(block) // SHORTEST, 3), np.int32)
    return Split(block, copies[: _search.find_all(block, zeros(64 * rows + 64), copies)])
