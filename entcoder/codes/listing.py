"""The optimal code of a tally, from its commonest symbol down, as rows and as a tree."""

import math
from bisect import bisect_left
from typing import Any, NamedTuple, Protocol

import numpy as np

from entcoder.codes.codebook import Codebook
from entcoder.codes.lengths import Integers, code_lengths
from entcoder.measures.counts import total_information


class Counted(Protocol):
    def symbols(self) -> list[Any]: ...
    def counts(self) -> Integers: ...


class Row(NamedTuple):
    symbol: Any
    occurrences: int
    probability: float
    ideal_length: float
    codeword: str


class Node(NamedTuple):
    """The symbols whose codewords start with `prefix`. Their ranks are consecutive."""

    prefix: str
    ranks: range
    probability: float
    #: Empty for one symbol, and for symbols that are folded away.
    children: tuple["Node", ...]


class Listing:
    """A symbol's rank is its place by count, which is also the order of the codewords.

    A lone symbol has an empty codeword, as in a file.
    """

    def __init__(self, seen: Counted, max_length: int | None = None) -> None:
        self._symbols, self._order = seen.symbols(), np.argsort(-seen.counts(), kind="stable")
        self.counts = seen.counts()[self._order]
        self.total = int(self.counts.sum())
        self.book = Codebook.canonical(code_lengths(self.counts, max_length))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def entropy(self) -> float | None:
        return total_information(self.counts) / self.total if self.total else None

    @property
    def mean_length(self) -> float | None:
        return int(self.counts @ self.book.lengths) / self.total if self.total else None

    def row(self, rank: int) -> Row:
        count = int(self.counts[rank])
        symbol, ideal = self._symbols[self._order[rank]], math.log2(self.total / count)
        return Row(symbol, count, count / self.total, ideal, self.book.codeword(rank))

    def share(self, ranks: range) -> float:
        return int(self.counts[ranks.start : ranks.stop].sum()) / self.total

    def tree(self, shown: int) -> Node:
        """Branches that hold none of the `shown` commonest symbols are folded."""

        def grow(prefix: str, ranks: range) -> Node:
            children: tuple[Node, ...] = ()
            if len(ranks) > 1 and ranks.start < shown:
                zeros = bisect_left(ranks, prefix + "1", key=self.book.codeword)
                children = grow(prefix + "0", ranks[:zeros]), grow(prefix + "1", ranks[zeros:])
            return Node(prefix, ranks, self.share(ranks), children)

        return grow("", range(len(self)))
