"""Whether strings of codewords can be read back, and in how many ways.

A codeword is known by its number in the list.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple


class Dangling(NamedTuple):
    """Two readings that agree as far as the shorter goes. The longer has `suffix` left over."""

    suffix: str
    shorter: tuple[int, ...]
    longer: tuple[int, ...]


def prefix_pair(words: Sequence[str]) -> tuple[int, int] | None:
    """A codeword and another that starts with it, if there are such."""
    # In sorted order, a codeword that is a prefix of any other is a prefix of the next.
    neighbours = pairwise(sorted(range(len(words)), key=words.__getitem__))
    return next(((a, b) for a, b in neighbours if words[b].startswith(words[a])), None)


class Vocabulary:
    """Finds the words, none of them empty, that a text is made of."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        self._sizes = sorted(set(map(len, words)))
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for number, word in enumerate(words):
            self._numbers[word].append(number)

    def starting(self, text: str, start: int = 0) -> Iterator[tuple[int, int]]:
        """The number and the end of each word that the text has at `start`."""
        for end in (start + size for size in self._sizes if start + size <= len(text)):
            for number in self._numbers.get(text[start:end], ()):
                yield number, end

    def readings(self, text: str) -> tuple[list[list[int]], int]:
        """Up to two readings of the whole text, and the furthest place that any reading reaches."""
        # For each place, up to two readings that end there. Each is a linked list, last word first.
        ways: dict[int, list[Any]] = {0: [None]}
        for start in range(len(text)):
            for number, end in self.starting(text, start) if start in ways else ():
                ways[end] = [*ways.get(end, ()), *((number, way) for way in ways[start])][:2]
        return [_unwound(way) for way in ways.get(len(text), ())], max(ways)

    def dangling_suffixes(self) -> Iterator[list[Dangling]]:
        """Sardinas and Patterson's (1953) test, round by round, with each suffix only once.

        An empty suffix means two readings of one string, and ends the test.
        """
        ordered, seen = sorted(self._numbers), set[str]()
        candidates = [
            Dangling(word[end:], (prefix,), (number,))
            for number, word in enumerate(self._words)
            for prefix, end in self.starting(word)
            if prefix != number
        ]
        while fresh := {d.suffix: d for d in reversed(candidates) if d.suffix not in seen}:
            yield [fresh[suffix] for suffix in sorted(fresh)]
            if "" in fresh:
                return
            seen |= fresh.keys()
            candidates = [later for each in fresh.values() for later in self._after(each, ordered)]

    def _after(self, dangling: Dangling, ordered: list[str]) -> Iterator[Dangling]:
        """The shorter reading takes one more codeword, and may then be the longer."""
        suffix, shorter, longer = dangling
        for number, end in self.starting(suffix):
            yield Dangling(suffix[end:], (*shorter, number), longer)
        first, stop = (bisect_left(ordered, suffix + end) for end in "0:")  # ":" follows "9"
        for word in ordered[first:stop]:
            yield Dangling(word[len(suffix) :], longer, (*shorter, self._numbers[word][0]))


def _unwound(way: Any) -> list[int]:
    numbers = []
    while way:
        number, way = way
        numbers.append(number)
    return numbers[::-1]
