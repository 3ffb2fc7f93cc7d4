"""Blocks of several symbols, each of which counts as one symbol."""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from entcoder.symbols import Kind
from entcoder.symbols.elements import Elements
from entcoder.symbols.lexicon import Sizes
from entcoder.symbols.spelled import Spelled

_MOST_BLOCK_BYTES = 1 << 16


class Grouped(Spelled):
    """Reads a file `size` symbols at a time. Those left over at the end are one more block."""

    def __init__(self, kind: Kind, size: int) -> None:
        self.kind, self._size = kind, size
        self.name, self.longest = f"{size}-{kind.name}", size * kind.longest
        if size > 1 and self.longest > _MOST_BLOCK_BYTES:
            raise ValueError(f"a block may have {_MOST_BLOCK_BYTES:,} bytes at most")

    def boundary(self, block: memoryview) -> int:
        sizes = self.kind.split(block[: self.kind.boundary(block)])
        return int(sizes[: len(sizes) - len(sizes) % self._size].sum()) or len(block)

    def split(self, block: memoryview) -> Sizes:
        sizes = self.kind.split(block)
        return np.add.reduceat(sizes, np.arange(0, len(sizes), self._size), dtype=np.int32)

    def symbol(self, spelling: bytes) -> Any:
        """A tuple of bytes or of elements, or a string of characters or of words."""
        if not isinstance(self.kind, Spelled):
            return spelling[0] if self._size == 1 else tuple(spelling)
        if isinstance(self.kind, Elements):
            return tuple(symbols_of(spelling, self.kind))
        return self.kind.symbol(spelling)


def symbols_of(data: bytes, kind: Spelled) -> list[Any]:
    ends = accumulate(kind.split(memoryview(data)).tolist(), initial=0)
    return [kind.symbol(data[start:end]) for start, end in pairwise(ends)]
