"""Whether a match costs less than its bytes would as literals.

Among hexadecimal digits or DNA, a literal is cheap and short matches arise by chance. So the search
keeps an eye on what its literals cost. Prices are in quarters of a bit.
"""

from entcoder.compiler.decorators import inline, routine
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, i64, stack, u8
from entcoder.compiler.vectors import load, store, to_bits
from entcoder.kernels.lz.layout import HISTORY
from entcoder.kernels.matches.comparing import either
from entcoder.kernels.matches.sequences import COUNT, DONE, LITERAL_PRICE, REFUSED, Sequences
from entcoder.kernels.survey import ideal_bits

FIRST_LITERAL_PRICE = 24
_LEAST_LITERAL_PRICE = 14  # cheaper literals are regular, and would not stay so without matches
_SEQUENCE_BITS = 8  # besides those of its distance
_SAMPLE_BYTES, _SAMPLED_SEQUENCES = 512, 256
_SAMPLE_ROOM = _SAMPLE_BYTES + 32


@inline
def refuses(
    length: int, distance: int, last: int, sequences: Sequences, count: int, state: Span[i64]
) -> bool:
    """Whether to pass over a match.

    A distance is cheap if it was used lately, and likely to become so if it turns up twice running.
    """
    price = either(distance == last, 0, 4 * (bit_length(distance) + _SEQUENCE_BITS))
    if length * state[LITERAL_PRICE] >= price:
        return False
    first = max(count - HISTORY, 0)
    used = to_bits(load(sequences.distances, first, HISTORY) == distance)
    if used & ((1 << (count - first)) - 1) or distance == state[REFUSED]:
        return False
    state[REFUSED] = distance
    return True


@routine
def reprice_literals(data: View[u8], sequences: Sequences, state: Span[i64]) -> None:
    """Estimate what a literal costs, from the first bytes of the latest runs."""
    sample, size, at = stack(u8, _SAMPLE_ROOM), 0, state[DONE]
    for index in range(state[COUNT] - 1, max(state[COUNT] - _SAMPLED_SEQUENCES, 0), -1):
        at -= sequences.runs[index] + sequences.lengths[index]
        store(sample, min(size, _SAMPLE_BYTES), load(data, at, 32))
        size += min(sequences.runs[index], 32)
    size = min(size, _SAMPLE_BYTES)
    if size >= _SAMPLE_BYTES // 8:
        state[LITERAL_PRICE] = max(4 * ideal_bits(sample[:size]) // size, _LEAST_LITERAL_PRICE)
