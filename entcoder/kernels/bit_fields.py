"""Small fields in a stream of bits, lowest bit first. Tables are stored this way.

A position counts bits. Reads past the end give zeros, so a caller checks its position once, last.
"""

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import bit_length, shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, i64, recast, u8


@routine
def _short_word(data: View[u8], start: int) -> int:
    word = 0
    for index in range(start, len(data)):
        word |= data[index] << (8 * (index - start))
    return word


@inline
def word_at(data: View[u8], start: int) -> int:
    """The eight bytes from `start` as a little-endian word."""
    if start + 8 <= len(data):
        return recast(data[start:], i64)[0]
    return _short_word(data, start)


@inline
def peek(data: View[u8], position: int) -> int:
    """At least 57 bits from `position` on."""
    return shift_right(word_at(data, position >> 3), position & 7)


@inline
def put(out: Span[u8], position: int, value: int, width: int) -> int:
    """Append up to 56 bits, zeroing what follows in the next eight bytes. Returns the position."""
    start, used = position >> 3, position & 7
    recast(out[start:], i64)[0] = (out[start] & ((1 << used) - 1)) | (value << used)
    return position + width


@inline
def append(out: Span[u8], position: int, waiting: int, value: int, width: int) -> tuple[int, int]:
    """Like `put`, but quicker in a loop: the caller holds the bits of the unfinished byte."""
    used = position & 7
    waiting |= value << used
    recast(out[position >> 3 :], i64)[0] = waiting
    return position + width, shift_right(waiting, (used + width) & 56)


@inline
def to_gamma(number: int) -> tuple[int, int]:
    """The field and its width. A number of k + 1 bits is k zeros, a one, then its k low bits."""
    extra = bit_length(number) - 1
    return (2 * (number ^ (1 << extra)) + 1) << extra, 2 * extra + 1


@inline
def from_gamma(bits: int) -> tuple[int, int]:
    """The number that `bits` start with, and its width. Nonsense reads as 2**28 or more."""
    extra = trailing_zeros(bits | (1 << 28))
    return (1 << extra) | ((bits >> (extra + 1)) & ((1 << extra) - 1)), 2 * extra + 1


@inline
def put_gamma(out: Span[u8], position: int, number: int) -> int:
    field, width = to_gamma(number)
    return put(out, position, field, width)


@inline
def get_gamma(data: View[u8], position: int) -> tuple[int, int]:
    """The number and the next position."""
    number, width = from_gamma(peek(data, position))
    return number, position + width


@entry
def put_number(out: Span[u8], position: int, number: int) -> int:
    """Seven bits a byte, lowest first. Here a position counts bytes. Returns the next one."""
    while shift_right(number, 7):
        out[position], position, number = number | 128, position + 1, shift_right(number, 7)
    out[position] = number
    return position + 1


@inline
def to_zigzag(number: int) -> int:
    """0, -1, 1, -2 and so on become 0, 1, 2, 3, so that a number near 0 needs few bits."""
    return (number << 1) ^ (number >> 63)


@inline
def from_zigzag(folded: int) -> int:
    return shift_right(folded, 1) ^ -(folded & 1)
