"""Takes from each value a share of an earlier one: its neighbour, or the one a row or plane back.

Several such steps in a row predict from every corner of a square or a cube.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, i64, stack
from entcoder.compiler.vectors import Vector, join, load, part, splat, store
from entcoder.kernels.numeric.costs import (
    MAX_PAIRS,
    MAX_SAMPLE,
    middle,
    pays,
    predicted,
    quick_cost,
    step_cost,
    take_pairs,
)

_LANES = 4
_FAR = 40  # a vector that straddles two more recent stores has to wait for them


@inline
def _predictions(references: View[i64], first: int, weight: int) -> Vector:
    """Spelled out, since the compiler will not use vectors on spans that overlap."""
    vector = load(references, first, _LANES)
    return vector if weight == 16 else (vector * weight + 8) >> 4


@entry
def subtract(values: Span[i64], references: View[i64], weight: int) -> None:
    """From the last to the first, so that `references` may be earlier in the same column."""
    for first in range(len(values) - _LANES, -1, -_LANES):
        store(values, first, load(values, first, _LANES) - _predictions(references, first, weight))
    for index in range(len(values) % _LANES - 1, -1, -1):
        values[index] -= predicted(references[index], weight)


@entry
def add(values: Span[i64], references: View[i64], lag: int, weight: int) -> None:
    """`references` may start `lag` values earlier in the same column."""
    whole = len(values) & -_LANES if lag >= _FAR else 0
    for first in range(0, whole, _LANES):
        store(values, first, load(values, first, _LANES) + _predictions(references, first, weight))
    for index in range(whole, len(values)):
        values[index] += predicted(references[index], weight)


@entry
def accumulate(values: Span[i64], lag: int, weight: int) -> None:
    """Undo the differences at this lag."""
    if lag > 1:
        add(values[lag:], values, lag, weight)
        return
    # A running sum grows by four differences from each value to the one four places on.
    whole = len(values) & -_LANES if weight == 16 else 0
    sums = ones = twos = splat(0, i64, _LANES)
    for first in range(0, whole, _LANES):
        earlier_ones, ones = ones, load(values, first, _LANES)
        earlier_twos, twos = twos, ones + part(join(earlier_ones, ones), 3, _LANES)
        sums += twos + part(join(earlier_twos, twos), 2, _LANES)
        store(values, first, sums)
    last = values[whole - 1] if whole else 0  # in a register, since each value waits for it
    for index in range(whole, len(values)):
        last = values[index] + predicted(last, weight)
        values[index] = last


@entry
def fitted_weight(pairs: View[i64]) -> int:
    """The sixteenths of each pair's second that best predict its first.

    This is least squares with each pair scaled to the same length, so that outliers count little.
    """
    firsts = stack(i64, MAX_SAMPLE)[: len(pairs) >> 1]
    for index in range(len(firsts)):
        firsts[index] = pairs[2 * index]
    centre, products, squares = middle(firsts, 1), 0.0, 1.0
    for index in range(len(firsts)):
        first, second = float(firsts[index] - centre), float(pairs[2 * index + 1] - centre)
        scaled = second / (first * first + second * second + 4)
        products, squares = products + scaled * first, squares + scaled * second
    return min(max(int(16 * products / squares + 64.5) - 64, -15), 15)


@entry
def previous_field_weight(values: View[i64], previous: View[i64]) -> int:
    """Colours, the two sides of stereo sound, and a day's prices all move together."""
    own, other, trial = stack(i64, MAX_PAIRS), stack(i64, MAX_PAIRS), stack(i64, MAX_PAIRS)
    size = take_pairs(values, 1, own)
    take_pairs(previous, 1, other)
    for index in range(0, size, 2):
        trial[index] = own[index] - own[index + 1]
        trial[index + 1] = other[index] - other[index + 1]
    before = least = quick_cost(own[:size]) - step_cost(size >> 1, len(values))
    chosen = 0
    for weight in (16, fitted_weight(trial[:size])):
        copy(trial, own[:size])
        subtract(trial[:size], other, weight)
        cost = quick_cost(trial[:size])
        if cost < least and pays(cost, before):
            chosen, least = weight, cost
    return chosen


@entry
def pass_on(values: Span[i64], previous: Span[i64], weight: int) -> None:
    """Subtract a share of the field before, whose place this one takes for the next."""
    for index in range(len(values)):
        value = values[index]
        values[index], previous[index] = value - predicted(previous[index], weight), value
