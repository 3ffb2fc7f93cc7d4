"""A list of sequences, and how far the search that fills it has come."""

from typing import NamedTuple

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, u32

#: The cells of a search's state: the next place to try, the end of the last match, the first place
#: not yet hashed, the last two distances, and the number of sequences.
AT, DONE, HASHED, LAST, BEFORE_LAST, COUNT = range(6)
#: Then the price of a literal, the place at which to review it, the last distance refused, and
#: whether the walk is sparse.
LITERAL_PRICE, NEXT_REVIEW, REFUSED, IS_SPARSE = range(6, 10)
STATE_CELLS = 10


class Sequences(NamedTuple):
    runs: Span[u32]
    lengths: Span[u32]
    distances: Span[u32]


@inline
def note(sequences: Sequences, index: int, run: int, length: int, distance: int) -> None:
    sequences.runs[index], sequences.lengths[index] = run, length
    sequences.distances[index] = distance
