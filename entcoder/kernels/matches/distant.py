"""Finds only the long matches, however far back they reach, at about a cycle a byte."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right, trailing_zeros
from entcoder.compiler.spans import (
    Span,
    View,
    i64,
    recast,
    u8,
    u32,
)
from entcoder.compiler.vectors import load, to_bits
from entcoder.kernels.matches.comparing import match_end, match_start
from entcoder.kernels.matches.sequences import Sequences, note

_SPREAD = 0x2545F4914F6CDD1D  # any odd number with well-mixed bits


@inline
def _word(data: View[u8], at: int) -> int:
    return recast(data[at:], i64)[0]


@inline
def _anchors(data: View[u8], at: int) -> int:
    """About one place in 32, chosen by content, so that both matches of a repeat choose alike."""
    mixed = load(data, at, 64) * 3 + load(data, at + 1, 64) * 5 + load(data, at + 3, 64)
    return to_bits(((mixed ^ load(data, at + 2, 64) ^ (load(data, at + 4, 64) >> 3)) & 31) == 9)


@entry
def find_long(
    data: View[u8],
    table: Span[u32],
    shortest: int,
    runs: Span[u32],
    lengths: Span[u32],
    distances: Span[u32],
) -> int:
    """Returns how many matches. `table` is zeros, and its length a power of two."""
    sequences = Sequences(runs, lengths, distances)
    count = done = first = 0
    while first + 96 <= len(data):
        anchors = _anchors(data, first) or 1  # a short period may have none
        for _ in range(4):  # or very many
            at = first + trailing_zeros(anchors)
            key = 0
            for offset in range(0, 32, 8):
                key = (key + _word(data, at + offset)) * _SPREAD
                key ^= shift_right(key, 32)
            slot, tag = (key >> 8) & (len(table) - 1), (key & 255) << 24
            found, table[slot] = table[slot] ^ tag, tag | at
            if done <= at and 0 < found < at:
                distance = at - found
                start = match_start(data, at, distance, done)
                end = match_end(data, at, distance, len(data))
                if end - start >= shortest:
                    note(sequences, count, start - done, end - start, distance)
                    done, count = end, count + 1
            anchors &= anchors - 1
            if not anchors:
                break
        first = max(first + 64, done)
    return count
