"""Counts integers, and pairs of them, in tables with a counter for each.

The integers may be the caller's array, which another thread can change after its range was found.
So each is read once, and clamped to the table.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, i64


@entry
def count(ids: View[i64], low: int, counts: Span[i64]) -> None:
    """Add to `counts`, which has a counter for each id from `low` on."""
    for index in range(len(ids)):
        counts[_offset(ids[index], low, len(counts))] += 1


@entry
def count_pairs(
    x: View[i64], x_low: int, y: View[i64], y_low: int, width: int, table: Span[i64]
) -> None:
    """Add to `table`, which has a row of `width` for each x from `x_low` on."""
    height = len(table) // width
    for index in range(len(x)):
        table[_offset(x[index], x_low, height) * width + _offset(y[index], y_low, width)] += 1


@inline
def _offset(value: int, low: int, size: int) -> int:
    return min(max(value, low), low + (size - 1)) - low
