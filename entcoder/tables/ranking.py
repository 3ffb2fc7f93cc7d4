"""Dependence between the columns of a table, with what chance explains taken out.

In a sample, any two columns with many values seem to share information: a row id "explains"
everything. So each figure is set against what the same columns would score if unrelated.
"""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from entcoder.measures.arguments import Reals
from entcoder.measures.continuous import correlation
from entcoder.measures.joint import Contingency
from entcoder.measures.maximal import Axis, equipartition, mic
from entcoder.measures.samples import Numbered

ColumnType: TypeAlias = Literal["number", "date", "text", "identifier", "empty"]

_SHUFFLES = 40
_DEVIATIONS = 4  # how far above the shuffles' mean a score must be to count
_POINTS_A_CELL = 5
_MOST_BINS = 32
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Column:
    name: str
    type: ColumnType
    values: Reals  # NaN where missing; text is numbered by category

    @property
    def is_ordered(self) -> bool:
        return self.type in ("number", "date")

    @property
    def missing(self) -> int:
        return int(np.isnan(self.values).sum())


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    rows: int
    total_rows: int
    seed: int | None  # of the sample, if the rows are one
    notes: list[str]  # what was done to the file's content in reading it


@dataclass(frozen=True)
class Dependence:
    x: str
    y: str
    mutual_information: float
    nmi: float
    mic: float | None
    correlation: float | None
    rows: int
    dropped_rows: int
    x_type: ColumnType
    y_type: ColumnType


def dependence(x: Column, y: Column, *, bins: int | None = None, raw: bool = False) -> Dependence:
    """Every measure that applies, on the rows that have both values. `raw` ignores chance."""
    present = ~(np.isnan(x.values) | np.isnan(y.values))
    xs, ys, rows = x.values[present], y.values[present], int(present.sum())
    bits, share, coefficient, pearson = 0.0, 0.0, None, None
    if rows > 1 and (raw or "identifier" not in (x.type, y.type)):
        bins = bins or min(max(2, math.isqrt(rows // _POINTS_A_CELL)), _MOST_BINS)
        bits, share = _shared_information(
            _binned(xs, bins) if x.is_ordered else _categories(xs, raw),
            _binned(ys, bins) if y.is_ordered else _categories(ys, raw),
            raw,
        )
        if x.is_ordered and y.is_ordered:
            coefficient = mic(xs, ys).value
            if not (raw or share or coefficient > mic_of_noise(rows)):
                coefficient = 0.0
            if xs.min() < xs.max() and ys.min() < ys.max():
                pearson = correlation(xs, ys)
    dropped = len(present) - rows
    return Dependence(
        x.name, y.name, bits, share, coefficient, pearson, rows, dropped, x.type, y.type
    )


def mic_of_noise(points: int) -> float:
    """A ceiling on the MIC of unrelated variables: its mean plus four standard deviations.

    Both terms are fitted to simulations of 10 to 20,000 points, as shuffling would take too long.
    """
    return float(1.1 * points**-0.3 + _DEVIATIONS * 0.75 * points**-0.65)


def _binned(values: Reals, bins: int) -> Numbered:
    """Bins of equal count, which outliers and skew cannot empty."""
    axis = Axis(values, "a column")
    edges = axis.ties if len(axis.ties) - 1 <= bins else equipartition(axis.ties, bins)
    return Numbered(axis.parts(edges), len(edges) - 1)


def _categories(values: Reals, raw: bool) -> Numbered:
    """A value seen once predicts no other row, so all of those share a category."""
    _, ids, counts = np.unique(values, return_inverse=True, return_counts=True)
    if not raw:
        ids = np.where(counts > 1, np.cumsum(counts > 1), 0)[ids]
    return Numbered(ids, int(ids.max()) + 1)


def _shared_information(x: Numbered, y: Numbered, raw: bool) -> tuple[float, float]:
    """Mutual information, and its share of the smaller entropy."""
    table = Contingency.of(x, y)
    found, most = table.mutual_information(), min(table.entropies())
    chance, spread = (0.0, 0.0) if raw or not found else _shuffled_information(x, y)
    if found <= chance + _DEVIATIONS * spread + _ROUNDING:
        return 0.0, 0.0
    share = min(1.0, (found - chance) / (most - chance))
    return share * most, share


def _shuffled_information(x: Numbered, y: Numbered) -> tuple[float, float]:
    """The mean and deviation of mutual information among random pairings of the same values."""
    # Only the counts go in, so the order of rows and columns and the labels change nothing.
    margins = sorted(sorted(filter(None, variable.counts().tolist())) for variable in (x, y))
    first, second = (Numbered(np.repeat(np.arange(len(m)), m), len(m)) for m in margins)
    random, scores = np.random.default_rng(0), []
    for _ in range(_SHUFFLES):
        random.shuffle(second.ids)
        scores.append(Contingency.of(first, second).mutual_information())
    return float(np.mean(scores)), float(np.std(scores))
