"""The coder, in its plain form.

Two states take turns, so that a CPU can work on two symbols at once. A `cursor` holds the state
that decodes next, the other one, and the height of the stack of words.
"""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import divide
from entcoder.compiler.spans import Span, View, i64, u32

PRECISION = 24
SLOTS: Final = 1 << PRECISION
LOWEST_STATE: Final = 1 << 31


@inline
def interval(start: int, end: int) -> int:
    """The slots from `start` up to `end`, as one number."""
    return (end << 32) | start


@entry
def push(intervals: View[i64], cursor: Span[i64], words: Span[u32]) -> None:
    """Encode intervals from the last to the first. Each adds one word at most."""
    state, other, height = cursor[0], cursor[1], cursor[2]
    for index in range(len(intervals) - 1, -1, -1):
        start = intervals[index] & 0xFFFFFFFF
        state, other, frequency = other, state, (intervals[index] >> 32) - start
        full = (state >> (63 - PRECISION)) >= frequency
        words[height] = state
        state, height = state >> (32 * full), height + full
        state += divide(state, frequency) * (SLOTS - frequency) + start
    cursor[0], cursor[1], cursor[2] = state, other, height


@inline
def pop(state: int, height: int, start: int, end: int, words: View[u32]) -> tuple[int, int]:
    """Undo one push. A height below zero means that the words ran out."""
    state = (end - start) * (state >> PRECISION) + (state & (SLOTS - 1)) - start
    low, word = int(state < LOWEST_STATE), words[height - 1] if height > 0 else 0
    return (state << (32 * low)) | (word & -low), height - low
