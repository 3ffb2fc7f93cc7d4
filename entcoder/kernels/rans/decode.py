"""Checks a block's tables, and decodes it. Each entry returns whether the data made sense."""

from typing import Final

from entcoder.compiler.decorators import entry, routine
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import get_gamma, peek
from entcoder.kernels.rans.rows import MAX_LANES, SEGMENT, PopJob, pop_rows
from entcoder.kernels.rans.slots import Slots, fits_words, list_owners, list_words
from entcoder.kernels.rans.stripes import rows_to_stripes
from entcoder.kernels.rans.table import (
    LOWEST_STATE,
    MAX_PRECISION,
    MIN_PRECISION,
    QUICK_PRECISION,
    read_table,
    scale_table,
)

_BATCH = 1 << 14  # bytes of rows that are decoded and then moved, while they are in the cache
_OVERRUN = 32  # words that listing a table may write past its end
#: The sizes of scratch space, which holds each lane's place and then the tables.
SLOT_BYTES: Final = (1 << MAX_PRECISION) + 4 * (MAX_LANES + _OVERRUN)
CONTEXT_WORDS: Final = (256 << QUICK_PRECISION) + MAX_LANES + _OVERRUN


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
def decode_by_segment(data: View[u8], out: Span[u8], room: Span[u8]) -> int:
    states, roots, scratch = stack(u32, MAX_LANES), stack(i64, 256), recast(room, u32)
    symbols, entries = stack(u8, 256), stack(u32, 256)
    states = states[: _read_states(data, states)]
    if len(states) == 0 or len(room) < SLOT_BYTES:
        return 0
    data, done = data[1 + 4 * len(states) :], 0
    span = precision = position = 0
    while done < len(out):  # the words start where the tables end
        span, precision, position = _read_segment_table(data, position, roots)
        if position < 0:
            return 0
        done += span
    rest, has_several = data[(position + 7) >> 3 :], done > span

    words, table = recast(rest, u16), scratch[MAX_LANES:]
    height, done, position = len(words), 0, 0
    while done < len(out):
        if has_several:  # or else the only table is still at hand
            span, precision, position = _read_segment_table(data, position, roots)
        if height < 0 or position < 0:
            return 0
        present, part = (
            symbols[: scale_table(roots, precision, symbols, entries)],
            out[done:][:span],
        )
        if len(present) == 0:
            return 0
        if fits_words(present, entries, precision):
            list_words(present, entries, table)
            slots = Slots(precision, False, table, recast(table, u8))
            height = pop_rows(PopJob(part, part, False, slots, words, scratch), states, height)
        else:
            list_owners(present, entries, recast(table, u8))
            slots = Slots(precision, True, entries, recast(table, u8))
            height = pop_rows(PopJob(part, part, False, slots, words, scratch), states, height)
        done += span
    return _is_restored(states, 2 * height + (len(rest) & 1))


@routine
def _read_context_tables(data: View[u8], firsts: View[u8], precision: int, words: Span[u32]) -> int:
    """Returns the size of the tables in bytes, or -1."""
    used, reached = stack(i64, 256), stack(u8, 256)
    roots, symbols, entries = stack(i64, 256), stack(u8, 256), stack(u32, 256)
    position = read_table(data, 0, used)
    fill(reached, 0)
    reached[0] = 1
    for lane in range(len(firsts)):
        reached[firsts[lane]] = 1
    for context in range(256):
        if position >= 0 and used[context]:
            position = read_table(data, position, roots)
            present = symbols[: scale_table(roots, precision, symbols, entries)]
            if len(present) == 0:
                return -1
            list_words(present, entries, words[context << precision :])
            for index in range(len(present)):
                reached[present[index]] = 1
    # Only the last byte of the content can be a context without a table. It gets zeros, so that
    # bad data never finds stale memory.
    missing = 0
    for context in range(256):
        if reached[context] and not used[context]:
            if missing:
                return -1
            missing += 1
            fill(words[context << precision :][: 1 << precision], 0)
    return (position + 7) >> 3 if position >= 0 else -1


@entry
def decode_by_context(data: View[u8], out: Span[u8], scratch: Span[u32]) -> int:
    states = stack(u32, MAX_LANES)
    lanes = _read_states(data, states)
    if lanes == 0 or len(data) < 2 + 5 * lanes or len(scratch) < CONTEXT_WORDS:
        return 0
    rows = stack(u8, 16576)  # the row before a batch, the batch, and room for vectors to overrun
    fill(rows, 0)
    copy(rows, data[2 + 4 * lanes :][:lanes])
    precision, data, table = data[1 + 4 * lanes], data[2 + 5 * lanes :], scratch[MAX_LANES:]
    if not MIN_PRECISION <= precision <= QUICK_PRECISION:
        return 0
    tables_size = _read_context_tables(data, rows[:lanes], precision, table)
    if tables_size < 0:
        return 0
    slots, words = Slots(precision, False, table, rows), recast(data[tables_size:], u16)
    height = len(words)
    for done in range(0, len(out), _BATCH):
        batch = rows[lanes:][: min(_BATCH, len(out) - done)]
        height = pop_rows(PopJob(batch, rows, True, slots, words, scratch), states[:lanes], height)
        if height < 0:
            return 0
        rows_to_stripes(batch, done // lanes, out, lanes)
        copy(rows, rows[_BATCH:][:lanes])
    return _is_restored(states[:lanes], 2 * height + ((len(data) - tables_size) & 1))
