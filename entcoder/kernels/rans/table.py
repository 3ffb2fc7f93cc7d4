"""Frequency tables: how they are stored, and how both sides scale them to a power of two.

A count c is only known to about its square root, so a table stores just that root. Squaring it
again costs a quarter of a bit for each symbol, and halves the table.
"""

import math
from typing import Final

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, fill, i64, u8, u32
from entcoder.kernels.bit_fields import get_gamma, peek, put, put_gamma

LOWEST_STATE = 1 << 16
MIN_PRECISION = 10  # below it, a quotient is too large for the encoder's float division
QUICK_PRECISION = 12  # above it, decoding is slower; contexts go no higher
MAX_PRECISION = 15  # above it, a frequency does not fit half of an entry
MAX_TABLE_BYTES: Final = 1024
_MAX_ROOT = 4096


@routine
def take_roots(counts: View[i64], roots: Span[i64]) -> None:
    for symbol in range(256):
        roots[symbol] = int(math.sqrt(counts[symbol]) + 0.5)  # IEEE 754 fixes this result


@inline
def _plain_bits(previous_root: int) -> int:
    """Neighbours have roots of a similar size, whose low bits are noise."""
    return max(bit_length(previous_root) - 2, 0)


@routine
def write_table(roots: View[i64], out: Span[u8], position: int) -> int:
    """Alternate runs of absent and of present symbols. Positions count bits."""
    symbol = previous = 0
    while symbol < 256:
        first = symbol
        while first < 256 and not roots[first]:
            first += 1
        position = put_gamma(out, position, first - symbol + (symbol == 0))
        symbol = first
        while symbol < 256 and roots[symbol]:
            symbol += 1
        if symbol > first:
            position = put_gamma(out, position, symbol - first)
        for present in range(first, symbol):
            plain, value = _plain_bits(previous), roots[present] - 1
            position = put_gamma(out, position, (value >> plain) + 1)
            position = put(out, position, value & ((1 << plain) - 1), plain)
            previous = value + 1
    return position


@routine
def read_table(data: View[u8], position: int, roots: Span[i64]) -> int:
    """Returns the next position, or -1."""
    fill(roots[:256], 0)
    symbol = previous = 0
    while symbol < 256:
        gap, position = get_gamma(data, position)
        symbol += gap - (symbol == 0)
        if symbol >= 256:
            break
        run, position = get_gamma(data, position)
        if symbol + run > 256:
            return -1
        for _ in range(run):
            plain = _plain_bits(previous)
            high, position = get_gamma(data, position)
            previous = (((high - 1) << plain) | (peek(data, position) & ((1 << plain) - 1))) + 1
            if previous > _MAX_ROOT:
                return -1
            roots[symbol], symbol, position = previous, symbol + 1, position + plain
    return position if symbol == 256 and position <= 8 * len(data) else -1


@routine
def scale_table(roots: View[i64], precision: int, entries: Span[u32]) -> bool:
    """Share 2**precision slots out. An entry is a frequency, with its first slot in the high half.

    Returns False, and writes nothing, if the table is empty.
    """
    weight = commonest = 0
    for symbol in range(256):
        weight += roots[symbol] * roots[symbol]
        commonest = symbol if roots[symbol] > roots[commonest] else commonest
    if not weight:
        return False
    # Symbols too rare for one slot get one anyway. The others share the rest, in turn, so that
    # rounding errors do not add up, and the commonest takes what is left.
    rare, slots, waiting = weight >> precision, 1 << precision, 0
    for symbol in range(256):
        square = roots[symbol] * roots[symbol]
        entries[symbol] = square != 0
        if square > rare:
            waiting += 1
        else:
            slots, weight = slots - (square != 0), weight - square
    for symbol in range(256):
        square = roots[symbol] * roots[symbol]
        if square > rare and symbol != commonest:
            waiting -= 1
            share = max(1, min((square * slots + (weight >> 1)) // weight, slots - waiting))
            entries[symbol], slots, weight = share, slots - share, weight - square
    entries[commonest] = slots
    start = 0
    for symbol in range(256):
        frequency = entries[symbol]
        entries[symbol], start = (start << 16) | frequency, start + frequency
    return True
