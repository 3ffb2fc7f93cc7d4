"""The optimal code for a segment's counts. Short segments spend much of their time here."""

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, i32, i64, stack, u8
from entcoder.compiler.vectors import (
    Vector,
    load,
    maximum,
    minimum,
    permutation,
    splat,
    store,
    to_mask,
    where,
)
from entcoder.kernels.code_lengths import huffman_lengths
from entcoder.kernels.counting import list_present

# Each of these gives lane i the value of lane i ^ distance.
_across_1, _across_2, _across_3, _across_4, _across_7 = (
    permutation(lane ^ distance for lane in range(8)) for distance in (1, 2, 3, 4, 7)
)


@entry
def build_code(counts: View[i64], symbols: Span[u8], lengths: Span[u8]) -> int:
    """List the bytes that occur, with their lengths. Both lists have room for 256.

    Returns how many there are. Counts are below 2**23, and of two bytes with equal counts the
    lower never has the longer code.
    """
    keys, cells, distinct = stack(i32, 256), stack(i64, 256), list_present(counts, symbols)
    padded = 1 << bit_length((distinct - 1) | 7)
    for first in range(0, padded, 64):
        store(keys, first, splat(0x7FFFFFFF, i32, 64))
    for index in range(distinct):
        keys[index] = (counts[symbols[index]] << 8) | (255 - index)
    _sort(keys[:padded])
    for place in range(distinct):
        cells[place] = keys[place] >> 8
    huffman_lengths(cells[:distinct], stack(i64, 514))
    for place in range(distinct):
        lengths[255 - (keys[place] & 255)] = cells[place]
    return distinct


@inline
def _order(keys: Vector, partners: Vector, upper_lanes: int) -> Vector:
    """Of each pair of lanes, the upper one gets the larger key."""
    return where(to_mask(upper_lanes, 8), maximum(keys, partners), minimum(keys, partners))


@inline
def _order_fours(keys: Vector) -> Vector:
    keys = _order(keys, _across_2(keys), 0b11001100)
    return _order(keys, _across_1(keys), 0b10101010)


@routine
def _sort(keys: Span[i32]) -> None:
    """Batcher's bitonic sort, for a power of two from 8 up. No branch depends on the keys."""
    for first in range(0, len(keys), 8):
        eight = load(keys, first, 8)
        eight = _order(eight, _across_1(eight), 0b10101010)
        eight = _order(eight, _across_3(eight), 0b11001100)
        eight = _order(eight, _across_1(eight), 0b10101010)
        store(keys, first, _order_fours(_order(eight, _across_7(eight), 0b11110000)))
    for run_log in range(3, bit_length(len(keys)) - 1):  # sorted runs are merged in pairs
        for distance_log in range(run_log, 2, -1):
            distance = 1 << distance_log
            for pair in range(0, len(keys) >> 1, 8):
                low = pair + (pair & -distance)
                if distance_log == run_log:  # the first step meets the upper run from its end
                    high = low ^ (2 * distance - 8)
                    lower, upper = load(keys, low, 8), _across_7(load(keys, high, 8))
                    store(keys, high, _across_7(maximum(lower, upper)))
                else:
                    lower, upper = load(keys, low, 8), load(keys, low + distance, 8)
                    store(keys, low + distance, maximum(lower, upper))
                store(keys, low, minimum(lower, upper))
        for first in range(0, len(keys), 8):
            eight = load(keys, first, 8)
            store(keys, first, _order_fours(_order(eight, _across_4(eight), 0b11110000)))
