"""Samples of any type as small integers, which is all that counting needs."""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Array, Integers, Reals
from entcoder.measures.arguments import (
    Samples,
    as_array,
    as_reals,
    element_types,
    has_text,
    missing_value,
)
from entcoder.symbols import count_bytes

#: How many bins of equal width, or their edges.
Bins: TypeAlias = int | Sequence[float] | Array | None

SMALL_TABLE = 1 << 16  # a table of this many counters is cheap, however few the samples
_CHUNK = 1 << 15
_MOST_BINS = 10_000_000
_REAL_TYPES = (float, complex, np.inexact, Decimal, Fraction)


@dataclass(frozen=True)
class Numbered:
    """Samples as integers in range(low, low + size). Not all of those need occur."""

    ids: Array
    size: int
    low: int = 0
    symbol: Callable[[int], Any] = int

    def __len__(self) -> int:
        return len(self.ids)

    def chunks(self) -> Iterator[Integers]:
        """The ids as kernels take them, in pieces small enough that a copy stays in the cache."""
        for start in range(0, len(self), _CHUNK):
            yield np.ascontiguousarray(self.ids[start : start + _CHUNK], np.int64)

    def offsets(self) -> Integers:
        """The ids less `low`. They are clamped, since another thread may have changed them."""
        ids = self.ids.astype(np.int64)
        ids.clip(np.int64(self.low), np.int64(self.low + self.size - 1), out=ids)
        return np.subtract(ids, self.low, out=ids) if self.low else ids

    def counts(self) -> Integers:
        """How often each id occurs, from `low` on."""
        if self.ids.dtype == np.uint8:
            return count_bytes(np.ascontiguousarray(self.ids).data)[self.low : self.low + self.size]
        counts = np.zeros(self.size, np.int64)
        for ids in self.chunks():
            native.samples.count(ids, self.low, counts)
        return counts

    def tally(self, *, keep_zeros: bool = False) -> dict[Any, int]:
        counts = self.counts()
        offsets = np.arange(self.size) if keep_zeros else np.flatnonzero(counts)
        symbols = map(self.symbol, (offsets + self.low).tolist())
        return dict(zip(symbols, counts[offsets].tolist(), strict=True))


def number(samples: Samples, bins: Bins = None, *, allow_reals: bool = False) -> Numbered:
    """Number the samples' values, or their bins. Text is never binned."""
    if isinstance(samples, str):
        characters = _number_array(as_array(code_points(samples), "the samples"))
        return replace(characters, symbol=lambda id: chr(characters.symbol(id)))
    refuse_value_counts(samples)
    values = as_array(samples, "the samples")
    if bins is not None and not has_text(values):
        reals = as_reals(values, "the samples")
        edges = _bin_edges(reals, bins)
        return Numbered(np.searchsorted(edges[1:-1], reals, side="right"), len(edges) - 1)

    if values.dtype.kind in "biu":
        return _number_array(values)
    types = element_types(values)
    if values.dtype.kind in "fcmM" and np.isnan(values).any():
        raise missing_value("the samples")
    if types == {int}:
        with suppress(OverflowError):
            values = values.astype(np.int64)
    numbered = _number_objects(values) if values.dtype == object else _number_array(values)
    is_real = values.dtype.name == "bfloat16" or any(issubclass(t, _REAL_TYPES) for t in types)
    if is_real and not allow_reals and str(getattr(samples, "dtype", "")) != "category":
        raise ValueError(
            "float samples need bins=; for weights, use Distribution.from_probabilities or "
            "Distribution.from_counts; for floats that are labels, Distribution.from_samples"
        )
    return numbered


def _bin_edges(values: Reals, bins: Any) -> Reals:
    """As in NumPy's histograms, a bin holds its left edge, and the last its right edge too."""
    if np.ndim(bins) == 0:
        if not 1 <= (bins := operator.index(bins)) <= _MOST_BINS:
            raise ValueError(f"bins is {bins}; it must be from 1 to {_MOST_BINS:,}")
        return np.linspace(values.min(), values.max(), bins + 1)
    edges = as_reals(bins, "bins", finite=False)
    if len(edges) < 2 or (edges[1:] <= edges[:-1]).any():
        raise ValueError("bins must be a number, or two or more edges in increasing order")
    if values.min() < edges[0] or values.max() > edges[-1]:
        raise ValueError(f"the samples run from {values.min():g} to {values.max():g}, outside bins")
    return edges


def code_points(text: str) -> npt.NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def count_integers(values: Array) -> tuple[Array, Integers]:
    """The distinct values in ascending order, and how often each occurs."""
    if not len(values) or (numbered := _as_own_ids(values)) is None:
        return np.unique(values, return_counts=True)
    counts = numbered.counts()
    return (np.flatnonzero(counts) + numbered.low).astype(values.dtype), counts[counts > 0]


def _as_own_ids(integers: Array) -> Numbered | None:
    """Integers as their own ids, unless a counter for each value in their range is too many."""
    if integers.dtype == np.uint8 and len(integers) > SMALL_TABLE:
        return Numbered(integers, 256)
    low, high = int(integers.min()), int(integers.max())
    is_dense = 0 <= high - low < max(256, len(integers)) and high < 2**63
    return Numbered(integers, high - low + 1, low) if is_dense else None


def _number_array(values: Array) -> Numbered:
    if values.dtype == bool:
        return Numbered(values, 2, symbol=bool)
    if values.dtype.kind in "iu" and (numbered := _as_own_ids(values)) is not None:
        return numbered
    alphabet, ids = np.unique(values, return_inverse=True)
    # As Python values, times of nanosecond precision would turn into plain integers.
    symbol = alphabet.__getitem__ if values.dtype.kind in "mM" else alphabet.item
    return Numbered(ids, len(alphabet), symbol=symbol)


def _number_objects(values: Array) -> Numbered:
    try:
        id_of = {symbol: id for id, symbol in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise TypeError(f"each sample must be hashable, as a tuple is ({error})") from None
    if any(map(_is_missing, id_of)):
        raise missing_value("the samples")
    ids = np.fromiter(map(id_of.__getitem__, values), np.int64, len(values))
    return Numbered(ids, len(id_of), symbol=list(id_of).__getitem__)


def _is_missing(symbol: Any) -> bool:
    try:
        return symbol is None or bool(symbol != symbol)
    except TypeError:  # pandas' NA is neither equal nor unequal
        return True


def refuse_value_counts(samples: Any) -> None:
    """The result of pandas' `value_counts` is known by its name, and by its index of values."""
    if not hasattr(samples, "iloc") or getattr(samples, "name", 0) not in ("count", "proportion"):
        return
    if samples.index.name is not None or type(samples.index).__name__ != "RangeIndex":
        raise ValueError(
            "this looks like the result of value_counts(), but would be read as samples; "
            "pass Distribution.from_counts(it), or it.to_numpy() if these are samples"
        )
