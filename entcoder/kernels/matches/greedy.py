"""The quick walk, which takes the first match that it meets unless one more look finds a longer.

Its speed is that of one chain of steps, from the end of a match to the end of the next. So the
second look is behind a branch, and the CPU goes on to the next match while it is under way.
"""

from typing import Any

from entcoder.compiler.decorators import Operand, primitive, routine
from entcoder.compiler.integers import bit_length, trailing_zeros
from entcoder.compiler.spans import Span, View, i64, u8, u32
from entcoder.kernels.lz.layout import SHORTEST
from entcoder.kernels.matches.candidates import candidate, flags_from
from entcoder.kernels.matches.comparing import match_end, match_start, mismatches, short_matches
from entcoder.kernels.matches.sequences import AT, COUNT, DONE, LAST, Sequences, note

_CLEAR_GAIN = 3  # bytes. Changing for less is both slower and, on the whole, larger.


@primitive(int)
def _either(builder: Any, condition: Operand, if_true: Operand, if_false: Operand) -> Operand:
    """A choice that the compiler must not turn into a branch, which would often be mispredicted."""
    chosen = builder.select(condition.value, if_true.value, if_false.value)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return Operand(if_true.type, chosen)


@routine
def walk_greedily(
    data: View[u8],
    limit: int,
    width: int,
    ring: View[u32],
    flags: View[u8],
    state: Span[i64],
    sequences: Sequences,
) -> None:
    at, done, last, count = state[AT], state[DONE], state[LAST], state[COUNT]
    while at < limit:
        to_candidate = trailing_zeros(flags_from(flags, at) | (1 << 28))
        to_repeat = trailing_zeros(short_matches(data, at, last))
        repeats = to_repeat <= to_candidate + 1  # the last distance is cheap, so worth a literal
        distance = _either(repeats, last, candidate(ring, at + to_candidate))
        at += _either(repeats, to_repeat, to_candidate)
        end = at + trailing_zeros(mismatches(data, at, distance) | (1 << 32))
        if end - at < SHORTEST:
            at += 1
            continue
        if end - at == 32:
            end = match_end(data, end, distance, len(data))

        # A longer match also covers the bytes around this one's end, so it is their candidate.
        other = candidate(ring, max(end + _CLEAR_GAIN - width, at))
        if other <= at:
            differing = mismatches(data, at, other)
            if not (differing >> 2) & ((1 << min(end + _CLEAR_GAIN - at - 2, 32)) - 1):
                further = match_end(data, at + 2, other, len(data))
                if further > end:
                    at, end, distance = at + bit_length(differing & 3), further, other

        start = match_start(data, at, distance, done)
        note(sequences, count, start - done, end - start, distance)
        at, done, last, count = end, end, distance, count + 1
    state[AT], state[DONE], state[LAST], state[COUNT] = at, done, last, count
