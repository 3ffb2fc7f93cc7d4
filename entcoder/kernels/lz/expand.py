"""Turns a segment's fields into content.

Vectors turn 64 sequences' bytes into numbers at once, so the loop that copies has nothing to parse.
"""

from typing import Any

import numpy as np
from llvmlite import ir

from entcoder.compiler.decorators import I64, Operand, entry, inline, primitive
from entcoder.compiler.integers import popcount, trailing_zeros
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
from entcoder.compiler.vectors import (
    Vector,
    astype,
    join,
    load,
    permutation,
    reinterpret,
    splat,
    store,
    to_bits,
    where,
)
from entcoder.kernels.lz.layout import (
    BUCKETS,
    FARTHEST,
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
from entcoder.kernels.matches.copying import copy_forwards, copy_match, copy_overlapping, copy_run

_LONG_RUN, _LONG_LENGTH = RUN_ESCAPE + 255, SHORTEST + LENGTH_ESCAPE + 255
#: Added to the length of a match whose distance has a long part, to keep it from the usual loop.
_GOES_FARTHER = 1 << 15
#: Distances are kept for so many sequences. Moving the history down makes the CPU wait for stores.
_KEPT = 1024
_KEPT_AND_HISTORY = _KEPT + HISTORY
_zeros = constant(np.zeros(64, np.uint8))
_interleave = permutation(64 * part + lane for lane in range(64) for part in range(4))
_own_places = constant(np.arange(HISTORY, HISTORY + 64, dtype=np.uint8))


@primitive(int)
def _opaque(builder: Any, number: Operand) -> Operand:
    """Hides where a number came from. LLVM would otherwise take a mask apart byte by byte."""
    kind = ir.FunctionType(I64, [I64])
    return Operand(number.type, builder.asm(kind, "", "=r,0", [number.value], False))


@inline
def _spread(wanted: Vector, fields: Span[u8], taken: Span[i64], which: int) -> Vector:
    """The field's next bytes in the lanes that want one, and zeros in the others."""
    bits, source = _opaque(to_bits(wanted)), field(fields, which)[taken[which] :]
    taken[which] += popcount(bits)
    return merge(bits, _zeros(), source)


@inline
def _long_part(fields: Span[u8], taken: Span[i64]) -> int:
    taken[LONG_PARTS] += 3
    return recast(field(fields, LONG_PARTS)[taken[LONG_PARTS] - 3 :], u32)[0] & 0xFFFFFF


@inline
def _unpack_distances(buckets: Vector, fields: Span[u8], taken: Span[i64]) -> Vector:
    """Counted from the first far one, each is a signed number of three bytes."""
    far, beyond = buckets >= FIRST_FAR, buckets - FIRST_FAR
    low = _spread(buckets >= HISTORY, fields, taken, LOW_BYTES)
    middle = where(far, _spread(far, fields, taken, MIDDLE_BYTES), beyond)
    high, sign = where(far, beyond, 255), where(~far, splat(255, u8, 64), 0)
    return reinterpret(_interleave(join(join(low, middle), join(high, sign))), u32) + (NEAR + 1)


@entry
def expand(fields: Span[u8], sizes: View[i64], history: Span[u32], out: Span[u8], at: int) -> int:
    """Write the segment from `at` on. Returns where it ends, or -1 if its fields make no sense.

    Whatever they hold, no field is read further than the longest valid one would be.
    """
    runs, lengths, sources = stack(u16, 64), stack(u16, 64), stack(u8, 64)
    kept, taken, count = stack(u32, _KEPT_AND_HISTORY), stack(i64, FIELDS), sizes[TOKENS]
    literals, used = field(fields, LITERALS), 0
    fill(taken, 0)
    for which in TOKENS, BUCKETS:  # the lanes past the last sequence must want nothing
        store(field(fields, which), count, splat(0, u8, 64))
        taken[which] = count
    latest = history
    for first in range(0, count, 64):
        if first % _KEPT == 0:
            store(kept, 0, load(latest, 0, HISTORY))
        distances = kept[first % _KEPT :]
        tokens = load(field(fields, TOKENS), first, 64)
        more = _spread(tokens >= (RUN_ESCAPE << 5), fields, taken, MORE_RUN)
        store(runs, 0, astype(tokens >> 5, u16) + astype(more, u16))
        more = _spread((tokens & 31) == LENGTH_ESCAPE, fields, taken, MORE_LENGTH)
        store(lengths, 0, astype((tokens & 31) + SHORTEST, u16) + astype(more, u16))
        buckets = load(field(fields, BUCKETS), first, 64)
        farthest = to_bits(buckets == FARTHEST)
        while farthest:
            lengths[trailing_zeros(farthest)] += _GOES_FARTHER
            farthest &= farthest - 1
        store(distances, HISTORY, _unpack_distances(buckets, fields, taken))
        store(sources, 0, load(_own_places(), 0, 64) - where(buckets < HISTORY, buckets + 1, 0))

        batch = min(64, count - first)
        # A second vector costs less than a mispredicted branch only if many matches need it.
        are_long = popcount(to_bits((tokens & 31) > 32 - SHORTEST)) >= 12
        numbers, index = (runs[:batch], lengths, sources, distances), 0
        while True:
            if are_long:
                index, at, used = _copy_usual(numbers, literals, out, (index, at, used), 64)
            else:
                index, at, used = _copy_usual(numbers, literals, out, (index, at, used), 32)
            if index == batch:
                break
            run, length, distance = runs[index], lengths[index], distances[HISTORY + index]
            if run == _LONG_RUN:
                run += _long_part(fields, taken)
            length, goes_farther = length % _GOES_FARTHER, length >= _GOES_FARTHER
            if length == _LONG_LENGTH:
                length += _long_part(fields, taken)
            if goes_farther:
                distance += _long_part(fields, taken) << 16
                distances[HISTORY + index] = distance
            if distance > at + run or at + run + length > len(out):
                return -1
            copy_run(out[at:], literals[used:], run)
            copy_match(out, at + run, length, distance)
            index, at, used = index + 1, at + run + length, used + run
        latest = distances[batch:]
    store(history, 0, load(latest, 0, HISTORY))

    rest = sizes[LITERALS] - used
    for which in range(LITERALS):
        if taken[which] != sizes[which] or not 0 <= rest <= len(out) - at:
            return -1
    copy(out[at:], literals[used : used + rest])
    return at + rest


@inline
def _copy_usual(
    numbers: tuple[View[u16], View[u16], View[u8], Span[u32]],
    literals: View[u8],
    out: Span[u8],
    cursor: tuple[int, int, int],
    piece: int,
) -> tuple[int, int, int]:
    """Copy sequences in whole vectors, up to one that is very long, near an end, or wrong.

    The cursor is the next sequence, the bytes written and the literals used. The loop makes no
    calls, so that all it needs stays in registers.
    """
    (runs, lengths, sources, distances), (index, at, used) = numbers, cursor
    roomy = len(out) - _LONG_RUN - _LONG_LENGTH - 64
    while index < len(runs):
        run, length = runs[index], lengths[index]
        distance = distances[HISTORY + index] = distances[sources[index]]
        if at > roomy:
            break
        store(out, at, load(literals, used, 16))
        if run > 16:
            if run == _LONG_RUN:
                break
            copy_forwards(out[at:], literals[used:], 16, run)
        if distance > at + run:
            break
        target, source = out[at + run :], out[at + run - distance :]
        store(target, 0, load(source, 0, 32))
        if piece == 64:
            store(target, 32, load(source, 32, 32))
        if distance < 32:
            if length > distance:
                if length >= _LONG_LENGTH:
                    break
                copy_overlapping(out, at + run, length, distance)
        elif length > piece:
            if length >= _LONG_LENGTH:
                break
            copy_forwards(target, source, piece, length)
        index, at, used = index + 1, at + run + length, used + run
    return index, at, used
