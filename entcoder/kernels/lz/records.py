"""Codes a short record after a dictionary, as one segment under the dictionary's fixed codes.

The caller keeps scratch space in which the dictionary lies ready, just before the record's place.
"""

from typing import Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import bit_length, shift_right
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.bit_fields import get_gamma, peek, put, put_gamma
from entcoder.kernels.lz.expand import expand
from entcoder.kernels.lz.fields import split_fields
from entcoder.kernels.lz.layout import (
    BUCKETS,
    FARTHEST,
    FIELD_BYTES,
    FIELDS,
    FIRST_FAR,
    HISTORY,
    LENGTH_ESCAPE,
    LITERALS,
    LONG_PARTS,
    LOW_BYTES,
    MIDDLE_BYTES,
    MORE_LENGTH,
    MORE_RUN,
    RUN_ESCAPE,
    SHORTEST,
    TOKENS,
    field,
)
from entcoder.kernels.matches.search import PADDING, RECORD_EFFORT, SPARE_SEQUENCES, find

LONGEST_RECORD: Final = 1 << 14
LONGEST_CODEWORD: Final = 12  # so that four fit one word
_SHORT_CODEWORD = 9
_CODEWORD_MASK = (1 << LONGEST_CODEWORD) - 1
_LIST_CELLS = HISTORY + LONGEST_RECORD // SHORTEST + SPARE_SEQUENCES + 64
_SPARE = 1024  # bytes after the content, for the padding and for copies in whole vectors
_CONTENT_ROOM = LONGEST_RECORD + _SPARE
#: Scratch space has the dictionary, then this much, a copy of the search's memory, and a payload.
RECORD_ROOM: Final = _CONTENT_ROOM + FIELD_BYTES + _CONTENT_ROOM + 12 * _LIST_CELLS
PAYLOAD_ROOM: Final = 2 * LONGEST_RECORD + 16


@entry
def encode_record(
    record: View[u8],
    start: int,
    begun: View[u32],
    codes: View[u16],
    scratch: Span[u8],
    counts: Span[i64],
) -> int:
    """Returns the size of the payload, which is left in the last PAYLOAD_ROOM of `scratch`.

    `start` is the dictionary's size, and `begun` a search that has passed over it. Each field has
    256 `codes`: a codeword above four bits of length. `counts`, if given, gains the fields' bytes.
    """
    size, sizes = start + len(record), stack(i64, FIELDS)
    copy(scratch[start:], record)
    fill(scratch[size:][:PADDING], 0)
    fields = scratch[start + _CONTENT_ROOM :]
    cells = recast(fields[FIELD_BYTES + _CONTENT_ROOM :], u32)
    runs, lengths, distances = cells[:_LIST_CELLS], cells[_LIST_CELLS:], cells[2 * _LIST_CELLS :]
    memory = cells[3 * _LIST_CELLS :][: len(begun)]
    copy(memory, begun)
    fill(distances[:HISTORY], 1)
    data = scratch[: size + PADDING]
    count = find(data, size, RECORD_EFFORT, memory, runs, lengths, distances[HISTORY:])
    split_fields(data[start:size], runs, lengths, distances, count, fields, sizes)

    out = scratch[len(scratch) - PAYLOAD_ROOM :]
    out[0] = 0
    position = put_gamma(out, 0, count + 1)
    for which in range(FIELDS):
        values = field(fields, which)[: sizes[which]]
        position = _write(values, codes[256 * which :], out, position)
        for index in range(len(values) if len(counts) else 0):
            counts[256 * which + values[index]] += 1
    return (put_gamma(out, position, 1) + 7) >> 3  # a last 1 bit shows where the literals end


@inline
def _write(values: View[u8], codes: View[u16], out: Span[u8], position: int) -> int:
    """Four codewords are joined for each store."""
    for first in range(0, len(values), 4):
        bits = width = 0
        for index in range(first, min(first + 4, len(values))):
            code = codes[values[index]]
            bits, width = bits | ((code >> 4) << width), width + (code & 15)
        position = put(out, position, bits, width)
    return position


@entry
def decode_record(
    data: View[u8], start: int, tables: View[u16], scratch: Span[u8], out: Span[u8]
) -> int:
    """Fill `out`, and say whether `data` made sense.

    Each field has a table of what any LONGEST_CODEWORD bits start with: a byte above its length.
    """
    fields, sizes = scratch[start + _CONTENT_ROOM :], stack(i64, FIELDS)
    count, position = get_gamma(data, 0)
    if len(data) == 0 or count - 1 > len(out) // SHORTEST:
        return 0
    end = 8 * (len(data) - 1) + bit_length(data[len(data) - 1]) - 1
    fill(sizes, 0)
    sizes[TOKENS] = sizes[BUCKETS] = count - 1
    for which in range(LITERALS):
        values = field(fields, which)[: sizes[which]]
        position = _read(data, position, 1 << 62, tables[which << LONGEST_CODEWORD :], values)[0]
        _count_what_follows(which, values, sizes)
    literals = field(fields, LITERALS)[: len(out)]
    table = tables[LITERALS << LONGEST_CODEWORD :]
    position, sizes[LITERALS] = _read(data, position, end, table, literals)

    history, content = stack(u32, HISTORY), scratch[: start + len(out) + _SPARE]
    fill(history, 1)
    if position != end or expand(fields, sizes, history, content, start) != start + len(out):
        return 0
    copy(out, content[start:][: len(out)])
    return int(data[len(data) - 1] != 0)


@routine
def _read(
    data: View[u8], position: int, end: int, table: View[u16], values: Span[u8]
) -> tuple[int, int]:
    """Decode until `values` is full or the bits reach `end`. Returns the position and the count."""
    count, roomy = 0, min(end, 8 * len(data) - 64) - 4 * LONGEST_CODEWORD
    while count + 4 <= len(values) and position <= roomy:
        bits = shift_right(recast(data[position >> 3 :], i64)[0], position & 7)
        for index in range(4):
            found = _look_up(table, bits)
            values[count + index] = found >> 8
            bits, position = shift_right(bits, found & 63), position + (found & 63)
        count += 4
    while count < len(values) and position < end:
        found = _look_up(table, peek(data, position))
        values[count], count, position = found >> 8, count + 1, position + (found & 63)
    return position, count


@inline
def _look_up(table: View[u16], bits: int) -> int:
    """Most codewords are short, and for them the start of the table does, which stays in cache."""
    found = table[bits & ((1 << _SHORT_CODEWORD) - 1)]
    return found if (found & 63) <= _SHORT_CODEWORD else table[bits & _CODEWORD_MASK]


@inline
def _count_what_follows(which: int, values: View[u8], sizes: Span[i64]) -> None:
    """A field's size is not stored, since the fields before it say how many bytes they want."""
    if which == TOKENS:
        sizes[MORE_RUN] = _count_from(values, 255, RUN_ESCAPE << 5)
        sizes[MORE_LENGTH] = _count_from(values, 31, LENGTH_ESCAPE)
    elif which == BUCKETS:
        sizes[LOW_BYTES] = _count_from(values, 255, HISTORY)
        sizes[MIDDLE_BYTES] = _count_from(values, 255, FIRST_FAR)
        sizes[LONG_PARTS] = 3 * _count_from(values, 255, FARTHEST)
    elif which in (MORE_RUN, MORE_LENGTH):
        sizes[LONG_PARTS] += 3 * _count_from(values, 255, 255)


@routine
def _count_from(values: View[u8], mask: int, least: int) -> int:
    count = 0
    for index in range(len(values)):
        count += (values[index] & mask) >= least
    return count
