"""Codes a block as segments, in which each field is stored, Huffman-coded or coded as a block."""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i64, recast, stack, u8, u32
from entcoder.compiler.vectors import load, store
from entcoder.kernels.bit_fields import put_number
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
    LOW_BYTES,
    MIDDLE_BYTES,
    MOST_SEQUENCES,
    field,
)
from entcoder.kernels.matches.probe import unmatched_share
from entcoder.kernels.matches.search import begin, covered, find, memory_cells
from entcoder.kernels.survey import ideal_bits, information_bits

_PART_LOG = 16  # a field gets a new code after 2**16 bytes, which literals often reach
_PART = 1 << _PART_LOG
_STORED, _HUFFMAN, _NESTED = range(3)  # the forms of a part
_CODER_BYTES = 2 * _PART + SCRATCH_SLACK
#: The output is this much longer than the block. Half of it is for a part that is being coded.
OUT_SLACK: Final = 1024
_LIST_CELLS = HISTORY + MOST_SEQUENCES + 64
TOTALS: Final = 2 * FIELDS
_WORTH_A_TABLE = 20  # bytes in a part
_NOISE_SAMPLE, _BITS_TO_STORE = 2048, 7.88
_WORTH_NESTING = 1 << 14  # bytes in a block
#: A part is tried nested if matches leave little of so many of its bytes. The greater the effort,
#: the more they may leave.
_PROBE_BYTES, _UNMATCHED_FOR_EFFORT = 1024 + 32, 0.15
_NESTED_EFFORT = 2


@entry
def scratch_size(size: int, effort: int) -> int:
    """The bytes that encoding needs; or decoding, with an effort of 0."""
    if effort == 0:
        return _CODER_BYTES + 2 * FIELD_BYTES + size + _PART
    nested = _own_bytes(_PART, _NESTED_EFFORT) + _PART if size > _WORTH_NESTING else 0
    return _own_bytes(size, effort) + nested


@inline
def _own_bytes(size: int, effort: int) -> int:
    return 4 * (3 * _LIST_CELLS + memory_cells(size, effort)) + _CODER_BYTES + FIELD_BYTES + size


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
    Parts are nested only if `scratch` has room to spare for that.
    """
    cells, sizes = recast(scratch, u32), stack(i64, FIELDS)
    runs, lengths, distances = cells[:MOST_SEQUENCES], cells[_LIST_CELLS:], cells[2 * _LIST_CELLS :]
    memory = cells[3 * _LIST_CELLS :][: memory_cells(size, effort)]
    spare = scratch[_own_bytes(size, effort) :]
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
        present, position = out[position:], position + 1
        present[0] = 0
        for which in range(FIELDS):
            if sizes[which] == 0:
                continue
            present[0] |= 1 << which
            for first in range(0, sizes[which] + 1, _PART):
                part = field(fields, which)[first : sizes[which]][:_PART]
                if position + len(part) + OUT_SLACK // 2 > len(out):
                    return len(out)
                row = totals[2 * which :]
                position += _encode_part(part, which, effort, out[position:], scratch, spare, row)
        start = end
    return position


@inline
def _encode_part(
    part: View[u8],
    which: int,
    effort: int,
    out: Span[u8],
    scratch: Span[u8],
    spare: Span[u8],
    totals: Span[i64],
) -> int:
    """Each form must be clearly smaller than the one before, which is quicker to read."""
    ledger, start = stack(i64, LEDGER_ROW), put_number(out, 0, 4 * len(part))
    form, size, bits, entropy = _STORED, len(part), 8 * len(part), 8 * len(part)
    if len(part) >= _WORTH_A_TABLE and not (which >= LOW_BYTES and _is_noise(part)):
        coded = encode_huffman(part, _PART_LOG, out[start:], ledger, scratch)
        entropy = information_bits(ledger[:256])
        if coded < size - (size >> 6):
            form, size, bits = _HUFFMAN, coded, ledger[256]
    if len(spare) and which not in (LOW_BYTES, MIDDLE_BYTES) and _is_regular(part, effort):
        coded = _encode_nested(part, spare)
        if coded < size - size // 10:
            form, start = _NESTED, put_number(out, start, coded)
            size, bits = coded, 8 * coded
            copy(out[start:], spare[:size])
    if form == _STORED:
        copy(out[start:], part)
    out[0] += form
    totals[0], totals[1] = totals[0] + bits, totals[1] + min(entropy, bits)
    return start + size


@inline
def _is_noise(part: View[u8]) -> bool:
    """Whether a sample shows that a code would gain next to nothing, once its table is paid for."""
    sample, table_bits = part, 2 * min(len(part), 256)
    if len(part) > 2 * _NOISE_SAMPLE:
        sample = windows = stack(u8, _NOISE_SAMPLE)
        for window in range(_NOISE_SAMPLE // 16):
            fraction = (window * 0x9E37) & 0xFFFF  # by the golden ratio, in step with no period
            store(windows, 16 * window, load(part, (fraction * (len(part) - 16)) >> 16, 16))
    return ideal_bits(sample) / len(sample) + table_bits / len(part) > _BITS_TO_STORE


@inline
def _is_regular(part: View[u8], effort: int) -> bool:
    last = len(part) - _PROBE_BYTES
    return last >= 0 and unmatched_share(part[last:]) < effort * _UNMATCHED_FOR_EFFORT


@inline
def _encode_nested(part: View[u8], spare: Span[u8]) -> int:
    """Regular content, such as a counter, has fields that repeat in their turn.

    The payload is left at the start of `spare`.
    """
    scratch = spare[_PART:][: _own_bytes(len(part), _NESTED_EFFORT)]
    return encode(part, 0, len(part), _NESTED_EFFORT, scratch, spare[:_PART], stack(i64, TOTALS))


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
def decode(data: View[u8], out: Span[u8], at: int, scratch: Span[u8], may_nest: int) -> int:
    """Fill `out` from `at` on, and say whether `data` was exactly its segments."""
    fields, scratch = scratch[: FIELD_BYTES + len(out)], scratch[FIELD_BYTES + len(out) :]
    sizes, history = stack(i64, FIELDS), stack(u32, HISTORY)
    fill(history, 1)
    position = 0
    while at < len(out):
        if position == len(data):
            return 0
        present, position = data[position], position + 1
        for which in range(FIELDS):
            most = MOST_SEQUENCES * (LONG_BYTES if which == LONG_PARTS else 1)
            room = field(fields, which)[: len(out) - at if which == LITERALS else most]
            sizes[which], count = 0, _PART * ((present >> which) & 1)
            while count == _PART:
                header, position = _get_number(data, position)
                part, count = room[sizes[which] :], header >> 2
                if not 0 <= count <= min(len(part), _PART):
                    return 0
                size = _decode_part(data[position:], header & 3, part[:count], scratch, may_nest)
                if size < 0:
                    return 0
                position, sizes[which] = position + size, sizes[which] + count
        before, at = at, expand(fields, sizes, history, out, at)
        if at <= before:
            return 0
    return int(position == len(data))


@inline
def _decode_part(
    data: View[u8], form: int, part: Span[u8], scratch: Span[u8], may_nest: int
) -> int:
    """The bytes read, or -1."""
    if form == _STORED:
        copy(part, data[: len(part)])
        return len(part) if len(part) <= len(data) else -1
    if form == _HUFFMAN and len(part):
        return decode_huffman(data, part, scratch[:_CODER_BYTES])
    size, start = _get_number(data, 0)
    if form != _NESTED or not may_nest or not 0 < size <= len(data) - start:
        return -1
    return start + size if decode(data[start:][:size], part, 0, scratch, 0) else -1
