"""Distinct byte strings, numbered in the order of their first appearance."""

import os

from entcoder import native
from entcoder.aliases import Array, Int32s, Integers
from entcoder.deferred import np

Ids = Int32s
Sizes = Int32s
UNKNOWN = -1


class Lexicon:
    """Strings come and go as their joined bytes and their sizes, never as an object each."""

    def __init__(self) -> None:
        self._known = 0
        self._slots = np.zeros(1, np.int32)
        self._keys = np.zeros(0, np.int64)
        self._starts = np.zeros(1, np.int64)
        self._text = np.zeros(0, np.uint8)
        self._secrets = np.frombuffer(os.urandom(16), np.int64) | 1

    def __len__(self) -> int:
        return self._known

    def __getitem__(self, number: int) -> bytes:
        return self._text[self._starts[number] : self._starts[number + 1]].tobytes()

    @property
    def text(self) -> memoryview:
        return self._text.data[: self._starts[self._known]]

    @property
    def starts(self) -> Integers:
        """Where each string starts in `text`, and where the last ends."""
        return self._starts[: self._known + 1]

    @property
    def sizes(self) -> Sizes:
        return np.diff(self.starts).astype(np.int32)

    def learn(self, text: memoryview, sizes: Sizes) -> Ids:
        """The number of each string. New ones are added."""
        self._make_room(self._known + len(sizes), len(self.text) + len(text))
        ids, self._known = self._number(text, sizes, self._known)
        return ids

    def find(self, text: memoryview, sizes: Sizes) -> Ids:
        """The number of each string, or UNKNOWN. Threads may do this at the same time."""
        return self._number(text, sizes, UNKNOWN)[0]

    def _number(self, text: memoryview, sizes: Sizes, known: int) -> tuple[Ids, int]:
        ids = np.empty(len(sizes), np.int32)
        table = self._slots, self._keys, self._starts, self._text, self._secrets
        return ids, native.lexicon.number_strings(text, sizes, ids, *table, known)

    def _make_room(self, strings: int, text_bytes: int) -> None:
        self._keys = with_room(self._keys, strings)
        self._starts = with_room(self._starts, strings + 1)
        self._text = with_room(self._text, text_bytes)
        if 2 * strings > len(self._slots):  # a table that is half free keeps its searches short
            self._slots = np.zeros(2 << strings.bit_length(), np.int32)
            native.lexicon.fill_slots(self._keys[: self._known], self._secrets, self._slots)


def with_room(array: Array, size: int) -> Array:
    """The array, followed by zeros if it has fewer than `size` elements."""
    if size <= len(array):
        return array
    larger = np.zeros(max(size, 2 * len(array)), array.dtype)
    larger[: len(array)] = array
    return larger


def count_ids(ids: Ids, distinct: int) -> Integers:
    """How often each number below `distinct` occurs. There must be no other."""
    counts = np.zeros(distinct, np.int64)
    native.lexicon.count_ids(ids, counts)
    return counts
