"""Lists a column's distinct values, and replaces each by its index in that list."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, shift_right
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, stack

_SCRAMBLE = 0x2545F4914F6CDD1D


@inline
def hash_of(value: int, bits: int) -> int:
    """The high half is folded in first, since many floats have only zeros in the low one."""
    return shift_right((value ^ shift_right(value, 32)) * _SCRAMBLE, 64 - bits)


@entry
def list_distinct(
    values: View[i64], indices: Span[i64], entries: Span[i64], counts: Span[i64], table: Span[i32]
) -> int:
    """List values as they first occur. Returns how many, or 0 if `entries` has no room for them.

    `table` needs four cells for each of `entries`. `indices` may be `values` itself.
    """
    bits = bit_length(len(entries)) + 1
    fill(table[: 1 << bits], -1)
    distinct, patience = 0, 8 * len(values)  # so that colliding values cannot take for ever
    for index in range(len(values)):
        value = values[index]
        slot = hash_of(value, bits)
        while table[slot] >= 0 and entries[table[slot]] != value and patience > 0:
            slot, patience = (slot + 1) & ((1 << bits) - 1), patience - 1
        found = table[slot]
        if found < 0 or patience <= 0:
            if distinct == len(entries) or patience <= 0:
                return 0
            found, distinct = distinct, distinct + 1
            table[slot], entries[found], counts[found] = found, value, 0
        indices[index] = found
        counts[found] += 1
    return distinct


@entry
def sort_by(order: Span[i32], keys: View[i64], spare: Span[i32]) -> None:
    """A stable radix sort of indices by their signed keys."""
    starts, varying = stack(i32, 257), 0
    for index in range(len(order)):
        varying |= keys[index] ^ keys[0]
    for shift in range(0, 64, 8):
        if (varying >> shift) & 255:
            sign = 128 if shift == 56 else 0
            fill(starts, 0)
            for index in range(len(order)):
                starts[(((keys[index] >> shift) & 255) ^ sign) + 1] += 1
            for digit in range(256):
                starts[digit + 1] += starts[digit]
            for index in range(len(order)):
                digit = ((keys[order[index]] >> shift) & 255) ^ sign
                spare[starts[digit]] = order[index]
                starts[digit] += 1
            copy(order, spare[: len(order)])


@entry
def look_up(values: Span[i64], entries: View[i64]) -> None:
    """Replace indices by their entries. One out of range fails the content's check."""
    last = len(entries) - 1
    for index in range(len(values)):
        values[index] = entries[min(values[index] & 0xFFFFFFFF, last)]
