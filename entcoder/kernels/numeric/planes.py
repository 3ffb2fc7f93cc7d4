"""Splits numbers into planes of bytes: the quick way for floats whose low bits are noise.

Rotating a float left by one bit first puts its exponent in the top plane, and its sign among the
noise. The work is done a segment at a time, in the cache, and noise goes straight to its place.
"""

from typing import Any, Final

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import (
    Span,
    View,
    fill,
    i64,
    prefetch,
    recast,
    stack,
    u8,
    u16,
    u32,
    u64,
)
from entcoder.compiler.vectors import astype, load, store
from entcoder.kernels.bit_fields import word_at
from entcoder.kernels.information import BIAS, BIT, information
from entcoder.kernels.numbers.planes import join
from entcoder.kernels.numeric.costs import sampled_place
from entcoder.kernels.numeric.steps import (
    BODY,
    CODED_BITS,
    END,
    ENTROPY_BITS,
    FAILED,
    PARAMETERS,
    PLANES,
    POSITION,
    STEP_CELLS,
    close_step,
    has_room,
    open_step,
    read_step,
)
from entcoder.kernels.numeric.streams import (
    HUFFMAN,
    SEGMENT_LOG,
    choose_coder,
    read_stream,
    write_stream,
)

FEWEST_FOR_PLANES: Final = 32  # a vector
_AHEAD = 12  # runs, each of which is likely to miss the cache
_NOISE = 250  # a plane is stored unless coding takes off more than one part in so many of the whole


@entry
def count_planes(
    data: View[u8],
    width: int,
    rotation: int,
    runs: int,
    run: int,
    counts: Span[i64],
    costs: Span[i64],
) -> int:
    """Count each plane of up to so many runs of numbers, and give its cost. Returns the sum."""
    runs, spare = min(len(data) // (width * run), runs), 64 - 8 * width
    stride, sampled = len(data) // (width * run * max(runs, 1)), max(runs * run, 1)
    fill(counts[: 256 * width], 0)
    for index in range(runs):
        prefetch(data, sampled_place(index + _AHEAD, stride) * width * run)
        numbers = data[sampled_place(index, stride) * width * run :]
        for start in range(0, width * run, width):
            word = word_at(numbers, start)
            word = (word << rotation) | (shift_right(word << spare, 63) & rotation)
            for plane in range(width):
                counts[256 * plane + ((word >> (8 * plane)) & 255)] += 1
    total = 0
    for plane in range(width):
        cost, distinct = information(counts[256 * plane :][:256])
        costs[plane] = min((cost + (distinct - 1) * BIAS) // sampled, 8 * BIT)
        total += costs[plane]
    return total


@inline
def _split(
    data: View[u8], dtype: Any, width: int, rotation: int, places: View[i64], out: Span[u8]
) -> None:
    numbers = recast(data, dtype)
    for start in range(0, len(numbers), FEWEST_FOR_PLANES):
        first = min(start, len(numbers) - FEWEST_FOR_PLANES)  # the last step overlaps
        values = load(numbers, first, FEWEST_FOR_PLANES)
        if rotation:
            values = (values + values) | (values >> (8 * width - 1))
        for plane in range(width):
            store(out, places[plane] + first, astype(values >> (8 * plane), u8))


@inline
def _segment_length(count: int) -> int:
    """Segments are about equal, so that the last is never short of a vector."""
    segments = ((count - 1) >> SEGMENT_LOG) + 1
    return (count + segments - 1) // segments


@entry
def encode_planes(
    data: View[u8], width: int, rotation: int, out: Span[u8], state: Span[i64], work: Span[i64]
) -> int:
    """Returns the size, or -1 if `out` is too small. Its end holds the planes to be coded."""
    counts, costs, coders, places = stack(i64, 2048), stack(i64, 8), stack(i64, 8), stack(i64, 8)
    count, stored = len(data) // width, 0
    total, length = (
        count_planes(data, width, rotation, 256, 16, counts, costs),
        _segment_length(count),
    )
    fill(state[POSITION:], 0)
    for plane in range(width):
        other_bits = (total - costs[plane]) * length // BIT
        if _NOISE * (8 * BIT - costs[plane]) < total:
            stored |= 1 << plane
        elif costs[plane] == 0:  # one byte over and over, which a Huffman table alone can say
            coders[plane] = HUFFMAN
        else:
            coders[plane] = choose_coder(counts[256 * plane :][:256], length, other_bits, state)
    payload = out[: len(out) - width * length]
    place = open_step(payload, state, PLANES, rotation, stored, 0)
    for first in range(0, len(data), width * length):
        segment = data[first:][: width * length]
        size = len(segment) // width
        if not has_room(payload, state, len(segment)):
            return -1
        for plane in range(width):
            is_stored = (stored >> plane) & 1
            places[plane] = state[POSITION] if is_stored else len(payload) + plane * size
            state[POSITION] += is_stored * size
            state[CODED_BITS] += is_stored * 8 * size
            state[ENTROPY_BITS] += is_stored * 8 * size
        if width == 2:
            _split(segment, u16, 2, rotation, places, out)
        elif width == 4:
            _split(segment, u32, 4, rotation, places, out)
        else:
            _split(segment, u64, 8, rotation, places, out)
        for plane in range(width):
            if not (stored >> plane) & 1:
                stream = out[places[plane] :][:size]
                write_stream(stream, coders[plane], payload, state, recast(work, u8))
    close_step(payload, state, place)
    return -1 if state[FAILED] else state[POSITION]


@entry
def decode_planes(data: View[u8], width: int, out: Span[u8], work: Span[i64]) -> int:
    """Returns the number of bytes read, or -1."""
    step, places = stack(i64, STEP_CELLS), stack(i64, 8)[:width]
    if read_step(data, 0, step) < 0 or len(out) < FEWEST_FOR_PLANES * width:
        return -1
    position, rotation, stored = step[BODY], step[PARAMETERS], step[PARAMETERS + 1]
    length, decoded = _segment_length(len(out) // width), recast(work, u8)
    for first in range(0, len(out), width * length):
        segment, used = out[first:][: width * length], 0
        size = len(segment) // width
        for plane in range(width):
            if (stored >> plane) & 1:
                places[plane], position = position, position + size
        for plane in range(width):
            if not (stored >> plane) & 1:
                position = read_stream(
                    data, position, decoded[used:][:size], decoded[used + size :]
                )
                places[plane], used = ~used, used + size
        if not 0 <= position <= step[END]:
            return -1
        join(data, decoded, places, rotation, segment)
    return position if position == step[END] and 0 <= rotation <= 1 else -1
