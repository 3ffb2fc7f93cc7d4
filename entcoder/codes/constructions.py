"""The textbook ways to build a prefix code, in exact whole numbers.

Each takes the weights in the order that their codewords would sort in. For all but Elias's, that is
from the heaviest down.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from entcoder.aliases import Array, Integers
from entcoder.codes.codebook import Codebook
from entcoder.codes.lengths import code_lengths


def huffman_lengths(weights: Array, radix: int) -> Integers:
    return code_lengths(weights, radix=radix)


def huffman(weights: Array, radix: int) -> Codebook:
    return Codebook.canonical(huffman_lengths(weights, radix), radix)


def shannon_lengths(weights: Array, radix: int) -> Integers:
    """-log p, rounded up."""
    total, lightest = int(weights.sum()), int(weights.min())
    least = [total]  # the least weight that is given each length
    while least[-1] > lightest:
        least.append(-(-total // radix ** len(least)))
    return len(least) - np.searchsorted(np.array(least[::-1], weights.dtype), weights, "right")


def shannon(weights: Array, radix: int) -> Codebook:
    """A codeword is the first digits of the total probability of the symbols before its own."""
    before = weights.cumsum() - weights
    return _first_digits(before, int(weights.sum()), shannon_lengths(weights, radix), radix)


def elias_lengths(weights: Array, radix: int) -> Integers:
    return shannon_lengths(weights, radix) + 1


def elias(weights: Array, radix: int) -> Codebook:
    """A codeword is the first digits of the middle of its symbol's share of the unit interval."""
    middles, total = 2 * weights.cumsum() - weights, 2 * int(weights.sum())  # both doubled
    return _first_digits(middles, total, elias_lengths(weights, radix), radix)


def fano_lengths(weights: Array, radix: int) -> Integers:
    return fano(weights, radix).lengths


def fano(weights: Array, radix: int) -> Codebook:
    """Cut the list into parts of nearly equal weight, and each part in turn.

    All the parts of one depth are cut at once.
    """
    sums = np.append(0, weights.cumsum())
    find = partial(bisect_left, (sums[:-1] + sums[1:]).tolist())  # twice each symbol's middle
    book = Codebook(np.zeros(len(weights), object), np.zeros(len(weights), np.int64), radix)
    starts, stops, prefixes = np.array([0]), np.array([len(weights)]), np.zeros(1, object)
    depth = 0
    while len(starts):
        alone, several = stops - starts == 1, stops - starts > 1
        book.values[starts[alone]], book.lengths[starts[alone]] = prefixes[alone], depth
        cuts, stops = [starts[several]], stops[several]
        for parts in range(radix, 1, -1):
            # A part takes the symbols whose middles lie within a fair share of what is left.
            before = sums[cuts[-1]]
            limits = 2 * before - 2 * (before - sums[stops]) // parts
            # No part stays empty while there are symbols to give it.
            earliest, latest = np.minimum(cuts[-1] + 1, stops), (stops - parts + 1).clip(0)
            found = map(find, limits.tolist(), earliest.tolist(), latest.tolist())
            cuts.append(np.fromiter(found, np.int64))
        edges = np.stack([*cuts, stops], axis=1)
        starts, stops = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        prefixes = np.add.outer(radix * prefixes[several], np.arange(radix)).ravel()
        depth += 1
    return book


def _first_digits(numerators: Array, denominator: int, lengths: Integers, radix: int) -> Codebook:
    powers = np.array([radix**length for length in range(lengths.max() + 1)], object)
    return Codebook(powers[lengths] * numerators // denominator, lengths, radix)


class Construction(NamedTuple):
    title: str
    #: The lengths alone, which are much quicker to find than the codewords.
    lengths: Callable[[Array, int], Integers]
    book: Callable[[Array, int], Codebook]
    #: Whether it lists the symbols from the likeliest down, rather than as they were given.
    ranks: bool = True


CONSTRUCTIONS = {
    "huffman": Construction("Huffman", huffman_lengths, huffman),
    "fano": Construction("Fano", fano_lengths, fano),
    "shannon": Construction("Shannon", shannon_lengths, shannon),
    "elias": Construction("Shannon-Fano-Elias", elias_lengths, elias, ranks=False),
}
