"""How much scratch space a column needs, in 64-bit cells. Both directions take the same."""

from entcoder.compiler.decorators import entry, inline

#: For the cells and the bins of `bins`, or for Huffman's lists: the part that does not grow.
_FIXED = 1 << 14


@inline
def work_for(count: int) -> int:
    """Side columns take up to 2.5 times their column, and a dictionary's tables 3.5 times."""
    return 5 * count + _FIXED


@entry
def work_cells(count: int) -> int:
    """With room for the column itself, and for the field before it."""
    return 2 * count + work_for(count)
