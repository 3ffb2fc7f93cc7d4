"""Checks a block's tables, and decodes it. Each entry returns whether the data made sense."""

from typing import Final

from entcoder.compiler.decorators import entry, routine
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import get_gamma, peek
from entcoder.kernels.rans.rows import MAX_LANES, SEGMENT, pop_rows
from entcoder.kernels.rans.slots import Slots, list_owners, list_words
from entcoder.kernels.rans.stripes import rows_to_stripes
from entcoder.kernels.rans.table import (
    LOWEST_STATE,
    MAX_PRECISION,
    MIN_PRECISION,
    QUICK_PRECISION,
    read_table,
    scale_table,
)

#: The sizes of scratch space. Each has room for what whole vectors write past its end.
SLOT_BYTES: Final = (1 << MAX_PRECISION) + 32
CONTEXT_SLOTS: Final = (256 << QUICK_PRECISION) + 16
ROW_SLACK: Final = 192


@routine
def _read_states(data: View[u8], states: Span[u32]) -> int:
    """Returns the number of lanes, or 0."""
    lanes = data[0] if len(data) else 0
    if (lanes != 16 and lanes != 32 and lanes != 64) or len(data) < 2 + 4 * lanes:
        return 0
    copy(states, recast(data[1:], u32)[:lanes])
    return lanes


@routine
def _is_restored(states: View[u32], bytes_left: int) -> int:
    """A whole stream leaves the coder as the encoder first had it."""
    for lane in range(len(states)):
        if states[lane] != LOWEST_STATE:
            return 0
    return int(bytes_left == 0)


@routine
def _read_segment_table(data: View[u8], position: int, roots: Span[i64]) -> tuple[int, int, int]:
    """The bytes that the table serves, its precision, and the next position, which is -1 if bad."""
    segments, position = get_gamma(data, position)
    precision = peek(data, position) & 15
    position = read_table(data, position + 4, roots)
    return segments * SEGMENT, precision, position if precision >= MIN_PRECISION else -1


@entry
def decode_by_segment(data: View[u8], out: Span[u8], scratch: Span[u8]) -> int:
    states, roots, entries = stack(u32, MAX_LANES), stack(i64, 256), stack(u32, 256)
    states = states[: _read_states(data, states)]
    if len(states) == 0 or len(scratch) < SLOT_BYTES:
        return 0
    data, done, position = data[1 + 4 * len(states) :], 0, 0
    while done < len(out):  # the words start where the tables end
        span, _, position = _read_segment_table(data, position, roots)
        if position < 0:
            return 0
        done += span
    rest = data[(position + 7) >> 3 :]

    size, done, position = len(rest) >> 1, 0, 0
    while done < len(out):
        span, precision, position = _read_segment_table(data, position, roots)
        if size < 0 or position < 0 or not scale_table(roots, precision, entries):
            return 0
        part, words = out[done:][:span], recast(rest, u16)[:size]
        if precision <= QUICK_PRECISION:
            list_words(entries, recast(scratch, u32))
            slots = Slots(precision, recast(scratch, u32), scratch[:0])
            size = pop_rows(part, part, False, slots, states, words)
        else:
            list_owners(entries, scratch)
            slots = Slots(precision, entries, scratch)
            size = pop_rows(part, part, False, slots, states, words)
        done += span
    return _is_restored(states, 2 * size + (len(rest) & 1))


@routine
def _read_context_tables(data: View[u8], firsts: View[u8], precision: int, words: Span[u32]) -> int:
    """Returns the size of the tables in bytes, or -1."""
    used, reached = stack(i64, 256), stack(i64, 256)
    roots, entries = stack(i64, 256), stack(u32, 256)
    position = read_table(data, 0, used)
    fill(reached, 0)
    for lane in range(len(firsts)):
        reached[firsts[lane]] = 1
    for context in range(256):
        if position >= 0 and used[context]:
            position = read_table(data, position, roots)
            if position < 0 or not scale_table(roots, precision, entries):
                return -1
            list_words(entries, words[context << precision :])
            for symbol in range(256):
                reached[symbol] |= roots[symbol]
    # Only the last byte of the content can be a context without a table. It gets zeros, so that
    # bad data never finds stale memory.
    missing = 0
    for context in range(256):
        if (reached[context] or not context) and not used[context]:
            if missing:
                return -1
            missing += 1
            fill(words[context << precision :][: 1 << precision], 0)
    return (position + 7) >> 3 if position >= 0 else -1


@entry
def decode_by_context(data: View[u8], out: Span[u8], tables: Span[u32], rows: Span[u8]) -> int:
    """The last two are scratch."""
    states = stack(u32, MAX_LANES)
    lanes = _read_states(data, states)
    if lanes == 0 or len(data) < 2 + 5 * lanes:
        return 0
    precision, firsts = data[1 + 4 * lanes], data[2 + 4 * lanes :][:lanes]
    if (
        not MIN_PRECISION <= precision <= QUICK_PRECISION
        or len(tables) < CONTEXT_SLOTS
        or len(rows) < len(out) + ROW_SLACK
    ):
        return 0
    data = data[2 + 5 * lanes :]
    tables_size = _read_context_tables(data, firsts, precision, tables)
    if tables_size < 0:
        return 0
    fill(rows[len(out) :][:ROW_SLACK], 0)
    copy(rows, firsts)
    symbols, rest = rows[lanes:][: len(out)], data[tables_size:]
    slots = Slots(precision, tables, rows[:0])
    size = pop_rows(symbols, rows, True, slots, states[:lanes], recast(rest, u16))
    if not _is_restored(states[:lanes], 2 * size + (len(rest) & 1)):
        return 0
    rows_to_stripes(symbols, out, lanes)
    return 1
