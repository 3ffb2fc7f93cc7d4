"""A code's tree, drawn in characters."""

from collections.abc import Collection, Iterator

import numpy as np

from entcoder.codes.code import Code
from entcoder.codes.trees import Node, grow
from entcoder.display.exact import label


def tree_of(code: Code, shown: Collection[int]) -> Node:
    shares = code.source.shares if code.source else np.zeros(len(code))
    return grow(code.book, code.dictionary_order, shares, shown)


def leaf_label(code: Code, leaf: Node) -> str:
    if len(leaf.numbers) == 1:
        return label(code.symbols[leaf.numbers[0]], code.notation)
    return f"{len(leaf.numbers):,} others" if len(leaf.numbers) else "(unused)"


def leaf_codeword(code: Code, leaf: Node) -> str:
    if len(leaf.numbers) == 1:
        return code.book.codeword(leaf.numbers[0])
    return leaf.prefix + "…" * (len(leaf.numbers) > 1)


def branches(node: Node, first: str = "", later: str = "") -> Iterator[tuple[str, Node]]:
    """A line for each leaf. `first` starts the node's first line, and `later` its others."""
    if not node.children:
        yield first or "─", node
    for place, child in enumerate(node.children, 1):
        is_last, digit = place == len(node.children), child.prefix[len(node.prefix) :] or "─"
        joint = first + "┬" if place == 1 else later + ("└" if is_last else "├")
        yield from branches(child, f"{joint}{digit}─", later + ("   " if is_last else "│  "))
