"""Gives each place a candidate: the distance back to the last place that had the same hash.

A whole batch of places is hashed at once, in loops without branches. A table entry is a place
below eight more bits of its hash, its *tag*. So one subtraction gives the distance if the tags
agree, and a number too large for a distance if they do not.
"""

import numpy as np

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, constant, i64, recast, stack, u8, u32
from entcoder.compiler.vectors import (
    Vector,
    load,
    permutation,
    reinterpret,
    splat,
    store,
    to_bits,
    where,
    with_lane,
)

_LONGEST_DISTANCE = (1 << 24) - 1
_TAG = 0xFF000000
BATCH = 256
#: Candidates are kept for so many places, in a ring.
RING = 512
#: A place that has a candidate gets a flag. The first word of flags is repeated after the last.
FLAG_BYTES = RING // 8 + 8

_lanes = constant(np.arange(8, dtype=np.uint32))
_overlapping = permutation(lane + byte for lane in range(8) for byte in range(4))


@routine
def hash_batch(
    data: View[u8],
    first: int,
    count: int,
    width: int,
    table: Span[u32],
    ring: Span[u32],
    flags: Span[u8],
    kept: int,
) -> None:
    """Enter `count` places from `first`, both multiples of 16, by a hash of `width` bytes.

    A place that has no candidate gets the distance 1, which is always safe to try. The flags
    that were set before stay set where `kept` has bits.
    """
    slots, entries = stack(u32, BATCH), stack(u32, BATCH)
    slot_bits, places = trailing_zeros(len(table)), load(_lanes(), 0, 8) + first
    for index in range(0, count, 8):
        key = _hash(data[first + index :], width)
        store(slots, index, key >> (32 - slot_bits))
        store(entries, index, ((key << slot_bits) & _TAG) | places)
        places += 8
    for index in range(0, count, 8):
        place, distance = (
            (first + index) & (RING - 1),
            _exchange(table, slots[index:], entries[index:]),
        )
        valid = distance - 1 < _LONGEST_DISTANCE
        store(ring, place, where(valid, distance, 1))
        flags[place >> 3] = (flags[place >> 3] & kept) | to_bits(valid)


@inline
def hash_place(data: View[u8], at: int, width: int, table: Span[u32]) -> int:
    """Enter one place, by up to 8 bytes and not as a batch would. Returns its candidate, or 0."""
    key = recast(data[at:], i64)[0] * (0x2545F4914F6CDD1D << (64 - 8 * width))
    slot, entry = shift_right(key, 64 - trailing_zeros(len(table))), ((key >> 16) & _TAG) | at
    distance, table[slot] = (entry - table[slot]) & 0xFFFFFFFF, entry
    return distance if distance <= at else 0  # the table may hold a later place


@inline
def _hash(data: View[u8], width: int) -> Vector:
    """For eight places. Of more than 12 bytes, only the first, middle and last four count."""
    key = _words(data, 0) * 0x9E3779B1 + _words(data, width - 4) * 0x85EBCA76
    if width > 8:
        key = (key ^ (key >> 15)) * 0x2545F491 + _words(data, (width >> 1) - 2) * 0x6C8E9CF5
    return key


@inline
def _words(data: View[u8], first: int) -> Vector:
    """The four bytes at each of eight places."""
    return reinterpret(_overlapping(load(data, first, 16)), u32)


@inline
def _exchange(table: Span[u32], slots: View[u32], entries: View[u32]) -> Vector:
    """Put eight entries in the table. Returns how far each is above the one that it replaces."""
    earlier = splat(0, u32, 8)  # stores set the pace, so these are gathered in a register
    for lane in range(8):
        slot = slots[lane]
        earlier = with_lane(earlier, lane, table[slot])
        table[slot] = entries[lane]
    return load(entries, 0, 8) - earlier


@inline
def flags_from(flags: View[u8], at: int) -> int:
    """The flags of at least 57 places, the first lowest."""
    return shift_right(recast(flags[(at & (RING - 1)) >> 3 :], i64)[0], at & 7)


@inline
def candidate(ring: View[u32], at: int) -> int:
    return ring[at & (RING - 1)]
