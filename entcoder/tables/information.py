"""The information that two columns share, with what chance explains taken out.

A fine grid follows a sharp relation but drowns a weak one in noise, and a coarse grid does the
opposite. So numbers are binned at several resolutions, and each grid is set against what unrelated
columns would score on it. Scores are values of the G statistic: 2 × rows × MI in nats.
"""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple, TypeAlias

import numpy as np

from entcoder.aliases import Integers, Reals
from entcoder.measures.joint import Contingency
from entcoder.measures.maximal import Axis, equipartition
from entcoder.measures.samples import SMALL_TABLE, Numbered
from entcoder.symbols.entropy import total_information
from entcoder.tables.columns import Column

_Margin: TypeAlias = tuple[int, ...]  # how many rows each of a column's bins has

_LUCK = 0.003  # the share of unrelated pairs that may pass, divided among a pair's tests
_SHUFFLES, _ROTATIONS = 40, 10
_STUDENT = 1.15  # widens the variance found from so few shuffles, as Student's t would
_NOISE_PENALTY = 2.5  # standard deviations; with this, weak Gaussian pairs get their true MI
_ROWS_A_CELL = 5  # on the finest grid
_MOST_BINS = 32
_DENSE = 10  # with this many rows expected in every cell, G follows the chi-squared law
_ROUNDING = 1e-9
_G_PER_BIT = 2 * math.log(2)


class SharedInformation(NamedTuple):
    bits: float = 0.0
    share: float = 0.0  # of the smaller entropy


class _Grid:
    """One way to bin a pair of columns, and its score."""

    def __init__(self, x: Numbered, y: Numbered) -> None:
        self.table = Contingency.of(x, y)
        self.g_per_bit = _G_PER_BIT * len(x)
        self.g = self.table.mutual_information() * self.g_per_bit
        self.entropy = min(self.table.entropies())
        self.x_counts, self.y_counts = x.counts(), y.counts()

    @property
    def chance(self) -> tuple[float, float]:
        """The mean and variance of G among unrelated columns."""
        # Only the counts go in, so the order of rows and columns and the labels change nothing.
        margins = (np.sort(counts[counts > 0]) for counts in (self.x_counts, self.y_counts))
        return _chance(*sorted(tuple(margin.tolist()) for margin in margins))

    def deviations(self) -> float:
        """How far G is above chance, on the scale of a standard normal variable."""
        mean, variance = self.chance
        # Two rare values that meet once can give a high G, so the most telling row is left out.
        counts, x, y = self.table
        lift = counts * counts.sum() / (self.x_counts[x] * self.y_counts[y])
        excess = self.g - 2 * math.log(lift.max()) - mean
        # Wilson and Hilferty: the cube root of a chi-squared variable is nearly normal.
        freedom = max(variance / 2, 1)
        spread = 2 / (9 * freedom)
        return (math.cbrt(1 + excess / freedom) - 1 + spread) / math.sqrt(spread)

    def merit(self) -> float:
        """G less chance and a penalty, so that a finer grid must earn its noise."""
        mean, variance = self.chance
        return self.g - mean - _NOISE_PENALTY * math.sqrt(variance)

    def shared(self, chance: float) -> SharedInformation:
        found, most = self.g - chance, self.entropy * self.g_per_bit - chance
        share = min(1.0, found / most) if min(found, most) > _ROUNDING else 0.0
        return SharedInformation(share * self.entropy, share)


def shared_information(x: Column, y: Column, bins: int | None, raw: bool) -> SharedInformation:
    """No value may be missing. `raw` takes the finest grid, and leaves chance in."""
    sizes = [bins or min(max(2, math.isqrt(len(x.values) // _ROWS_A_CELL)), _MOST_BINS)]
    while sizes[-1] > 2 and not (bins or raw):
        sizes.append((sizes[-1] + 1) // 2)
    binnings = zip(_binnings(x, sizes, raw), _binnings(y, sizes, raw), strict=True)
    # A column of few values is binned alike at several sizes.
    grids = [_Grid(*pair) for pair in {(a.size, b.size): (a, b) for a, b in binnings}.values()]
    if raw or not grids[0].entropy:
        return grids[0].shared(0)

    tests = [grid.deviations() for grid in grids]
    if x.is_ordered and y.is_ordered:
        tests.append(_trend(x.values, y.values))
    if max(tests) < NormalDist().inv_cdf(1 - _LUCK / len(tests)):
        return SharedInformation()
    best = max(grids, key=_Grid.merit)
    return best.shared(best.chance[0])


def _binnings(column: Column, sizes: list[int], raw: bool) -> list[Numbered]:
    if not column.is_ordered:
        return [_categories(column.values, raw)] * len(sizes)
    axis = Axis(column.values, column.name)
    counts = np.diff(axis.ties)
    if len(sizes) > 1 and len(counts) > sizes[0]:
        # In a nearly constant column, the few other rows can fill only a few bins.
        most = 1 + math.isqrt(int(counts.sum() - counts.max()) // _ROWS_A_CELL)
        sizes = [min(size, max(2, most)) for size in sizes]
    partitions = (_edges(axis.ties, size) for size in sizes)
    return [Numbered(axis.parts(edges), len(edges) - 1) for edges in partitions]


def _edges(ties: Integers, bins: int) -> Integers:
    """The edges of bins of equal count, which outliers and skew cannot empty.

    A very common value, such as no rain, counts as one full bin, and the rest share the others.
    """
    counts = np.diff(ties)
    if len(counts) <= bins:
        return ties
    largest = np.sort(counts)[:-bins:-1]
    full_bin = np.min((ties[-1] - np.r_[0, largest.cumsum()]) / np.arange(bins, 0, -1))
    capped = np.r_[0, np.minimum(counts, math.ceil(full_bin)).cumsum()]
    return ties[np.searchsorted(capped, equipartition(capped, bins))]


def _categories(values: Reals, raw: bool) -> Numbered:
    """A value seen once predicts no other row, so all of those share a category."""
    _, ids, counts = np.unique(values, return_inverse=True, return_counts=True)
    if not raw:
        ids = np.where(counts > 1, np.cumsum(counts > 1), 0)[ids]
    return Numbered(ids, int(ids.max()) + 1)


@lru_cache(maxsize=256)
def _chance(first: _Margin, second: _Margin) -> tuple[float, float]:
    """The mean and variance of G, by the chi-squared law if that holds, or else by shuffling."""
    rows, freedom = sum(first), (len(first) - 1) * (len(second) - 1)
    if min(first) * min(second) >= _DENSE * rows:
        # Williams's correction to the mean, for a sample of finite size.
        x_term, y_term = (sum(rows / count for count in margin) - 1 for margin in (first, second))
        mean = freedom + x_term * y_term / (6 * rows)
        return mean, 2 * mean
    random, scores = np.random.default_rng(0), []
    x, y = (random.permutation(np.repeat(np.arange(len(m)), m)) for m in (first, second))
    row_starts, is_small = x * len(second), len(first) * len(second) <= SMALL_TABLE
    apart = total_information(np.array(first)) + total_information(np.array(second))
    for _ in range(_SHUFFLES // _ROTATIONS):
        # Rotating one shuffled column against the other pairs them afresh, without a new shuffle.
        ring = np.tile(random.permutation(y), 2)
        for shift in range(_ROTATIONS):
            # Most of a table's time goes here, and a Contingency would double it.
            cells = row_starts + ring[shift % rows :][:rows]
            counts = np.bincount(cells) if is_small else np.unique(cells, return_counts=True)[1]
            scores.append((apart - total_information(counts)) * _G_PER_BIT)
    return float(np.mean(scores)), _STUDENT * float(np.var(scores, ddof=1))


def _trend(x: Reals, y: Reals) -> float:
    """Spearman's test, on the scale of the grids'. It sees a slope too slight for any of them."""
    (x_ranks, x_distinct), (y_ranks, y_distinct) = _ranks(x), _ranks(y)
    products = x_ranks * y_ranks
    products *= np.sign(products.sum())
    rho = float(products.sum())
    deviations = (rho - float(products.max())) * math.sqrt(len(x) - 1)  # less the most telling row
    # That is never high in a short table. Fisher's transformation can be, but it assumes no ties.
    if (distinct := min(x_distinct, y_distinct)) > 5:
        fisher = math.atanh(min(rho, 1 - _ROUNDING)) * math.sqrt((distinct - 3) / 1.06)
        deviations = max(deviations, fisher)
    either_sign = 2 * NormalDist().cdf(-deviations)
    return -NormalDist().inv_cdf(min(max(either_sign, _ROUNDING), 0.5))


def _ranks(values: Reals) -> tuple[Reals, int]:
    """Ranks as a centred vector of length 1, and how many of them differ."""
    _, ids, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2 - len(values) / 2)[ids]
    return ranks / np.linalg.norm(ranks), len(counts)
