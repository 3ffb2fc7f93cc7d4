"""Models that are tables of weights, each table over `size` symbols.

A table is a row of `size + 1` running sums. Its *edges*, where each symbol's interval starts,
follow from those, and are worked out as they are needed unless `edges` holds them all already.
`index` names each symbol's table, and is empty if there is just one.
"""

import math
from typing import Any, NamedTuple

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, f32, f64, i32, i64, u32
from entcoder.kernels.ans.coder import SLOTS, interval, pop


@inline
def _accumulate(weights: View[Any], size: int, sums: Span[f64]) -> int:
    """Returns whether each table is a distribution. The format fixes the order of the additions."""
    for table in range(len(weights) // size):
        row, running = weights[table * size :], sums[table * (size + 1) :]
        running[0] = total = least = 0.0
        for symbol in range(size):
            weight = row[symbol]
            least = least if least < weight else weight
            total += weight
            running[symbol + 1] = total
        if least < 0 or not 0 < total < math.inf:
            return 0
    return 1


@entry
def accumulate_float32(weights: View[f32], size: int, sums: Span[f64]) -> int:
    return _accumulate(weights, size, sums)


@entry
def accumulate_float64(weights: View[f64], size: int, sums: Span[f64]) -> int:
    return _accumulate(weights, size, sums)


@inline
def _scaled(sums: View[f64], size: int, symbol: int) -> int:
    """Each symbol has one slot, and its share of the rest."""
    return symbol + int(i32(sums[symbol] / sums[size] * (SLOTS - size)))


@entry
def tabulate_edges(sums: View[f64], size: int, edges: Span[i32]) -> None:
    for first in range(0, len(sums), size + 1):
        for symbol in range(size + 1):
            edges[first + symbol] = _scaled(sums[first:], size, symbol)


class _Table(NamedTuple):
    sums: View[f64]
    edges: View[i32]
    size: int
    is_tabulated: bool


@inline
def _table_at(place: int, sums: View[f64], edges: View[i32], size: int, index: View[i32]) -> _Table:
    first = index[place] * (size + 1) if len(index) else 0
    return _Table(sums[first:], edges[first:], size, len(edges) > 0)


@inline
def _edge(table: _Table, symbol: int) -> int:
    return table.edges[symbol] if table.is_tabulated else _scaled(table.sums, table.size, symbol)


@entry
def find_in_tables(
    symbols: View[i32],
    sums: View[f64],
    edges: View[i32],
    size: int,
    index: View[i32],
    low: int,
    intervals: Span[i64],
) -> None:
    for place in range(len(symbols)):
        table, symbol = _table_at(place, sums, edges, size, index), symbols[place] - low
        intervals[place] = interval(_edge(table, symbol), _edge(table, symbol + 1))


@entry
def decode_with_tables(
    symbols: Span[i32],
    sums: View[f64],
    edges: View[i32],
    size: int,
    index: View[i32],
    low: int,
    cursor: Span[i64],
    words: View[u32],
) -> None:
    state, other, height = cursor[0], cursor[1], cursor[2]
    for place in range(len(symbols)):
        table = _table_at(place, sums, edges, size, index)
        slot, symbol, span = state & (SLOTS - 1), 0, size
        while span > 1:  # a binary search whose branches do not depend on the data
            half = span >> 1
            symbol += half & ((_edge(table, symbol + half) - slot - 1) >> 63)
            span -= half
        symbols[place] = low + symbol
        state, height = pop(state, height, _edge(table, symbol), _edge(table, symbol + 1), words)
        state, other = other, state
    cursor[0], cursor[1], cursor[2] = state, other, height
