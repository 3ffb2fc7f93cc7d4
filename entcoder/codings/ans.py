"""rANS coding of bytes, which spends fractions of a bit. Tables change where that pays."""

from entcoder import native
from entcoder.buffers import payload_room, scratch, workspace
from entcoder.codings import Account, Coded, Coding, require
from entcoder.symbols import ByteTally


class Workspace:
    """The arrays that encoding a block with so many tables fills."""

    def __init__(self, block: memoryview, tables: int) -> None:
        # A symbol pushes one word at most, and the states take no more room than a table.
        self.payload = payload_room(2 * len(block) + native.rans.MAX_TABLE_BYTES * (tables + 2))
        self.counts = scratch(8 * 256 * tables).cast("q")
        self.overhead = scratch(8).cast("q")
        self.arrays = self.payload, self.counts, scratch(4 * 256 * tables).cast("I"), self.overhead

    def account(self, size: int, bound_bits: float) -> Account:
        return Account(8 * (size - self.overhead[0]), bound_bits, ByteTally(self.counts))


def encode(block: memoryview) -> Coded:
    space = Workspace(block, -(-len(block) // native.rans.SEGMENT))
    size = native.rans.encode_by_segment(block, *space.arrays)

    def account() -> Account:
        return space.account(size, native.entropy.byte_information(space.counts, 256))

    return Coded(Coding.ANS, space.payload[:size], account)


def decode(payload: memoryview, out: memoryview) -> None:
    require(native.rans.decode_by_segment(payload, out, workspace(native.rans.SLOT_BYTES)), "rANS")
