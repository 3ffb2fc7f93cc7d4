"""Splits a block into matches of its earlier bytes, and the literals between them."""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.buffers import scratch, zeros

#: Sorting codes a shorter repeat about as well, and keeps its bytes as context for others.
LONG = 256
_MOST_ROWS = 1 << 17  # of 16 places each


class Split(NamedTuple):
    block: memoryview
    #: A row for each match: the literals before it, its length and its distance.
    matches: npt.NDArray[np.int32]

    @property
    def literal_count(self) -> int:
        return len(self.block) - int(self.matches[:, 1].sum())

    def literals(self) -> memoryview:
        if not len(self.matches):
            return self.block
        literals = scratch(self.literal_count)
        native.matches.gather_literals(self.block, self.matches, literals)
        return literals


def long_repeats(block: memoryview, shortest: int = LONG) -> Split:
    """Repeats of at least `shortest` bytes, however far apart. It looks at one place in 32."""
    table = zeros(4 << (len(block) // 32).bit_length()).cast("I")
    matches = np.empty((len(block) // shortest, 3), np.int32)
    return Split(block, matches[: native.matches.find_long(block, table, shortest, matches)])


def all_repeats(block: memoryview) -> Split:
    """Every repeat that is likely to cost less than its bytes."""
    rows = min(1 << (len(block) // 16).bit_length(), _MOST_ROWS)
    matches = np.empty((len(block) // native.sort.SHORTEST, 3), np.int32)
    return Split(block, matches[: native.matches.find_all(block, zeros(64 * rows + 64), matches)])
