"""Optimal prefix-code lengths, for weights in ascending order."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, i64


@entry
def huffman_lengths(cells: Span[i64]) -> None:
    """Replace ascending weights by their code lengths, in place (Moffat and Katajainen, 1995).

    A tie merges the leaf first, which gives the shallowest of the optimal trees. A lone symbol
    gets length 0.
    """
    size = len(cells)
    if size < 2:
        for index in range(size):
            cells[index] = 0
        return
    # Cell k becomes the k-th merged node: first its weight, then, once merged, its parent.
    leaf = merged = 0
    for node in range(size - 1):
        weight = 0
        for _ in range(2):
            if leaf < size and (merged == node or cells[leaf] <= cells[merged]):
                weight += cells[leaf]
                leaf += 1
            else:
                weight += cells[merged]
                cells[merged] = node
                merged += 1
        cells[node] = weight
    # Parents become depths.
    cells[size - 2] = 0
    for node in range(size - 3, -1, -1):
        cells[node] = cells[cells[node]] + 1
    # The places on a level that merged nodes do not take go to the heaviest remaining leaves.
    node, leaf, depth, places = size - 2, size - 1, 0, 1
    while places:
        branches = 0
        while node >= 0 and cells[node] == depth:
            branches += 1
            node -= 1
        for _ in range(places - branches):
            cells[leaf] = depth
            leaf -= 1
        depth, places = depth + 1, 2 * branches
