"""Turns a segment's fields into content.

Vectors turn 64 sequences' bytes into numbers at once, so the loop that copies has nothing to parse.
"""

import numpy as np

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import popcount
from entcoder.compiler.lanes import merge
from entcoder.compiler.spans import (
    Span,
    View,
    constant,
    copy,
    fill,
    i64,
    recast,
    stack,
    u8,
    u16,
    u32,
)
from entcoder.compiler.vectors import Vector, astype, load, splat, store, to_bits, where
from entcoder.kernels.lz.layout import (
    BUCKETS,
    FIELDS,
    FIRST_FAR,
    HISTORY,
    LENGTH_ESCAPE,
    LITERALS,
    LONG_PARTS,
    LOW_BYTES,
    MIDDLE_BYTES,
    MORE_LENGTH,
    MORE_RUN,
    NEAR,
    RUN_ESCAPE,
    SHORTEST,
    TOKENS,
    field,
)
from entcoder.kernels.matches.copying import copy_forwards, copy_match, copy_run

_LONG_RUN, _LONG_LENGTH = RUN_ESCAPE + 255, SHORTEST + LENGTH_ESCAPE + 255
_BATCH_AND_HISTORY = 64 + HISTORY
_zeros = constant(np.zeros(64, np.uint8))
_own_places = constant(np.arange(HISTORY, HISTORY + 64, dtype=np.uint8))


@inline
def _spread(wanted: Vector, fields: Span[u8], taken: Span[i64], which: int) -> Vector:
    """The field's next bytes in the lanes that want one, and zeros in the others."""
    bits, source = to_bits(wanted), field(fields, which)[taken[which] :]
    taken[which] += popcount(bits)
    return merge(bits, _zeros(), source)


@inline
def _long_part(fields: Span[u8], taken: Span[i64]) -> int:
    taken[LONG_PARTS] += 3
    return recast(field(fields, LONG_PARTS)[taken[LONG_PARTS] - 3 :], u32)[0] & 0xFFFFFF


@inline
def _unpack_distances(buckets: Vector, fields: Span[u8], taken: Span[i64]) -> Vector:
    far = buckets >= FIRST_FAR
    low = _spread(buckets >= HISTORY, fields, taken, LOW_BYTES)
    middle = where(far, _spread(far, fields, taken, MIDDLE_BYTES), buckets - HISTORY)
    upper = astype(middle, u16) + where(
        far, (astype(buckets - FIRST_FAR, u16) << 8) + (NEAR >> 8), 0
    )
    return (astype(upper, u32) << 8) + astype(low, u32) + 1


@entry
def expand(fields: Span[u8], sizes: View[i64], history: Span[u32], out: Span[u8], at: int) -> int:
    """Write the segment from `at` on. Returns where it ends, or -1 if its fields make no sense.

    Whatever they hold, no field is read further than the longest valid one would be.
    """
    runs, lengths, sources = stack(u16, 64), stack(u16, 64), stack(u8, 64)
    distances, taken, count = stack(u32, _BATCH_AND_HISTORY), stack(i64, FIELDS), sizes[TOKENS]
    literals, used = field(fields, LITERALS), 0
    fill(taken, 0)
    for which in TOKENS, BUCKETS:  # the lanes past the last sequence must want nothing
        store(field(fields, which), count, splat(0, u8, 64))
        taken[which] = count
    store(distances, 0, load(history, 0, HISTORY))
    for first in range(0, count, 64):
        tokens = load(field(fields, TOKENS), first, 64)
        more = _spread(tokens >= (RUN_ESCAPE << 5), fields, taken, MORE_RUN)
        store(runs, 0, astype(tokens >> 5, u16) + astype(more, u16))
        more = _spread((tokens & 31) == LENGTH_ESCAPE, fields, taken, MORE_LENGTH)
        store(lengths, 0, astype((tokens & 31) + SHORTEST, u16) + astype(more, u16))
        buckets = load(field(fields, BUCKETS), first, 64)
        store(distances, HISTORY, _unpack_distances(buckets, fields, taken))
        store(sources, 0, load(_own_places(), 0, 64) - where(buckets < HISTORY, buckets + 1, 0))

        batch = min(64, count - first)
        # Stores set the pace, so each match is copied in the narrowest piece that usually holds it.
        numbers, cursor = (runs[:batch], lengths, sources, distances), (at, used)
        if popcount(to_bits((tokens & 31) > 16 - SHORTEST)) < 6:
            at, used = _carry_out(numbers, fields, taken, out, cursor, 16)
        elif popcount(to_bits((tokens & 31) > 32 - SHORTEST)) < 12:
            at, used = _carry_out(numbers, fields, taken, out, cursor, 32)
        else:
            at, used = _carry_out(numbers, fields, taken, out, cursor, 64)
        if at < 0:
            return -1
        store(distances, 0, load(distances, batch, HISTORY))
    store(history, 0, load(distances, 0, HISTORY))

    rest = sizes[LITERALS] - used
    for which in range(LITERALS):
        if taken[which] != sizes[which] or not 0 <= rest <= len(out) - at:
            return -1
    copy(out[at:], literals[used : used + rest])
    return at + rest


@inline
def _carry_out(
    numbers: tuple[View[u16], View[u16], View[u8], Span[u32]],
    fields: Span[u8],
    taken: Span[i64],
    out: Span[u8],
    cursor: tuple[int, int],
    piece: int,
) -> tuple[int, int]:
    """Copy a batch of sequences. The cursor is the bytes written, or -1, and the literals used."""
    (runs, lengths, sources, distances), (at, used) = numbers, cursor
    literals, roomy = field(fields, LITERALS), len(out) - _LONG_LENGTH - 128
    for index in range(len(runs)):
        run, length = runs[index], lengths[index]
        distance = distances[HISTORY + index] = distances[sources[index]]
        if run <= 16 and distance <= at <= roomy and length < _LONG_LENGTH:
            store(out, at, load(literals, used, 16))
            target = out[at + run :]
            if piece == 16:
                store(target, 0, load(target, -distance, 16))
            else:
                store(target, 0, load(target, -distance, 32))
            if piece == 64:
                store(target, 32, load(target, 32 - distance, 32))
            if distance < 32:
                if length > min(distance, piece):
                    copy_match(out, at + run, length, distance)
            elif length > piece:
                copy_forwards(target, out[at + run - distance :], piece, length)
        else:
            if run == _LONG_RUN:
                run += _long_part(fields, taken)
            if length == _LONG_LENGTH:
                length += _long_part(fields, taken)
            if distance > at + run or at + run + length > len(out):
                return -1, used
            copy_run(out[at:], literals[used:], run)
            copy_match(out, at + run, length, distance)
        at, used = at + run + length, used + run
    return at, used
