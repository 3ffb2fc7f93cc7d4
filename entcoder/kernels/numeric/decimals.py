"""Floats that are whole numbers of a unit: of a power of ten, or of any other float.

With the tag DECIMALS, `unit` is a number of decimal places, and integers are divided by ten to
that power, as a parser or `round` does it. Below 0, it is minus any other divisor, such as 60 or
32767. With FLOAT_MULTIPLES it is the bits of a float64 that they are multiplied by. The two
differ in the last bit of many results.
"""

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, constant, f64, i64
from entcoder.kernels.numeric.floats import (
    as_float,
    bits_of,
    from_bits,
    from_single_bits,
    nearest_integer,
    single_bits_of,
)
from entcoder.kernels.numeric.steps import DECIMALS, FLOAT_MULTIPLES

# The precisions. The last is a float32 that was widened to a float64.
DOUBLE, SINGLE, WIDENED = range(3)
MAX_PLACES = 22  # a float64 holds no higher power of ten exactly
MAX_DIVISOR = 1 << 32
_POWERS = constant(np.array([float(10**places) for places in range(MAX_PLACES + 1)]))
_LARGEST = 2.0**50
# The bits of 2**-120 and 2**64. No multiple of a unit between them is subnormal or infinite.
_LEAST_UNIT, _UNIT_LIMIT = (1023 - 120) << 52, (1023 + 64) << 52


@inline
def power_of_ten(places: int) -> float:
    powers: View[f64] = _POWERS()
    return powers[places]


@inline
def divisor_of(unit: int) -> float:
    return power_of_ten(unit) if unit >= 0 else float(-unit)


@inline
def value_of(bits: int, precision: int) -> float:
    return from_single_bits(bits) if precision == SINGLE else from_bits(bits)


@inline
def _units_in_one(tag: int, unit: int) -> float:
    return divisor_of(unit) if tag == DECIMALS else 1 / from_bits(unit)


@inline
def is_unit(tag: int, unit: int) -> bool:
    if tag == DECIMALS:
        return -MAX_DIVISOR <= unit <= MAX_PLACES
    return tag == FLOAT_MULTIPLES and _LEAST_UNIT <= unit < _UNIT_LIMIT


@inline
def magnitude_mask(precision: int) -> int:
    return (1 << 31) - 1 if precision == SINGLE else (1 << 63) - 1


@entry
def too_large(tag: int, unit: int, precision: int) -> int:
    """The bits of the least magnitude that must be an exception. Infinities and NaNs are above."""
    limit = _LARGEST / _units_in_one(tag, unit)
    return single_bits_of(limit) if precision == SINGLE else bits_of(limit)


@entry
def to_units(values: Span[i64], tag: int, unit: int, precision: int) -> None:
    factor = _units_in_one(tag, unit)
    for index in range(len(values)):
        values[index] = nearest_integer(value_of(values[index], precision) * factor)


@entry
def from_units(values: Span[i64], tag: int, unit: int, precision: int) -> None:
    if tag == DECIMALS and unit:
        divisor = divisor_of(unit)
        for index in range(len(values)):
            values[index] = bits_of(as_float(values[index]) / divisor)
    else:
        factor = 1.0 if tag == DECIMALS else from_bits(unit)
        for index in range(len(values)):
            values[index] = bits_of(as_float(values[index]) * factor)
    if precision != DOUBLE:
        for index in range(len(values)):
            single = single_bits_of(from_bits(values[index]))
            values[index] = single if precision == SINGLE else bits_of(from_single_bits(single))


@entry
def decimal_places(bits: int, precision: int) -> int:
    """The fewest that come within a few roundings of this float, or -1."""
    size = abs(value_of(bits, precision))
    error, largest = (2.0**-51, _LARGEST) if precision == DOUBLE else (2.0**-23, 2.0**22)
    # Sums and differences of decimals are off by the roundings of larger numbers.
    least_drift = 2.0**-24 if precision == DOUBLE else 2.0**-12
    for places in range(MAX_PLACES + 1):
        units = size * power_of_ten(places)
        if not units < largest:
            break
        drift = least_drift + min(units * 2.0**-38, 2.0**-10)  # a running total has had many
        if units >= 0.5 and abs(units - as_float(nearest_integer(units))) <= units * error + drift:
            return places
    return -1


@entry
def common_unit(values: View[i64], precision: int, error: float) -> float:
    """Euclid's algorithm on floats that are off by this share. Returns 0 if there is no unit."""
    unit, most_units = 0.0, 2.0**40 if precision == DOUBLE or not error else 2.0**23
    for index in range(len(values)):
        size = abs(value_of(values[index], precision))
        if not 2.0**-60 < size < 2.0**60:
            continue
        a, a_error, b, b_error = size, size * error, unit, unit * error
        while b > 4 * b_error:
            if max(size, unit) > most_units * b:
                return 0.0
            times = as_float(nearest_integer(a / b))
            a, a_error, b, b_error = b, b_error, abs(a - times * b), a_error + times * b_error
        if a < 64 * a_error:
            return 0.0
        unit = size / max(as_float(nearest_integer(size / a)), 1.0)
    return unit
