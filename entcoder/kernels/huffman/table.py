"""Code lengths as stored at the start of a segment.

A table lists the byte values that occur in runs, each value with its length as a step from the
previous one. It ends when the lengths form a complete code, so no other code can be written.
"""

from entcoder.compiler.decorators import routine
from entcoder.compiler.integers import trailing_zeros
from entcoder.compiler.spans import Span, View, u8
from entcoder.kernels.bit_fields import get_gamma, peek, put, put_gamma

MAX_LENGTH = 31  # a segment would need over 5 million bytes for a longer optimal code
MAX_TABLE_BYTES = 1280  # 256 steps of at most 33 bits, the runs, and room for a last word
_FIRST_LENGTH = 6


@routine
def write_table(symbols: View[u8], lengths: View[u8], out: Span[u8]) -> int:
    """Write ascending `symbols` and their lengths. Returns the size in bytes."""
    position = put(out, 0, 0, 1)  # this segment is coded, not stored
    previous, first, expected = _FIRST_LENGTH, 0, 0
    while first < len(symbols):
        last = first
        while last + 1 < len(symbols) and symbols[last + 1] == symbols[last] + 1:
            last += 1
        position = put_gamma(out, position, symbols[first] - expected + 1)
        position = put_gamma(out, position, last - first + 1)
        for index in range(first, last + 1):
            step = lengths[index] - previous
            folded = (2 * step) ^ (step >> 63)
            zeros = folded >> 1
            position = put(out, position, (2 * (folded & 1) + 1) << zeros, zeros + 2)
            previous = lengths[index]
        first, expected = last + 1, symbols[last] + 2
    return (position + 7) >> 3


@routine
def read_table(data: View[u8], symbols: Span[u8], lengths: Span[u8]) -> tuple[int, int]:
    """Returns the number of symbols, which is 0 for a bad table, and the size in bytes."""
    position, previous, count, symbol = 1, _FIRST_LENGTH, 0, 0
    unused = 1 << MAX_LENGTH  # of the code space
    while unused > 0:
        gap, position = get_gamma(data, position)
        run, position = get_gamma(data, position)
        symbol += gap - 1
        if symbol + run > 256:
            return 0, 0
        for _ in range(run):
            bits = peek(data, position)
            zeros = min(trailing_zeros(bits), 48)
            previous += zeros ^ -((bits >> (zeros + 1)) & 1)
            position += zeros + 2
            if not 0 <= previous <= MAX_LENGTH:
                return 0, 0
            symbols[count], lengths[count] = symbol, previous
            unused -= 1 << (MAX_LENGTH - previous)
            count, symbol = count + 1, symbol + 1
        symbol += 1
    size = (position + 7) >> 3
    return (count if unused == 0 and size <= len(data) else 0), size
