"""Tables of how often each pair occurs, with a row for each first value."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import shift_right, swap_bytes
from entcoder.compiler.spans import Span, View, i64, recast, u8, u16, u32
from entcoder.compiler.vectors import load, to_bits

_STRIDE = 32


@entry
def count_pairs(
    x: View[i64], x_low: int, y: View[i64], y_low: int, width: int, table: Span[i64]
) -> None:
    """Add to `table`, which has a row for each x from `x_low` on and covers every pair."""
    for index in range(len(x)):
        table[(x[index] - x_low) * width + y[index] - y_low] += 1


@entry
def count_neighbours(data: View[u8], table: Span[u32]) -> None:
    """Add each pair of neighbouring bytes to a table of 256 by 256."""
    done = max(len(data) - 1, 0) & -_STRIDE
    for start in range(0, done, _STRIDE):
        if to_bits(load(data, start, _STRIDE) != load(data, start + 1, _STRIDE)):
            for index in range(_STRIDE):
                table[_pair_at(data, start + index)] += 1
        else:  # a run would wait on its one counter at every step
            table[data[start] * 0x101] += _STRIDE
    for index in range(done, len(data) - 1):
        table[_pair_at(data, index)] += 1


@inline
def _pair_at(data: View[u8], index: int) -> int:
    return shift_right(swap_bytes(recast(data[index:], u16)[0]), 48)
