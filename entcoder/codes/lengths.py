"""Optimal prefix-code lengths, with or without a limit."""

import heapq
import operator
from typing import Any

import numpy as np
import numpy.typing as npt

from entcoder import native

Integers = npt.NDArray[np.int64]


def code_lengths(counts: npt.NDArray[Any], max_length: int | None = None) -> Integers:
    """The lengths that minimise the sum of count * length. A lone symbol gets 0.

    Of two symbols with equal counts, the earlier never has the longer code. Counts are integers
    with a sum below 2**63, or any positive numbers in an array of objects.
    """
    least = max(len(counts) - 1, 0).bit_length()
    if max_length is not None and max_length < least:
        raise ValueError(
            f"max_length is {max_length}, but {least} is the least that fits {len(counts)} symbols"
        )
    order = len(counts) - 1 - np.argsort(counts[::-1], kind="stable")
    if counts.dtype == object:
        ascending = _exact_lengths(counts[order].tolist())
    else:
        ascending = counts[order].astype(np.int64)
        native.code_lengths.huffman_lengths(ascending)
    if max_length is not None and ascending.max(initial=0) > max_length:
        ascending = _package_merge(counts[order], operator.index(max_length))
    lengths = np.empty_like(ascending)
    lengths[order] = ascending
    return lengths


def _exact_lengths(ascending: list[Any]) -> Integers:
    """Huffman's algorithm, for weights that 64 bits cannot hold."""
    size = len(ascending)
    heap = [(weight, node) for node, weight in enumerate(ascending)]
    parents = [0] * (2 * size - 2)
    for parent in range(size, 2 * size - 1):
        (weight, node), (other_weight, other) = heapq.heappop(heap), heapq.heappop(heap)
        parents[node] = parents[other] = parent
        heapq.heappush(heap, (weight + other_weight, parent))
    depths = [0] * (2 * size - 1)
    for node in reversed(range(len(parents))):
        depths[node] = depths[parents[node]] + 1
    return np.array(depths[:size], np.int64)


def _package_merge(ascending: npt.NDArray[Any], max_length: int) -> Integers:
    """Larmore and Hirschberg's algorithm (1990).

    Each level's list is the symbols merged with the pairs of the level below. The cheapest
    2n - 2 items of the top list are the optimum, and a symbol's length is how often it is in them.
    """
    size = len(ascending)
    # A package holds a symbol once for each level at most; past 64 bits, use Python's integers.
    fits = ascending.dtype != object and int(ascending.sum()) * max_length < 1 << 63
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
