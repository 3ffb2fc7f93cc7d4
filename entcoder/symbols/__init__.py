"""How bytes are read as symbols, and exact counts of those symbols."""

from array import array
from typing import Any, Protocol, Self

from entcoder import native
from entcoder.aliases import DTypeLike, Integers
from entcoder.deferred import np
from entcoder.symbols.elements import elements_of
from entcoder.symbols.lexicon import Sizes
from entcoder.symbols.text import CHARACTERS, WORDS

_ZERO: Any = array("q", [0])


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

    def information(self) -> float:
        """Their sum times their entropy."""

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
    """The sum of `rows`, which each start with the counts of the 256 byte values."""

    def __init__(self, rows: Any, stride: int = 256) -> None:
        self.kind, self._by_value = BYTES, _ZERO * 256
        native.entropy.add_rows(self._by_value, rows, stride)

    def add(self, other: Self) -> None:
        native.entropy.add_rows(self._by_value, other._by_value, 256)

    def counts(self) -> Integers:
        by_value = np.frombuffer(self._by_value, np.int64)
        return by_value[by_value > 0]

    def total(self) -> int:
        return sum(self._by_value)

    def information(self) -> float:
        return native.entropy.byte_information(self._by_value, 256)

    def symbols(self) -> list[int]:
        return [value for value, count in enumerate(self._by_value) if count]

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
        return ByteTally(_count(block))

    def __reduce__(self) -> str:
        return "BYTES"  # kinds are compared by identity, on Dask's workers too


BYTES = Bytes()
KINDS: dict[str, Kind] = {"byte": BYTES, "char": CHARACTERS, "word": WORDS}


def kind_of(symbols: str = "byte", dtype: DTypeLike | None = None) -> Kind:
    if symbols not in KINDS:
        raise ValueError(f"symbols is {symbols!r}; it must be one of {', '.join(KINDS)}")
    if dtype is None:
        return KINDS[symbols]
    if symbols != "byte":
        raise ValueError(f"a dtype makes each element a symbol, so symbols cannot be {symbols!r}")
    return elements_of(dtype)


def count_bytes(data: memoryview) -> Integers:
    """How often each of the 256 byte values occurs."""
    return np.frombuffer(_count(data), np.int64)


def _count(data: memoryview) -> Any:
    counts = _ZERO * 256
    for start in range(0, len(data), 1 << 30):  # the kernel's own counters have 32 bits
        native.counting.count_bytes(data[start : start + (1 << 30)], counts)
    return counts
