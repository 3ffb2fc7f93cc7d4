"""The hash table of what has followed each context.

A *slot* is a 16-bit check, then a node for each of the 15 ways to be part-way through a nibble. So
a context costs one cache miss a nibble. A line holds two slots; a new context evicts the less used.
While a nibble is coded its 16 slots are held transposed, as a *sheet*, where a node is one vector.

From its top, a node is a count (3 bits), its last two bits, and the chance of a 1 less a half (11
bits, signed). So zeros are a new node.
"""

import numpy as np

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, View, constant, i32, prefetch, recast, stack, u16, u32
from entcoder.compiler.vectors import (
    Vector,
    astype,
    gather,
    join,
    load,
    minimum,
    permutation,
    splat,
    store,
    where,
)

_RATES = 0x55433221  # a hexadecimal digit for each count: the chance moves 2^-digit of the way
_lanes = constant(np.arange(16, dtype=np.uint32))
# These interleave two joined vectors within each half, which takes a CPU one instruction.
_LOWS = [half + lane + side for half in (0, 8) for lane in range(4) for side in (0, 16)]
_interleave_lows, _interleave_highs = permutation(_LOWS), permutation(np.add(_LOWS, 4).tolist())


@inline
def _shuffle(source: View[u16], target: Span[u16]) -> None:
    for row in range(4):
        pair = join(load(source, 16 * row, 16), load(source, 16 * row + 64, 16))
        store(target, 32 * row, _interleave_lows(pair))
        store(target, 32 * row + 16, _interleave_highs(pair))


@inline
def _transpose(rows: Span[u16], columns: Span[u16]) -> None:
    """Eight vectors, as two squares side by side. `rows` is overwritten."""
    _shuffle(rows, columns)
    _shuffle(columns, rows)
    _shuffle(rows, columns)


@inline
def _locate(table: View[u16], contexts: View[u32], partial: int) -> tuple[Vector, Vector]:
    """Each context's check and line. `partial` is a 1 bit, then the byte's bits so far."""
    key = load(contexts, 0, 16) * 0x2545F491 + (load(_lanes(), 0, 16) + 16 * partial) * 0x9E3779B1
    key = (key ^ (key >> 15)) * 0x2C1B3C6D
    return key >> 16, (key ^ (key >> 12)) & (len(table) // 32 - 1)


@inline
def prefetch_slots(table: View[u16], contexts: View[u32], partial: int) -> None:
    """Start bringing into the cache what `fetch` will need."""
    starts = stack(u32, 16)
    store(starts, 0, _locate(table, contexts, partial)[1] * 32)
    for lane in range(2, 16):  # the lowest orders are there already
        prefetch(table, starts[lane])


@inline
def fetch(
    table: View[u16], contexts: View[u32], partial: int, slots: Span[u32], sheet: Span[u16]
) -> None:
    """Find each context's slot, and copy it to the sheet. `table` has a power of two of lines."""
    check, line = _locate(table, contexts, partial)
    heads = recast(table, u32)  # a check and the first node
    first, second = gather(heads, line * 16), gather(heads[8:], line * 16)
    in_first, in_second = (first & 0xFFFF) == check, (second & 0xFFFF) == check
    use_second = ~in_first & (in_second | ((second >> 29) < (first >> 29)))
    store(slots, 0, where(use_second, line * 32 + 16, line * 32))

    rows, columns = stack(u16, 128), stack(u16, 128)
    for half in (0, 8):
        for lane in range(8):
            pair = load(table[half:], slots[lane], 8), load(table[half:], slots[lane + 8], 8)
            store(rows, 16 * lane, join(pair[0], pair[1]))
        _transpose(rows, columns)
        for node in range(8):
            found = where(in_first | in_second, load(columns, 16 * node, 16), 0)
            store(sheet, 16 * (half + node), found)
    store(sheet, 0, astype(check, u16))


@inline
def put_back(table: Span[u16], slots: View[u32], sheet: View[u16]) -> None:
    rows, columns = stack(u16, 128), stack(u16, 128)
    for half in (0, 8):
        for node in range(8):
            store(rows, 16 * node, load(sheet, 16 * (half + node), 16))
        _transpose(rows, columns)
        for lane in range(16):
            store(table[half:], slots[lane], load(columns, 16 * (lane & 7) + (lane & 8), 8))


@inline
def read(nodes: View[u16]) -> tuple[Vector, Vector]:
    """The nodes' counts, and their chances less a half."""
    wide = astype(load(nodes, 0, 16), i32)
    return wide >> 13, (wide << 21) >> 21


@inline
def update(nodes: Span[u16], bit: int) -> None:
    counts, leanings = read(nodes)
    rate = (splat(_RATES, i32, 16) >> (counts << 2)) & 15
    # For a 0 the chance is mirrored. Steps round up, so that it can reach either end.
    mirrored = leanings ^ (bit - 1)
    moved = (mirrored - ((mirrored - 1023) >> rate)) ^ (bit - 1)
    old = load(nodes, 0, 16)
    state = (minimum((old >> 13) + 1, 7) << 13) | ((old << 1) & 0x1000) | (bit << 11)
    store(nodes, 0, state | astype(moved & 0x7FF, u16))
