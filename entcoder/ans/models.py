"""Distributions over a range of integers. Each checks what it is given."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder import native

SLOTS = native.intervals.SLOTS
MAX_SYMBOLS = 1 << 22  # each takes a slot at least
Array = npt.NDArray[Any]


class Model(ABC):
    """A distribution for each symbol, over the integers from `low` to `high`."""

    #: The kernels for this kind of model. Both take its `parameters`, after the symbols.
    find_intervals: Callable[..., None]
    find_symbols: Callable[..., None]

    def __init__(self, low: int, high: int, shape: tuple[int, ...] | None) -> None:
        self.low, self.high = operator.index(low), operator.index(high)
        #: The shape of the symbols that it describes; None if one distribution serves any number.
        self.shape = shape
        if not 0 <= self.high - self.low < MAX_SYMBOLS or not -(2**31) <= low <= high < 2**31:
            raise ValueError(
                f"the range {low} to {high} must hold 1 to {MAX_SYMBOLS} symbols that fit an int32"
            )

    @abstractmethod
    def parameters(self) -> tuple[object, ...]:
        """What the kernels need to know of it."""


class Indexed(Model):
    """Symbol i follows `tables[index[i]]`, whose entry k is the weight of the symbol `low + k`.

    Weights need not sum to 1, and tables may differ in length. A symbol of weight 0 can still be
    coded, in 24 bits.
    """

    find_intervals = native.intervals.find_in_tables
    find_symbols = native.intervals.decode_with_tables

    def __init__(self, tables: Iterable[npt.ArrayLike], index: npt.ArrayLike, low: int = 0) -> None:
        is_matrix = isinstance(tables, np.ndarray) and tables.dtype != object
        weights = np.asarray(tables) if is_matrix else _padded(tables)
        if weights.ndim != 2:
            raise ValueError(f"tables must have two dimensions, not {weights.ndim}")
        self._index = integers("index", index, 0, len(weights) - 1)
        super().__init__(low, operator.index(low) + weights.shape[1] - 1, self._index.shape or None)
        self._edges = _edges(weights)
        if self.shape is None:  # one table for all
            self._edges, self._index = self._edges[self._index], np.empty(0, np.int32)

    def parameters(self) -> tuple[object, ...]:
        return self._edges, self.high - self.low + 1, self._index, self.low


class Categorical(Indexed):
    """`probabilities[k]` is that of the symbol `low + k`. With more axes, each symbol has a row."""

    def __init__(self, probabilities: npt.ArrayLike, low: int = 0) -> None:
        rows = np.asarray(probabilities, np.float64)
        if rows.ndim == 0 or rows.shape[-1] == 0:
            raise ValueError("probabilities must be a sequence of one or more numbers")
        tables = rows.reshape(-1, rows.shape[-1])
        super().__init__(tables, np.arange(len(tables)).reshape(rows.shape[:-1]), low)


class _Curve(Model):
    find_intervals = native.intervals.find_in_curves
    find_symbols = native.intervals.decode_with_curves
    _curve: int  # its number in the kernels
    _scale_name: str

    def __init__(
        self, mean: npt.ArrayLike, scale: npt.ArrayLike, low: int = -128, high: int = 127
    ) -> None:
        shape = np.broadcast_shapes(np.shape(mean), np.shape(scale))
        super().__init__(low, high, shape or None)
        self._means = _parameter("mean", mean, shape, -1e100)
        self._scales = _parameter(self._scale_name, scale, shape, 1e-100)

    def parameters(self) -> tuple[object, ...]:
        return self._curve, self._means, self._scales, self.low, self.high


class Gaussian(_Curve):
    """A normal distribution rounded to integers. `low` and `high` also take its tails."""

    _curve, _scale_name = 0, "std"

    def __init__(
        self, mean: npt.ArrayLike, std: npt.ArrayLike, low: int = -128, high: int = 127
    ) -> None:
        super().__init__(mean, std, low, high)


class Laplace(_Curve):
    """Like `Gaussian`, for a density that falls as exp(-|x - mean| / scale)."""

    _curve, _scale_name = 1, "scale"


def integers(name: str, values: npt.ArrayLike, low: int, high: int) -> Array:
    """A copy as int32, once every value is known to be a whole number from `low` to `high`."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    _require_within(name, array, low, high)
    whole = array.astype(np.int32, order="C")
    if array.dtype.kind == "f":
        _refuse_any(name, array, whole != array, "not a whole number")
    return whole


def _parameter(name: str, values: npt.ArrayLike, shape: tuple[int, ...], least: float) -> Array:
    array = np.asarray(values, np.float64, order="C")
    _require_within(name, array, least, 1e100)  # so that no step in the kernel overflows
    return array if array.size == 1 else np.ascontiguousarray(np.broadcast_to(array, shape))


def _require_within(name: str, array: Array, low: float, high: float) -> None:
    if array.size and not low <= array.min().item() <= array.max().item() <= high:
        exact = array.astype(np.float64)
        _refuse_any(name, array, ~((exact >= low) & (exact <= high)), f"outside {low} to {high}")


def _refuse_any(name: str, array: Array, wrong: Array, why: str) -> None:
    if wrong.any():
        place = np.unravel_index(wrong.argmax(), array.shape)
        raise ValueError(f"{name}{[*map(int, place)] if place else ''} is {array[place]}, {why}")


def _padded(tables: Iterable[npt.ArrayLike]) -> Array:
    rows = [np.asarray(table, np.float64) for table in tables]
    if not rows or any(row.ndim != 1 for row in rows):
        raise ValueError("tables must be a sequence of one or more sequences of weights")
    longest = max(map(len, rows))
    return np.array([np.pad(row, (0, longest - len(row))) for row in rows])


def _edges(weights: Array) -> Array:
    """Where each symbol's slots start. Unlike `sum`, `cumsum` rounds alike on every CPU."""
    _require_within("probabilities", weights, 0, 1e100)
    sums = np.cumsum(weights, axis=1, dtype=np.float64)
    _refuse_any("the sum of table ", sums[:, -1], sums[:, -1] == 0, "so it has no symbol")
    symbols = weights.shape[1]
    edges = np.zeros((len(weights), symbols + 1), np.int32)
    edges[:, 1:] = sums / sums[:, -1:] * (SLOTS - symbols)
    return edges + np.arange(symbols + 1, dtype=np.int32)
