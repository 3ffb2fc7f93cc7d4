"""Distributions over a range of integers. Each checks what it is given.

A caller may build a model for every symbol, so a model does little work until it is used.
"""

import operator
from collections.abc import Iterable

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Array

MAX_SYMBOLS = 1 << 22  # each takes at least one of the 2**24 slots
_LARGEST = 1e100  # for any parameter, so that no step in a kernel overflows
_NONE = np.empty(0, np.int32)
_EDGES_PER_SEARCH = 64  # tabulating this many edges takes as long as searching for one symbol


class EntropyModel:
    """A distribution for each symbol, over the integers from `low` to `high`."""

    def __init__(self, low: int, high: int, shape: tuple[int, ...]) -> None:
        self.low = low = operator.index(low)
        self.high = high = operator.index(high)
        #: The shape of the symbols that it describes; None if one distribution serves any number.
        self.shape = shape or None
        if not -(2**31) <= low <= high < 2**31 or high - low >= MAX_SYMBOLS:
            raise ValueError(
                f"the range {low} to {high} must hold 1 to {MAX_SYMBOLS} symbols that fit an int32"
            )

    def find_intervals(self, symbols: Array, intervals: Array) -> None:
        """Write each symbol's interval. The symbols must fit the model's range and shape."""
        raise NotImplementedError

    def find_symbols(self, symbols: Array, cursor: memoryview, words: memoryview) -> None:
        """Fill `symbols` from a stream. They must fit the model's shape."""
        raise NotImplementedError


class _Tables(EntropyModel):
    """`weights` has a table along its last axis. `index` is empty if there is only one."""

    def __init__(self, weights: Array, index: Array, low: int, shape: tuple[int, ...]) -> None:
        self._size = weights.shape[-1]
        super().__init__(low, operator.index(low) + self._size - 1, shape)
        self._sums, self._edges, self._index = _running_sums(weights), _NONE, index

    def find_intervals(self, symbols: Array, intervals: Array) -> None:
        native.ans.find_in_tables(symbols, *self._tables_for(symbols), intervals)

    def find_symbols(self, symbols: Array, cursor: memoryview, words: memoryview) -> None:
        native.ans.decode_with_tables(symbols, *self._tables_for(symbols), cursor, words)

    def _tables_for(self, symbols: Array) -> tuple[Array, Array, int, Array, int]:
        """The kernels' arguments. Edges are tabulated once a batch is large enough to gain."""
        if self._edges is _NONE and _EDGES_PER_SEARCH * symbols.size > self._sums.size:
            edges = np.empty(self._sums.size, np.int32)
            native.ans.tabulate_edges(self._sums, self._size, edges)
            self._edges = edges
        return self._sums, self._edges, self._size, self._index, self.low


class Indexed(_Tables):
    """Symbol i follows `tables[index[i]]`, whose entry k is the weight of the symbol `low + k`.

    Weights need not sum to 1, and tables may differ in length. A symbol of weight 0 can still be
    coded, in 24 bits.
    """

    def __init__(self, tables: Iterable[npt.ArrayLike], index: npt.ArrayLike, low: int = 0) -> None:
        is_matrix = isinstance(tables, np.ndarray) and tables.dtype != object
        weights = np.asarray(tables) if is_matrix else _padded(tables)
        if weights.ndim != 2:
            raise ValueError(f"tables must have two dimensions, not {weights.ndim}")
        rows = integers("index", index, 0, len(weights) - 1)
        if rows.ndim:
            super().__init__(weights, rows, low, rows.shape)
        else:
            super().__init__(weights[rows], _NONE, low, ())


class Categorical(_Tables):
    """`probabilities[k]` is that of the symbol `low + k`. With more axes, each symbol has a row."""

    def __init__(self, probabilities: npt.ArrayLike, low: int = 0) -> None:
        weights = np.asarray(probabilities)
        if weights.ndim == 0 or weights.shape[-1] == 0:
            raise ValueError("probabilities must be a sequence of one or more numbers")
        tables = weights.size // weights.shape[-1]
        index = np.arange(tables, dtype=np.int32) if tables > 1 else _NONE
        super().__init__(weights, index, low, weights.shape[:-1])


class _Curve(EntropyModel):
    _curve: int  # its number in the kernels
    _scale_name: str

    def __init__(
        self, mean: npt.ArrayLike, scale: npt.ArrayLike, low: int = -128, high: int = 127
    ) -> None:
        means, scales = np.asarray(mean, np.float64, "C"), np.asarray(scale, np.float64, "C")
        _require_within("mean", means, -_LARGEST, _LARGEST)
        _require_within(self._scale_name, scales, 1 / _LARGEST, _LARGEST)
        shape = means.shape
        if scales.shape != shape:
            shape = np.broadcast_shapes(shape, scales.shape)
            means, scales = _spread(means, shape), _spread(scales, shape)
        EntropyModel.__init__(self, low, high, shape)
        self._means, self._scales = means, scales

    def find_intervals(self, symbols: Array, intervals: Array) -> None:
        native.ans.find_in_curves(
            symbols, self._curve, self._means, self._scales, self.low, self.high, intervals
        )

    def find_symbols(self, symbols: Array, cursor: memoryview, words: memoryview) -> None:
        native.ans.decode_with_curves(
            symbols, self._curve, self._means, self._scales, self.low, self.high, cursor, words
        )


class Gaussian(_Curve):
    """A normal distribution rounded to integers. `low` and `high` also take its tails."""

    _curve, _scale_name = native.ans.GAUSSIAN, "std"

    def __init__(
        self, mean: npt.ArrayLike, std: npt.ArrayLike, low: int = -128, high: int = 127
    ) -> None:
        _Curve.__init__(self, mean, std, low, high)


class Laplace(_Curve):
    """Like `Gaussian`, for a density that falls as exp(-|x - mean| / scale)."""

    _curve, _scale_name = native.ans.LAPLACE, "scale"


def integers(name: str, values: npt.ArrayLike, low: int, high: int) -> Array:
    """A copy as int32, once every value is known to be a whole number from `low` to `high`."""
    array = np.asarray(values).copy()  # or another thread could change a value after its check
    kind = array.dtype.kind
    if kind not in "biuf":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    _require_within(name, array, low, high)
    whole = array.astype(np.int32, copy=False)
    if kind == "f":
        _refuse_any(name, array, whole != array, "not a whole number")
    return whole


def _spread(values: Array, shape: tuple[int, ...]) -> Array:
    """The kernels take a value for each symbol, or else one for all."""
    return values if values.size == 1 else np.ascontiguousarray(np.broadcast_to(values, shape))


def _require_within(name: str, array: Array, low: float, high: float) -> None:
    if not array.size or (array.size == 1 and low <= array.item() <= high):
        return
    if not low <= array.item(array.argmin()) <= array.item(array.argmax()) <= high:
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


def _running_sums(weights: Array) -> Array:
    """For each table, 0 and then the sum of its first k weights for every k."""
    size = weights.shape[-1]
    sums = np.empty((*weights.shape[:-1], size + 1))
    if weights.dtype == np.float32:
        valid = native.ans.accumulate_float32(np.ascontiguousarray(weights), size, sums)
    else:
        weights = np.ascontiguousarray(weights, np.float64)
        valid = native.ans.accumulate_float64(weights, size, sums)
    if not valid:
        _require_within("probabilities", weights, 0, _LARGEST)
        totals = sums[..., -1]
        _refuse_any("the sum of the table", totals, totals == 0, "so it has no symbol")
        raise ValueError("the probabilities changed while they were being read")
    return sums
