"""Models that are a Gaussian or Laplace curve, with a mean and a scale for each symbol.

Equal parameters must give equal intervals everywhere. So the distribution function is a table,
built in decimal arithmetic, and the only float operations are those that IEEE 754 fixes exactly.
`means` and `scales` have one value for each symbol, or else one for all.
"""

from collections.abc import Callable
from decimal import Decimal
from itertools import accumulate
from typing import Final

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, constant, f64, i32, i64, stack, u32
from entcoder.kernels.ans.coder import PRECISION, SLOTS, interval, pop

GAUSSIAN: Final = 0
LAPLACE: Final = 1

_CELLS = 2048
_FINE = 1 << 19  # steps within a cell
_REACH = (8, 16)  # a table covers so many scales on each side: Gaussian, Laplace
_QUANTILE_BITS = 10
_CHUNK = 1024


def _tabulate(reach: int, log_density: Callable[[Decimal], Decimal]) -> list[int]:
    """The distribution function at each cell's edge, times 2**32. The last value comes twice."""
    middles = (Decimal(reach * (2 * cell + 1 - _CELLS)) / _CELLS for cell in range(_CELLS))
    sums = [Decimal(0), *accumulate(log_density(middle).exp() for middle in middles)]
    return [int(part / sums[-1] * 2**32) for part in sums] + [2**32]


_LEVELS = np.array([_tabulate(8, lambda z: -z * z / 2), _tabulate(16, lambda z: -abs(z))])
_DISTRIBUTIONS = constant(_LEVELS)
# The inverses, in scales from the mean. They only guide a search, so rounding here is harmless.
_QUANTILES = constant(
    np.array(
        [
            np.interp(
                np.linspace(2**20, 2**32 - 2**20, 2**_QUANTILE_BITS + 1),
                levels[:-1],
                np.linspace(-reach, reach, _CELLS + 1),
            )
            for levels, reach in zip(_LEVELS, _REACH, strict=True)
        ]
    )
)


@inline
def _clamped(number: float, highest: float) -> int:
    """A whole number from 0 to `highest`, even for NaN, which a caller may write at any time."""
    number = number if number > 0.0 else 0.0
    return int(i32(number if number < highest else highest))


@inline
def _parameter(values: View[f64], place: int) -> float:
    return values[place] if len(values) > 1 else values[0]


@inline
def _steps_per_unit(curve: int, scale: float) -> float:
    return ((_CELLS * _FINE // 2 // _REACH[0]) >> curve) / abs(scale)


@inline
def _position(symbol: float, mean: float, steps: float) -> int:
    """Where in the table the symbol's lower boundary falls, in fine steps."""
    return _clamped((symbol - 0.5 - mean) * steps + _CELLS * _FINE // 2, _CELLS * _FINE)


@inline
def _edge(symbol: int, position: int, curve: int, low: int, high: int) -> int:
    """Where the symbol's interval starts. Each has a slot of its own; the ends take the tails."""
    levels: View[i64] = _DISTRIBUTIONS()[curve * (_CELLS + 2) + (position >> 19) :]
    level = levels[0] + (((levels[1] - levels[0]) * (position & (_FINE - 1))) >> 19)
    edge = symbol - low + ((level * (SLOTS - (high - low + 1))) >> 32)
    return 0 if symbol <= low else SLOTS if symbol > high else edge


@entry
def find_in_curves(
    symbols: View[i32],
    curve: int,
    means: View[f64],
    scales: View[f64],
    low: int,
    high: int,
    intervals: Span[i64],
) -> None:
    starts, ends = stack(i32, _CHUNK), stack(i32, _CHUNK)
    for first in range(0, len(symbols), _CHUNK):
        chunk = range(first, min(first + _CHUNK, len(symbols)))
        for place in chunk:  # a loop with no table lookups, which the compiler can vectorise
            symbol, mean = float(symbols[place]), _parameter(means, place)
            steps = _steps_per_unit(curve, _parameter(scales, place))
            starts[place - first] = _position(symbol, mean, steps)
            ends[place - first] = _position(symbol + 1, mean, steps)
        for place in chunk:
            intervals[place] = interval(
                _edge(symbols[place], starts[place - first], curve, low, high),
                _edge(symbols[place] + 1, ends[place - first], curve, low, high),
            )


@inline
def _guess(slot: int, curve: int, mean: float, scale: float, low: int, high: int) -> int:
    """The symbol that probably owns the slot, from the inverse distribution function."""
    spare = PRECISION - _QUANTILE_BITS
    quantiles: View[f64] = _QUANTILES()[curve * (2**_QUANTILE_BITS + 1) + (slot >> spare) :]
    z = quantiles[0] + (quantiles[1] - quantiles[0]) * (1 / 2**spare) * (slot & (2**spare - 1))
    return low + _clamped(z * scale + (mean + 0.5 - low), high - low)


@entry
def decode_with_curves(
    symbols: Span[i32],
    curve: int,
    means: View[f64],
    scales: View[f64],
    low: int,
    high: int,
    cursor: Span[i64],
    words: View[u32],
) -> None:
    state, other, height = cursor[0], cursor[1], cursor[2]
    for place in range(len(symbols)):
        mean, scale = _parameter(means, place), _parameter(scales, place)
        slot, steps = state & (SLOTS - 1), _steps_per_unit(curve, scale)
        # The guess is nearly always right. If not, stride away from it, then bisect.
        symbol, first, last, stride = _guess(slot, curve, mean, scale, low, high), low, high, 1
        while True:
            start = _edge(symbol, _position(symbol, mean, steps), curve, low, high)
            end = _edge(symbol + 1, _position(symbol + 1, mean, steps), curve, low, high)
            if slot < start:
                last = symbol - 1
                symbol = max(symbol - stride, (first + last) >> 1)
            elif slot >= end:
                first = symbol + 1
                symbol = min(symbol + stride, (first + last) >> 1)
            else:
                break
            stride = min(2 * stride, SLOTS)
        symbols[place] = symbol
        state, height = pop(state, height, start, end, words)
        state, other = other, state
    cursor[0], cursor[1], cursor[2] = state, other, height
