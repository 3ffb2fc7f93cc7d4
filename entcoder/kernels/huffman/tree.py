"""The shape of the code tree, which follows from the code lengths.

Symbols of one length are bundled in powers of two. A bundle of 2**k symbols is one leaf, k levels
higher up, where each byte stores a k-bit index. That saves k rounds of splitting and merging.
"""

from typing import Final, NamedTuple

import numpy as np

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import popcount, trailing_zeros
from entcoder.compiler.lanes import lookup, split
from entcoder.compiler.spans import Span, View, constant, copy, fill, i32, misalignment, stack, u8
from entcoder.compiler.vectors import Vector, load, store, to_bits
from entcoder.kernels.huffman.table import MAX_LENGTH

TREE_CELLS = 6 * 512
_POWERS = constant(1 << np.arange(16, dtype=np.int32))
_GAP = 128  # a list is written in whole vectors, and may run over by less than this
#: Scratch space holds two levels of lists, each as long as a segment, and this much for the gaps.
SCRATCH_SLACK: Final = 2 * (256 * (_GAP + 64) + 64)


class Tree(NamedTuple):
    """Nodes in breadth-first order, with each level's leaves before its branches."""

    child: Span[i32]  # a branch's first child, which the other follows; 0 for a leaf
    width: Span[i32]  # the bits that each byte spends here: 1 in a branch, k in a leaf
    rank: Span[i32]  # of the leftmost symbol under this node
    depth: Span[i32]
    size: Span[i32]  # how many bytes pass through
    home: Span[i32]  # where their list lies in the scratch space


@inline
def new_tree(cells: Span[i32]) -> Tree:
    return Tree(cells, cells[512:], cells[1024:], cells[1536:], cells[2048:], cells[2560:])


@routine
def grow_tree(symbols: View[u8], lengths: View[u8], tree: Tree, ranked: Span[u8]) -> int:
    """Shape the tree of a complete code, and list its symbols from left to right in `ranked`.

    Returns the number of nodes. May write 64 bytes past the last symbol.
    """
    per_length, starts, by_length = stack(i32, 48), stack(i32, 48), stack(u8, 384)
    fill(per_length, 0)
    _sort_by_length(symbols, lengths, by_length, starts, per_length)
    node, level_end, rank = 0, 1, 0
    for depth in range(MAX_LENGTH + 1):
        # There is a leaf of width k here if bit k is set in the count of length depth + k.
        widths = to_bits((load(per_length, depth, 16) & load(_POWERS(), 0, 16)) != 0)
        while widths:
            width, widths = trailing_zeros(widths), widths & (widths - 1)
            larger_bundles = per_length[depth + width] & (-2 << width)
            members = by_length[starts[depth + width] + larger_bundles :]
            store(ranked, rank, load(members, 0, 64))
            if width > 6:
                copy(ranked[rank:], members[: 1 << width])
            tree.child[node], tree.width[node] = 0, width
            tree.rank[node], tree.depth[node] = rank, depth
            node, rank = node + 1, rank + (1 << width)
        next_child = level_end
        for branch in range(node, level_end):
            tree.child[branch], tree.width[branch], tree.depth[branch] = next_child, 1, depth
            next_child += 2
        node, level_end = level_end, next_child
        if node == level_end:
            break
    for branch in range(node - 1, -1, -1):
        tree.rank[branch] = tree.rank[tree.child[branch] or branch]
    return node


@inline
def _sort_by_length(
    symbols: View[u8], lengths: View[u8], out: Span[u8], starts: Span[i32], counts: Span[i32]
) -> None:
    """Also notes where the symbols of each length start in `out`, and how many they are."""
    others, length, placed = stack(u8, 128), 0, 0
    while placed < len(symbols):
        starts[length] = placed
        for first in range(0, len(symbols), 64):
            chosen = to_bits(load(lengths, first, 64) == length) & low_bits(len(symbols) - first)
            if chosen:
                split(chosen, symbols[first:], others, out[placed:])
                placed += popcount(chosen)
        counts[length] = placed - starts[length]
        length += 1


@routine
def place_lists(tree: Tree, nodes: int, scratch: View[u8]) -> None:
    """Place each node's list. Successive depths take turns in the two halves of `scratch`."""
    home = 0
    for node in range(nodes):
        if node == 0 or tree.depth[node] != tree.depth[node - 1]:
            home = (tree.depth[node] & 1) * (len(scratch) // 2)
            home += misalignment(scratch[home:])
        tree.home[node] = home
        home += ((tree.size[node] + 63) & -64) + _GAP


@inline
def scratch_suffices(scratch: View[u8], segment_bytes: int) -> bool:
    return len(scratch) >= 2 * segment_bytes + SCRATCH_SLACK


@inline
def stored_bytes(tree: Tree, node: int) -> int:
    return tree.width[node] * ((tree.size[node] + 7) >> 3)


@inline
def low_bits(count: int) -> int:
    """A mask for the first `count` of 64 lanes."""
    return -1 if count >= 64 else (1 << count) - 1


@inline
def look_up(table: View[u8], indices: Vector, width: int) -> Vector:
    """`table[index]` in each lane, for indices of `width` bits. Narrow ones take fewer shuffles."""
    if width <= 4:
        return lookup(table, indices, 16)
    if width == 5:
        return lookup(table, indices, 32)
    if width == 6:
        return lookup(table, indices, 64)
    return lookup(table, indices, 128) if width == 7 else lookup(table, indices, 256)
