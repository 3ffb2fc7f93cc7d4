"""The thorough walk, which weighs several candidates, and puts a match off for a better one."""

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import bit_length, trailing_zeros
from entcoder.compiler.spans import Span, View, i64, u8, u32
from entcoder.kernels.lz.layout import SHORTEST
from entcoder.kernels.matches.candidates import RING, candidate, flags_from
from entcoder.kernels.matches.comparing import (
    either,
    match_end,
    match_start,
    mismatches,
    short_matches,
)
from entcoder.kernels.matches.prices import refuses
from entcoder.kernels.matches.sequences import (
    AT,
    BEFORE_LAST,
    COUNT,
    DONE,
    LAST,
    LITERAL_PRICE,
    Sequences,
    note,
)

_RECENT = 6  # sequences whose distances are tried
_LONG_ENOUGH = 512  # candidates are compared no further
#: In quarters of a bit: what a literal before a match costs, besides the byte that it loses.
_DELAY_PRICE = 10


@inline
def _offer(data: View[u8], at: int, distance: int, distance_bits: int, byte_worth: int) -> int:
    """The match that starts here or up to three places on, as one number that grows with its worth.

    From the top, it holds that worth, the match's end and start from `at`, and its distance.
    """
    distance = min(distance, at)
    differing = mismatches(data, at, distance)
    start, end = bit_length(differing & 7), trailing_zeros(differing & ~7)
    if end == 32:
        end = match_end(data, at + 32, distance, min(at + _LONG_ENOUGH, len(data))) - at
    worth = byte_worth * (end - start) - _DELAY_PRICE * start - 4 * distance_bits
    return (worth << 36) | (end << 26) | (start << 24) | distance


@inline
def _offer_from(data: View[u8], at: int, ring: View[u32], place: int, byte_worth: int) -> int:
    distance = candidate(ring, place)
    return _offer(data, at, distance, bit_length(distance), byte_worth)


@inline
def _end_of(offer: int) -> int:
    return (offer >> 26) & 1023


@routine
def walk_lazily(
    data: View[u8],
    limit: int,
    widths: View[u8],
    looks: int,
    rings: View[u32],
    flags: View[u8],
    state: Span[i64],
    sequences: Sequences,
) -> None:
    """Each width has a ring, which is asked at `looks` places near either end of a match."""
    at, done, count = state[AT], state[DONE], state[COUNT]
    last, before_last = state[LAST], state[BEFORE_LAST]
    worth = 6 + (state[LITERAL_PRICE] >> 1)  # of a byte, which the next match might cover instead
    rival = first_candidate = last
    while at < limit:
        is_first = at == done
        at += trailing_zeros(flags_from(flags, at) | short_matches(data, at, last) | (1 << 28))
        first_candidate = either(is_first, candidate(rings, at), first_candidate)
        best = max(_offer(data, at, last, 1, worth), _offer(data, at, before_last, 2, worth))
        # Tables come back to the distances of their columns.
        for index in range(max(count - _RECENT, 0), count - 2):
            best = max(best, _offer(data, at, sequences.distances[index], 3, worth))
        # A candidate that lost last time and is here again would become cheap, as in a counter.
        best = max(best, _offer(data, at, rival, 6, worth))
        for table in range(len(widths)):
            for place in range(at, at + looks):
                best = max(best, _offer_from(data, at, rings[table * RING :], place, worth))
        # A longer match also covers the bytes around the best one's end, so it is their candidate.
        for _ in range(looks):
            before = best
            for table in range(len(widths)):
                place = at + max(_end_of(best) + 1 - widths[table], looks)
                best = max(best, _offer_from(data, at, rings[table * RING :], place, worth))
            if best == before:
                break

        distance, start, end = best & 0xFFFFFF, at + ((best >> 24) & 3), at + _end_of(best)
        if best < 0 or end - start < SHORTEST:
            at += 1
        elif start > at and start < limit:  # there may be a better one still from there
            at = start
        else:
            if end - at >= _LONG_ENOUGH:
                end = match_end(data, end, distance, len(data))
            start = match_start(data, start, distance, done)
            if refuses(end - start, distance, last, sequences, count, state):
                at = max(at + 1, end - SHORTEST + 1)
                continue
            note(sequences, count, start - done, end - start, distance)
            before_last = before_last if distance == last else last
            at, done, last, count, rival = end, end, distance, count + 1, first_candidate
    state[AT], state[DONE], state[COUNT] = at, done, count
    state[LAST], state[BEFORE_LAST] = last, before_last
