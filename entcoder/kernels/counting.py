"""Exact byte counts.

A table of counters costs a store for every byte. Where the CPU counts the bits of a whole vector
at once, it is faster to turn the bytes into bit sets and count their intersections. Elsewhere,
bytes that span few values are compared with each of those, and other long inputs are counted in
pairs.
"""

import numpy as np

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import popcount
from entcoder.compiler.lanes import INSTRUCTION_SET, split
from entcoder.compiler.spans import (
    Span,
    View,
    constant,
    copy,
    fill,
    i32,
    i64,
    misalignment,
    recast,
    stack,
    u8,
    u16,
    u32,
)
from entcoder.compiler.vectors import (
    Vector,
    astype,
    count_ones,
    least,
    load,
    maximum,
    minimum,
    part,
    splat,
    store,
    to_bits,
    total,
    where,
)

_HAS_VECTOR_POPCOUNT = INSTRUCTION_SET == "avx512"
_TILE_BYTES = 4096  # its 32 bit sets and the running totals fit the first-level cache
_SET_WORDS = _TILE_BYTES // 64
_NARROW = 40  # up to this many values, a pass for each is as quick as the tables
_PAIRS = 1 << 16
_LEAST_FOR_PAIRS = 1 << 16  # bytes; fewer do not repay clearing the table and summing it
_BYTE_VALUES = constant(np.arange(256, dtype=np.uint8))
_TABLES = 8
_TABLE_STRIDE = 256 + 16  # padded, or the same counter of two tables would alias in the CPU


@entry
def count_bytes(data: View[u8], counts: Span[i64]) -> None:
    """Add each byte value's count to `counts`. `data` is shorter than 4 GiB."""
    count_segments(data, len(data) + 1, counts, 0, recast(counts[:0], u8))


@entry
def list_present(counts: View[i64], symbols: Span[u8]) -> int:
    """List the byte values whose counts, each below 2**31, are not 0. Returns how many."""
    absent, distinct = stack(u8, 128), 0
    for first in range(0, 256, 64):
        present = to_bits(astype(load(counts, first, 64), i32) > 0)
        split(present, _BYTE_VALUES()[first:], absent, symbols[distinct:])
        distinct += popcount(present)
    return distinct


@entry
def count_segments(
    data: View[u8], step: int, rows: Span[i64], stride: int, scratch: Span[u8]
) -> None:
    """Add the counts of each `step` bytes to a row of their own. Rows are `stride` cells apart.

    It is quicker where `scratch` has room for a table of pairs.
    """
    pairs, paired = recast(scratch[misalignment(scratch) :], u32)[:_PAIRS], stack(i64, 256)
    paired_bytes = 0
    for start in range(0, len(data), step):
        segment, counts, rows = data[start:][:step], rows[:256], rows[stride:]
        done = whole = 0
        if _HAS_VECTOR_POPCOUNT and len(segment) >= 2 * _TILE_BYTES:
            done = whole = len(segment) & -_TILE_BYTES
            count_with_bit_sets(segment[:done], counts)
        elif len(segment) >= 1024:
            done, whole = count_by_comparing(segment, counts), len(segment) & -128
        if whole - done >= _LEAST_FOR_PAIRS and len(pairs) == _PAIRS:
            if not paired_bytes:  # the table is cleared only once, as that takes long
                fill(pairs, 0)
                fill(paired, 0)
            paired_bytes += whole - done
            _count_pairs(recast(segment[done:whole], u32), pairs)
            _add_new_pairs(pairs, paired_bytes >> 1, paired, counts)
        elif done < whole:
            count_with_tables(segment[done:whole], counts)
        for index in range(whole, len(segment)):
            counts[segment[index]] += 1


@routine
def _count_pairs(fours: View[u32], pairs: Span[u32]) -> None:
    """One store for two bytes."""
    for first in range(0, len(fours), 8):
        for index in range(8):
            four = fours[first + index]
            pairs[four & 0xFFFF] += 1
            pairs[four >> 16] += 1


@routine
def _add_new_pairs(pairs: View[u32], unseen: int, paired: Span[i64], counts: Span[i64]) -> None:
    """Add to `counts` what the table has gained. It has `unseen` pairs in all.

    A byte's total is the sum of its row and its column. `paired` keeps those from call to call.
    """
    sums = stack(u32, 256)
    fill(sums, 0)
    for value in range(0, 256, 4):  # four rows for each pass over `sums`
        a = b = c = d = splat(0, u32, 8)
        for first in range(0, 256, 8):
            cells = pairs[256 * value + first :]
            w, x = load(cells, 0, 8), load(cells, 256, 8)
            y, z = load(cells, 512, 8), load(cells, 768, 8)
            store(sums, first, load(sums, first, 8) + w + x + y + z)
            a, b, c, d = a + w, b + x, c + y, d + z
        for row, lanes in enumerate((a, b, c, d)):
            sums[value + row] += total(lanes)
            unseen -= total(lanes)
        if not unseen:  # ASCII text fills only half of the rows
            break
    for value in range(256):
        counts[value] += sums[value] - paired[value]
        paired[value] = sums[value]


@routine
def count_by_comparing(data: View[u8], counts: Span[i64]) -> int:
    """Count tile after tile, until one spans too many values. Returns the bytes counted.

    The exponents of floats are bytes of this kind.
    """
    room = stack(u8, _TILE_BYTES)
    for start in range(0, len(data) - 127, _TILE_BYTES):
        # The passes go over a copy, so each byte counts once even if another thread changes it.
        tile = room[: (len(data) & -128) - start]
        copy(tile, data[start:][: len(tile)])
        lowest, highest = _extremes(tile)
        if highest - lowest > _NARROW:
            return start
        for value in range(lowest, highest + 1):
            equal = splat(0, u8, 128)
            for first in range(0, len(tile), 128):
                equal -= where(load(tile, first, 128) == value, splat(-1, u8, 128), 0)
            counts[value] += total(astype(part(equal, 0, 64) + part(equal, 64, 64), u16))
    return len(data) & -128


@inline
def _extremes(data: View[u8]) -> tuple[int, int]:
    low = high = load(data, 0, 64)
    for first in range(64, len(data), 64):
        low, high = minimum(low, load(data, first, 64)), maximum(high, load(data, first, 64))
    return least(low), 255 - least(~high)


@routine
def count_with_tables(data: View[u8], counts: Span[i64]) -> None:
    """Neighbours go to different tables, so that a run does not wait on one counter."""
    tables = stack(u32, 2176)  # _TABLES * _TABLE_STRIDE
    fill(tables, 0)
    for first in range(0, len(data), 16):
        for index in range(16):
            tables[index % _TABLES * _TABLE_STRIDE + data[first + index]] += 1
    for value in range(256):
        count = 0
        for table in range(_TABLES):
            count += tables[table * _TABLE_STRIDE + value]
        counts[value] += count & 0xFFFFFFFF  # the mask lets the sum run in 32-bit lanes


@routine
def count_with_bit_sets(data: View[u8], counts: Span[i64]) -> None:
    """A byte's count is the size of (places with its high nibble) ∩ (places with its low one)."""
    lows, highs = stack(i64, 1024), stack(i64, 1024)  # 16 sets of _SET_WORDS each
    totals = stack(i64, 2048)  # a vector for each byte value
    fill(totals, 0)
    for tile in range(0, len(data), _TILE_BYTES):
        words = recast(data[tile:], i64)
        for column in range(0, _SET_WORDS, 8):
            _sort_into_sets(words[8 * column :], lows[column:], highs[column:])
        for high in range(16):
            _count_row(highs[high * _SET_WORDS :], lows, totals[128 * high :])
    for value in range(256):
        counts[value] += total(load(totals, 8 * value, 8))


@inline
def _exchange(low: Vector, high: Vector, distance: int, keep: int) -> tuple[Vector, Vector]:
    """One step of an 8 by 8 bit transpose; `keep` marks the bits of `low` that stay."""
    return (low & keep) | ((high << distance) & ~keep), ((low >> distance) & keep) | (high & ~keep)


@inline
def _sort_into_sets(words: View[i64], lows: Span[i64], highs: Span[i64]) -> None:
    """Transpose 512 bytes into their eight bit planes. Counting ignores the order of places."""
    a, e = _exchange(load(words, 0, 8), load(words, 32, 8), 4, 0x0F0F0F0F0F0F0F0F)
    b, f = _exchange(load(words, 8, 8), load(words, 40, 8), 4, 0x0F0F0F0F0F0F0F0F)
    c, g = _exchange(load(words, 16, 8), load(words, 48, 8), 4, 0x0F0F0F0F0F0F0F0F)
    d, h = _exchange(load(words, 24, 8), load(words, 56, 8), 4, 0x0F0F0F0F0F0F0F0F)
    _sort_nibbles(a, b, c, d, lows)
    _sort_nibbles(e, f, g, h, highs)


@inline
def _sort_nibbles(a: Vector, b: Vector, c: Vector, d: Vector, sets: Span[i64]) -> None:
    a, c = _exchange(a, c, 2, 0x3333333333333333)
    b, d = _exchange(b, d, 2, 0x3333333333333333)
    a, b = _exchange(a, b, 1, 0x5555555555555555)
    c, d = _exchange(c, d, 1, 0x5555555555555555)
    _sort_pairs(a, b, ~c & ~d, sets)
    _sort_pairs(a, b, c & ~d, sets[4 * _SET_WORDS :])
    _sort_pairs(a, b, ~c & d, sets[8 * _SET_WORDS :])
    _sort_pairs(a, b, c & d, sets[12 * _SET_WORDS :])


@inline
def _sort_pairs(a: Vector, b: Vector, among: Vector, sets: Span[i64]) -> None:
    store(sets, 0, among & ~a & ~b)
    store(sets, _SET_WORDS, among & a & ~b)
    store(sets, 2 * _SET_WORDS, among & ~a & b)
    store(sets, 3 * _SET_WORDS, among & a & b)


@inline
def _count_row(high: View[i64], lows: View[i64], totals: Span[i64]) -> None:
    anywhere = splat(0, i64, 8)
    for column in range(0, _SET_WORDS, 8):
        anywhere |= load(high, column, 8)
    if not to_bits(anywhere != 0):  # text uses fewer than half of the rows
        return
    for low in range(16):
        both = load(totals, 8 * low, 8)
        for column in range(0, _SET_WORDS, 8):
            both += count_ones(load(high, column, 8) & load(lows, low * _SET_WORDS + column, 8))
        store(totals, 8 * low, both)
