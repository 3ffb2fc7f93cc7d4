"""What characters, words and elements share: a symbol is known by the bytes that spell it."""

from abc import ABC, abstractmethod
from itertools import pairwise
from typing import Any, Self

from entcoder.aliases import Integers
from entcoder.deferred import np
from entcoder.symbols.entropy import total_information
from entcoder.symbols.lexicon import Ids, Lexicon, Sizes, count_ids, with_room

#: What a tally of several blocks may grow to: about 200 MB with its hash table.
MOST_DISTINCT = 1 << 22
MOST_SPELLING_BYTES = 1 << 26
_STEP_BYTES = 1 << 16  # the lexicon makes room for a whole step of new symbols


class TooManySymbolsError(ValueError):
    """An input has more distinct symbols than can be counted exactly."""


class Spelled(ABC):
    name: str
    longest: int

    @abstractmethod
    def boundary(self, block: memoryview) -> int: ...

    @abstractmethod
    def split(self, block: memoryview) -> Sizes: ...

    @abstractmethod
    def symbol(self, spelling: bytes) -> Any: ...

    def read(self, block: memoryview) -> tuple[Ids, "SpelledTally"]:
        """The block's symbols as numbers, and the tally that is in the order of those numbers."""
        lexicon, ids, done = Lexicon(), np.empty(len(block), np.int32), 0
        step = max(_STEP_BYTES, self.longest)
        while block:
            end = self.boundary(block[:step]) if len(block) > step else len(block)
            found = lexicon.learn(block[:end], self.split(block[:end]))
            ids[done : done + len(found)] = found
            block, done = block[end:], done + len(found)
        return ids[:done], SpelledTally(self, lexicon, count_ids(ids[:done], len(lexicon)))

    def count(self, block: memoryview) -> "SpelledTally":
        return self.read(block)[1]


class SpelledTally:
    """Symbols are in the order of their first appearance."""

    def __init__(self, kind: Spelled, lexicon: Lexicon, counts: Integers) -> None:
        self.kind, self.lexicon, self._counts = kind, lexicon, counts

    def add(self, other: Self) -> None:
        ids = self.lexicon.learn(other.lexicon.text, other.lexicon.sizes)
        self._counts = with_room(self._counts, len(self.lexicon))
        self._counts[ids] += other.counts()
        if len(self.lexicon) > MOST_DISTINCT or len(self.lexicon.text) > MOST_SPELLING_BYTES:
            raise TooManySymbolsError(
                f"too many distinct {self.kind.name} symbols to count: the limit is "
                f"{MOST_DISTINCT:,}, or {MOST_SPELLING_BYTES >> 20} MiB of them; read it as bytes"
            )

    def counts(self) -> Integers:
        return self._counts[: len(self.lexicon)]

    def total(self) -> int:
        return int(self.counts().sum())

    def information(self) -> float:
        return total_information(self.counts())

    def symbols(self) -> list[Any]:
        return list(map(self.kind.symbol, self.spellings()))

    def spellings(self) -> list[bytes]:
        text = bytes(self.lexicon.text)
        return [text[start:end] for start, end in pairwise(self.lexicon.starts.tolist())]
