"""Optimal prefix-code lengths, with or without a limit, and their canonical codewords."""

from collections.abc import Iterator

import numpy as np
import numpy.typing as npt

from entcoder.native import Kernels

Integers = npt.NDArray[np.int64]
_kernels = Kernels("code_lengths")


def code_lengths(counts: Integers, max_length: int | None = None) -> Integers:
    """The lengths that minimise the sum of count * length. A lone symbol gets 0.

    Of two symbols with equal counts, the earlier never has the longer code.
    """
    least = max(len(counts) - 1, 0).bit_length()
    if max_length is not None and max_length < least:
        raise ValueError(
            f"max_length is {max_length}, but {least} is the least that fits {len(counts)} symbols"
        )
    order = len(counts) - 1 - np.argsort(counts[::-1], kind="stable")
    ascending = counts[order].astype(np.int64)
    _kernels.huffman_lengths(ascending)
    if max_length is not None and ascending.max(initial=0) > max_length:
        ascending = _package_merge(counts[order], max_length)
    lengths = np.empty_like(ascending)
    lengths[order] = ascending
    return lengths


def _package_merge(ascending: Integers, max_length: int) -> Integers:
    """Larmore and Hirschberg's algorithm (1990).

    Each level's list is the symbols merged with the pairs of the level below. The cheapest
    2n - 2 items of the top list are the optimum, and a symbol's length is how often it is in them.
    """
    size = len(ascending)
    # A package holds a symbol once for each level at most; past 64 bits, use Python's integers.
    fits = int(ascending.sum()) * max_length < 1 << 63
    weights = ascending.astype(np.int64 if fits else object)
    items, levels = weights[:0], []
    for _ in range(max_length):
        items = np.concatenate([weights, items[:-1:2] + items[1::2]])
        order = np.argsort(items, kind="stable")
        items = items[order]
        levels.append(order < size)
    lengths, taken = np.zeros(size, np.int64), 2 * size - 2
    for is_symbol in reversed(levels):
        symbols = int(np.count_nonzero(is_symbol[:taken]))
        lengths[:symbols] += 1
        taken = 2 * (taken - symbols)
    return lengths


def canonical_codewords(lengths: Integers) -> Iterator[tuple[int, str]]:
    """Each symbol's index and codeword, shortest first: codewords count up, ties in order."""
    code = previous = 0
    for index in np.argsort(lengths, kind="stable").tolist():
        length = int(lengths[index])
        code <<= length - previous
        yield index, f"{code:0{length}b}" if length else ""
        code, previous = code + 1, length
