"""Optimal prefix-code lengths, for weights in ascending order."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, copy, fill, i64

_NEVER = (1 << 63) - 1  # the weight at the end of a queue, which is never the lightest


@entry
def huffman_lengths(cells: Span[i64], scratch: Span[i64]) -> None:
    """Replace n ascending weights by their code lengths. `scratch` has room for 2 * n + 2.

    Leaves wait in one queue and merged nodes in another, each in ascending order (van Leeuwen,
    1976). A tie merges the leaf first, which gives the shallowest of the optimal trees. A lone
    symbol gets length 0.
    """
    size = len(cells)
    if size < 2:
        fill(cells, 0)
        return
    leaves, nodes = scratch[: size + 2], scratch[size + 2 : 2 * size + 2]
    copy(leaves, cells)
    fill(scratch[size : 2 * size + 2], _NEVER)
    # `cells[k]` becomes the number of nodes that had left their queue before node k was made.
    leaf = node = 0
    for made in range(size - 1):
        cells[made] = node
        # The two lightest of all are the lighter in each of these pairs, so there is no branch.
        leaf_1, leaf_2 = leaves[leaf], leaves[leaf + 1]
        node_1, node_2 = nodes[node], nodes[node + 1]
        nodes[made] = min(leaf_1, node_2) + min(leaf_2, node_1)
        taken = int(leaf_1 <= node_2) + int(leaf_2 <= node_1)
        leaf, node = leaf + taken, node + 2 - taken
    # The nodes of one depth are consecutive, and so are their children among nodes and leaves.
    first_node, end_of_leaves, depth = size - 2, size, 1
    while end_of_leaves:
        first_child = cells[first_node]
        first_leaf = 2 * first_node - first_child
        fill(cells[first_leaf:end_of_leaves], depth)
        first_node, end_of_leaves, depth = first_child, first_leaf, depth + 1
