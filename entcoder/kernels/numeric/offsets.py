"""The plain bits that say where each value lies within its bin. Its token names the bin."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, divide, popcount, shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, i64, recast, u8
from entcoder.compiler.vectors import load, to_bits
from entcoder.kernels.bit_fields import peek

WIDTHS = 256  # a table of bins has each one's base, and from here each one's bits
FEW = 4  # offsets are few if at most one value in so many has one
_QUICK_BITS = 56  # what one unaligned word always holds
_RUN = 4  # offsets that mostly fit such a word, if their mean is at most _SHORT_BITS
_SHORT_BITS = 11
_PAIR_BITS = 24  # likewise for two
_TILE = 64


@entry
def write_offsets(
    values: View[i64],
    tokens: View[u8],
    bins: View[i64],
    total_bits: int,
    out: Span[u8],
) -> None:
    """If they are short, several mostly go out with one store."""
    are_short = total_bits <= _SHORT_BITS * len(values)
    start = held = pending = index = 0
    while index < len(values):
        word, size, taken = 0, _QUICK_BITS + 1, _RUN
        if are_short and index + _RUN <= len(values):
            size = 0
            for other in range(_RUN):
                token = tokens[index + other]
                word |= (values[index + other] - bins[token]) << (size & 63)
                size += bins[WIDTHS + token]
        if size > _QUICK_BITS:
            word, size, taken = values[index] - bins[tokens[index]], bins[WIDTHS + tokens[index]], 1
            if size > _QUICK_BITS:
                recast(out[start:], i64)[0] = pending | (word << held)
                pending, word = (word >> (32 - held)) & ((1 << held) - 1), word >> 32
                start, size = start + 4, size - 32
        pending, held, index = pending | (word << held), held + size, index + taken
        recast(out[start:], i64)[0] = pending
        start, pending, held = start + (held >> 3), shift_right(pending, held & 56), held & 7


@inline
def _offset_at(data: View[u8], position: int, bits: int) -> int:
    word = peek(data, position)
    if bits > _QUICK_BITS:
        word = (word & 0xFFFFFFFF) | (peek(data, position + 32) << 32)
    return word & ((1 << bits) - 1)


@inline
def _read_runs(
    data: View[u8], position: int, tokens: View[u8], bins: View[i64], values: Span[i64], run: int
) -> tuple[int, int]:
    """A tile, with one load for each `run` offsets, until one that they do not fit.

    Returns the next position, and the number of values read.
    """
    for first in range(0, _TILE, run):
        word, size = shift_right(recast(data[position >> 3 :], i64)[0], position & 7), 0
        for index in range(run):
            base, bits = bins[tokens[first + index]], bins[WIDTHS + tokens[first + index]]
            values[first + index] = base + (word & ((1 << bits) - 1))
            word, size = shift_right(word, bits), size + bits
        if size > _QUICK_BITS:
            return position, first
        position += size
    return position, _TILE


@entry
def read_offsets(
    data: View[u8], tokens: View[u8], bins: View[i64], exact: int, values: Span[i64]
) -> int:
    """The first `exact` bins have no offsets. Returns the number of bits read."""
    position = widest = spent = 0
    for token in range(WIDTHS):
        widest = max(widest, bins[WIDTHS + token])
    last_safe = 8 * (len(data) - 8) - _TILE * widest
    while len(tokens):
        start, done, marks = position, 0, 1
        if len(tokens) >= _TILE:
            marks = to_bits(load(tokens, 0, _TILE) >= exact) if exact < WIDTHS else 0
            # A tile's offsets are likely to be about as long as those of the one before.
            if FEW * popcount(marks) <= _TILE:
                for index in range(_TILE):
                    values[index] = bins[tokens[index]]
                done = _TILE
            else:
                if position <= last_safe and spent <= _SHORT_BITS:
                    position, done = _read_runs(data, position, tokens, bins, values, _RUN)
                elif position <= last_safe and spent <= _PAIR_BITS:
                    position, done = _read_runs(data, position, tokens, bins, values, 2)
                elif position <= last_safe:
                    position, done = _read_runs(data, position, tokens, bins, values, 1)
                marks = (1 << done) if done < _TILE else 0
        done = max(done, bit_length(marks))
        while marks:
            index, marks = trailing_zeros(marks), marks & (marks - 1)
            base, bits = bins[tokens[index]], bins[WIDTHS + tokens[index]]
            values[index], position = base + _offset_at(data, position, bits), position + bits
        tokens, values = tokens[done:], values[done:]
        spent = divide(position - start, done)
    return position
