"""Models that are tables. A table's row holds where each symbol's interval starts, then 2**24.

`index` names each symbol's row, and is empty if there is just one.
"""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, i32, i64, u32
from entcoder.kernels.intervals.coder import SLOTS, pop


@entry
def find_in_tables(
    symbols: View[i32],
    edges: View[i32],
    alphabet: int,
    index: View[i32],
    low: int,
    starts: Span[i32],
    ends: Span[i32],
) -> None:
    for place in range(len(symbols)):
        cell = (index[place] * (alphabet + 1) if len(index) else 0) + symbols[place] - low
        starts[place], ends[place] = edges[cell], edges[cell + 1]


@entry
def decode_with_tables(
    symbols: Span[i32],
    edges: View[i32],
    alphabet: int,
    index: View[i32],
    low: int,
    cursor: Span[i64],
    words: View[u32],
) -> None:
    state, other, size = cursor[0], cursor[1], cursor[2]
    for place in range(len(symbols)):
        row = edges[index[place] * (alphabet + 1) if len(index) else 0 :]
        slot, symbol, span = state & (SLOTS - 1), 0, alphabet
        while span > 1:  # a binary search whose branches do not depend on the data
            half = span >> 1
            symbol, span = symbol + (half & ((row[symbol + half] - slot - 1) >> 63)), span - half
        symbols[place] = low + symbol
        state, size = pop(state, size, row[symbol], row[symbol + 1], words)
        state, other = other, state
    cursor[0], cursor[1], cursor[2] = state, other, size
