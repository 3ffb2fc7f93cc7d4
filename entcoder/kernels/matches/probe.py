"""A quick look at how repetitive some data is."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import bit_length, popcount
from entcoder.compiler.spans import View, fill, i64, recast, stack, u8, u32
from entcoder.kernels.matches.candidates import BATCH, FLAG_BYTES, RING, hash_batch

WIDE = 8  # bytes in a match that counts
LONGEST_PROBE = 1 << 14


@entry
def unmatched_share(sample: View[u8]) -> float:
    """The share of the bytes that no match of WIDE bytes covers."""
    table, ring, flags = stack(u32, LONGEST_PROBE), stack(u32, RING), stack(u8, FLAG_BYTES)
    size, matched = min(len(sample) - 32, LONGEST_PROBE) & -BATCH, 0
    if size <= 0:
        return 1.0
    table = table[: 1 << bit_length(size - 1)]
    fill(table, 0)
    for first in range(0, size, BATCH):
        hash_batch(sample, first, BATCH, WIDE, table, ring, flags, 0)
        for word in range(BATCH >> 6):
            bits = recast(flags[(first & (RING - 1)) >> 3 :], i64)[word]
            bits |= bits << 1  # each flag stands for the WIDE bytes from it
            bits |= bits << 2
            matched += popcount(bits | (bits << 4))
    return 1 - matched / size
