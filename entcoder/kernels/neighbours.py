"""Scores that grow as the same bytes, or the same pairs of bytes, keep coming back.

A score is a sum of f(count) over a table of counts. `rewards[n]` is f(n + 1) - f(n), so the sum
builds up during counting, and a small sample need not scan a large table. `rewards` is at least as
long as the data.
"""

from typing import Final

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, View, fill, stack, u8, u32

UNITS_PER_BIT: Final = 1 << 16
_BITS_PER_NAT = 1.4426950408889634


@entry
def fill_rewards(rewards: Span[u32]) -> None:
    """The rewards for f(n) = n * G(n), with G(1) taken as 0, since constants cancel."""
    g = score = 0.0
    for count in range(1, len(rewards) + 1):
        if count % 2 == 0:
            g += 2 / (count - 1)
        rewards[count - 1] = int((count * g - score) * (UNITS_PER_BIT * _BITS_PER_NAT) + 0.5)
        score = count * g


@entry
def best_score(rewards: View[u32]) -> int:
    """The score of one byte, repeated as often as there are rewards."""
    score = 0
    for index in range(len(rewards)):
        score += rewards[index]
    return score


@entry
def score_bytes(data: View[u8], rewards: View[u32]) -> int:
    seen = stack(u32, 256)
    fill(seen, 0)
    score = 0
    for index in range(len(data)):
        score += rewards[seen[data[index]]]
        seen[data[index]] += 1
    return score


@entry
def score_pairs(first: View[u8], second: View[u8], rewards: View[u32], seen: Span[u32]) -> int:
    """`first` is at least as long as `second`, and `seen` is room for 65,536 counters."""
    fill(seen, 0)
    score = 0
    for index in range(len(second)):
        pair = (first[index] << 8) | second[index]
        count = seen[pair]
        score += rewards[count]
        seen[pair] = count + 1
    return score


@entry
def shuffle(data: View[u8], out: Span[u8]) -> None:
    """Fisher and Yates's shuffle, always with the same draws."""
    state = 0
    for index in range(len(data)):
        state = state * 6364136223846793005 + 1442695040888963407  # Knuth's MMIX generator
        other = (shift_right(state, 32) * (index + 1)) >> 32
        out[index] = out[other]
        out[other] = data[index]
