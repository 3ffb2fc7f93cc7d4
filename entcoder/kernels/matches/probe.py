"""A quick look at how repetitive some data is."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import bit_length, popcount
from entcoder.compiler.spans import View, copy, fill, i64, recast, stack, u8, u16, u32
from entcoder.kernels.counting import count_bytes
from entcoder.kernels.matches.candidates import BATCH, FLAG_BYTES, RING, hash_batch
from entcoder.kernels.survey import information_bits

_WIDE = 8  # bytes in a match that counts
_LONGEST_PROBE = 1 << 14
#: The kinds of data, from those with the fewest long matches: ids, programs, prose and logs.
IRREGULAR, USUAL, WORDY, REPETITIVE = range(4)
_PROBE_WINDOWS, _WORTH_PROBING = 16, 1 << 15
#: If this share of a sample is unmatched, short matches are all that there is to find.
_FEW_MATCHES = 0.85
#: Bits a byte in what is unmatched. The fewer, the less is lost by missing short matches.
_LEFT_OF_WORDY, _LEFT_OF_REPETITIVE = 2.8, 1.6


@entry
def unmatched_share(sample: View[u8]) -> float:
    """The share of the bytes that no wide match covers."""
    table, ring, flags = stack(u32, _LONGEST_PROBE), stack(u32, RING), stack(u8, FLAG_BYTES)
    size, matched = min(len(sample) - 32, _LONGEST_PROBE) & -BATCH, 0
    if size <= 0:
        return 1.0
    table = table[: 1 << bit_length(size - 1)]
    fill(table, 0)
    for first in range(0, size, BATCH):
        hash_batch(sample, first, BATCH, _WIDE, table, ring, flags, 0)
        for word in range(BATCH >> 6):
            bits = recast(flags[(first & (RING - 1)) >> 3 :], i64)[word]
            bits |= bits << 1  # each flag stands for the _WIDE bytes from it
            bits |= bits << 2
            matched += popcount(bits | (bits << 4))
    return 1 - matched / size


@entry
def kind_of(data: View[u8]) -> int:
    """Which of the four kinds the data is, going by windows from all over it."""
    if len(data) < _WORTH_PROBING:
        return USUAL
    sample, size = stack(u8, _LONGEST_PROBE), min(len(data) >> 4, _LONGEST_PROBE) // _PROBE_WINDOWS
    for window in range(_PROBE_WINDOWS):
        middle = len(data) * (2 * window + 1) // (2 * _PROBE_WINDOWS)
        copy(sample[window * size :], data[middle:][:size])
    sample = sample[: _PROBE_WINDOWS * size]
    unmatched = unmatched_share(sample)
    if unmatched > _FEW_MATCHES:
        return IRREGULAR
    counts = stack(i64, 256)
    fill(counts, 0)
    count_bytes(sample, counts)
    pairs, padding = recast(sample, u16), 0  # which would make a program seem regular
    for index in range(len(pairs)):
        padding += 2 * (pairs[index] == 0)
    counts[0], rest = counts[0] - padding, len(sample) - padding + 1
    left = (unmatched * len(sample) / rest) * (information_bits(counts) / rest)
    if left < _LEFT_OF_REPETITIVE:
        return REPETITIVE
    return WORDY if left < _LEFT_OF_WORDY else USUAL
