"""The search behind MIC: with the rows of a grid fixed, find the columns that tell most about them.

After the supplement to Reshef et al. (2011). Points are in order along an axis, and a partition of
them is its `edges`: 0, then the position after each part.
"""

import math
from typing import Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.spans import Span, View, f64, fill, i64, stack
from entcoder.compiler.vectors import Vector, load, part, splat, store, where

_MIXED = -1
LANES: Final = 16  # several registers, so that no comparison waits for the one before


@entry
def equipartition(groups: View[i64], parts: int, edges: Span[i64]) -> int:
    """Join whole groups into at most `parts` parts of about one size, and say how many."""
    points = groups[len(groups) - 1]
    made, start = 0, 0
    edges[0] = 0
    for group in range(1, len(groups) - 1):
        # Cut if the next group's middle lies past a fair share of the points that are left.
        if (groups[group] + groups[group + 1] - 2 * start) * (parts - made) >= 2 * (points - start):
            made += 1
            start = groups[group]
            edges[made] = start
    edges[made + 1] = points
    return made + 1


@entry
def clump(ties: View[i64], row_of: View[i64], edges: Span[i64]) -> int:
    """Join neighbours in one row, since no best cut falls between them, and count the clumps.

    Tied points cannot be parted, so ties that span several rows make a clump of their own.
    """
    made, previous = 0, _MIXED
    for tie in range(len(ties) - 1):
        row = row_of[ties[tie]]
        for point in range(ties[tie] + 1, ties[tie + 1]):
            if row_of[point] != row:
                row = _MIXED
        edges[made] = ties[tie]
        made += (row != previous) | (row == _MIXED)  # no branch, which noise would mispredict
        previous = row
    edges[made] = len(row_of)
    return made


@entry
def accumulate(edges: View[i64], row_of: View[i64], before: Span[i64]) -> None:
    """Set before[row, edge], which starts as zeros, to the row's points left of that edge."""
    for edge in range(1, len(edges)):
        for point in range(edges[edge - 1], edges[edge]):
            before[row_of[point] * len(edges) + edge] += 1
    for row in range(0, len(before), len(edges)):
        for edge in range(1, len(edges)):
            before[row + edge] += before[row + edge - 1]


@entry
def optimize(
    edges: View[i64],
    before: View[i64],
    n_log_n: View[f64],
    costs: Span[f64],
    earliest: Span[i64],
    least: Span[f64],
) -> None:
    """Set least[level, end] to the cheapest split of the clumps up to `end` in level + 1 columns.

    A column's cost is the bits that it takes to name its points' rows. `earliest` has an element
    a level. `costs` and each level of `least` have LANES more than `edges`. All start as zeros.
    """
    stride = len(costs)
    fill(costs, math.inf)  # lanes that run past `end` never win
    for end in range(1, len(edges)):
        _column_costs(edges, before, n_log_n, end, costs)
        least[end] = costs[0]
        for level in range(1, len(earliest)):
            fewer, start = least[(level - 1) * stride :], earliest[level]
            least[level * stride + end] = _least_sum(fewer, costs, start, end)
            # Splitting a column never adds cost. So a start that does no better than
            # starting at `end` has lost for every later end too.
            while start < end and fewer[start] + costs[start] >= fewer[end]:
                start += 1
            earliest[level] = start


@entry
def trace(
    edges: View[i64],
    before: View[i64],
    n_log_n: View[f64],
    costs: Span[f64],
    least: View[f64],
    cuts: Span[i64],
) -> None:
    """Walk back through `optimize`'s table for the best len(cuts) cuts. An unused one is 0."""
    end = len(edges) - 1
    for level in range(len(cuts) - 1, -1, -1):
        _column_costs(edges, before, n_log_n, end, costs)
        fewer, best = least[level * len(costs) :], 0
        for start in range(1, end):
            if fewer[start] + costs[start] < fewer[best] + costs[best]:
                best = start
        cuts[level] = edges[best]
        end = best


@routine
def _column_costs(
    edges: View[i64], before: View[i64], n_log_n: View[f64], end: int, costs: Span[f64]
) -> None:
    """The cost of the column from each start to `end`: n log n, less the same for each row."""
    points = edges[end]
    for start in range(end):
        costs[start] = n_log_n[points - edges[start]]
    for row in range(0, len(before), len(edges)):
        points = before[row + end]
        for start in range(end):
            costs[start] -= n_log_n[points - before[row + start]]


@inline
def _least_sum(first: View[f64], second: View[f64], start: int, end: int) -> float:
    low = splat(math.inf, f64, LANES)
    for index in range(start, end, LANES):
        low = _lesser(low, load(first, index, LANES) + load(second, index, LANES))
    half = _lesser(part(low, 0, 8), part(low, 8, 8))
    lanes = stack(f64, 4)
    store(lanes, 0, _lesser(part(half, 0, 4), part(half, 4, 4)))
    return min(min(lanes[0], lanes[1]), min(lanes[2], lanes[3]))


@inline
def _lesser(a: Vector, b: Vector) -> Vector:
    """One instruction, where `minimum` spends three on NaNs that cannot occur."""
    return where(a < b, a, b)
