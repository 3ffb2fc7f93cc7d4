"""Frequency tables: how they are stored, and how both sides scale them to a power of two.

A count c is only known to about its square root, so a table stores just that root. Squaring it
again costs a quarter of a bit for each symbol, and halves the table.
"""

import math
from typing import Final

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import bit_length, divide
from entcoder.compiler.spans import Span, View, fill, i64, stack, u8, u32
from entcoder.kernels.bit_fields import from_gamma, get_gamma, peek, put, put_gamma
from entcoder.kernels.counting import list_present

LOWEST_STATE = 1 << 16
MIN_PRECISION = 10  # below it, a quotient is too large for the encoder's float division
QUICK_PRECISION = 12  # above it, a table outgrows the cache; contexts go no higher
MAX_PRECISION = 15  # above it, a frequency does not fit half of an entry
MAX_TABLE_BYTES: Final = 1024
_MAX_ROOT = 4096


@routine
def take_roots(counts: View[i64], roots: Span[i64]) -> None:
    for symbol in range(256):
        roots[symbol] = int(math.sqrt(counts[symbol]) + 0.5)  # IEEE 754 fixes this result


@inline
def _plain_bits(previous_root: int) -> int:
    """How many low bits of a root to store as they are. Neighbours have roots of a similar size."""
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
            plain, bits = _plain_bits(previous), peek(data, position)
            high, width = from_gamma(bits)
            previous = (((high - 1) << plain) | ((bits >> width) & ((1 << plain) - 1))) + 1
            if previous > _MAX_ROOT:
                return -1
            roots[symbol], symbol, position = previous, symbol + 1, position + width + plain
    return position if symbol == 256 and position <= 8 * len(data) else -1


@routine
def scale_table(roots: View[i64], precision: int, symbols: Span[u8], entries: Span[u32]) -> int:
    """Share 2**precision slots out among the symbols that are present. Returns how many they are.

    They are listed in `symbols`. Each gets an entry: its frequency, with its first slot above that.
    """
    distinct = list_present(roots, symbols)
    weight = largest = 0
    for index in range(distinct):
        root = roots[symbols[index]]
        weight, largest = weight + root * root, max(largest, (root << 8) | (255 - symbols[index]))
    # Symbols too rare for one slot get one anyway. The others share the rest, in turn, so that
    # rounding errors do not add up, and the commonest takes what is left.
    commonest, rare, slots, waiting = 255 - (largest & 255), weight >> precision, 1 << precision, 0
    ordinary = stack(u8, 256)
    for index in range(distinct):
        symbol = symbols[index]
        square = roots[symbol] * roots[symbol]
        entries[symbol], ordinary[waiting], is_rare = 1, symbol, int(square <= rare)
        slots, weight, waiting = slots - is_rare, weight - square * is_rare, waiting + 1 - is_rare
    for index in range(waiting):
        symbol = ordinary[index]
        if symbol != commonest:
            square, waiting = roots[symbol] * roots[symbol], waiting - 1
            share = max(1, min(divide(square * slots + (weight >> 1), weight), slots - waiting))
            entries[symbol], slots, weight = share, slots - share, weight - square
    entries[commonest] = slots
    start = 0
    for index in range(distinct):
        frequency = entries[symbols[index]]
        entries[symbols[index]], start = (start << 16) | frequency, start + frequency
    return distinct
