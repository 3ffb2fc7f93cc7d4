"""Checks a block's tables, and decodes it. Each entry returns whether the data made sense."""

from entcoder.kernels.base.jit import entry, inline, routine
from entcoder.kernels.base.spans import Span, View, copy, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import get_gamma, peek
from entcoder.kernels.rans.rows import MAX_LANES, SEGMENT, list_slots, pop_rows
from entcoder.kernels.rans.stripes import rows_to_stripes
from entcoder.kernels.rans.table import (
    LOWEST_STATE,
    MAX_PRECISION,
    MIN_PRECISION,
    read_table,
    scale_table,
)


@routine
def _read_states(data: View[u8], states: Span[u32]) -> int:
    """Returns the number of lanes, or 0."""
    lanes = data[0] if len(data) else 0
    if (lanes != 16 and lanes != 32 and lanes != 64) or len(data) < 2 + 4 * lanes:
        return 0
    copy(states, recast(data[len(data) - 4 * lanes :], u32))
    return lanes


@inline
def _words(data: View[u8], position: int, lanes: int) -> tuple[View[u16], int]:
    """The stack that lies between the tables and the states, and its size, which is -1 if bad."""
    rest = data[position + 7 >> 3 :]
    size = len(rest) - 4 * lanes
    return recast(rest, u16), -1 if size < 0 or size & 1 else size >> 1


@routine
def _is_restored(states: View[u32], words_left: int) -> int:
    """A whole stream leaves the coder as the encoder first had it."""
    for lane in range(len(states)):
        if states[lane] != LOWEST_STATE:
            return 0
    return int(words_left == 0)


@routine
def _read_segment_table(data: View[u8], position: int, roots: Span[i64]) -> tuple[int, int, int]:
    """The bytes that the table serves, its precision, and the next position, which is -1 if bad."""
    segments, position = get_gamma(data, position)
    precision = peek(data, position) & 15
    position = read_table(data, position + 4, roots)
    return segments * SEGMENT, precision, position if precision >= MIN_PRECISION else -1


@entry
def decode_by_segment(data: View[u8], out: Span[u8], owners: Span[u8]) -> int:
    """`owners` is scratch."""
    states, roots, entries = stack(u32, MAX_LANES), stack(i64, 256), stack(u32, 256)
    states = states[: _read_states(data, states)]
    if len(states) == 0 or len(owners) < (1 << MAX_PRECISION) + 32:
        return 0
    done, position = 0, 8
    while done < len(out):  # the words start where the tables end
        span, _, position = _read_segment_table(data, position, roots)
        if position < 0:
            return 0
        done += span
    words, size = _words(data, position, len(states))

    done, position = 0, 8
    while done < len(out):
        span, precision, position = _read_segment_table(data, position, roots)
        if size < 0 or position < 0 or not scale_table(roots, precision, entries):
            return 0
        list_slots(entries, owners)
        part = out[done:][:span]
        size = pop_rows(part, part, False, (entries, owners, precision), states, words, size)
        done += span
    return _is_restored(states, size)


@entry
def decode_by_context(
    data: View[u8], out: Span[u8], entries: Span[u32], owners: Span[u8], rows: Span[u8]
) -> int:
    """The last three are scratch."""
    states, roots, used = stack(u32, MAX_LANES), stack(i64, 256), stack(i64, 256)
    lanes = _read_states(data, states)
    if lanes == 0 or not MIN_PRECISION <= data[1] <= MAX_PRECISION:
        return 0
    precision = data[1]
    if (
        len(owners) < (256 << precision) + 32
        or len(entries) < 1 << 16
        or len(rows) < len(out) + 192
    ):
        return 0
    position = read_table(data, 8 * (2 + lanes), used)
    for context in range(256):
        row = entries[256 * context :][:256]
        if position < 0:
            return 0
        if used[context]:
            position = read_table(data, position, roots)
            if position < 0 or not scale_table(roots, precision, row):
                return 0
            list_slots(row, owners[context << precision :])
        else:  # only bad data comes here, and it must not find stale memory
            fill(row, 0)
            fill(owners[context << precision :][: 1 << precision], 0)
    words, size = _words(data, position, lanes)
    if size < 0:
        return 0
    fill(rows[len(out) :][:192], 0)
    copy(rows, data[2 : 2 + lanes])
    symbols, tables = rows[lanes:][: len(out)], (entries, owners, precision)
    size = pop_rows(symbols, rows, True, tables, states[:lanes], words, size)
    if not _is_restored(states[:lanes], size):
        return 0
    rows_to_stripes(symbols, out, lanes)
    return 1
