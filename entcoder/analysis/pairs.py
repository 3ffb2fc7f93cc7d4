"""Exact counts of symbols and of neighbouring pairs, over a stream."""

from typing import Any, NamedTuple, Self

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Integers
from entcoder.symbols import Kind
from entcoder.symbols.lexicon import Ids
from entcoder.symbols.spelled import Spelled, SpelledTally, TooManySymbolsError

MOST_PAIRS = 1 << 24  # so many take about 1.5 GB to analyze


class PairCounts(NamedTuple):
    """Symbols are numbered from 0. Only the pairs that occur are listed, in ascending order."""

    singles: Integers
    first: Integers
    second: Integers
    pairs: Integers
    #: What it costs to write out a symbol that has not been seen.
    spelling_bits: float


class BytePairs:
    def __init__(self) -> None:
        self._table = np.zeros(1 << 16, np.int64)
        self._first = self._last = b""

    def add(self, block: memoryview) -> npt.NDArray[np.uint8]:
        """Count a block of 1 byte to 4 GiB, and return its symbols' numbers."""
        counts = np.zeros(1 << 16, np.uint32)  # narrow, so that they stay in the cache
        native.pair_counts.count_neighbours(self._last + block[:1], counts)
        native.pair_counts.count_neighbours(block, counts)
        self._table += counts
        self._first, self._last = self._first or bytes(block[:1]), bytes(block[-1:])
        return np.frombuffer(block, np.uint8)

    def extend(self, later: Self) -> None:
        """Add the counts of the bytes that come next, of which there must be some."""
        self.add(memoryview(later._first))
        self._table += later._table
        self._last = later._last

    def symbol(self, number: int) -> int:
        return number

    def counts(self) -> PairCounts:
        keys = np.flatnonzero(self._table > 0)
        pairs, first = self._table[keys], keys >> 8
        singles = np.bincount(first, pairs, 256).astype(np.int64)
        singles[list(self._last)] += 1  # the last byte starts no pair
        return PairCounts(singles, first, keys & 255, pairs, 8)


class SymbolPairs:
    """For characters, words or elements: too many for a table, so pairs are kept as sorted keys."""

    def __init__(self, kind: Spelled) -> None:
        self._kind, self._tally = kind, kind.count(memoryview(b""))
        self._keys, self._counts = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        self._last = np.empty(0, np.int64)

    def add(self, block: memoryview) -> npt.NDArray[np.uint32]:
        """Count a block of whole symbols, and return their numbers."""
        local_numbers, tally = self._kind.read(block)
        numbers = self._learn(tally)[local_numbers]
        chain = np.concatenate([self._last, numbers])
        self._add_pairs(*np.unique((chain[:-1] << 32) | chain[1:], return_counts=True))
        self._last = chain[-1:].copy()
        return numbers.view(np.uint32)

    def extend(self, later: Self) -> None:
        """Add the counts of the symbols that come next, of which there must be some."""
        numbers = self._learn(later._tally).astype(np.int64)
        # Symbols are numbered as they appear, so the first is number 0.
        self._add_pairs((self._last << 32) | numbers[0], np.ones(len(self._last), np.int64))
        for keys, counts in zip(later._keys, later._counts, strict=True):
            self._add_pairs((numbers[keys >> 32] << 32) | numbers[keys & 0xFFFFFFFF], counts)
        self._last = numbers[later._last]

    def numbers(self, block: memoryview) -> npt.NDArray[np.uint32]:
        """The numbers of symbols that have been counted."""
        return self._tally.lexicon.find(block, self._kind.split(block)).view(np.uint32)

    def _learn(self, tally: SpelledTally) -> Ids:
        """Count another tally's symbols, and return the numbers that they have here."""
        self._tally.add(tally)
        return self._tally.lexicon.find(tally.lexicon.text, tally.lexicon.sizes)

    def _add_pairs(self, keys: Integers, counts: Integers) -> None:
        self._keys.append(keys)
        self._counts.append(counts)
        # Merging only when the backlog outgrows the table keeps the total work linear.
        if sum(map(len, self._keys)) > 2 * len(self._keys[0]):
            self._merge()

    def symbol(self, number: int) -> Any:
        return self._kind.symbol(self._tally.lexicon[number])

    def counts(self) -> PairCounts:
        self._merge()
        singles, (keys,), (pairs,) = self._tally.counts(), self._keys, self._counts
        # The symbols that occur once are the ones that have to be written out.
        sizes = self._tally.lexicon.sizes[singles == 1]
        spelling_bits = 8 * float(sizes.mean() if len(sizes) else self._kind.longest)
        return PairCounts(singles, keys >> 32, keys & 0xFFFFFFFF, pairs, spelling_bits)

    def _merge(self) -> None:
        keys = np.concatenate(self._keys)
        order = np.argsort(keys, kind="stable")  # quick on runs that are already sorted
        keys = keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        if len(starts) > MOST_PAIRS:
            raise TooManySymbolsError(
                f"too many distinct pairs of {self._kind.name} symbols to count: "
                f"the limit is {MOST_PAIRS:,}; read it as bytes"
            )
        self._keys = [keys[starts]]
        self._counts = [np.add.reduceat(np.concatenate(self._counts)[order], starts)]


class Census:
    """The counts of a stream's bytes, and of its symbols if those are something else."""

    def __init__(self, kind: Kind) -> None:
        self.bytes = BytePairs()
        self.symbols = SymbolPairs(kind) if isinstance(kind, Spelled) else None

    def extend(self, later: Self) -> None:
        self.bytes.extend(later.bytes)
        if self.symbols and later.symbols:
            self.symbols.extend(later.symbols)
