"""Models that are a Gaussian or Laplace curve, with a mean and a scale for each symbol.

Equal parameters must give equal intervals everywhere. So the distribution function is a table,
built in decimal arithmetic, and the only float operations are those that IEEE 754 fixes exactly.
`means` and `scales` have one value for each symbol, or else one for all.
"""

from collections.abc import Callable
from decimal import Decimal
from itertools import accumulate

import numpy as np

from entcoder.kernels.base.jit import entry, inline
from entcoder.kernels.base.spans import Span, View, constant, f64, i32, i64, u32
from entcoder.kernels.intervals.coder import PRECISION, SLOTS, pop

_CELLS = 2048
_FINE = 1 << 20  # steps within a cell
_REACH = (8, 16)  # a table covers so many scales on each side: Gaussian, Laplace
_QUANTILE_BITS = 10


def _tabulate(reach: int, log_density: Callable[[Decimal], Decimal]) -> list[int]:
    """The distribution function at each cell's edge, times 2**32, and the last once more."""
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
def _steps_per_unit(curve: int, scale: float) -> float:
    return (_CELLS * _FINE // 2 // _REACH[0] >> curve) / scale


@inline
def _edge(symbol: int, curve: int, mean: float, steps: float, low: int, high: int) -> int:
    """Where the symbol's interval starts. Each has a slot of its own; the ends take the tails."""
    position = (symbol - 0.5 - mean) * steps + _CELLS * _FINE // 2
    fixed = int(min(max(position, 0.0), _CELLS * _FINE))
    levels: View[i64] = _DISTRIBUTIONS()[curve * (_CELLS + 2) + (fixed >> 20) :]
    level = levels[0] + ((levels[1] - levels[0]) * (fixed & _FINE - 1) >> 20)
    edge = symbol - low + (level * (SLOTS - (high - low + 1)) >> 32)
    return 0 if symbol <= low else SLOTS if symbol > high else edge


@entry
def find_intervals(
    symbols: View[i32],
    curve: int,
    means: View[f64],
    scales: View[f64],
    low: int,
    high: int,
    starts: Span[i32],
    ends: Span[i32],
) -> None:
    for place in range(len(symbols)):
        mean = means[min(place, len(means) - 1)]
        steps = _steps_per_unit(curve, scales[min(place, len(scales) - 1)])
        starts[place] = _edge(symbols[place], curve, mean, steps, low, high)
        ends[place] = _edge(symbols[place] + 1, curve, mean, steps, low, high)


@inline
def _guess(slot: int, curve: int, mean: float, scale: float, low: int, high: int) -> int:
    spare = PRECISION - _QUANTILE_BITS
    quantiles: View[f64] = _QUANTILES()[curve * (2**_QUANTILE_BITS + 1) + (slot >> spare) :]
    z = quantiles[0] + (quantiles[1] - quantiles[0]) * (1 / 2**spare) * (slot & 2**spare - 1)
    return low + int(min(max(z * scale + (mean + 0.5 - low), 0.0), high - low))


@entry
def decode(
    symbols: Span[i32],
    curve: int,
    means: View[f64],
    scales: View[f64],
    low: int,
    high: int,
    cursor: Span[i64],
    words: View[u32],
) -> None:
    state, size = cursor[0], cursor[1]
    for place in range(len(symbols)):
        mean, scale = means[min(place, len(means) - 1)], scales[min(place, len(scales) - 1)]
        slot, steps = state & SLOTS - 1, _steps_per_unit(curve, scale)
        # The guess is nearly always right. If not, stride away from it, then bisect.
        symbol, first, last, stride = _guess(slot, curve, mean, scale, low, high), low, high, 1
        while True:
            start = _edge(symbol, curve, mean, steps, low, high)
            end = _edge(symbol + 1, curve, mean, steps, low, high)
            if slot < start:
                last = symbol - 1
                symbol = max(symbol - stride, first + last >> 1)
            elif slot >= end:
                first = symbol + 1
                symbol = min(symbol + stride, first + last >> 1)
            else:
                break
            stride = min(2 * stride, SLOTS)
        symbols[place] = symbol
        state, size = pop(state, size, start, end, words)
    cursor[0], cursor[1] = state, size
