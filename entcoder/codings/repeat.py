"""A block that is one byte over and over."""

import numpy as np

from entcoder.codings import Account, Coded, Coding, require


def fits(block: memoryview) -> bool:
    if block[0] != block[-1] or block[0] != block[len(block) // 2]:  # settles nearly every block
        return False
    values = np.frombuffer(block, np.uint8)
    return bool(values.max() == block[0] == values.min())


def encode(block: memoryview) -> Coded:
    return Coded(Coding.REPEAT, block[:1], lambda: Account(0, 0))


def decode(payload: memoryview, out: memoryview) -> None:
    require(len(payload) == 1, "repeat")
    np.frombuffer(out, np.uint8).fill(payload[0])
