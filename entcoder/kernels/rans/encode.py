"""Counts a block, chooses its tables, and encodes it."""

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import put, put_gamma
from entcoder.kernels.counting import count_segments
from entcoder.kernels.information import BIT, information
from entcoder.kernels.pair_counts import count_neighbours
from entcoder.kernels.rans.rows import MAX_LANES, SEGMENT, lanes_for, push_rows
from entcoder.kernels.rans.stripes import stripe_start, stripes_to_rows
from entcoder.kernels.rans.table import (
    LOWEST_STATE,
    MAX_PRECISION,
    MIN_PRECISION,
    QUICK_PRECISION,
    scale_table,
    take_roots,
    write_table,
)

_MAX_SEGMENTS = 128
_WASTE = 600  # rounding may waste one bit in this many
_CACHED_SLOTS = 1 << 17  # these fill the second-level cache, so from here it may waste two
_TABLE_BITS_PER_SYMBOL = 8  # roughly
_BITS_FOR_ALL_LANES = 3 << 19  # of which the last 32 lanes cost 0.07%


@entry
def encode_by_segment(
    data: View[u8], out: Span[u8], counts: Span[i64], entries: Span[u32], overhead: Span[i64]
) -> int:
    """Returns the size. `counts` and `entries` get a row of 256 for each table, then zeros.

    They need one for each segment; `out` needs 2 bytes a symbol, and room for tables and states.
    `overhead` gets the bytes that are not coded symbols.
    """
    ends, precisions = stack(i64, _MAX_SEGMENTS), stack(i64, _MAX_SEGMENTS)
    tables, bits = _share_tables(data, counts, ends, out), 0
    for table in range(tables):
        precisions[table], cost = _choose_precision(counts[256 * table :][:256], MAX_PRECISION)
        bits += cost
    lanes = lanes_for(bits)
    roots, position = stack(i64, 256), 8 + 32 * lanes
    for table in range(tables):
        position = put_gamma(out, position, ends[table] - (ends[table - 1] if table else 0))
        position = put(out, position, precisions[table], 4)
        take_roots(counts[256 * table :], roots)
        position = write_table(roots, out, position)
        scale_table(roots, precisions[table], stack(u8, 256), entries[256 * table :])

    states, size = stack(u32, MAX_LANES)[:lanes], (position + 7) >> 3
    overhead[0] = size - 2 * lanes
    fill(states, LOWEST_STATE)
    for table in range(tables - 1, -1, -1):
        part = data[(ends[table - 1] if table else 0) * SEGMENT : ends[table] * SEGMENT]
        words = recast(out[size:], u16)
        size += 2 * push_rows(
            part, part, False, entries[256 * table :], precisions[table], states, words
        )
    _write_states(states, out)
    return size


@inline
def _write_states(states: View[u32], out: Span[u8]) -> None:
    out[0] = len(states)
    copy(out[1:], recast(states, u8))


@routine
def _share_tables(data: View[u8], counts: Span[i64], ends: Span[i64], scratch: Span[u8]) -> int:
    """A segment keeps the table before it unless one of its own would pay. Returns how many."""
    fill(counts, 0)
    count_segments(data, SEGMENT, counts, 256, scratch)
    own, joint, tables, shared_cost = stack(i64, 256), stack(i64, 256), 0, 0
    for segment in range((len(data) + SEGMENT - 1) // SEGMENT):
        copy(own, counts[256 * segment :][:256])
        fill(counts[256 * segment :][:256], 0)
        own_cost, distinct = information(own)
        if tables:
            shared = counts[256 * (tables - 1) :]
            for symbol in range(256):
                joint[symbol] = shared[symbol] + own[symbol]
            joint_cost = information(joint)[0]
            if joint_cost <= shared_cost + own_cost + (distinct + 4) * _TABLE_BITS_PER_SYMBOL * BIT:
                copy(shared, joint)
                ends[tables - 1], shared_cost = segment + 1, joint_cost
                continue
        copy(counts[256 * tables :], own)
        ends[tables], tables, shared_cost = segment + 1, tables + 1, own_cost
    return tables


@routine
def _choose_precision(counts: View[i64], highest: int) -> tuple[int, int]:
    """The lowest precision whose rounding wastes little, since small tables decode faster.

    `counts` has a row for each table. Also returns their information, in bits.
    """
    by_rarity = stack(i64, 32)  # row totals, summed over the symbols of each log2(total / count)
    fill(by_rarity, 0)
    bits = used = 0
    for first in range(0, len(counts), 256):
        row, total = counts[first:][:256], 0
        for symbol in range(256):
            total += row[symbol]
        if total:
            bits, used = bits + information(row)[0] // BIT, used + 1
            for symbol in range(256):
                if row[symbol]:
                    by_rarity[bit_length(total) - bit_length(row[symbol])] += total
    lowest = QUICK_PRECISION if used <= 4 else MIN_PRECISION  # a few tables fit the cache anyway
    for precision in range(lowest, highest):
        waste = 0
        for rarity in range(32):
            waste += by_rarity[rarity] * _slot_waste(rarity - precision)
        allowed = 2 if (used << precision) >= _CACHED_SLOTS else 1
        if (waste >> precision) <= allowed * 256 * bits // _WASTE:
            return precision, bits
    return highest, bits


@inline
def _slot_waste(excess: int) -> int:
    """The loss from rounding a symbol that deserves 2**-excess slots to a whole number of them.

    It is in 256ths of a bit, for each `2**precision` bytes coded. A symbol that takes one slot and
    deserves none loses the most: 1 / ln 2 bits.
    """
    return min(20 + 100 * excess, 369) if excess >= 0 else 16 >> min(-excess, 8)


@entry
def encode_by_context(
    data: View[u8],
    out: Span[u8],
    counts: Span[i64],
    entries: Span[u32],
    overhead: Span[i64],
    rows: Span[u8],
) -> int:
    """Like `encode_by_segment`, with 256 tables. `rows` is scratch, one row longer than `data`."""
    _count_by_context(data, entries, counts)
    precision, bits = _choose_precision(counts, QUICK_PRECISION)
    # Here a lane also costs its first context. But it takes all of them to hide the cache misses.
    lanes = MAX_LANES if bits >= _BITS_FOR_ALL_LANES else lanes_for(bits // 3)
    out[1 + 4 * lanes] = precision
    for lane in range(lanes):
        start = stripe_start(lane, len(data), lanes)
        out[2 + 4 * lanes + lane] = rows[lane] = data[start - 1] if start else 0
    stripes_to_rows(data, rows[lanes:], lanes)

    roots, used, position = stack(i64, 256), stack(i64, 256), 8 * (2 + 5 * lanes)
    fill(used, 0)
    for context in range(256):
        for symbol in range(256):
            used[context] |= counts[256 * context + symbol] != 0
    position = write_table(used, out, position)
    for context in range(256):
        if used[context]:
            take_roots(counts[256 * context :], roots)
            position = write_table(roots, out, position)
            scale_table(roots, precision, stack(u8, 256), entries[256 * context :])

    states, size = stack(u32, MAX_LANES)[:lanes], (position + 7) >> 3
    overhead[0] = size - 2 * lanes
    fill(states, LOWEST_STATE)
    symbols, words = rows[lanes:][: len(data)], recast(out[size:], u16)
    size += 2 * push_rows(symbols, rows, True, entries, precision, states, words)
    _write_states(states, out)
    return size


@routine
def _count_by_context(data: View[u8], narrow: Span[u32], counts: Span[i64]) -> None:
    """Count each byte in the row of the one before it. A zero comes before the first."""
    fill(narrow, 0)
    narrow[data[0]] = 1
    count_neighbours(data, narrow)
    for pair in range(1 << 16):
        counts[pair] = narrow[pair]
