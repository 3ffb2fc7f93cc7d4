"""Codewords to integers of `width` bytes.

Each codeword's place depends on the one before, so speed is set by the chain of one shift, one
table load and another shift. Short codes take a run of codewords with each load. Long ones load
only the length, and fetch the output off the chain. What neither table settles is searched for.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, shift_right
from entcoder.compiler.spans import Span, View, i32, i64, recast, u8
from entcoder.kernels.prefix.bits import (
    PIECE_BITS,
    WINDOW_BITS,
    Search,
    find,
    refill,
    start_reading,
)
from entcoder.kernels.prefix.runs import decode_runs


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
    while True:
        if len(runs):
            position, written = decode_runs(data, position, lengths, runs, out, written)
        else:
            tables = lengths, bases, outputs
            position, written = _decode_by_length(data, position, tables, width, out, written)
        output, length = find(search, data, position)
        if length == 0 or position + length > end or written + 8 > len(out):
            cursor[0] = position
            return written
        recast(out[written:], i64)[0] = output
        position, written = position + length, written + width


@inline
def _decode_by_length(
    data: View[u8],
    position: int,
    tables: tuple[View[u8], View[i32], View[i64]],
    width: int,
    out: Span[u8],
    written: int,
) -> tuple[int, int]:
    """Like `decode_runs`, with one codeword for each lookup."""
    lengths, bases, outputs = tables
    spare, length = 64 - bit_length(len(lengths) - 1), 1
    bits, count, ahead = start_reading(data, position)
    while length and ahead + 8 <= len(data) and written + 16 <= len(out):
        bits, count, ahead = refill(data, bits, count, ahead)
        for _ in range(2):
            window = shift_right(bits, spare)
            length = lengths[window]
            codeword = shift_right(bits, 1) >> (63 - length)
            recast(out[written:], i64)[0] = outputs[bases[window] + codeword]
            written += width if length else 0
            bits, count = bits << length, count - length
    return 8 * ahead - count, written
