"""Splits sequences into their fields, 64 sequences at a time."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import popcount, trailing_zeros
from entcoder.compiler.lanes import split
from entcoder.compiler.spans import Span, View, fill, i32, i64, recast, stack, u8, u32
from entcoder.compiler.vectors import (
    Vector,
    astype,
    load,
    minimum,
    reinterpret,
    store,
    to_bits,
    where,
)
from entcoder.kernels.lz.layout import (
    BUCKETS,
    FARTHEST,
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
from entcoder.kernels.matches.literals import gather_literals


@entry
def split_fields(
    data: View[u8],
    runs: Span[u32],
    lengths: Span[u32],
    distances: Span[u32],
    count: int,
    fields: Span[u8],
    sizes: Span[i64],
) -> None:
    """Fill the fields from `count` sequences, which with any last literals make up `data`.

    `distances` starts with the HISTORY before them. All three have room for 64 more.
    """
    fill(sizes, 0)
    sizes[LITERALS] = gather_literals(data, runs[:count], lengths, field(fields, LITERALS))
    sizes[TOKENS] = sizes[BUCKETS] = count
    for first in range(0, count, 64):
        live = -1 if count - first >= 64 else (1 << (count - first)) - 1
        run, length = load(runs, first, 64), load(lengths, first, 64) - SHORTEST
        tokens = (minimum(run, RUN_ESCAPE) << 5) | minimum(length, LENGTH_ESCAPE)
        store(field(fields, TOKENS), first, astype(tokens, u8))
        long_runs = _append_excess(run, RUN_ESCAPE, live, fields, sizes, MORE_RUN)
        long_lengths = _append_excess(length, LENGTH_ESCAPE, live, fields, sizes, MORE_LENGTH)
        long = (
            long_runs
            | long_lengths
            | _split_distances(distances[first:], live, fields, sizes, first)
        )
        while long:
            index, long = first + trailing_zeros(long), long & (long - 1)
            _append_long(runs[index] - RUN_ESCAPE - 255, fields, sizes)
            _append_long(lengths[index] - SHORTEST - LENGTH_ESCAPE - 255, fields, sizes)
            if field(fields, BUCKETS)[index] == FARTHEST:
                far_bucket = ((distances[HISTORY + index] - 1 - NEAR) >> 16) + FIRST_FAR
                _append_long(far_bucket - FARTHEST, fields, sizes)


@inline
def _append(wanted: int, values: Vector, fields: Span[u8], sizes: Span[i64], which: int) -> None:
    """Add the wanted lanes to a field."""
    lanes, unwanted = stack(u8, 64), stack(u8, 128)
    store(lanes, 0, values)
    split(wanted, lanes, unwanted, field(fields, which)[sizes[which] :])
    sizes[which] += popcount(wanted)


@inline
def _append_excess(
    values: Vector, escape: int, live: int, fields: Span[u8], sizes: Span[i64], which: int
) -> int:
    """Add a byte for each value that its token cannot hold. Returns those that need still more."""
    excess = astype(minimum(values - escape, 255), u8)
    wanted = to_bits(reinterpret(values, i32) >= escape) & live
    _append(wanted, excess, fields, sizes, which)
    return to_bits(excess == 255) & wanted


@inline
def _append_long(rest: int, fields: Span[u8], sizes: Span[i64]) -> None:
    if rest >= 0:
        recast(field(fields, LONG_PARTS)[sizes[LONG_PARTS] :], u32)[0] = rest
        sizes[LONG_PARTS] += 3


@inline
def _split_distances(
    distances: View[u32], live: int, fields: Span[u8], sizes: Span[i64], first: int
) -> int:
    """Returns the sequences that need a long part."""
    buckets = field(fields, BUCKETS)[first:]
    for group in range(0, 64, 16):
        distance = load(distances, HISTORY + group, 16)
        far = minimum(((distance - 1 - NEAR) >> 16) + FIRST_FAR, FARTHEST)
        bucket = where(distance > NEAR, far, ((distance - 1) >> 8) + HISTORY)
        for age in range(HISTORY - 1, -1, -1):
            bucket = where(distance != load(distances, HISTORY + group - 1 - age, 16), bucket, age)
        store(buckets, group, astype(bucket, u8))
    bucket, offset = load(buckets, 0, 64), load(distances, HISTORY, 64) - 1 - NEAR
    _append(to_bits(bucket >= HISTORY) & live, astype(offset, u8), fields, sizes, LOW_BYTES)
    middle = astype(offset >> 8, u8)
    _append(to_bits(bucket >= FIRST_FAR) & live, middle, fields, sizes, MIDDLE_BYTES)
    return to_bits(bucket == FARTHEST) & live
