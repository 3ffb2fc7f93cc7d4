"""Writes one codeword, or reads one."""

from typing import Final, NamedTuple

from entcoder.compiler.decorators import inline
from entcoder.compiler.integers import shift_right, swap_bytes
from entcoder.compiler.spans import Span, View, i32, i64, recast, u8
from entcoder.kernels.bit_fields import word_at

PIECE_BITS: Final = 56
WINDOW_BITS: Final = 15


@inline
def append(out: Span[u8], position: int, recent: int, piece: int) -> tuple[int, int]:
    """Write a piece, `bits << 6 | length`, and zeros for up to eight bytes.

    The low bits of `recent` are those written last. Returns it after the new position.
    """
    length = piece & 63
    recent = (recent << length) | (piece >> 6)
    recast(out[position >> 3 :], i64)[0] = swap_bytes(recent << (64 - (position & 7) - length))
    return position + length, recent


class Search(NamedTuple):
    """Groups of pieces, each in ascending order. Group 0 has the codewords' first pieces."""

    pieces: View[i64]  # `left-aligned bits << 6 | length`; a length of 57 says that more follows
    outputs: View[i64]  # what each piece decodes to, or else the group of what may follow it
    groups: View[i64]  # where each group starts
    firsts: View[i32]  # for each value of the next 15 bits, the first piece that may match


@inline
def find(search: Search, data: View[u8], position: int) -> tuple[int, int]:
    """The output and the length of the codeword at `position`; the length is 0 if there is none."""
    bits, spent = _peek(data, position), 0
    window = bits >> (PIECE_BITS - WINDOW_BITS)
    low, high = search.firsts[window], search.firsts[window + 1] + 1
    while True:
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if (search.pieces[middle] >> 6) <= bits else (low, middle)
        piece, output = search.pieces[low], search.outputs[low]
        length = min(piece & 63, PIECE_BITS)
        if ((piece >> 6) ^ bits) >> (PIECE_BITS - length):
            return 0, 0
        spent += length
        if (piece & 63) == length:
            return output, spent
        low, high = search.groups[output], search.groups[output + 1]
        bits = _peek(data, position + spent)


@inline
def _peek(data: View[u8], position: int) -> int:
    word = swap_bytes(word_at(data, position >> 3))
    return shift_right(word << (position & 7), 64 - PIECE_BITS)


@inline
def start_reading(data: View[u8], position: int) -> tuple[int, int, int]:
    """A word with the next bits at its top, how many those are, and the byte that follows them."""
    bits = swap_bytes(word_at(data, position >> 3)) << (position & 7)
    return bits, 56 - (position & 7), (position >> 3) + 7


@inline
def refill(data: View[u8], bits: int, count: int, ahead: int) -> tuple[int, int, int]:
    """The same three, with at least 56 bits. Eight bytes must lie ahead; the last is not taken."""
    bits |= shift_right(swap_bytes(recast(data[ahead:], i64)[0]), count)
    return bits, count | 56, ahead + ((63 - count) >> 3)
