"""Reduces any alphabet to at most 256 bundles of about equally likely symbols.

A symbol is then a bundle's number, which a byte coder takes, and its index there, in plain bits.
Symbols are first put in *classes* by their counts, and each class is then cut into bundles.
"""

from collections.abc import Iterator

from entcoder.aliases import Array, Integers, Octets
from entcoder.codes.lengths import code_lengths
from entcoder.deferred import np
from entcoder.symbols import count_bytes

MOST_BUNDLES = 256
#: In a block of more symbols than this, each distinct one gets a bundle of its own if they fit.
#: The table is larger, but the byte coder can then follow each symbol's changing frequency.
_LONG_BLOCK = 1 << 17
Classes = Octets


def bundle_widths(classes: Classes) -> Integers:
    """The log2 of each bundle's size. Each class is cut into powers of two, largest first."""
    sizes = count_bytes(classes.data)
    widths = np.arange(23, -1, -1)
    return widths[np.nonzero((sizes[sizes > 0, None] >> widths) & 1)[1]]


def classify(counts: Integers, *, whole_bits: bool) -> Classes:
    """A class for each symbol of a block, as fine as the number of bundles allows."""
    candidates = (classes.astype(np.uint8) for classes in _finest_first(counts, whole_bits))
    return next(each for each in candidates if len(bundle_widths(each)) <= MOST_BUNDLES)


def _finest_first(counts: Integers, whole_bits: bool) -> Iterator[Array]:
    if len(counts) <= MOST_BUNDLES and counts.sum() > _LONG_BLOCK:
        yield np.arange(len(counts))
    if whole_bits:  # a Huffman code spends the same on each symbol of one length: nothing is lost
        yield code_lengths(counts)
    # With s classes an octave, a symbol loses about 0.03 / s² bits. A float's bits are a
    # logarithm that every CPU agrees on. The last scale always fits: its class c has fewer than
    # 2**(24 - 2c) symbols, which makes 156 bundles at most.
    logarithms = counts.astype(np.float32).view(np.int32) - (127 << 23)
    for shift in range(20, 25):
        yield logarithms >> shift
