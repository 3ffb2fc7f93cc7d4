"""Picks the stretches of some samples that best cover what they share.

After Liao, Petri, Moffat and Wirth (2016): a stretch is worth the number of samples that have each
of its short strings, and a string that is in the dictionary already is worth nothing more.
"""

from typing import Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, recast, u8

_STRING = 8  # bytes
_SLOT_BITS = 20
SLOTS: Final = 1 << _SLOT_BITS


@inline
def _slot(text: View[u8], at: int) -> int:
    return shift_right(recast(text[at:], i64)[0] * 0x2545F4914F6CDD1D, 64 - _SLOT_BITS)


@entry
def count_strings(text: View[u8], ends: View[i64], worths: Span[i32], spare: Span[i32]) -> None:
    """Count the samples that have each string. They lie in `text`, and end at `ends`."""
    fill(worths, 0)
    fill(spare, -1)  # the last sample that had each string
    start = 0
    for sample in range(len(ends)):
        for at in range(start, ends[sample] - _STRING + 1):
            slot = _slot(text, at)
            worths[slot] += spare[slot] != sample
            spare[slot] = sample
        start = ends[sample]


@entry
def pick_stretches(
    text: View[u8], length: int, worths: Span[i32], spare: Span[i32], out: Span[u8]
) -> int:
    """Fill `out` from its end with stretches of at most `length`. Returns where they start.

    Each comes from its own share of the text, so the work is a few passes, however many there are.
    """
    fill(spare, 0)
    places, free = len(text) - _STRING + 1, len(out)
    share = max(places // max(len(out) // length, 1), 8 * length)
    while free:
        before = free
        for first in range(0, places, share):
            start, stop = _best_stretch(
                text, first, min(first + share, places), length, worths, spare
            )
            for at in range(start, stop):
                worths[_slot(text, at)] = 0
            size = min(stop - start + _STRING - 1, free) if start < stop else 0
            free -= size
            copy(out[free:], text[start : start + size])
        if free == before:
            break
    return free


@inline
def _best_stretch(
    text: View[u8], first: int, stop: int, length: int, worths: View[i32], within: Span[i32]
) -> tuple[int, int]:
    """`within` counts each string in the sliding stretch. It is zeros before and after."""
    worth = best = 0
    best_stop = first
    for at in range(first, stop + length):
        if at - length >= first:
            slot = _slot(text, at - length)
            within[slot] -= 1
            worth -= 0 if within[slot] else worths[slot]
        if at < stop:
            slot = _slot(text, at)
            worth += 0 if within[slot] else worths[slot]
            within[slot] += 1
            if worth > best:
                best, best_stop = worth, at + 1
    start = max(best_stop - length, first)
    while start < best_stop and not worths[_slot(text, start)]:
        start += 1
    return start, best_stop
