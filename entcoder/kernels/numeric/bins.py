"""Ends a chain: each value becomes the number of its bin, and its plain offset within that bin.

Bins lie on both sides of a centre. Each is a power of two wide and starts at a multiple of its
width, so offsets waste nothing, and the best bins can be found exactly: count the values in fine
cells, then go up the binary tree over those cells, and merge wherever one bin costs less than two.

An *exact* bin holds one value and has no offsets. Exact bins have the lowest numbers, so that one
comparison finds the values that do have offsets. Where those are few, decoding is twice as quick.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, recast, stack, u8, u16
from entcoder.kernels.bit_fields import get_gamma, put_gamma
from entcoder.kernels.information import BIT, information, log2
from entcoder.kernels.numeric.costs import cell_of, middle
from entcoder.kernels.numeric.groups import GROUP, read_tokens, write_groups
from entcoder.kernels.numeric.offsets import FEW, WIDTHS, read_offsets, write_offsets
from entcoder.kernels.numeric.steps import (
    BINS,
    BODY,
    CODED_BITS,
    END,
    ENTROPY_BITS,
    PARAMETERS,
    POSITION,
    close_step,
    has_room,
    open_step,
)
from entcoder.kernels.numeric.streams import choose_coder, write_stream

_MAX_BINS = WIDTHS
_TABLE_CELLS = 2 * WIDTHS
_BIN_BITS = 11  # roughly what one takes in the two tables
_TOLL = BIT // 16  # what having an offset at all is charged, for its time


@inline
def _span_of(cell: int, leading: int) -> tuple[int, int]:
    """The least magnitude in a cell, and the log of its width."""
    bits = max((cell >> (leading + 1)) - 1, 0)
    return ((cell >> 1) - (bits << leading)) << bits, bits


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
        low, bits = _span_of(cell, leading)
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
def write_bins(values: View[i64], out: Span[u8], state: Span[i64], work: Span[i64]) -> None:
    count, centre = len(values), middle(values)
    leading = min(max(bit_length(count) - 9, 2), 8)
    cells, work = recast(work, u16)[:count], work[count // 4 + 1 :]
    tokens, work = recast(work, u8)[:count], work[(count + GROUP) // 8 + 1 :]
    counts, work = recast(work, i32)[: 128 << leading], work[64 << leading :]
    fill(counts, 0)
    highest = 0
    for index in range(count):
        cell = cell_of(values[index] - centre, leading)[0]
        cells[index], highest = cell, max(highest, cell)
        counts[cell] += 1
    counts = counts[: highest + 1]

    # Fewer bins also decode faster, so a long column pays a little more for each.
    bins, penalty, toll = work, (_BIN_BITS + (count >> 12)) * BIT, _TOLL
    while True:
        above = merge_cells(counts, 0, leading, toll, penalty, bins)
        used = above + merge_cells(counts, 1, leading, toll, penalty, bins[3 * above :])
        exact, inexact_values = 0, count
        for cell in range(0, 3 * used, 3):
            if bins[cell + 1] == 0:
                exact, inexact_values = exact + 1, inexact_values - bins[cell + 2]
        if used <= _MAX_BINS and not (toll and FEW * inexact_values > count):
            break
        toll, penalty = 0, penalty if toll else 2 * penalty
    if not has_room(out, state, 0):
        return

    place = open_step(out, state, BINS, centre, above, used - above)
    bases, totals = stack(i64, _TABLE_CELLS), stack(i64, _MAX_BINS)
    widths = bases[WIDTHS:]
    fill(totals, 0)
    position, end, previous, offset_bits = 8 * state[POSITION], 0, 0, 0
    inexact = 0
    for index in range(used):
        first, bits = bins[3 * index], bins[3 * index + 1]
        token, inexact = exact + inexact if bits else index - inexact, inexact + (bits > 0)
        totals[token] = bins[3 * index + 2]
        low, end = (_span_of(first, leading)[0] >> bits) << bits, 0 if index == above else end
        position = put_gamma(out, position, ((2 * (bits - previous)) ^ -(bits < previous)) + 1)
        position = put_gamma(out, position, ((low - end) >> bits) + 1)
        end, previous, offset_bits = low + (1 << bits), bits, offset_bits + bits * totals[token]
        bases[token], widths[token] = centre + low if index < above else centre - end, bits
        stop = len(counts) if index + 1 == above or index + 1 == used else bins[3 * index + 3]
        for cell in range(first, stop, 2):
            counts[cell] = token
    state[POSITION] = (position + 7) >> 3
    for index in range(count):
        tokens[index] = counts[cells[index]]
    bits, scratch = offset_bits + information(totals)[0] // BIT, recast(work, u8)
    if used > 1 and not write_groups(values, centre, tokens, bits, out, state, scratch):
        write_stream(tokens, choose_coder(totals, count, offset_bits, state), out, state, scratch)
    if offset_bits and has_room(out, state, offset_bits >> 3):
        write_offsets(values, tokens, bases, offset_bits, out[state[POSITION] :])
        state[POSITION] += (offset_bits + 7) >> 3
        state[CODED_BITS] += offset_bits
        state[ENTROPY_BITS] += offset_bits
    close_step(out, state, place)


@entry
def read_bins(data: View[u8], step: View[i64], values: Span[i64], work: Span[i64]) -> int:
    """Returns whether the step made sense."""
    centre, above, below = step[PARAMETERS], step[PARAMETERS + 1], step[PARAMETERS + 2]
    used, count = above + below, len(values)
    if not (0 <= above <= _MAX_BINS and 0 <= below <= _MAX_BINS - above and used):
        return 0
    bases = stack(i64, _TABLE_CELLS)
    widths = bases[WIDTHS:]
    inexact_bases, inexact_widths = stack(i64, _MAX_BINS), stack(i64, _MAX_BINS)
    position, end, bits, exact = 8 * step[BODY], 0, 0, 0
    fill(bases, 0)  # a bin that does not exist then fails the content's check
    for index in range(used):
        change, position = get_gamma(data, position)
        gap, position = get_gamma(data, position)
        bits += ((change - 1) >> 1) ^ -((change - 1) & 1)
        if not 0 <= bits < 64:
            return 0
        low = ((gap - 1) << bits) + (0 if index == above else (end + (1 << bits) - 1) & -1 << bits)
        end = low + (1 << bits)
        base = centre + low if index < above else centre - end
        if bits:
            inexact_bases[index - exact], inexact_widths[index - exact] = base, bits
        else:
            bases[exact], exact = base, exact + 1
    copy(bases[exact:], inexact_bases[: used - exact])
    copy(widths[exact:], inexact_widths[: used - exact])
    position = (position + 7) >> 3
    if used == 1 and bits == 0:
        fill(values, bases[0])
        return int(position == step[END])

    if 8 * len(work) < count + GROUP:
        return 0
    tokens, scratch = recast(work, u8)[:count], recast(work, u8)[count + GROUP :]
    if used == 1:
        fill(tokens, 0)
    else:
        position = read_tokens(data, position, tokens, scratch)
    if not 0 <= position <= step[END]:
        return 0
    bits = read_offsets(data[position : step[END]], tokens, bases, exact, values)
    return int(position + ((bits + 7) >> 3) == step[END])
