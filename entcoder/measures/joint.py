"""Measures of paired samples."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from entcoder import native
from entcoder.measures.arguments import (
    Integers,
    Samples,
    bits_in,
    check_choice,
    check_lengths,
    check_shapes,
)
from entcoder.measures.counts import total_information
from entcoder.measures.samples import SMALL_TABLE, Bins, Numbered, number

#: One binning for all the variables, or a tuple with one for each.
JointBins: TypeAlias = Bins | tuple[Bins, ...]

_CHUNK = 1 << 14  # samples widened to 64 bits at a time, so that the copies stay in cache
_AVERAGES: dict[str, Callable[[float, float], float]] = {
    "min": min,
    "geometric": lambda a, b: math.sqrt(a * b),
    "arithmetic": lambda a, b: (a + b) / 2,
    "max": max,
}


class Contingency(NamedTuple):
    """The count of each pair that occurs, with the offsets of its x and its y."""

    counts: Integers
    x: Integers
    y: Integers

    @classmethod
    def of(cls, x: Numbered, y: Numbered) -> Self:
        if x.size * y.size <= max(SMALL_TABLE, len(x)):
            table = np.zeros(x.size * y.size, np.int64)
            for start in range(0, len(x), _CHUNK):
                xs, ys = (np.ascontiguousarray(v.ids[start:][:_CHUNK], np.int64) for v in (x, y))
                native.pair_counts.count_pairs(xs, x.low, ys, y.low, y.size, table)
            cells = np.flatnonzero(table)
            counts = table[cells]
        else:
            cells, counts = np.unique(_cells(x, y), return_counts=True)
        return cls(counts, *np.divmod(cells, y.size))

    def entropies(self) -> tuple[float, float]:
        """H(X) and H(Y)."""
        x_bits, y_bits = (total_information(np.bincount(v, self.counts)) for v in (self.x, self.y))
        return x_bits / int(self.counts.sum()), y_bits / int(self.counts.sum())

    def conditional_entropy(self) -> float:
        """H(X | Y)."""
        return self._mean_log(np.bincount(self.y, self.counts)[self.y] / self.counts)

    def mutual_information(self) -> float:
        x_totals, y_totals = (np.bincount(v, self.counts)[v] for v in (self.x, self.y))
        lift = self.counts * float(self.counts.sum()) / (x_totals * y_totals)
        return max(0.0, self._mean_log(lift))

    def _mean_log(self, ratios: Any) -> float:
        return float((self.counts * np.log2(ratios)).sum() / self.counts.sum())


def joint_entropy(
    x: Samples, y: Samples, *others: Samples, base: float = 2, bins: JointBins = None
) -> float:
    """The entropy of the variables taken together."""
    *leading, last = _number_all((x, y, *others), bins)
    counts = Contingency.of(reduce(_merge, leading), last).counts
    return total_information(counts) / len(last) / bits_in(base)


def conditional_entropy(
    x: Samples, given: Samples, *, base: float = 2, bins: JointBins = None
) -> float:
    """H(X | given): what is left to learn about x."""
    return Contingency.of(*_number_all((x, given), bins)).conditional_entropy() / bits_in(base)


def mutual_information(x: Samples, y: Samples, *, base: float = 2, bins: JointBins = None) -> float:
    """H(X) - H(X | Y): what either variable tells about the other, in this sample."""
    return Contingency.of(*_number_all((x, y), bins)).mutual_information() / bits_in(base)


def normalized_mutual_information(
    x: Samples, y: Samples, *, average: str = "min", bins: JointBins = None
) -> float:
    """Mutual information over the "min", "geometric", "arithmetic" or "max" of the entropies.

    It is 0 if either variable is constant.
    """
    check_choice("average", average, _AVERAGES)
    table = Contingency.of(*_number_all((x, y), bins))
    scale = _AVERAGES[average](*table.entropies())
    return min(1.0, table.mutual_information() / scale) if scale else 0.0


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


def _merge(x: Numbered, y: Numbered) -> Numbered:
    return number(_cells(x, y))
