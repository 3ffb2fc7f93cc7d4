"""How bytes are read as symbols, and exact counts of those symbols."""

from typing import Any, Protocol, Self

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Integers
from entcoder.symbols.elements import elements_of
from entcoder.symbols.lexicon import Sizes
from entcoder.symbols.text import CHARACTERS, WORDS

Octets = npt.NDArray[np.uint8]


class Tally(Protocol):
    """Exact counts of the symbols seen so far."""

    @property
    def kind(self) -> "Kind": ...

    def add(self, other: Self) -> None:
        """Raises `spelled.TooManySymbolsError` if the sum is past its limit on distinct symbols."""

    def counts(self) -> Integers:
        """The counts that are not zero."""

    def total(self) -> int:
        """Their sum."""

    def symbols(self) -> list[Any]:
        """The symbols, in the order of `counts`."""

    def spellings(self) -> list[bytes]:
        """The bytes of each symbol, in that order too."""


class Kind(Protocol):
    """One way to read bytes as symbols."""

    @property
    def name(self) -> str: ...

    @property
    def longest(self) -> int:
        """The most bytes that a symbol has."""

    def boundary(self, block: memoryview) -> int:
        """The size, above 0, of the longest start of `block` that surely ends with a symbol."""

    def split(self, block: memoryview) -> Sizes:
        """The size in bytes of each symbol of the block."""

    def count(self, block: memoryview) -> Tally: ...


class ByteTally:
    def __init__(self, by_value: Integers) -> None:
        self.kind, self.by_value = BYTES, by_value

    def add(self, other: Self) -> None:
        self.by_value = self.by_value + other.by_value

    def counts(self) -> Integers:
        return self.by_value[self.by_value > 0]

    def total(self) -> int:
        return int(np.add.reduce(self.by_value))

    def symbols(self) -> list[int]:
        return [int(value) for value in np.flatnonzero(self.by_value)]

    def spellings(self) -> list[bytes]:
        return [bytes([value]) for value in self.symbols()]


class Bytes:
    name = "byte"
    longest = 1

    def boundary(self, block: memoryview) -> int:
        return len(block)

    def split(self, block: memoryview) -> Sizes:
        return np.ones(len(block), np.int32)

    def count(self, block: memoryview) -> ByteTally:
        return ByteTally(count_bytes(block))

    def __reduce__(self) -> str:
        return "BYTES"  # kinds are compared by identity, on Dask's workers too


BYTES = Bytes()
KINDS: dict[str, Kind] = {"byte": BYTES, "char": CHARACTERS, "word": WORDS}


def kind_of(symbols: str = "byte", dtype: npt.DTypeLike | None = None) -> Kind:
    if symbols not in KINDS:
        raise ValueError(f"symbols is {symbols!r}; it must be one of {', '.join(KINDS)}")
    if dtype is None:
        return KINDS[symbols]
    if symbols != "byte":
        raise ValueError(f"a dtype makes each element a symbol, so symbols cannot be {symbols!r}")
    return elements_of(dtype)


def count_bytes(data: memoryview) -> Integers:
    """How often each of the 256 byte values occurs."""
    counts = np.zeros(256, np.int64)
    for start in range(0, len(data), 1 << 30):  # the kernel's own counters have 32 bits
        native.counting.count_bytes(data[start : start + (1 << 30)], counts)
    return counts
