"""The plain bits that say where each value lies within its bin. Its token names the bin."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import divide, popcount, shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, i64, recast, u8
from entcoder.compiler.vectors import astype, load, store, to_bits
from entcoder.kernels.bit_fields import append, peek

WIDTHS = 256  # a table of bins has each one's base, and from here each one's bits
FEW = 4  # tokens that are not direct are few if they are at most one in so many
_QUICK_BITS = 56  # what one unaligned word always holds
_RUN = 4  # offsets that are read from one such word
_SHORT_BITS = 11  # up to this mean width, a run of offsets mostly fits the word
_PAIR_BITS = 24  # likewise for two
_TILE = 64


@inline
def _direct_tokens(bins: View[i64], origin: int) -> tuple[int, int]:
    """The first, and how many. They are a run, in which each one's value is `origin` more."""
    first = count = 0
    for token in range(WIDTHS):
        if bins[token] == origin + token and not bins[WIDTHS + token] and token == first + count:
            count += 1
        elif not count:
            first = token + 1
    return first, count


@inline
def _indirect(tokens: View[u8], first: int, count: int) -> int:
    """A bit for each token of a tile that is not direct. In a short tile, none counts as direct."""
    if len(tokens) < _TILE:
        return (1 << len(tokens)) - 1
    return to_bits(load(tokens, 0, _TILE) - first > count - 1) if count else -1


@entry
def write_offsets(
    values: View[i64], tokens: View[u8], bins: View[i64], origin: int, out: Span[u8]
) -> None:
    (first, direct), position, waiting = _direct_tokens(bins, origin), 0, 0
    for start in range(0, len(values), _TILE):
        marks = _indirect(tokens[start:], first, direct)
        while marks:
            index, marks = start + trailing_zeros(marks), marks & (marks - 1)
            offset, bits = values[index] - bins[tokens[index]], bins[WIDTHS + tokens[index]]
            if bits > _QUICK_BITS:
                position, waiting = append(out, position, waiting, offset & 0xFFFFFFFF, 32)
                offset, bits = offset >> 32, bits - 32
            position, waiting = append(out, position, waiting, offset, bits)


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
    data: View[u8], tokens: View[u8], bins: View[i64], origin: int, values: Span[i64]
) -> int:
    """Returns the number of bits read."""
    (first, direct), position, widest, spent = _direct_tokens(bins, origin), 0, 0, 0
    for token in range(WIDTHS):
        widest = max(widest, bins[WIDTHS + token])
    last_safe = 8 * (len(data) - 8) - _TILE * widest
    while len(tokens):
        start, marks, done = position, _indirect(tokens, first, direct), min(len(tokens), _TILE)
        if done == _TILE and FEW * popcount(marks) <= _TILE:
            for index in range(0, _TILE, 4):
                store(values, index, astype(load(tokens, index, 4), i64) + origin)
        elif done < _TILE or position > last_safe:
            marks = shift_right(-1, _TILE - done)
        else:
            # A tile's offsets are likely to be about as long as those of the one before.
            if spent <= _SHORT_BITS:
                position, done = _read_runs(data, position, tokens, bins, values, _RUN)
            elif spent <= _PAIR_BITS:
                position, done = _read_runs(data, position, tokens, bins, values, 2)
            else:
                position, done = _read_runs(data, position, tokens, bins, values, 1)
            marks, done = (1 << done, done + 1) if done < _TILE else (0, done)
        while marks:
            index, marks = trailing_zeros(marks), marks & (marks - 1)
            base, bits = bins[tokens[index]], bins[WIDTHS + tokens[index]]
            values[index], position = base + _offset_at(data, position, bits), position + bits
        tokens, values, spent = tokens[done:], values[done:], divide(position - start, done)
    return position
