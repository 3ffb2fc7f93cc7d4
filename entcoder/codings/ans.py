"""rANS coding of bytes, which spends fractions of a bit. Tables change where that pays."""

import numpy as np

from entcoder import native
from entcoder.buffers import payload_room
from entcoder.codings import Account, Coded, Coding, require
from entcoder.symbols import ByteTally
from entcoder.symbols.entropy import total_information


class Workspace:
    """The arrays that encoding a block with so many tables fills."""

    def __init__(self, block: memoryview, tables: int) -> None:
        # A symbol pushes one word at most, and the states take no more room than a table.
        self.payload = payload_room(2 * len(block) + native.rans.MAX_TABLE_BYTES * (tables + 2))
        self.counts = np.empty((tables, 256), np.int64)
        self.overhead = np.empty(1, np.int64)
        self.arrays = self.payload, self.counts, np.empty((tables, 256), np.uint32), self.overhead

    def account(self, size: int, bound_bits: float) -> Account:
        tally = ByteTally(self.counts.sum(axis=0))
        return Account(8 * (size - int(self.overhead[0])), bound_bits, tally)


def encode(block: memoryview) -> Coded:
    space = Workspace(block, -(-len(block) // native.rans.SEGMENT))
    size = native.rans.encode_by_segment(block, *space.arrays)

    def account() -> Account:
        return space.account(size, total_information(space.counts))

    return Coded(Coding.ANS, space.payload[:size], account)


def decode(payload: memoryview, out: memoryview) -> None:
    scratch = np.empty(native.rans.SLOT_BYTES, np.uint8)
    require(native.rans.decode_by_segment(payload, out, scratch), "rANS")
