"""Codewords to integers of `width` bytes.

Each codeword's place depends on the one before, so speed is set by the chain of one shift, one
table load and another shift. Short codes take several codewords with each load. Long ones load
only the length, and fetch the output off the chain. What neither table settles is searched for.
"""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, shift_right, swap_bytes
from entcoder.compiler.spans import Span, View, i32, i64, recast, stack, u8
from entcoder.compiler.vectors import load, store
from entcoder.kernels.bit_fields import word_at
from entcoder.kernels.prefix.bits import PIECE_BITS, WINDOW_BITS, Search, find

RUN_BITS: Final = 12  # four lookups fit one refill
RUN_BYTES: Final = 16  # a run's outputs, then their size in the last byte
_SLACK = 4 * RUN_BYTES


@entry
def tabulate_runs(
    pieces: View[i64],
    outputs: View[i64],
    groups: View[i64],
    firsts: View[i32],
    width: int,
    lengths: Span[u8],
    runs: Span[u8],
) -> None:
    """For each value of the next 12 bits: the whole codewords in them, and their total length."""
    search, data = Search(pieces, outputs, groups, firsts), stack(u8, 8)
    for window in range(1 << RUN_BITS):
        recast(data, i64)[0] = swap_bytes(window << (64 - RUN_BITS))
        spent = size = 0
        while size + width < RUN_BYTES:
            output, length = find(search, data, spent)
            if length == 0 or spent + length > RUN_BITS:
                break
            for byte in range(width):
                runs[RUN_BYTES * window + size + byte] = output >> (8 * byte)
            spent, size = spent + length, size + width
        lengths[window], runs[RUN_BYTES * window + RUN_BYTES - 1] = spent, size


@entry
def tabulate_lengths(
    pieces: View[i64], firsts: View[i32], lengths: Span[u8], bases: Span[i32]
) -> None:
    """For each value of the next few bits: the codeword's length, if they settle it, or else 0.

    Its number is then the base plus its bits. `pieces` is group 0 alone.
    """
    bits = bit_length(len(lengths) - 1)
    for window in range(len(lengths)):
        first = firsts[window << (WINDOW_BITS - bits)]
        length = pieces[first] & 63
        count, known = 1 << max(length - bits, 0), min(length, bits)
        settled = 2 * length <= PIECE_BITS and first + count <= len(pieces)
        place = first
        while settled and place < first + count:
            start = pieces[place] >> (6 + PIECE_BITS - known)
            settled = (pieces[place] & 63) == length and start == (window >> (bits - known))
            place += 1
        lengths[window] = length if settled else 0
        bases[window] = first - (pieces[first] >> (6 + PIECE_BITS - length)) if settled else 0


@entry
def decode(
    data: View[u8],
    end: int,
    pieces: View[i64],
    outputs: View[i64],
    groups: View[i64],
    firsts: View[i32],
    width: int,
    lengths: View[u8],
    runs: View[u8],
    bases: View[i32],
    out: Span[u8],
    cursor: Span[i64],
) -> int:
    """Decode from bit `cursor[0]`, which advances, and return the number of bytes written.

    Stops at bit `end`, at bits that are no codeword, or with fewer than 8 bytes left in `out`.
    """
    search, position, written = Search(pieces, outputs, groups, firsts), cursor[0], 0
    tables = lengths, runs, bases
    while True:
        position, written = _by_table(data, position, outputs, width, tables, out, written)
        output, length = find(search, data, position)
        if length == 0 or position + length > end or written + 8 > len(out):
            cursor[0] = position
            return written
        recast(out[written:], i64)[0] = output
        position, written = position + length, written + width


@inline
def _by_table(
    data: View[u8],
    position: int,
    outputs: View[i64],
    width: int,
    tables: tuple[View[u8], View[u8], View[i32]],
    out: Span[u8],
    written: int,
) -> tuple[int, int]:
    """Decode until a table gives a length of 0. It never takes the last byte, with its padding."""
    lengths, runs, bases = tables
    spare = 64 - bit_length(len(lengths) - 1)
    # `count` bits at the top of `bits` are unread, and byte `ahead` follows them.
    bits = swap_bytes(word_at(data, position >> 3)) << (position & 7)
    ahead, count, length = (position >> 3) + 7, 56 - (position & 7), 1
    while length and ahead + 8 <= len(data) and written + _SLACK <= len(out):
        bits |= shift_right(swap_bytes(recast(data[ahead:], i64)[0]), count)
        ahead, count = ahead + ((63 - count) >> 3), count | 56
        if len(runs):
            for _ in range(4):
                window = shift_right(bits, 64 - RUN_BITS)
                length = lengths[window]
                store(out, written, load(runs, RUN_BYTES * window, 16))
                written += runs[RUN_BYTES * window + RUN_BYTES - 1]
                bits, count = bits << length, count - length
        else:
            for _ in range(2):
                window = shift_right(bits, spare)
                length = lengths[window]
                codeword = shift_right(bits, 1) >> (63 - length)
                recast(out[written:], i64)[0] = outputs[bases[window] + codeword]
                written += width if length else 0
                bits, count = bits << length, count - length
    return 8 * ahead - count, written
