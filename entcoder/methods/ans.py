"""rANS coding of bytes, which spends fractions of a bit. Tables change where that pays."""

import numpy as np

from entcoder.measures.counts import total_information
from entcoder.methods.base import Account, Coded, Coding, Settings, require
from entcoder.native import Kernels
from entcoder.symbols import BYTES, ByteTally

SEGMENT_LOG = 17
encoder, decoder = Kernels("rans.encode"), Kernels("rans.decode")


class Workspace:
    """The arrays that encoding a block with so many tables fills."""

    def __init__(self, block: memoryview, tables: int) -> None:
        # A symbol pushes one word at most, a table takes under 1 KiB, and so do the states.
        self.payload = np.empty(2 * len(block) + 1024 * (tables + 2), np.uint8)
        self.counts = np.empty((tables, 256), np.int64)
        self.overhead = np.empty(1, np.int64)
        self.arrays = self.payload, self.counts, np.empty((tables, 256), np.uint32), self.overhead

    def account(self, size: int, bound_bits: float, settings: Settings) -> Account:
        tally = ByteTally(self.counts.sum(axis=0)) if settings.kind is BYTES else None
        return Account(8 * (size - int(self.overhead[0])), bound_bits, tally)


def encode(block: memoryview, settings: Settings) -> Coded:
    space = Workspace(block, (len(block) - 1 >> SEGMENT_LOG) + 1)
    size = encoder.encode_by_segment(block, *space.arrays)

    def account() -> Account:
        return space.account(size, total_information(space.counts), settings)

    return Coded(Coding.ANS, space.payload.data[:size], account)


def decode(payload: memoryview, out: memoryview) -> None:
    require(decoder.decode_by_segment(payload, out, np.empty(2**15 + 32, np.uint8)), "rANS")
