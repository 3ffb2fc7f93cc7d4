"""What reading a table gives, and what ranking takes: columns of one type each."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, TypeAlias
from unicodedata import normalize

import numpy as np

from entcoder.aliases import Reals

ColumnType: TypeAlias = Literal["number", "date", "text", "identifier", "empty"]
#: The value of each distinct cell of a column, under each option that might be meant.
Readings: TypeAlias = dict[str, dict[str, float]]
#: A column's type, and its readings as that type.
Guess: TypeAlias = tuple[ColumnType, Readings]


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
class Dataset:
    columns: list[Column]
    rows: int
    total_rows: int
    seed: int | None  # of the sample, if the rows are one
    notes: list[str]  # what was done to the file's content in reading it


def find(name: str, names: Collection[str]) -> str:
    """The column that a user means: of this exact name, or else the only one that is alike."""
    folded = {each: normalize("NFKC", each).strip().casefold() for each in (name, *names)}
    alike = [name] if name in names else [each for each in names if folded[each] == folded[name]]
    if len(alike) != 1:
        listed = ", ".join(map(repr, list(names)[:30])) + ", ..." * (len(names) > 30)
        raise ValueError(f"there is no column {name!r}; there are {listed}")
    return alike[0]
