"""The joint counts of two sequences of small integers."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, i64


@entry
def count_pairs(
    x: View[i64], x_low: int, y: View[i64], y_low: int, width: int, table: Span[i64]
) -> None:
    """Add to `table`, which has a row for each x from `x_low` on and covers every pair."""
    for index in range(len(x)):
        table[(x[index] - x_low) * width + y[index] - y_low] += 1
