"""Subtracts a base from numbers, and estimates what that gains.

Whole rows of a tensor often stay as they were. So the numbers go in groups, and a bitmap says
which groups have changed: only those have differences.
"""

from typing import Any, Final

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import bit_length, shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, fill, i64, stack, u8, u16, u32, u64
from entcoder.compiler.vectors import Vector, load, reinterpret, store, to_bits
from entcoder.kernels.bit_fields import word_at
from entcoder.kernels.information import BIT, information, log2

GROUP: Final = 64  # bytes. The last group of a block overlaps the one before it.
_SAMPLE, _WINDOW = 2048, 16  # numbers
_BUCKET_BITS = 11
_BUCKETS = 1 << _BUCKET_BITS
_BIAS = BIT * 72 // 100  # a sample's entropy is low by 1 / (2 ln 2) bits for each symbol seen
_GOLDEN = 0x1E3779B97F4A7C15  # scatters windows and buckets out of step with any pattern


@inline
def _group(data: View[u8], first: int, dtype: Any) -> Vector:
    return reinterpret(load(data, first, GROUP), dtype)


@inline
def _subtract(block: View[u8], base: View[u8], dtype: Any, bitmap: Span[u8], out: Span[u8]) -> int:
    size = bits = 0
    for group in range((len(block) + GROUP - 1) // GROUP):
        first = min(group * GROUP, len(block) - GROUP)
        difference = _group(block, first, dtype) - _group(base, first, dtype)
        store(out, size, difference)  # which the next group overwrites, if this one is all zeros
        changed = to_bits(reinterpret(difference, u64) != 0) != 0
        bits = (bits if group & 7 else 0) | (changed << (group & 7))
        bitmap[group >> 3] = bits
        size += GROUP * changed
    return size


@entry
def subtract(block: View[u8], base: View[u8], width: int, bitmap: Span[u8], out: Span[u8]) -> int:
    """Returns the size of the differences. `out` is a group longer than the block."""
    if width == 1:
        return _subtract(block, base, u8, bitmap, out)
    if width == 2:
        return _subtract(block, base, u16, bitmap, out)
    if width == 4:
        return _subtract(block, base, u32, bitmap, out)
    return _subtract(block, base, u64, bitmap, out)


@inline
def _add(differences: View[u8], bitmap: View[u8], dtype: Any, out: Span[u8]) -> None:
    used, last = 0, len(out) - GROUP
    ending = _group(out, last, dtype)  # before the group that overlaps it is changed
    for group in range((len(out) + GROUP - 1) // GROUP):
        if (bitmap[group >> 3] >> (group & 7)) & 1:
            first = min(group * GROUP, last)
            base = _group(out, first, dtype) if first < last else ending
            store(out, first, base + _group(differences, used, dtype))
            used += GROUP


@entry
def add(differences: View[u8], bitmap: View[u8], width: int, out: Span[u8]) -> None:
    """Undo `subtract`. `out` holds the base, and `differences` a group for each bit that is set."""
    if width == 1:
        _add(differences, bitmap, u8, out)
    elif width == 2:
        _add(differences, bitmap, u16, out)
    elif width == 4:
        _add(differences, bitmap, u32, out)
    else:
        _add(differences, bitmap, u64, out)


@routine
def _sample(data: View[u8], width: int, room: Span[i64]) -> Span[i64]:
    """Windows from all over the data, or all of it. Each number is moved to the top of a word."""
    count = len(data) // width
    sample, stride = room[: min(count, _SAMPLE)], max(count // (_SAMPLE // _WINDOW), _WINDOW)
    for start in range(0, len(sample), _WINDOW):
        jitter = shift_right(start * _GOLDEN, 40) % (stride - _WINDOW + 1)
        first = start // _WINDOW * stride + jitter
        for index in range(min(_WINDOW, len(sample) - start)):
            sample[start + index] = word_at(data, (first + index) * width) << (64 - 8 * width)
    return sample


@inline
def _entropy(counts: View[i64], bias: int) -> int:
    cost, distinct = information(counts)
    return cost + (distinct - 1) * bias


@routine
def _cost_of_differences(numbers: View[i64], others: View[i64]) -> int:
    """Each difference's length is coded, and its other bits are taken for noise."""
    lengths, seen = stack(i64, 65), 0
    fill(lengths, 0)
    for index in range(len(numbers)):
        difference = numbers[index] - others[index]
        lengths[bit_length(abs(difference))] += 1
        seen |= difference
    unused, noise = trailing_zeros(seen), 0  # the low bits that no difference has
    for length in range(unused + 1, 65):
        noise += lengths[length] * (length - unused)
    return _entropy(lengths, _BIAS) + noise * BIT


@routine
def _cost_alone(sample: View[i64], width: int) -> int:
    """The least of three: as planes of bytes, as a signal, and as a few distinct values."""
    counts, planes = stack(i64, _BUCKETS), 0
    bias = max(_BIAS, 8 * BIT - log2(len(sample)))  # a few bytes of noise would seem to cost less
    for plane in range(8 - width, 8):
        fill(counts[:256], 0)
        for index in range(len(sample)):
            # A float's sign is moved to its low end, so that its exponent fills the top plane.
            rotated = (sample[index] << 1) | ((sample[index] < 0) << (64 - 8 * width))
            counts[(rotated >> (8 * plane)) & 255] += 1
        planes += _entropy(counts[:256], bias)
    least = min(planes, _cost_of_differences(sample[1:], sample) + 8 * width * BIT)
    fill(counts, 0)
    for index in range(len(sample)):
        mixed = (sample[index] ^ shift_right(sample[index], 32)) * _GOLDEN
        counts[shift_right(mixed, 64 - _BUCKET_BITS)] += 1
    symbols, distinct = information(counts)
    return min(least, symbols + distinct * _BIAS) if 4 * distinct < len(sample) else least


@entry
def bits_alone(block: View[u8], width: int) -> int:
    """An estimate of what one or more numbers would cost without a base."""
    sample = _sample(block, width, stack(i64, _SAMPLE))
    return _cost_alone(sample, width) // len(sample) * (len(block) // width) // BIT


@entry
def bits_against(block: View[u8], base: View[u8], width: int) -> int:
    """An estimate of what they would cost as differences from it."""
    sample = _sample(block, width, stack(i64, _SAMPLE))
    cost = _cost_of_differences(sample, _sample(base, width, stack(i64, _SAMPLE)))
    return cost // len(sample) * (len(block) // width) // BIT
