"""Checks on what callers pass, shared by every measure."""

import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.ma import is_masked

from entcoder.aliases import Array, Reals

Samples: TypeAlias = Iterable[Any]

SUM_TOLERANCE = 1e-3  # forgives rounded and half-precision probabilities
_LARGEST_WEIGHT = 2**960  # any number of these still sum to a float


def missing_value(name: str) -> ValueError:
    return ValueError(f"a value in {name} is missing (NaN, NaT or None); drop or fill those first")


def bits_in(base: float) -> float:
    """How many bits make one unit of this base."""
    if not 1 < base < math.inf:
        raise ValueError(f"base is {base}; it must be above 1")
    return math.log2(base)


def check_choice(name: str, value: object, choices: Iterable[object]) -> None:
    if value not in (allowed := list(choices)):
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, allowed))}")


def check_lengths(*variables: Sized) -> None:
    if len(set(map(len, variables))) > 1:
        lengths = " and ".join(f"{len(variable):,}" for variable in variables)
        raise ValueError(f"paired samples must be of equal length, but the lengths are {lengths}")


def check_shapes(*variables: Any) -> None:
    """Arrays are paired in C order, which would scramble one that is another's transpose."""
    shapes = {tuple(n for n in getattr(each, "shape", ()) if n != 1) for each in variables}
    if len(grids := sorted(shape for shape in shapes if len(shape) > 1)) > 1:
        raise ValueError(f"paired arrays must be of one shape, not {grids[0]} and {grids[1]}")


def check_sum_is_one(total: Any, maker: type) -> None:
    if abs(total - 1) > SUM_TOLERANCE:
        shown = f"{float(total):g}" if total < 1e300 else "over 1e+300"
        raise ValueError(
            f"the probabilities sum to {shown}, not 1; "
            f"{maker.__name__}.from_counts takes weights of any scale"
        )


def as_array(values: Any, name: str) -> Array:
    """The values as a flat array, which may not be empty. 1 beside "a" does not become "1"."""
    if isinstance(values, Mapping):
        raise TypeError(f"{name} must be a sequence, not a mapping")
    if hasattr(values, "columns"):
        raise TypeError(f"{name} must be one column, not a whole table")
    if is_masked(values) or (hasattr(values, "isna") and values.isna().any()):
        raise missing_value(name)
    if hasattr(values, "__array__"):
        array = np.asarray(values).reshape(-1)
    else:
        try:
            array = np.asarray(memoryview(values)).reshape(-1)
        except TypeError:
            if not isinstance(values, Iterable):
                raise TypeError(f"{name} must be a sequence, not {type(values).__name__}") from None
            array = np.fromiter(values, object)
    if not array.size:
        raise ValueError(f"{name} cannot be empty")
    return array


def as_reals(values: Any, name: str, *, finite: bool = True) -> Reals:
    """A copy as floats. NumPy's sort can overrun an array that another thread is changing."""
    array = as_array(values, name)
    if array.dtype.kind in "mM":
        array = np.where(np.isnat(array), np.nan, array.astype(np.int64))
    try:
        if array.dtype.kind == "c" or has_text(array):
            raise TypeError
        reals = array.astype(np.float64)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a flat sequence of real numbers") from None
    except OverflowError:
        raise ValueError(f"a value in {name} is too large for a float") from None
    low, high = extremes(reals)
    if math.isnan(low):
        raise missing_value(name)
    if finite and math.inf in (-low, high):
        raise ValueError(f"{name} must be finite")
    return reals


def extremes(array: Array) -> tuple[Any, Any]:
    """The least and the greatest, or NaN. On a short array this is far quicker than `min`."""
    return array.item(array.argmin()), array.item(array.argmax())


def shifted_reals(samples: Any, name: str) -> Reals:
    """As floats, with integers and times counted from the least, so that huge ones stay apart."""
    values = as_array(samples, name)
    reals = as_reals(values, name)
    if values.dtype.kind in "iumM":
        exact = values.astype(np.uint64)  # this wraps around, and the subtraction wraps back
        return np.asarray(exact - exact[values.argmin()], np.float64)
    if values.dtype == object and all(isinstance(value, int | np.integer) for value in values):
        integers = np.array(list(map(int, values)), object)
        return as_reals(integers - integers.min(), name)
    return reals


def element_types(array: Array) -> set[type]:
    return set(map(type, array)) if array.dtype == object else {array.dtype.type}


def has_text(array: Array) -> bool:
    if array.dtype.kind != "O":
        return array.dtype.kind in "SUT"
    return any(issubclass(each, str | bytes) for each in element_types(array))


def as_weights(values: Any, name: str) -> Reals:
    """Weights as floats. Only their ratios matter, so any that are too large are scaled down."""
    array = as_array(values, name)
    if array.dtype == object:
        exact: list[Any] = [abs(each) for each in array if isinstance(each, int | Fraction)]
        if (largest := max(exact, default=0)) > _LARGEST_WEIGHT:
            array = array * Fraction(_LARGEST_WEIGHT, largest)
    weights = as_reals(array, name)
    if (least := extremes(weights)[0]) < 0:
        raise ValueError(f"{name} cannot be negative, and one is {least:g}")
    with np.errstate(over="ignore"):
        if not 0 < (total := weights.sum()) < math.inf:
            raise ValueError(f"{name} sum to {total:g}; the sum must be finite and above zero")
    return weights


def as_matrix(table: Any, name: str) -> tuple[Sequence[Any], Sequence[Any], Reals]:
    """The rows' labels, the columns' labels and the weights. Only pandas has its own labels."""
    cells = np.asanyarray(table, None if hasattr(table, "__array__") else object)
    if cells.ndim != 2:
        raise ValueError(f"{name} must be a table: rows that are all of one length")
    weights = as_weights(cells, name).reshape(cells.shape)
    if hasattr(table, "index") and hasattr(table, "columns"):
        return list(table.index), list(table.columns), weights
    return range(cells.shape[0]), range(cells.shape[1]), weights


def as_probabilities(values: Any, name: str) -> Reals:
    probabilities = as_reals(values, name)
    for extreme in extremes(probabilities):
        if not 0 <= extreme <= 1:
            raise ValueError(f"{name} must lie between 0 and 1, and one is {extreme:g}")
    return probabilities
