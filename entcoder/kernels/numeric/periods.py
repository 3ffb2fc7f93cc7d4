"""Finds the length of a row, and of a plane, in a column whose shape is unknown.

Neighbouring rows rise and fall at the same places. So each value becomes one bit, which says
whether the column rises there, and a period is a lag at which few of those bits differ.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import popcount, shift_right
from entcoder.compiler.spans import Span, View, fill, i64, recast, u8
from entcoder.compiler.vectors import load, to_bits
from entcoder.kernels.numeric.costs import (
    sampled_place,
)

_LONGEST = 1 << 15
_WINDOWS, _WINDOW_BITS = 16, 56  # compared at each lag
_CLEAR_DIP = 100  # of those 896 bits. Among thousands of lags, chance seldom gives a deeper one.
_FLAT = 8  # a window that rises less often lies in a mask or a background, and says nothing


@inline
def _window(rises: View[u8], start: int, shift: int) -> int:
    return shift_right(recast(rises[start:], i64)[0], shift) & ((1 << _WINDOW_BITS) - 1)


@entry
def count_mismatches(values: View[i64], mismatches: Span[i64], work: Span[i64]) -> None:
    """For each lag."""
    words, rises = (len(values) - 2) >> 6, recast(work, u8)
    for word in range(words):
        work[word] = to_bits(load(values, 64 * word + 2, 64) > load(values, 64 * word, 64))
    fill(mismatches, 0)
    last, start = 8 * (words - 2) - (len(mismatches) >> 3), 0
    for window in range(_WINDOWS):
        start = min(max(sampled_place(window, last // _WINDOWS), start + 7), last)
        while start < last and popcount(_window(rises, start, 0)) < _FLAT:
            start += 1
        own = _window(rises, start, 0)
        for first in range(0, len(mismatches), 8):
            for shift in range(8):
                other = _window(rises, start + (first >> 3), shift)
                mismatches[first + shift] += popcount(own ^ other)


@entry
def deepest_dip(mismatches: View[i64], step: int) -> int:
    """The multiple of `step` that most clearly beats shorter ones; or 0."""
    best, deepest = 0, _CLEAR_DIP
    for times in range(2, (len(mismatches) + step - 1) // step):
        shorter = min(mismatches[step * (times >> 1)], mismatches[step * ((3 * times) >> 2)])
        depth = shorter - mismatches[step * times]
        # The multiples of a period are about as deep as itself, and some are deeper by chance.
        needed = deepest + (deepest >> 2) if 0 < 3 * best < 2 * step * times else deepest
        best, deepest = (step * times, depth) if depth > needed else (best, deepest)
    return best


@entry
def find_lags(values: View[i64], lags: Span[i64], work: Span[i64]) -> int:
    """Returns how many it has found: up to two."""
    longest = min(len(values) >> 4, _LONGEST) & -8
    if longest < _WINDOWS:
        return 0
    mismatches = work[:longest]
    count_mismatches(values, mismatches, work[longest:])
    lag = deepest_dip(mismatches, 1)
    if not lag:
        return 0
    # The clearest may be a plane's, or that of a few rows.
    row = deepest_dip(mismatches[: (lag >> 1) + 1], 1)
    lags[0], lags[1] = (row, lag) if row and lag % row == 0 else (lag, deepest_dip(mismatches, lag))
    return 1 + (lags[1] > 0)
