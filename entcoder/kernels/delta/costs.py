"""What numbers would cost with and without a base, going by a sample."""

from entcoder.compiler.decorators import entry, inline, routine
from entcoder.compiler.integers import bit_length, shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, fill, i64, stack, u8
from entcoder.kernels.bit_fields import word_at
from entcoder.kernels.delta.differences import MAX_EXPONENT
from entcoder.kernels.information import BIAS, BIT, information, log2

_SAMPLE, _WINDOW = 2048, 16  # numbers
_BUCKET_BITS = 11
_BUCKETS = 1 << _BUCKET_BITS
_GOLDEN = 0x1E3779B97F4A7C15  # scatters windows and buckets out of step with any pattern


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
def _cost_of_differences(numbers: View[i64], others: View[i64], exponent_bits: int) -> int:
    """The entropy of the differences' tokens, plus their noise bits."""
    tokens, seen = stack(i64, 256), 0
    fill(tokens, 0)
    mask, lengths = ((1 << exponent_bits) - 1) & MAX_EXPONENT, 0
    for index in range(len(numbers)):
        difference = numbers[index] - others[index]
        length = bit_length(abs(difference))
        exponent = (others[index] >> (63 - exponent_bits)) & mask
        tokens[(length + exponent) * (length > 0)] += 1
        lengths, seen = lengths + length, seen | difference
    unused = trailing_zeros(seen) * (len(numbers) - tokens[0])  # low bits that no difference has
    return _entropy(tokens, BIAS) + (lengths - unused) * BIT


@routine
def _cost_alone(sample: View[i64], width: int) -> int:
    """The least of three costs: as planes of bytes, as a signal, and as a few distinct values."""
    counts, planes = stack(i64, _BUCKETS), 0
    bias = max(BIAS, 8 * BIT - log2(len(sample)))  # a few bytes of noise would seem to cost less
    for plane in range(8 - width, 8):
        fill(counts[:256], 0)
        for index in range(len(sample)):
            # A float's sign is moved to its low end, so that its exponent fills the top plane.
            rotated = (sample[index] << 1) | ((sample[index] < 0) << (64 - 8 * width))
            counts[(rotated >> (8 * plane)) & 255] += 1
        planes += _entropy(counts[:256], bias)
    least = min(planes, _cost_of_differences(sample[1:], sample, 0) + 8 * width * BIT)
    fill(counts, 0)
    for index in range(len(sample)):
        mixed = (sample[index] ^ shift_right(sample[index], 32)) * _GOLDEN
        counts[shift_right(mixed, 64 - _BUCKET_BITS)] += 1
    symbols, distinct = information(counts)
    return min(least, symbols + distinct * BIAS) if 4 * distinct < len(sample) else least


@entry
def bits_alone(block: View[u8], width: int) -> int:
    """An estimate of what one or more numbers would cost without a base."""
    sample = _sample(block, width, stack(i64, _SAMPLE))
    return _cost_alone(sample, width) // len(sample) * (len(block) // width) // BIT


@entry
def bits_against(block: View[u8], base: View[u8], width: int, exponent_bits: int) -> int:
    """An estimate of what the numbers would cost as differences from the base."""
    sample = _sample(block, width, stack(i64, _SAMPLE))
    cost = _cost_of_differences(sample, _sample(base, width, stack(i64, _SAMPLE)), exponent_bits)
    return cost // len(sample) * (len(block) // width) // BIT
