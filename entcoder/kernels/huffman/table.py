"""Code lengths as stored at the start of a segment.

A table lists the byte values that occur in runs, each value with its length as a step from the
previous one. It ends when the lengths form a complete code, so no other code can be written.
"""

from entcoder.compiler.decorators import routine
from entcoder.compiler.integers import shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, fill, i64, stack, u8
from entcoder.kernels.bit_fields import append, from_gamma, peek, to_gamma

MAX_LENGTH = 31  # a segment would need over 5 million bytes for a longer optimal code
MAX_TABLE_BYTES = 1280  # 256 steps of at most 33 bits, the runs, and room for a last word
_FIRST_LENGTH = 6
_PEEKED = 57  # bits


@routine
def write_table(symbols: View[u8], lengths: View[u8], out: Span[u8]) -> int:
    """Write ascending `symbols` and their lengths. Returns the size in bytes.

    Runs are short and irregular, so no loop here depends on where they end.
    """
    firsts, runs = stack(i64, 257), 1
    firsts[0] = 0
    for index in range(1, len(symbols)):
        firsts[runs] = index
        runs += symbols[index] != symbols[index - 1] + 1
    firsts[runs] = len(symbols)

    # The fields that open a run go before its first length.
    openings, widths, expected = stack(i64, 256), stack(u8, 256), 0
    fill(openings[: len(symbols)], 0)
    fill(widths, 0)
    for run in range(runs):
        first, size = firsts[run], firsts[run + 1] - firsts[run]
        gap, gap_width = to_gamma(symbols[first] - expected + 1)
        count, count_width = to_gamma(size)
        openings[first], widths[first] = gap | (count << gap_width), gap_width + count_width
        expected = symbols[first] + size + 1

    position, waiting, previous = 1, 0, _FIRST_LENGTH  # a 0 bit says that the segment is coded
    for index in range(len(symbols)):
        step, previous = lengths[index] - previous, lengths[index]
        down = step >> 63
        zeros = step ^ down
        field = openings[index] | ((1 - 2 * down) << (zeros + widths[index]))
        position, waiting = append(out, position, waiting, field, widths[index] + zeros + 2)
    return (position + 7) >> 3


@routine
def read_table(data: View[u8], symbols: Span[u8], lengths: Span[u8]) -> tuple[int, int]:
    """Returns the number of symbols, which is 0 for a bad table, and the size in bytes."""
    position, previous, count, symbol = 1, _FIRST_LENGTH, 0, 0
    unused = 1 << MAX_LENGTH  # of the code space
    while unused > 0:
        bits, end = peek(data, position), position + _PEEKED
        gap, gap_width = from_gamma(bits)
        run, run_width = from_gamma(shift_right(bits, gap_width))
        symbol += gap - 1
        if symbol + run > 256:
            return 0, 0
        bits, position = shift_right(bits, gap_width + run_width), position + gap_width + run_width
        for _ in range(run):
            zeros = trailing_zeros(bits)
            if position + zeros + 2 > end:  # a load for each length would double the time
                bits, end = peek(data, position), position + _PEEKED
                zeros = min(trailing_zeros(bits), 48)
            bits = shift_right(bits, zeros)
            previous += zeros ^ -((bits >> 1) & 1)
            bits, position = shift_right(bits, 2), position + zeros + 2
            if not 0 <= previous <= MAX_LENGTH:
                return 0, 0
            symbols[count], lengths[count] = symbol, previous
            unused -= (1 << MAX_LENGTH) >> previous
            count, symbol = count + 1, symbol + 1
        symbol += 1
    size = (position + 7) >> 3
    return (count if unused == 0 and size <= len(data) else 0), size
