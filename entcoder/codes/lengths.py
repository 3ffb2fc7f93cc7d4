"""Optimal prefix-code lengths, with or without a limit."""

import operator
from typing import Any, NamedTuple

from entcoder import native
from entcoder.aliases import Array, Integers
from entcoder.deferred import np


class Merges(NamedTuple):
    """Huffman's algorithm at work. The nodes are the leaves, lightest first, then each merge's."""

    #: The nodes in the order of their merging: `radix` at a time, but `dummies` fewer at first.
    taken: list[int]
    weights: list[Any]
    #: How many symbols of weight 0 it would take to fill the tree.
    dummies: int


def code_lengths(counts: Array, max_length: int | None = None, radix: int = 2) -> Integers:
    """The lengths that minimise the sum of count * length. A lone symbol gets 0.

    Of two symbols with equal counts, the earlier never has the longer code. Counts are integers
    with a sum below 2**63, or any positive numbers in an array of objects.
    """
    if max_length is not None and radix != 2:
        raise ValueError("only a binary code can be given a greatest length")
    least = max(len(counts) - 1, 0).bit_length()
    if max_length is not None and max_length < least:
        raise ValueError(
            f"max_length is {max_length}, but {least} is the least that fits {len(counts)} symbols"
        )
    order = len(counts) - 1 - np.argsort(counts[::-1], kind="stable")
    if len(counts) > 1 and (counts.dtype == object or radix != 2):
        ascending = _depths(merge(counts[order].tolist(), radix), radix)[: len(counts)]
    else:
        ascending = counts[order].astype(np.int64) if len(counts) > 1 else np.zeros_like(order)
        native.code_lengths.huffman_lengths(ascending, np.empty(2 * len(order) + 2, np.int64))
    if max_length is not None and ascending.max(initial=0) > max_length:
        ascending = _package_merge(counts[order], operator.index(max_length))
    lengths = np.empty_like(ascending)
    lengths[order] = ascending
    return lengths


def merge(ascending: list[Any], radix: int) -> Merges:
    """Huffman's algorithm in any radix, for weights of any size. A tie takes the leaf first.

    Merged nodes come out in ascending order too, so the lightest node heads one of two queues.
    """
    size, dummies = len(ascending), (1 - len(ascending)) % (radix - 1)
    weights, taken = list(ascending), []
    leaf, merged, wanted = 0, size, radix - dummies
    for parent in range(size, size + (size + dummies - 1) // (radix - 1)):
        weight = 0
        for _ in range(wanted):
            if leaf < size and (merged == parent or weights[leaf] <= weights[merged]):
                node, leaf = leaf, leaf + 1
            else:
                node, merged = merged, merged + 1
            taken.append(node)
            weight += weights[node]
        weights.append(weight)
        wanted = radix
    return Merges(taken, weights, dummies)


def _depths(merges: Merges, radix: int) -> Integers:
    """The depth of each node. The nodes of one depth were merged one after another."""
    depths, taken = np.zeros(len(merges.weights), np.int64), np.array(merges.taken)
    leaves = len(depths) - (len(taken) + merges.dummies) // radix
    end, parents, depth = len(taken), 1, 1
    while end > 0:
        nodes = taken[max(end - radix * parents, 0) : end]
        depths[nodes] = depth
        end, parents, depth = end - len(nodes), int(np.count_nonzero(nodes >= leaves)), depth + 1
    return depths


def _package_merge(ascending: Array, max_length: int) -> Integers:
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
