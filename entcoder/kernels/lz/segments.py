"""Codes a block as segments, in which each field has a code of its own."""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u32
from entcoder.kernels.huffman.decode import decode as decode_huffman
from entcoder.kernels.huffman.encode import LEDGER_ROW
from entcoder.kernels.huffman.encode import encode as encode_huffman
from entcoder.kernels.huffman.tree import SCRATCH_SLACK
from entcoder.kernels.lz.expand import expand
from entcoder.kernels.lz.fields import split_fields
from entcoder.kernels.lz.layout import (
    FIELD_BYTES,
    FIELDS,
    HISTORY,
    LITERALS,
    LONG_BYTES,
    LONG_PARTS,
    MOST_SEQUENCES,
    field,
)
from entcoder.kernels.matches.search import begin, covered, find, memory_cells
from entcoder.kernels.rans.decode import decode_by_segment
from entcoder.kernels.rans.encode import encode_by_segment
from entcoder.kernels.survey import information_bits

_PART_LOG = 16  # a field gets a new code after 2**16 bytes, which only the literals can reach
_PART = 1 << _PART_LOG
_STORED, _HUFFMAN, _RANS = range(3)  # the forms of a field
_CODER_BYTES = 2 * _PART + SCRATCH_SLACK
#: The output is this much longer than the block. Half of it is for a field that is being coded.
OUT_SLACK: Final = 1024
_LIST_CELLS = HISTORY + MOST_SEQUENCES + 64


@entry
def scratch_size(size: int, effort: int) -> int:
    """The bytes that encoding needs; or decoding, with an effort of 0."""
    searching = 4 * (3 * _LIST_CELLS + memory_cells(size, effort)) if effort else 0
    return searching + _CODER_BYTES + FIELD_BYTES + size


@entry
def encode(
    data: View[u8],
    start: int,
    size: int,
    effort: int,
    scratch: Span[u8],
    out: Span[u8],
    totals: Span[i64],
) -> int:
    """Code data[start:size]. Returns the bytes written, or len(out) if they would not fit.

    `totals` gains a row for each field: its bits when coded, and its entropy in bits.
    """
    cells, sizes = recast(scratch, u32), stack(i64, FIELDS)
    runs, lengths, distances = cells[:MOST_SEQUENCES], cells[_LIST_CELLS:], cells[2 * _LIST_CELLS :]
    memory = cells[3 * _LIST_CELLS :][: memory_cells(size, effort)]
    scratch = scratch[4 * (3 * _LIST_CELLS + len(memory)) :]
    scratch, fields = scratch[:_CODER_BYTES], scratch[_CODER_BYTES:]
    begin(data, start, effort, memory)
    fill(distances[:HISTORY], 1)
    position = 0
    while start < size:
        count = find(data, size, effort, memory, runs, lengths, distances[HISTORY:])
        end = covered(size, memory)
        split_fields(data[start:end], runs, lengths, distances, count, fields, sizes)
        copy(distances, distances[count : count + HISTORY])
        for which in range(FIELDS):
            if position + sizes[which] + OUT_SLACK // 2 > len(out):
                return len(out)
            values = field(fields, which)[: sizes[which]]
            position += _encode_field(values, out[position:], scratch, totals[2 * which :])
        start = end
    return position


@inline
def _encode_field(values: View[u8], out: Span[u8], scratch: Span[u8], totals: Span[i64]) -> int:
    """Of the three forms, stored is the quickest to read, and rANS the slowest."""
    ledger, start = stack(i64, LEDGER_ROW), _put_number(out, 4 * len(values) + _HUFFMAN)
    position, bits, entropy = start, 0, 0
    for first in range(0, len(values), _PART):
        position += encode_huffman(
            values[first:][:_PART], _PART_LOG, out[position:], ledger, scratch
        )
        bits, entropy = bits + ledger[256], entropy + information_bits(ledger[:256])
    if position - start >= len(values) - (len(values) >> 6):
        out[0] += _STORED - _HUFFMAN
        copy(out[start:], values)
        position, bits = start + len(values), 8 * len(values)
    elif bits - entropy > bits // 5 + 1600 and len(values) <= _PART:
        # Very regular content would pay a whole bit for each byte that is all but certain.
        overhead = stack(i64, 1)
        size = encode_by_segment(values, scratch, ledger[:256], stack(u32, 256), overhead)
        if start + size + 4 < position:
            out[0] += _RANS - _HUFFMAN
            start += _put_number(out[start:], size)
            copy(out[start:], scratch[:size])
            position, bits = start + size, 8 * (size - overhead[0])
    totals[0], totals[1] = totals[0] + bits, totals[1] + min(entropy, bits)
    return position


@inline
def _put_number(out: Span[u8], number: int) -> int:
    """Seven bits a byte, the lowest first. Returns the size."""
    size = 1
    while number >= 128:
        out[size - 1], number, size = number | 128, number >> 7, size + 1
    out[size - 1] = number
    return size


@inline
def _get_number(data: View[u8], position: int) -> tuple[int, int]:
    """The number, or -1, and the position after it."""
    number = 0
    for index in range(min(4, len(data) - position)):
        number |= (data[position + index] & 127) << (7 * index)
        if data[position + index] < 128:
            return number, position + index + 1
    return -1, position


@entry
def decode(data: View[u8], out: Span[u8], at: int, scratch: Span[u8]) -> int:
    """Fill `out` from `at` on, and say whether `data` was exactly its segments."""
    scratch, fields = scratch[:_CODER_BYTES], scratch[_CODER_BYTES:]
    sizes, history = stack(i64, FIELDS), stack(u32, HISTORY)
    fill(history, 1)
    position = 0
    while at < len(out):
        for which in range(FIELDS):
            header, position = _get_number(data, position)
            most = MOST_SEQUENCES * (LONG_BYTES if which == LONG_PARTS else 1)
            sizes[which] = header >> 2
            if not 0 <= sizes[which] <= (len(out) - at if which == LITERALS else most):
                return 0
            values = field(fields, which)[: sizes[which]]
            size = _decode_field(data[position:], header & 3, values, scratch)
            if size < 0:
                return 0
            position += size
        before, at = at, expand(fields, sizes, history, out, at)
        if at <= before:
            return 0
    return int(position == len(data))


@inline
def _decode_field(data: View[u8], form: int, values: Span[u8], scratch: Span[u8]) -> int:
    """The bytes read, or -1."""
    if form == _STORED:
        copy(values, data[: len(values)])
        return len(values) if len(values) <= len(data) else -1
    if form != _HUFFMAN:
        size, start = _get_number(data, 0)
        if form != _RANS or len(values) == 0 or not 0 < size <= len(data) - start:
            return -1
        return start + size if decode_by_segment(data[start:][:size], values, scratch) else -1
    position = 0
    for first in range(0, len(values), _PART):
        size = decode_huffman(data[position:], values[first:][:_PART], scratch)
        if size < 0:
            return -1
        position += size
    return position
