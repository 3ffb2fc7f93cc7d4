"""Decodes a run of short codewords with one lookup, to the bytes that they stand for."""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, View, copy, i32, i64, u8
from entcoder.compiler.vectors import load, store
from entcoder.kernels.prefix.bits import PIECE_BITS, WINDOW_BITS, refill, start_reading

RUN_BITS: Final = 12  # four lookups fit one refill
RUN_BYTES: Final = 16  # a run's bytes, then their number in the last


@entry
def tabulate_runs(
    pieces: View[i64],
    firsts: View[i32],
    text: View[u8],
    starts: View[i64],
    ends: View[i64],
    lengths: Span[u8],
    runs: Span[u8],
) -> None:
    """For each value of the next 12 bits: the whole codewords in them, and their total length.

    Piece n stands for `text[starts[n]:ends[n]]`. If that is empty, it is in no run.
    """
    for window in range(1 << RUN_BITS):
        run, spent, size = runs[RUN_BYTES * window :], 0, 0
        while True:
            rest = (window << spent) & ((1 << RUN_BITS) - 1)
            piece = firsts[rest << (WINDOW_BITS - RUN_BITS)]
            length, spelling = pieces[piece] & 63, text[starts[piece] : ends[piece]]
            if not 0 < length <= RUN_BITS - spent or not 0 < len(spelling) < RUN_BYTES - size:
                break
            if (pieces[piece] >> (6 + PIECE_BITS - length)) != (rest >> (RUN_BITS - length)):
                break  # the code is incomplete, and has no codeword here
            copy(run[size:], spelling)
            spent, size = spent + length, size + len(spelling)
        lengths[window], run[RUN_BYTES - 1] = spent, size


@inline
def decode_runs(
    data: View[u8], position: int, lengths: View[u8], runs: View[u8], out: Span[u8], written: int
) -> tuple[int, int]:
    """Decode until a lookup gives no codeword, or an end is near. Returns both new positions.

    It never fills `out`, nor takes the last byte of `data`, with its padding.
    """
    bits, count, ahead = start_reading(data, position)
    length = 1
    while length and ahead + 8 <= len(data) and written + 4 * RUN_BYTES <= len(out):
        bits, count, ahead = refill(data, bits, count, ahead)
        for _ in range(4):
            window = shift_right(bits, 64 - RUN_BITS)
            length = lengths[window]
            store(out, written, load(runs, RUN_BYTES * window, RUN_BYTES))
            written += runs[RUN_BYTES * window + RUN_BYTES - 1]
            bits, count = bits << length, count - length
    return 8 * ahead - count, written
