"""Takes from each value a share of an earlier one: its neighbour, or the one a row or plane back.

Several such steps in a row predict from every corner of a square or a cube.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, stack
from entcoder.compiler.vectors import Vector, join, load, part, splat, store
from entcoder.kernels.numeric.costs import (
    MAX_PAIRS,
    MAX_SAMPLE,
    middle,
    pays,
    predicted,
    quick_cost,
    residual_cost,
    sampled_place,
    step_cost,
    take_pairs,
)

_SHORT_PERIOD, _LONGEST_PERIOD = 128, 8192
_FEWEST_PROBES = 16
_CANDIDATES = 3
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
    centre, products, squares = middle(firsts), 0.0, 1.0
    for index in range(len(firsts)):
        first, second = float(firsts[index] - centre), float(pairs[2 * index + 1] - centre)
        scaled = second / (first * first + second * second + 4)
        products, squares = products + scaled * first, squares + scaled * second
    return min(max(int(16 * products / squares + 64.5) - 64, -15), 15)


@entry
def find_period(values: View[i64], longest: int) -> int:
    """A distance at which values are more alike than at shorter ones, such as a row's; or 0.

    The shorter the distances to try, the more places they are tried at.
    """
    scores = stack(i32, _LONGEST_PERIOD)[:longest]
    fill(scores, 0)
    probes = min(max(len(values) // (4 * longest), _FEWEST_PROBES), 256)
    for probe in range(probes):
        later = values[sampled_place(probe, (len(values) - longest) // probes) :]
        for lag in range(longest):
            scores[lag] += bit_length(abs(later[lag] - later[0]))
    # A period is a dip in the scores. Measure the deepest few, and the lags beside them.
    for lag in range(longest - 1, -1, -1):
        scores[lag] -= min(scores[lag >> 1], scores[(3 * lag) >> 2]) if lag > 1 else scores[lag]
    pairs, period, least = stack(i64, MAX_PAIRS), 0, 0
    for _ in range(_CANDIDATES):
        dip = 0
        for lag in range(2, longest):
            dip = lag if scores[lag] < scores[dip] else dip
        if scores[dip] > -probes // 4:
            break
        halfway = quick_cost(pairs[: take_pairs(values, dip >> 1, pairs)])
        for lag in range(max(dip - 1, 2), min(dip + 2, longest)):
            cost, scores[lag] = residual_cost(pairs[: take_pairs(values, lag, pairs)], 16), 0
            if (cost < least or not period) and pays(cost, halfway):
                period, least = lag, cost
    return period


@entry
def find_lags(values: View[i64], lags: Span[i64]) -> int:
    """For a column whose shape is unknown: a short period and a long one. Returns how many."""
    count = shortest = 0
    for limit in (_SHORT_PERIOD, _LONGEST_PERIOD):
        longest = min(len(values) >> 5, limit)
        lags[count] = find_period(values, longest) if longest > shortest + 2 else 0
        count, shortest = count + (lags[count] > shortest), longest
    return count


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
