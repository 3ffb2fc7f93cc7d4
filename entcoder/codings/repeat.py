"""A block that is one byte over and over."""

from entcoder import native
from entcoder.codings import Account, Coded, Coding, require


def fits(block: memoryview) -> bool:
    return block[0] == block[-1] and native.memory.is_filled(block, block[0]) != 0


def encode(block: memoryview) -> Coded:
    return Coded(Coding.REPEAT, block[:1], lambda: Account(0, 0))


def decode(payload: memoryview, out: memoryview) -> None:
    require(len(payload) == 1, "repeat")
    native.memory.fill(out, payload[0])
