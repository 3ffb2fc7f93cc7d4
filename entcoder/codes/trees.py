"""The tree that a code's digits spell, and the one that Huffman's merges build."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from entcoder.aliases import Array, Integers
from entcoder.codes.codebook import DIGITS, Codebook
from entcoder.codes.ensemble import Ensemble
from entcoder.codes.lengths import merge

DEEPEST = 200


class Node(NamedTuple):
    """The symbols whose codewords start with `prefix`.

    In a code that is not prefix-free, a symbol whose codeword ends here is a child with no
    further digit.
    """

    prefix: str
    #: Empty for a branch that no codeword uses.
    numbers: Integers
    probability: float
    #: Empty for one symbol, and for symbols that are folded away.
    children: tuple["Node", ...] = ()


def grow(book: Codebook, order: Integers, shares: Array, shown: Collection[int]) -> Node:
    """The tree of codewords that sort in this `order`. A branch with no `shown` symbol is cut."""
    is_shown = np.zeros(len(book), bool)
    is_shown[list(shown)] = True
    if book.lengths[is_shown].max(initial=0) > DEEPEST:
        raise ValueError(f"the tree is too deep to draw: the limit is {DEEPEST} digits")

    def branch(prefix: str, numbers: Integers) -> Node:
        node = Node(prefix, numbers, float(shares[numbers].sum()))
        is_leaf = len(numbers) == 1 and book.lengths[numbers[0]] == len(prefix)
        if is_leaf or not is_shown[numbers].any():
            return node
        digits = DIGITS[: book.radix]
        cuts = [bisect_left(numbers, prefix + digit, key=book.codeword) for digit in digits]
        ending, *parts = np.split(numbers, cuts)
        children = [branch(prefix, ending[place : place + 1]) for place in range(len(ending))]
        if len(ending) < len(numbers):
            children += map(branch, (prefix + digit for digit in digits), parts)
        return node._replace(children=tuple(children))

    return branch("", order)


def merge_steps(source: Ensemble, radix: int) -> Iterator[list[int]]:
    """The nodes of each of Huffman's merges, the heaviest first.

    A symbol's node is its number, and each merge makes the next node after those.
    """
    ascending = source.order[::-1].tolist()
    taken, _, dummies = merge(source.weights[ascending].tolist(), radix)
    nodes = [ascending[node] if node < len(source) else node for node in taken]
    for end in range(radix - dummies, len(nodes) + 1, radix):
        yield nodes[max(end - radix, 0) : end][::-1]


def merged_book(source: Ensemble, radix: int) -> Codebook:
    """The codewords that Huffman's merges give, if the heaviest node of each takes the digit 0."""
    steps = list(merge_steps(source, radix))
    words = [""] * (len(source) + len(steps))
    for parent, nodes in reversed(list(enumerate(steps, len(source)))):
        for digit, node in zip(DIGITS, nodes, strict=False):
            words[node] = words[parent] + digit
    return Codebook.of(words[: len(source)], radix)
