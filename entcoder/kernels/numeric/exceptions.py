"""Runs of values that are kept aside, such as NaN or a fill value.

The column closes up over them. Where that would put rows out of line, it repeats a neighbour there.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i64
from entcoder.compiler.vectors import load, store

# The cells of a range of exceptions: the values whose masked bits are from the low to the high one.
MASK, LOW, HIGH, RANGE_CELLS = range(4)
_LEAST = -(1 << 63)
_SHORT_RUN = 8


@inline
def copy_run(target: Span[i64], source: View[i64], length: int, room: int) -> None:
    """May overwrite up to `room` values, so that short runs need no branch on their length."""
    if length <= _SHORT_RUN <= min(room, len(source)):
        store(target, 0, load(source, 0, _SHORT_RUN))
    else:
        copy(target, source[:length])


@inline
def is_exception(value: int, mask: int, low: int, high: int) -> bool:
    """The range may wrap around, from the greatest integer to the least."""
    return (value & mask) - low + _LEAST <= high - low + _LEAST


@entry
def count_exceptions(values: View[i64], odd: View[i64]) -> int:
    mask, low, high, count = odd[MASK], odd[LOW], odd[HIGH], 0
    for index in range(len(values)):
        count += is_exception(values[index], mask, low, high)
    return count


@entry
def set_aside(
    values: Span[i64],
    odd: View[i64],
    closes: int,
    gaps: Span[i64],
    lengths: Span[i64],
    aside: Span[i64],
) -> int:
    """Take out the values in the `odd` range. Returns the number of runs."""
    mask, low, high = odd[MASK], odd[LOW], odd[HIGH]
    runs = end = taken = 0
    while True:
        start = first = end
        while first < len(values) and not is_exception(values[first], mask, low, high):
            first += 1
        end = first
        while end < len(values) and is_exception(values[end], mask, low, high):
            end += 1
        copy(aside[taken:], values[first:end])
        if closes:
            copy(values[start - taken :], values[start:first])
        elif first or end < len(values):
            fill(values[first:end], values[first - 1 if first else end])
        if end == first:
            return runs
        gaps[runs], lengths[runs] = first - start, end - first
        runs, taken = runs + 1, taken + end - first


@entry
def put_back(
    values: Span[i64], removed: int, gaps: View[i64], lengths: View[i64], aside: View[i64]
) -> int:
    """A column that closed up lies at the end of `values`. Returns whether the runs fit."""
    if len(gaps) != len(lengths) or (removed and removed != len(aside)):
        return 0
    for run in range(len(gaps)):
        gap, length = gaps[run], lengths[run]
        if not (0 <= length <= len(aside) and 0 <= gap <= len(values) - len(aside)):
            return 0
        if removed:
            copy_run(values, values[len(aside) :], gap, len(aside))
        copy_run(values[gap:], aside, length, len(aside) if removed else 0)
        values, aside = values[gap + length :], aside[length:]
    return int(len(aside) == 0)
