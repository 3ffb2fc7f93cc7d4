"""The coder, in its plain form.

Two states take turns, so that a CPU can work on two symbols at once. A `cursor` holds the state
that decodes next, the other one, and the size of the stack.
"""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import divide
from entcoder.compiler.spans import Span, View, i32, i64, u32

PRECISION = 24
SLOTS: Final = 1 << PRECISION
LOWEST_STATE: Final = 1 << 31


@entry
def push(starts: View[i32], ends: View[i32], cursor: Span[i64], words: Span[u32]) -> None:
    """Encode intervals from the last to the first. Each adds one word at most."""
    state, other, size = cursor[0], cursor[1], cursor[2]
    for index in range(len(starts) - 1, -1, -1):
        state, other, frequency = other, state, ends[index] - starts[index]
        full = (state >> (63 - PRECISION)) >= frequency
        words[size] = state
        state, size = state >> (32 * full), size + full
        state += divide(state, frequency) * (SLOTS - frequency) + starts[index]
    cursor[0], cursor[1], cursor[2] = state, other, size


@inline
def pop(state: int, size: int, start: int, end: int, words: View[u32]) -> tuple[int, int]:
    """Undo one push. A size below zero means that the words ran out."""
    state = (end - start) * (state >> PRECISION) + (state & (SLOTS - 1)) - start
    low, word = int(state < LOWEST_STATE), words[size - 1] if size > 0 else 0
    return (state << (32 * low)) | (word & -low), size - low
