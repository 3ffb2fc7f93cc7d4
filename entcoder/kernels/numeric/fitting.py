"""Chooses the taps of a prediction, and their weights, by least squares on a sample.

The fit is repeated, and each time the values that it missed by far count for less. So it
tends to the one that takes the fewest bits. Floats are added in a fixed order, so that
every CPU finds the same weights.
"""

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, constant, copy, f64, fill, i32, i64, recast, stack
from entcoder.compiler.vectors import load, splat, store
from entcoder.kernels.information import BIT
from entcoder.kernels.numeric.costs import (
    MAX_SAMPLE,
    cost_of,
    middle,
    pays,
    sampled_place,
    spacing,
    step_cost,
)
from entcoder.kernels.numeric.floats import nearest_integer
from entcoder.kernels.numeric.prediction import LANES, MAX_SHIFT, MAX_TAPS, WEIGHT_BITS, predict

# Each candidate tap is so many values, rows, planes and volumes back.
_CANDIDATES = constant(
    np.array(
        [(x, 1, 0, 0) for x in (0, 1, -1, 2, -2)]
        + [(x, 2, 0, 0) for x in (0, 1, -1)]
        + [(x, 0, 1, 0) for x in (0, 1, -1)]
        + [(0, 1, 1, 0), (0, -1, 1, 0), (0, 0, 2, 0), (0, 0, 0, 1), (0, 3, 0, 0)],
        np.int64,
    ).ravel()
)
_ROUNDS = 2
# To be worth its time, a tap must save 0.15% of the size. So for each bit that a value takes, it
# must take this share off the squared error.
_TAP_GAIN = 0.002
_WIDTH = MAX_TAPS + 1
_MATRIX_CELLS = _WIDTH * _WIDTH

# The cells of a choice of taps.
TAP_COUNT, SHIFT, LAGS = range(3)
WEIGHTS = LAGS + MAX_TAPS
TAPS_CELLS = WEIGHTS + MAX_TAPS


@entry
def candidate_lags(shape_lags: View[i64], shortest: int, longest: int, lags: Span[i64]) -> int:
    """For a grid whose rows and planes have these lags. Returns how many are in the range."""
    steps, count = _CANDIDATES(), 0
    for first in range(0, len(steps), 4):
        lag, is_possible = steps[first], True
        for axis in range(3):
            times = steps[first + 1 + axis]
            lag += times * shape_lags[axis] if axis < len(shape_lags) else 0
            is_possible &= axis < len(shape_lags) or not times
        lags[count], count = lag, count + (is_possible and shortest <= lag <= longest)
    return count


@entry
def shift_for(sample: View[i64]) -> int:
    """The low bits to drop, so that the sums for all but a few values fit 32 bits."""
    by_length, length, larger = stack(i64, 65), 64, 0
    fill(by_length, 0)
    for index in range(len(sample)):
        by_length[bit_length(abs(sample[index]))] += 1
    while length and larger + by_length[length] <= len(sample) >> 7:
        length, larger = length - 1, larger + by_length[length]
    return min(max(length + WEIGHT_BITS - 30, 0), MAX_SHIFT)


@entry
def take_neighbours(
    grid: View[i32],
    lags: View[i64],
    gaps: View[i64],
    lengths: View[i64],
    stride: int,
    size: int,
    rows: Span[f64],
) -> None:
    """A row of `size` sampled cells for each lag, then one for the cells that they predict."""
    run = end = skipped = 0
    for index in range(size):
        place = sampled_place(index, stride)
        while run < len(gaps) and end + gaps[run] <= place:
            run, end, skipped = run + 1, end + gaps[run], skipped + lengths[run]
        place += skipped
        for tap in range(len(lags)):
            rows[tap * size + index] = grid[place - lags[tap]] if place >= lags[tap] else 0
        rows[len(lags) * size + index] = grid[place]


@inline
def _dot(first: View[f64], second: View[f64]) -> float:
    sums, lanes, total = splat(0.0, f64, LANES), stack(f64, LANES), 0.0
    for index in range(0, len(first), LANES):
        sums += load(first, index, LANES) * load(second, index, LANES)
    store(lanes, 0, sums)
    for lane in range(LANES):
        total += lanes[lane]
    return total


@entry
def solve(products: Span[f64], taps: int, bits: int, weights: Span[f64]) -> None:
    """Gauss-Jordan elimination, which takes the most useful tap next and drops the least useful.

    `products` has the dot product of each row of the sample with each other.
    """
    target, taken, handicap = products[_WIDTH * taps :], 0, 1.0
    least = target[taps]
    fill(weights, 0.0)
    for _ in range(taps):
        best, most = -1, 0.0
        for tap in range(taps):
            gain = target[tap] * target[tap] / products[(_WIDTH + 1) * tap]
            best, most = (tap, gain) if gain > most and not (taken >> tap) & 1 else (best, most)
        if best < 0:
            break
        pivot, taken = products[_WIDTH * best :], taken | (1 << best)
        for other in range(taps + 1):
            row = products[_WIDTH * other :]
            factor = row[best] / pivot[best] if other != best else 0.0
            for column in range(taps + 1):
                row[column] -= factor * pivot[column]
        # Two taps may gain together what neither does alone, so a poor one does not end the search.
        handicap *= 1 + _TAP_GAIN * bits
        if target[taps] * handicap < least:
            least = target[taps] * handicap
            for tap in range(taps):
                if (taken >> tap) & 1:
                    weights[tap] = products[_WIDTH * tap + taps] / products[(_WIDTH + 1) * tap]


@entry
def fit(rows: Span[f64], taps: int, bits: int, weights: Span[i64], residuals: Span[i64]) -> None:
    """Find the weights for a sample from `take_neighbours`, and the residuals that they leave."""
    size, products, real = len(residuals), stack(f64, _MATRIX_CELLS), stack(f64, MAX_TAPS)
    targets, trust = rows[taps * size :][:size], rows[(taps + 1) * size :][:size]
    scaled, roughness = rows[(taps + 2) * size :][:size], rows[(taps + 3) * size :][:size]
    # Where its neighbours are large, a value is likely to be missed by more. It must not sway the
    # fit for all the others.
    fill(roughness, 1.0)
    for first in range(0, (taps + 1) * size, size):
        for index in range(size):
            roughness[index] += abs(rows[first + index])
    for index in range(size):
        residuals[index] = nearest_integer(roughness[index])
    typical = middle(residuals, 1)
    fill(residuals, 0)
    for _ in range(_ROUNDS):
        for index in range(size):
            residuals[index] = abs(residuals[index])
        usual = middle(residuals, 1) + 0.5
        for index in range(size):
            error, expected = float(residuals[index]), usual * (1 + roughness[index] / typical)
            trust[index] = 1 / (error * error + expected * expected)
        for one in range(taps + 1):
            for index in range(size):
                scaled[index] = rows[one * size + index] * trust[index]
            for other in range(one + 1):
                product = _dot(scaled, rows[other * size :])
                products[_WIDTH * one + other] = products[_WIDTH * other + one] = product
            # A trace of noise keeps taps that agree exactly from making the matrix singular.
            products[(_WIDTH + 1) * one] = products[(_WIDTH + 1) * one] * (1 + 2.0**-30) + 2.0**-90
        solve(products, taps, bits, real)
        copy(scaled, targets)
        for tap in range(taps):
            weights[tap] = nearest_integer(min(max(real[tap], -16.0), 16.0) * (1 << WEIGHT_BITS))
            weight = weights[tap] / (1 << WEIGHT_BITS)
            for index in range(size if weight else 0):
                scaled[index] -= weight * rows[tap * size + index]
        for index in range(size):
            residuals[index] = nearest_integer(scaled[index])


@entry
def choose_taps(
    values: Span[i64],
    shape_lags: View[i64],
    gaps: View[i64],
    lengths: View[i64],
    taps: Span[i64],
    work: Span[i64],
) -> int:
    """Fill `taps`, with none if a prediction would not pay. Returns the cost of a sample then."""
    stride, lags, weights = spacing(len(values)), taps[LAGS:], taps[WEIGHTS:]
    # A lag shorter than a vector is slow to decode, and only holes make it better than differences.
    count = candidate_lags(shape_lags, 2 if len(gaps) else LANES, len(values) >> 1, lags)
    size = (len(values) // stride) & -LANES
    residuals = stack(i64, MAX_SAMPLE)[:size]
    for index in range(size):
        residuals[index] = values[sampled_place(index, stride)]
    before, taps[TAP_COUNT], taps[SHIFT] = cost_of(residuals), 0, shift_for(residuals)
    rows, grid = recast(work, f64), recast(work[(count + 4) * size :], i32)
    # With no taps, a prediction only fills the grid.
    if not (count and predict(values, 0, taps[SHIFT], lags[:0], weights[:0], gaps, lengths, grid)):
        return before
    take_neighbours(grid, lags[:count], gaps, lengths, stride, size, rows)
    fit(rows, count, before // (size * BIT) + 1, weights, residuals)
    used = 0
    for tap in range(count):
        lags[used], weights[used], used = lags[tap], weights[tap], used + (weights[tap] != 0)
    # Each tap takes some bytes, and fits about a bit of this sample that others do not share.
    cost = cost_of(residuals) + (taps[SHIFT] * size + used) * BIT
    cost += (2 + used) * step_cost(size, len(values))
    taps[TAP_COUNT] = used if pays(cost, before) else 0
    return cost if taps[TAP_COUNT] else before
