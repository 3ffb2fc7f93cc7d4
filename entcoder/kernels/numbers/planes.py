"""Splits numbers of 2, 4 or 8 bytes into planes: all first bytes, all second bytes, and so on.

Rotating a float left by one bit first puts its exponent in the top plane, and its sign among the
noise bits. Both directions need at least 32 numbers.
"""

from typing import Any

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, i64, recast, stack, u8, u16, u32, u64
from entcoder.compiler.vectors import astype, load, splat, store

_LANES = 32


@inline
def _split(data: View[u8], dtype: Any, width: int, rotation: int, planes: Span[u8]) -> None:
    numbers = recast(data, dtype)
    count = len(numbers)
    for start in range(0, count, _LANES):
        first = min(start, count - _LANES)  # the last step overlaps the one before
        values = load(numbers, first, _LANES)
        if rotation:
            values = (values + values) | (values >> (8 * width - 1))
        for plane in range(width):
            store(planes, plane * count + first, astype(values >> (8 * plane), u8))


@entry
def split(data: View[u8], width: int, rotation: int, planes: Span[u8]) -> None:
    if width == 2:
        _split(data, u16, 2, rotation, planes)
    elif width == 4:
        _split(data, u32, 4, rotation, planes)
    else:
        _split(data, u64, 8, rotation, planes)


@inline
def _join(
    stored: View[u8],
    decoded: View[u8],
    places: View[i64],
    dtype: Any,
    width: int,
    rotation: int,
    out: Span[u8],
) -> None:
    numbers = recast(out, dtype)
    count = len(numbers)
    for start in range(0, count, _LANES):
        first, values = min(start, count - _LANES), splat(0, dtype, _LANES)
        for plane in range(width):
            place = places[plane]
            source = stored[place:] if place >= 0 else decoded[~place:]
            values |= astype(load(source, first, _LANES), dtype) << (8 * plane)
        if rotation:
            values = (values >> 1) | (values << (8 * width - 1))
        store(numbers, first, values)


@entry
def join(
    stored: View[u8], decoded: View[u8], places: View[i64], rotation: int, out: Span[u8]
) -> None:
    """Each plane lies at its place in `stored`, or else at ~place in `decoded`."""
    own = stack(i64, 8)  # which the compiler can tell that no store changes
    for plane in range(len(places)):
        own[plane] = places[plane]
    if len(places) == 2:
        _join(stored, decoded, own, u16, 2, rotation, out)
    elif len(places) == 4:
        _join(stored, decoded, own, u32, 4, rotation, out)
    else:
        _join(stored, decoded, own, u64, 8, rotation, out)
