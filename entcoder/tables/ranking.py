"""Measures the pairs of a table's columns, and puts the most dependent first."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from entcoder.measures.continuous import correlation
from entcoder.measures.maximal import mic
from entcoder.tables.columns import Column, ColumnType, Dataset, find
from entcoder.tables.information import SharedInformation, shared_information

#: What pairs can be ranked by, and the field of `Dependence` that holds it.
MEASURES = {"nmi": "nmi", "mi": "mutual_information", "mic": "mic", "correlation": "correlation"}
_MOST_PAIRS = 200_000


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


def pairs_of(table: Dataset, target: str | None) -> list[tuple[Column, Column]]:
    if target is not None:
        columns = {column.name: column for column in table.columns}
        chosen = columns.pop(find(target, columns))
        return [(column, chosen) for column in columns.values()]
    if (count := math.comb(len(table.columns), 2)) > _MOST_PAIRS:
        raise ValueError(f"{count:,} pairs are over the limit of {_MOST_PAIRS:,}; give a --target")
    return list(itertools.combinations(table.columns, 2))


def dependence(x: Column, y: Column, *, bins: int | None = None, raw: bool = False) -> Dependence:
    """Every measure that applies, on the rows that have both values. `raw` ignores chance."""
    present = ~(np.isnan(x.values) | np.isnan(y.values))
    x, y = (replace(column, values=column.values[present]) for column in (x, y))
    rows = len(x.values)
    shared, coefficient, pearson = SharedInformation(), None, None
    if rows > 1 and (raw or "identifier" not in (x.type, y.type)):
        shared = shared_information(x, y, bins, raw)
        if x.is_ordered and y.is_ordered:
            coefficient = mic(x.values, y.values).value
            if not (raw or shared.share or coefficient > mic_of_noise(rows)):
                coefficient = 0.0
            if all(column.values.min() < column.values.max() for column in (x, y)):
                pearson = correlation(x.values, y.values)
    dropped = len(present) - rows
    return Dependence(x.name, y.name, *shared, coefficient, pearson, rows, dropped, x.type, y.type)


def mic_of_noise(points: int) -> float:
    """A ceiling on the MIC of unrelated variables: its mean plus four standard deviations.

    Both terms are fitted to simulations of 10 to 20,000 points, as shuffling would take too long.
    """
    return float(1.1 * points**-0.3 + 3 * points**-0.65)


def ranked(pairs: Iterable[Dependence], by: str) -> list[Dependence]:
    """Ties go to the other measures, and a pair that a measure does not apply to comes last."""

    def strength(pair: Dependence) -> list[float]:
        values = (getattr(pair, MEASURES[measure]) for measure in (by, "nmi", "mic", "mi"))
        return [-1 if value is None else round(abs(value), 9) for value in values]

    return sorted(pairs, key=strength, reverse=True)
