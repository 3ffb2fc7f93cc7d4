"""The maximal information coefficient: Reshef et al. (2011), and MICe from Reshef et al. (2016)."""

import math
from dataclasses import dataclass

import numpy as np

from entcoder import native
from entcoder.aliases import Integers, Reals
from entcoder.measures.arguments import (
    Samples,
    as_array,
    as_reals,
    check_choice,
    check_lengths,
    check_shapes,
    shifted_reals,
)

# With the default alpha and c, a million points reach all three limits.
# Time grows as cells × clumps², memory as their product.
MOST_POINTS = 1_000_000
_MOST_CELLS = 4_000
_MOST_CLUMPS = 30_000

_ROUNDING = 1e-12  # a finer grid must win by more than this


@dataclass(frozen=True)
class MicResult:
    """The coefficient, and the grid that scores it. A value at a cut lies in the bin above."""

    value: float
    x_cuts: tuple[float, ...] = ()
    y_cuts: tuple[float, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        """The number of bins along x and along y."""
        return len(self.x_cuts) + 1, len(self.y_cuts) + 1

    def __float__(self) -> float:
        return self.value


class Axis:
    """A variable's points, sorted. A partition of them is its edges: 0, then each part's end."""

    def __init__(self, samples: Samples, name: str) -> None:
        keys = shifted_reals(samples, name)
        self.order = np.argsort(keys)
        keys, self.sorted = keys[self.order], as_reals(samples, name)[self.order]
        #: The partition into runs of equal values.
        self.ties = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])

    def cuts(self, positions: Integers) -> tuple[float, ...]:
        """The values halfway across these boundaries."""
        below, above = self.sorted[positions - 1], self.sorted[positions]
        middle = below / 2 + above / 2
        return tuple(np.where(middle > below, middle, above).tolist())

    def parts(self, edges: Integers) -> Integers:
        """The part that each point lies in, in the points' original order."""
        parts = np.empty(len(self.order), np.int64)
        parts[self.order] = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        return parts


def equipartition(groups: Integers, parts: int) -> Integers:
    """Join whole groups into at most `parts` parts of about one size."""
    edges = np.empty(len(groups), np.int64)
    return edges[: native.maximal.equipartition(groups, min(parts, int(groups[-1])), edges) + 1]


def mic(
    x: Samples, y: Samples, *, estimator: str = "approx", alpha: float = 0.6, c: float = 15
) -> MicResult:
    """The highest normalised mutual information of any grid with up to n ** alpha cells.

    One axis is cut into equal parts, and the other is searched, over `c` candidate cuts a column.
    "approx" is the original search. "e" searches only the coarser axis, and is less biased.
    """
    check_choice("estimator", estimator, ("approx", "e"))
    if not 0 < alpha <= 1:
        raise ValueError(f"alpha is {alpha}; it must be above 0, and at most 1")
    if not 1 <= c < math.inf:
        raise ValueError(f"c is {c}; it must be at least 1, and finite")
    check_shapes(x, y)
    xs, ys = as_array(x, "x"), as_array(y, "y")
    check_lengths(xs, ys)
    c = min(float(c), len(xs))  # there are never more cuts than points
    cells = _most_cells(len(xs), alpha, c)

    sizes = np.arange(len(xs) + 1, dtype=np.float64)
    n_log_n = sizes * np.log2(np.maximum(sizes, 1))
    x_axis, y_axis = Axis(xs, "x"), Axis(ys, "y")
    best = MicResult(0.0)
    for rows in range(2, cells // 2 + 1):
        clumps = int(c * (cells // rows))
        for searched, fixed in (x_axis, y_axis), (y_axis, x_axis):
            columns = cells // rows
            if estimator == "e":  # a square grid has no coarser axis, and is searched along y
                columns = min(columns, rows - (searched is x_axis))
            row_edges = equipartition(fixed.ties, rows)
            row_of = fixed.parts(row_edges)[searched.order]
            found = _best_columns(searched, row_of, clumps, columns, n_log_n, best.value)
            if found:
                score, positions = found
                cuts = searched.cuts(positions), fixed.cuts(row_edges[1:-1])
                best = MicResult(score, *(cuts if searched is x_axis else cuts[::-1]))
            if best.value >= 1 - _ROUNDING:
                return best
    return best


def _most_cells(points: int, alpha: float, c: float) -> int:
    cells = max(4, int(points**alpha))
    if not 2 <= points <= MOST_POINTS:
        raise ValueError(f"MIC takes from 2 to {MOST_POINTS:,} points, not {points:,}")
    if cells > _MOST_CELLS:
        raise ValueError(f"MIC's limit is {_MOST_CELLS:,} cells, not {cells:,}; lower alpha")
    if min(c * (cells // 2), points) > _MOST_CLUMPS:
        raise ValueError(f"MIC's limit is {_MOST_CLUMPS:,} candidate cuts; lower c or alpha")
    return cells


def _best_columns(
    axis: Axis, row_of: Integers, clumps: int, columns: int, n_log_n: Reals, to_beat: float
) -> tuple[float, Integers] | None:
    """The best score of 2 to `columns` columns and the positions of their cuts, if it is better."""
    rows = int(row_of.max()) + 1
    edges = np.empty_like(axis.ties)
    edges = edges[: native.maximal.clump(axis.ties, row_of, edges) + 1]
    if len(edges) - 1 > clumps:
        edges = equipartition(edges, clumps)
    columns = min(columns, len(edges) - 1)
    if rows < 2 or columns < 2:
        return None

    before = np.zeros((rows, len(edges)), np.int64)
    native.maximal.accumulate(edges, row_of, before)
    costs = np.empty(len(edges) + native.maximal.LANES)  # the kernel reads whole vectors
    least = np.zeros((columns, len(costs)))
    native.maximal.optimize(edges, before, n_log_n, costs, np.zeros(columns, np.int64), least)

    bits = least[:, len(edges) - 1] / len(row_of)  # H(row | column), from one column up
    scores = (bits[0] - bits[1:]) / np.log2(np.minimum(np.arange(2, columns + 1), rows))
    if scores.max() <= to_beat + _ROUNDING:
        return None
    coarsest = int(np.argmax(scores >= scores.max() - _ROUNDING))
    cuts = np.empty(coarsest + 1, np.int64)
    native.maximal.trace(edges, before, n_log_n, costs, least, cuts)
    return min(1.0, float(scores[coarsest])), cuts[cuts > 0]
