"""What a column would cost, going by a sample. Transforms are chosen by comparing these costs.

Costs are in the fixed point of `information`, and are for the whole sample.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, trailing_zeros
from entcoder.compiler.spans import Span, View, fill, i64, stack, u16
from entcoder.compiler.vectors import load, to_bits
from entcoder.kernels.information import BIAS, BIT, log2

MAX_SAMPLE = 1536
MAX_PAIRS = 2 * MAX_SAMPLE  # cells, for a sample in which each value has another beside it
_MEDIAN_OF = 15
_COARSE = 2  # the leading bits that an estimate resolves
_CELLS = 128 << _COARSE


@entry
def spacing(count: int) -> int:
    """A sample has one value from each stretch of this length: up to 1,536 in all."""
    return max(min(count // 192, 40), (count + MAX_SAMPLE - 1) // MAX_SAMPLE, 1)


@inline
def sampled_place(index: int, stride: int) -> int:
    """A hash moves it about within its stretch, so that no period is in step with the sample."""
    mixed = (index + 1) * 0x9E3779B1
    return index * stride + (((((mixed * mixed) >> 24) & 0xFFFF) * stride) >> 16)


@entry
def take_pairs(values: View[i64], lag: int, pairs: Span[i64]) -> int:
    """Sample a column: each value, then the one `lag` before it. Returns the cells filled."""
    stride = spacing(len(values))
    for index in range(len(values) // stride):
        place = sampled_place(index, stride)
        pairs[2 * index] = values[place]
        pairs[2 * index + 1] = values[place - lag] if place >= lag else 0
    return 2 * (len(values) // stride)


@entry
def middle(values: View[i64], spaced: int) -> int:
    """The median of a few of the values, of which there is at least one.

    With a column's `spacing`, it is the same as that of the column's sample. That matters where one
    value is very common, since it is cheap only at the centre.
    """
    picked, median, count = stack(i64, _MEDIAN_OF), values[0], len(values) // spaced
    for index in range(_MEDIAN_OF):
        jitter = sampled_place(index, count // _MEDIAN_OF) - index * (count // _MEDIAN_OF)
        picked[index] = values[sampled_place(index * count // _MEDIAN_OF + jitter, spaced)]
    for index in range(_MEDIAN_OF):  # unlike a sort, this never mispredicts
        below = above = 0
        for other in range(_MEDIAN_OF):
            below += picked[other] < picked[index]
            above += picked[other] > picked[index]
        median = picked[index] if max(below, above) <= _MEDIAN_OF // 2 else median
    return median


@inline
def centre_of(column: View[i64]) -> int:
    return middle(column, spacing(len(column)))


@inline
def cell_of(offset: int, leading: int) -> tuple[int, int]:
    """Like a small float: the sign, the bit length and `leading` bits. Also the bits left out."""
    sign = offset >> 63
    extra = bit_length((offset ^ sign) >> (leading + 1))
    return (((extra << leading) + ((offset ^ sign) >> extra)) << 1) - sign, extra


@entry
def cost_of(sample: View[i64]) -> int:
    """The entropy of the values' cells around their middle, and the bits that cells leave out."""
    if len(sample) == 0:
        return 0
    counts, centre, bits = stack(u16, _CELLS), middle(sample, 1), 0
    fill(counts, 0)
    for index in range(len(sample)):
        cell, extra = cell_of(sample[index] - centre, _COARSE)
        counts[cell], bits = counts[cell] + 1, bits + extra
    cost = bits * BIT + len(sample) * log2(len(sample)) - BIAS
    for first in range(0, _CELLS, 64):
        marks = to_bits(load(counts, first, 64) != 0)
        while marks:
            count, marks = counts[first + trailing_zeros(marks)], marks & (marks - 1)
            cost += BIAS - count * log2(count)
    return cost


@inline
def predicted(reference: int, weight: int) -> int:
    """So many sixteenths of the reference."""
    return reference if weight == 16 else (reference * weight + 8) >> 4


@entry
def residual_cost(pairs: View[i64], weight: int) -> int:
    """Of the first of each pair, less what the second predicts with this weight."""
    residuals = stack(i64, MAX_SAMPLE)[: len(pairs) >> 1]
    for index in range(len(residuals)):
        residuals[index] = pairs[2 * index] - predicted(pairs[2 * index + 1], weight)
    return cost_of(residuals)


@entry
def quick_cost(pairs: View[i64]) -> int:
    """Of neighbours: as they are or as differences, whichever is less."""
    return min(residual_cost(pairs, 0), residual_cost(pairs, 16))


@entry
def column_bits(values: View[i64]) -> int:
    """Whole bits for a whole column, as it is."""
    pairs = stack(i64, MAX_PAIRS)
    pairs = pairs[: take_pairs(values, 0, pairs)]
    return residual_cost(pairs, 0) // max(len(pairs) >> 1, 1) * len(values) // BIT


@entry
def marking_cost(marked: int, count: int) -> int:
    """Of saying which of `count` places are the marked ones."""
    rest = count - marked
    return count * log2(max(count, 1)) - marked * log2(max(marked, 1)) - rest * log2(max(rest, 1))


@entry
def pays(cost: int, before: int) -> int:
    """A step must save a 64th. Less may be the sample's luck, and is not worth the step's time."""
    return int(cost < before - (before >> 6))


@entry
def step_cost(sampled: int, count: int) -> int:
    """The sample's share of a step's header."""
    return 48 * BIT * sampled // max(count, 1)
