"""Sets the noisy low bits of each value aside, so that the rest is small enough for direct tokens.

Each *stretch* of 32 values has a *shift* of its own, which follows their scatter. All lanes of a
vector thus take the same number of bits, and each lane packs its own into its own words.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, i64, stack, u64
from entcoder.compiler.vectors import load, reinterpret, splat, store
from entcoder.kernels.information import BIT
from entcoder.kernels.numeric.cells import binned_cost, leading_bits
from entcoder.kernels.numeric.costs import MAX_SAMPLE, sampled_place, spacing

STRETCH = 32
_LANES = 8
# These are bits, summed over a stretch.
_KEPT = 5 * STRETCH // 2  # the mean length of what is left: enough to show the shape of its curve
_CHANGE = 4  # what a new shift takes
_STEADY = 4 * STRETCH // 5  # a shift stays until it is so far out


@inline
def _shift_for(values: View[i64], centre: int, last: int) -> int:
    """Of the stretch that the values start with. A mean of lengths is not swayed by an outlier."""
    spare = -_KEPT
    for index in range(STRETCH):
        spare += bit_length(abs(values[index] - centre))
    is_near = abs(spare - STRETCH * last) <= _STEADY
    return last if is_near else max((spare + STRETCH // 2) // STRETCH, 0)


@entry
def choose_shifts(values: View[i64], centre: int, shifts: Span[i64]) -> int:
    """Returns the number of words that the low bits take."""
    shift = total = 0
    for stretch in range(len(shifts)):
        shift = shifts[stretch] = _shift_for(values[STRETCH * stretch :], centre, shift)
        total += shift
    return _LANES * ((total * (STRETCH // _LANES) + 63) >> 6)


@entry
def are_noise(values: View[i64], centre: int, shifts: View[i64], work: Span[i64]) -> int:
    """Whether the column takes about as few bits with its low ones set aside, going by a sample."""
    count = STRETCH * len(shifts)
    stride, leading, bits = spacing(count), leading_bits(count), 0
    whole, high, size = stack(i64, MAX_SAMPLE), stack(i64, MAX_SAMPLE), count // stride
    for index in range(size):
        place = sampled_place(index, stride)
        shift, last = shifts[place // STRETCH], shifts[max(place // STRETCH - 1, 0)]
        whole[index] = values[place] - centre
        high[index] = whole[index] >> shift
        bits += STRETCH * shift + _CHANGE * (shift != last)
    cost = binned_cost(whole[:size], leading, work)
    return int(binned_cost(high[:size], leading, work) + bits * BIT // STRETCH < cost + (cost >> 7))


@entry
def strip(values: Span[i64], centre: int, shifts: View[i64], words: Span[i64]) -> None:
    """`words` needs room for one vector more than the bits take."""
    held, row, used = splat(0, u64, _LANES), 0, 0
    for first in range(0, STRETCH * len(shifts), _LANES):
        shift, offsets = shifts[first // STRETCH], load(values, first, _LANES) - centre
        store(values, first, offsets >> shift)
        low = reinterpret(offsets & ((1 << shift) - 1), u64)
        held |= low << used
        store(words, row, held)
        if used + shift >= 64:
            held, row = low >> (64 - used), row + _LANES
            store(words, row, held)
        used = (used + shift) & 63


@entry
def restore(values: Span[i64], centre: int, shifts: View[i64], words: View[i64]) -> int:
    """Returns whether the shifts fit the values and the words."""
    position, last = 0, len(words) - _LANES
    if len(shifts) != len(values) // STRETCH or last < 0:
        return 0
    for stretch in range(len(shifts)):
        shift = shifts[stretch] & 63  # any other fails the content's check
        for first in range(STRETCH * stretch, STRETCH * (stretch + 1), _LANES):
            row, used = min(_LANES * (position >> 6), last), position & 63
            low = reinterpret(load(words, row, _LANES), u64) >> used
            low |= (reinterpret(load(words, min(row + _LANES, last), _LANES), u64) << 1) << (
                63 - used
            )
            high = load(values, first, _LANES) << shift
            store(values, first, high + centre + reinterpret(low & ((1 << shift) - 1), i64))
            position += shift
    return int(_LANES * ((position + 63) >> 6) == len(words))
