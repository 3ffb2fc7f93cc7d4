"""Measures of two variables: from paired samples, or from their joint distribution."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from functools import reduce
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from entcoder import native
from entcoder.aliases import Integers, Reals
from entcoder.measures.arguments import (
    Samples,
    as_matrix,
    bits_in,
    check_choice,
    check_lengths,
    check_shapes,
)
from entcoder.measures.distribution import Distribution
from entcoder.measures.samples import SMALL_TABLE, Bins, Numbered, number
from entcoder.symbols.entropy import total_information

#: One binning for all the variables, or a tuple with one for each.
JointBins: TypeAlias = Bins | tuple[Bins, ...]

_NEGLIGIBLE = 1e-150  # a smaller share adds nothing, and the product of two would underflow
_AVERAGES: dict[str, Callable[[float, float], float]] = {
    "min": min,
    "geometric": lambda a, b: math.sqrt(a * b),
    "arithmetic": lambda a, b: (a + b) / 2,
    "max": max,
}


class Contingency(NamedTuple):
    """A sparse table: the count of each pair that occurs, its row `x` and its column `y`."""

    counts: Integers | Reals
    x: Integers
    y: Integers

    @classmethod
    def of(cls, x: Numbered, y: Numbered) -> Self:
        if x.size * y.size <= max(SMALL_TABLE, len(x)):
            table = np.zeros(x.size * y.size, np.int64)
            for xs, ys in zip(x.chunks(), y.chunks(), strict=True):
                native.samples.count_pairs(xs, x.low, ys, y.low, y.size, table)
            cells = np.flatnonzero(table)
            counts = table[cells]
        else:
            cells, counts = np.unique(_cells(x, y), return_counts=True)
        return cls(counts, *np.divmod(cells, y.size))

    def entropies(self) -> tuple[float, float]:
        """H(X) and H(Y)."""
        x_bits, y_bits = (total_information(np.bincount(v, self.counts)) for v in (self.x, self.y))
        return x_bits / float(self.counts.sum()), y_bits / float(self.counts.sum())

    def joint_entropy(self) -> float:
        return total_information(self.counts) / float(self.counts.sum())

    def conditional_entropy(self) -> float:
        """H(X | Y)."""
        return self._mean_log(np.bincount(self.y, self.counts)[self.y] / self.counts)

    def mutual_information(self) -> float:
        x_totals, y_totals = (np.bincount(v, self.counts)[v] for v in (self.x, self.y))
        lift = self.counts * float(self.counts.sum()) / (x_totals * y_totals)
        return max(0.0, self._mean_log(lift))

    def _mean_log(self, ratios: Any) -> float:
        return float((self.counts * np.log2(ratios)).sum() / self.counts.sum())


class Joint:
    """The distribution of X and Y, from weights with a row for each x and a column for each y."""

    def __init__(self, weights: Any) -> None:
        self._xs, self._ys, table = as_matrix(weights, "the weights")
        if self._xs[-1] == self._ys[-1] and _has_margins(self._xs[-1], table):
            self._xs, self._ys, table = self._xs[:-1], self._ys[:-1], table[:-1, :-1]
        # A power of two scales exactly, and keeps products of the weights within a float's range.
        self._weights: Reals = np.ldexp(table, -math.frexp(table.sum())[1])

    @property
    def probabilities(self) -> Reals:
        return np.asarray(self._weights / self._weights.sum())

    @property
    def x(self) -> Distribution:
        """The marginal distribution of X."""
        return Distribution(self._xs, self._weights.sum(axis=1), None)

    @property
    def y(self) -> Distribution:
        return Distribution(self._ys, self._weights.sum(axis=0), None)

    @property
    def T(self) -> Self:
        """With X and Y exchanged, so that its conditional entropy is H(Y | X)."""
        other = copy(self)
        other._xs, other._ys, other._weights = self._ys, self._xs, self._weights.T
        return other

    def __repr__(self) -> str:
        return f"<Joint of {len(self._xs):,} values of x by {len(self._ys):,} of y>"

    def _contingency(self) -> Contingency:
        x, y = np.nonzero(self._weights > _NEGLIGIBLE)
        return Contingency(self._weights[x, y], x, y)


def joint_entropy(
    x: Samples | Joint,
    y: Samples | None = None,
    *others: Samples,
    base: float = 2,
    bins: JointBins = None,
) -> float:
    """The entropy of the variables taken together."""
    return _contingency(x, y, bins, *others).joint_entropy() / bits_in(base)


def conditional_entropy(
    x: Samples | Joint, given: Samples | None = None, *, base: float = 2, bins: JointBins = None
) -> float:
    """H(X | given): what is left to learn about x. Of a `Joint`, it is H(X | Y)."""
    return _contingency(x, given, bins).conditional_entropy() / bits_in(base)


def mutual_information(
    x: Samples | Joint, y: Samples | None = None, *, base: float = 2, bins: JointBins = None
) -> float:
    """H(X) - H(X | Y): what either variable tells about the other."""
    return _contingency(x, y, bins).mutual_information() / bits_in(base)


def normalized_mutual_information(
    x: Samples | Joint, y: Samples | None = None, *, average: str = "min", bins: JointBins = None
) -> float:
    """Mutual information over the "min", "geometric", "arithmetic" or "max" of the entropies.

    It is 0 if either variable is constant.
    """
    check_choice("average", average, _AVERAGES)
    table = _contingency(x, y, bins)
    scale = _AVERAGES[average](*table.entropies())
    return min(1.0, table.mutual_information() / scale) if scale else 0.0


def _contingency(
    x: Samples | Joint, y: Samples | None, bins: JointBins, *others: Samples
) -> Contingency:
    """The table of x against y. With more variables, all but the last are joined into one."""
    if isinstance(x, Joint):
        if y is not None or bins is not None:
            raise TypeError("a Joint holds both variables, so it takes no samples and no bins=")
        return x._contingency()
    if y is None:
        raise TypeError("give the samples of two variables, or a table of weights as Joint(table)")
    *leading, last = _number_all((x, y, *others), bins)
    return Contingency.of(reduce(lambda a, b: number(_cells(a, b)), leading), last)


def _has_margins(label: Any, table: Reals) -> bool:
    """Whether the last row and column are totals, as `pandas.crosstab(margins=True)` adds."""
    return str(label).lower() in ("all", "total", "sum") and all(
        np.allclose(each[:-1].sum(axis=0), each[-1]) for each in (table, table.T)
    )


def _number_all(variables: Sequence[Samples], bins: Any) -> list[Numbered]:
    # A list of two is one binning each, as in NumPy: two edges would make a single bin.
    is_each = isinstance(bins, tuple) or (isinstance(bins, list) and len(bins) == 2)
    if not is_each or len(bins) != len(variables):
        bins = [bins] * len(variables)
    check_shapes(*variables)
    numbered = list(map(number, variables, bins))
    check_lengths(*numbered)
    return numbered


def _cells(x: Numbered, y: Numbered) -> Integers:
    return x.offsets() * y.size + y.offsets()
