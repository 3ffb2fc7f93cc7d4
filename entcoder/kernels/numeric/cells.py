"""Finds the best bins for a column, exactly.

A bin is a power of two wide and starts at a multiple of its width, so bins are the nodes of a
binary tree. Count the values in fine *cells*, then go up that tree, and merge wherever one bin
costs less than two.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, fill, i32, i64, recast, stack, u16
from entcoder.compiler.vectors import astype, load, store, to_bits
from entcoder.kernels.information import BIT, log2
from entcoder.kernels.numeric.costs import cell_of

_TILE = 16


@inline
def leading_bits(count: int) -> int:
    """What cells resolve, for a column of this length."""
    return min(max(bit_length(count) - 9, 2), 8)


@inline
def span_of(cell: int, leading: int) -> tuple[int, int]:
    """The least magnitude in a cell, and the log of its width."""
    bits = max((cell >> (leading + 1)) - 1, 0)
    return ((cell >> 1) - (bits << leading)) << bits, bits


@entry
def count_cells(
    values: View[i64], centre: int, leading: int, cells: Span[u16], counts: Span[i32]
) -> int:
    """Give each value its cell. Returns how many of `counts` are in use: up to 128 << `leading`."""
    highest = near = (4 << leading) - 1  # each cell up to this one holds a single value
    fill(counts[: 128 << leading], 0)
    for first in range(0, len(values), _TILE):
        tile, is_near = values[first:][:_TILE], False
        if len(tile) == _TILE:  # the cells of near values take turns on the two sides
            offsets = load(tile, 0, _TILE) - centre
            folded = (offsets + offsets) ^ (offsets >> 63)
            is_near = not to_bits((folded & ~near) != 0)
            store(cells, first, astype(folded, u16))
        for index in range(0 if is_near else len(tile)):
            cells[first + index] = cell_of(tile[index] - centre, leading)[0]
            highest = max(highest, cells[first + index])
    for index in range(len(values)):
        counts[cells[index]] += 1
    return highest + 1


@entry
def merge_cells(
    counts: View[i32], side: int, leading: int, toll: int, penalty: int, bins: Span[i64]
) -> int:
    """The best bins for one side's cells: for each its first cell, its bits and its count.

    Returns how many. Each bin is charged the `penalty`, and each offset the `toll`.
    """
    # The subtrees that are still open: the level at which each meets the one before, and so on.
    levels, firsts, totals, costs = stack(i64, 66), stack(i64, 66), stack(i64, 66), stack(i64, 66)
    depth = used = previous = 0
    for cell in range(side, len(counts) + 2, 2):
        is_end = cell >= len(counts)
        if not is_end and not counts[cell]:
            continue
        low, bits = span_of(cell, leading)
        level = 65 if is_end else bit_length(low ^ previous)
        while depth > 1 and levels[depth - 1] < level:
            depth -= 1
            total, apart = totals[depth - 1] + totals[depth], costs[depth - 1] + costs[depth]
            together = total * (levels[depth] * BIT + toll - log2(total)) + penalty
            totals[depth - 1], costs[depth - 1] = total, min(apart, together)
            if together <= apart:
                used = firsts[depth - 1] + 1
                bins[3 * used - 2], bins[3 * used - 1] = levels[depth], total
        if not is_end:
            total = counts[cell]
            levels[depth], firsts[depth], totals[depth] = level, used, total
            costs[depth] = total * (bits * BIT + toll * (bits > 0) - log2(total)) + penalty
            bins[3 * used], bins[3 * used + 1], bins[3 * used + 2] = cell, bits, total
            depth, used, previous = depth + 1, used + 1, low
    return used


@entry
def binned_cost(sample: View[i64], leading: int, work: Span[i64]) -> int:
    """Like `cost_of`, but slower, and it sees all the detail that bins can use. The centre is 0."""
    counts, bins = recast(work, i32), work[64 << leading :]
    counts = counts[: count_cells(sample, 0, leading, recast(bins, u16), counts)]
    cost, penalty = len(sample) * log2(len(sample)), 4 * BIT  # less is what chance would gain
    for side in range(2):
        for first in range(0, 3 * merge_cells(counts, side, leading, 0, penalty, bins), 3):
            cost += bins[first + 2] * (bins[first + 1] * BIT - log2(bins[first + 2])) + penalty
    return cost
