"""Joins planes of bytes into at least 32 numbers of 2, 4 or 8 bytes, and rotates those back."""

from typing import Any, Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, i64, recast, stack, u8, u16, u32, u64
from entcoder.compiler.vectors import astype, load, splat, store

FEWEST_NUMBERS: Final = 32
_LANES = FEWEST_NUMBERS  # the last vector overlaps the one before, so there must be a whole one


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
