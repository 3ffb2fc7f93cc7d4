"""The quick walk, which takes the first match that it meets unless one more look finds a longer.

Its speed is that of one chain of steps, from the end of a match to the end of the next. So the
second look is behind a branch, and the CPU goes on to the next match while it is under way.
"""

from entcoder.compiler.decorators import routine
from entcoder.compiler.integers import bit_length, trailing_zeros
from entcoder.compiler.spans import Span, View, i64, u8, u32
from entcoder.kernels.lz.layout import SHORTEST
from entcoder.kernels.matches.candidates import candidate, flags_from, hash_place
from entcoder.kernels.matches.comparing import (
    either,
    match_end,
    match_start,
    mismatches,
    short_matches,
)
from entcoder.kernels.matches.prices import refuses
from entcoder.kernels.matches.sequences import AT, COUNT, DONE, LAST, Sequences, note

_CLEAR_GAIN = 3  # bytes. Changing for less is both slower and, on the whole, larger.
_NEW_DISTANCE = 3  # literals cost about as much as a new distance does, over the last one
_FARTHEST_STEP = 28  # places that are passed at once


@routine
def walk_greedily(
    data: View[u8],
    limit: int,
    width: int,
    table: Span[u32],
    ring: View[u32],
    flags: View[u8],
    state: Span[i64],
    sequences: Sequences,
    is_sparse: bool,
) -> None:
    """A sparse walk is for long matches. It hashes only the places that it asks about."""
    at, done, last, count = state[AT], state[DONE], state[LAST], state[COUNT]
    while at < limit:
        to_repeat = trailing_zeros(short_matches(data, at, last))
        if is_sparse:
            to_candidate, distance = 0, hash_place(data, at, width, table)
            while distance == 0 and to_candidate < min(to_repeat - _NEW_DISTANCE, _FARTHEST_STEP):
                to_candidate += 1
                distance = hash_place(data, at + to_candidate, width, table)
            distance = max(distance, 1)
        else:
            to_candidate = trailing_zeros(flags_from(flags, at) | (1 << _FARTHEST_STEP))
            distance = candidate(ring, at + to_candidate)
        repeats = to_repeat <= to_candidate + _NEW_DISTANCE
        distance = either(repeats, last, distance)
        at += either(repeats, to_repeat, to_candidate)
        end = at + trailing_zeros(mismatches(data, at, distance))
        if end - at < SHORTEST:
            at += 1
            continue
        if end - at == 32:
            end = match_end(data, end, distance, len(data))

        # A longer match also covers the bytes around this one's end, so it is their candidate.
        beyond = end + _CLEAR_GAIN + _NEW_DISTANCE * repeats
        place = max(beyond - width, at)
        if is_sparse:
            other = hash_place(data, min(place, end - 1, len(data) - 8), width, table)
        else:
            other = candidate(ring, place)
        if 0 < other <= at:
            differing = mismatches(data, at, other)
            further = at + trailing_zeros(differing & ~3)
            if further >= min(beyond, at + 32):
                if further == at + 32:
                    further = match_end(data, further, other, len(data))
                if further >= beyond:
                    at, end, distance = at + bit_length(differing & 3), further, other

        start = match_start(data, at, distance, done)
        if not is_sparse and refuses(end - start, distance, last, sequences, count, state):
            at = max(at + 1, end - SHORTEST + 1)
        else:
            note(sequences, count, start - done, end - start, distance)
            at, done, last, count = end, end, distance, count + 1
    state[AT], state[DONE], state[LAST], state[COUNT] = at, done, last, count
