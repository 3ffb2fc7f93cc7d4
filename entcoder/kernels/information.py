"""Information in fixed point. Encoders choose by it, so it must not vary with the C library."""

import numpy as np

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import bit_length, shift_right
from entcoder.compiler.spans import View, constant, i32, i64

BIT = 1 << 16  # the unit of every figure here
BIAS = BIT * 72 // 100  # a sample's entropy is low by 1 / (2 ln 2) bits for each symbol seen
_LOGARITHMS = constant(np.rint(np.log2(1 + np.arange(257) / 256) * BIT).astype(np.int32))


@inline
def log2(number: int) -> int:
    """The logarithm of a number from 1 up, to within 2 / `BIT`."""
    whole = bit_length(number) - 1
    fraction = shift_right(number << (63 - whole), 47) & 0xFFFF
    table: View[i32] = _LOGARITHMS()
    low, high = table[fraction >> 8], table[(fraction >> 8) + 1]
    return whole * BIT + low + (((high - low) * (fraction & 255)) >> 8)


@routine
def information(counts: View[i64]) -> tuple[int, int]:
    """What an ideal code spends on these counts, and how many of them are not zero."""
    total = saved = distinct = 0
    for symbol in range(len(counts)):
        count = counts[symbol]
        total += count
        saved += count * log2(max(count, 1))
        distinct += count != 0
    return total * log2(max(total, 1)) - saved, distinct
