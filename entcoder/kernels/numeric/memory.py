"""How much scratch space a column needs, in 64-bit cells. Both directions take the same."""

from typing import Final

from entcoder.compiler.decorators import inline

#: For the column, the field before it, and five for work: side columns take up to 2.5, and their
#: bins most of the rest.
CELLS_A_VALUE: Final = 7
#: The part of the coders' scratch space that does not grow.
FIXED_CELLS: Final = 1 << 14


@inline
def work_for(count: int) -> int:
    return (CELLS_A_VALUE - 2) * count + FIXED_CELLS
