"""Takes from each value a weighted sum of values in earlier rows and planes.

A *tap* is a lag and its weight. Taps look at a *grid*, which has the column's values cut to 32
bits, and zeros where exceptions were taken out, so that rows stay in line. No tap lies close
behind the value that it predicts, so a whole vector of values is decoded at once.
"""

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, constant, copy, fill, i32, i64, stack, u64
from entcoder.compiler.vectors import Vector, astype, load, reinterpret, splat, store, where

MAX_TAPS = 16
MAX_SHIFT = 32
WEIGHT_BITS = 10  # after the point
LANES = 16
_LANE_NUMBERS = constant(np.arange(LANES, dtype=np.int32))


@inline
def _guesses(grid: View[i32], place: int, lags: View[i64], weights: View[i32]) -> Vector:
    total = splat(1 << (WEIGHT_BITS - 1), i32, LANES)
    for tap in range(len(lags)):
        total += load(grid, place - lags[tap], LANES) * weights[tap]
    return total >> WEIGHT_BITS


@entry
def predict(
    values: Span[i64],
    undoes: int,
    shift: int,
    lags: View[i64],
    weights: View[i64],
    gaps: View[i64],
    lengths: View[i64],
    grid: Span[i32],
) -> int:
    """Subtract the predictions, or add them if it `undoes`. Returns whether the arguments fit.

    The grid starts with zeros, for the taps that reach back before the column.
    """
    if not (len(lags) == len(weights) <= MAX_TAPS and len(gaps) == len(lengths)):
        return 0
    narrow, spare = stack(i32, MAX_TAPS), stack(i64, LANES)
    stride, place = LANES, 0
    for tap in range(len(lags)):
        stride, place, narrow[tap] = min(stride, lags[tap]), max(place, lags[tap]), weights[tap]
    room = len(grid) - len(values) - LANES
    if stride < 1 or place > room or not 0 <= shift <= MAX_SHIFT:
        return 0
    fill(grid[:place], 0)
    room -= place
    for run in range(len(gaps) + 1):
        count, hole = (gaps[run], lengths[run]) if run < len(gaps) else (len(values), 0)
        if not (0 <= count <= len(values) and 0 <= hole <= room):
            return 0
        for first in range(0, count, stride):
            own = rest = values[first:]
            if len(rest) < LANES:
                own = spare
                copy(spare, rest)
            # The lanes beyond the run are left as they are, and their cells are written again.
            is_due = load(_LANE_NUMBERS(), 0, LANES) < min(count - first, stride)
            guesses = where(is_due, _guesses(grid, place + first, lags, narrow), 0)
            given, wide = load(own, 0, LANES), astype(guesses, i64) << shift
            store(own, 0, given + wide if undoes else given - wide)
            cells = astype(reinterpret(given, u64) >> shift, i32)
            store(grid, place + first, cells + guesses if undoes else cells)
            if len(rest) < LANES:
                copy(rest, spare[: len(rest)])
        fill(grid[place + count :][:hole], 0)
        values, place, room = values[count:], place + count + hole, room - hole
    return 1
