"""Ends a chain: each value becomes the number of its bin, and its plain offset within that bin.

Bins lie on both sides of a centre. Each is a power of two wide and starts at a multiple of its
width, so offsets waste nothing, and the best bins can be found exactly: count the values in fine
cells, then go up the binary tree over those cells, and merge wherever one bin costs less than two.

An *exact* bin holds one value and has no offsets. Exact bins have the lowest numbers, so that one
comparison finds the values that do have offsets. Where those are few, decoding is twice as quick.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length, popcount, shift_right, trailing_zeros
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, recast, stack, u8, u16
from entcoder.compiler.vectors import load, to_bits
from entcoder.kernels.bit_fields import get_gamma, peek, put_gamma
from entcoder.kernels.information import BIT, log2
from entcoder.kernels.numeric.costs import cell_of, middle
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
from entcoder.kernels.numeric.streams import choose_coder, read_stream, write_stream

_MAX_BINS = 256
_BIN_BITS = 11  # roughly what one takes in the two tables
_QUICK_BITS = 56  # what one unaligned word always holds
_RUN = 4  # offsets that mostly fit such a word, if their mean is at most _SHORT_BITS
_SHORT_BITS = 11
_TOLL = BIT // 16  # what having an offset at all is charged, for its time
_FEW = 4  # offsets are few if at most one value in so many has one
_TILE = 64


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
def write_offsets(
    values: View[i64],
    tokens: View[u8],
    bases: View[i64],
    widths: View[i64],
    are_short: int,
    out: Span[u8],
) -> None:
    """If they `are_short`, several mostly go out with one store."""
    start = held = pending = index = 0
    while index < len(values):
        word, size, taken = 0, _QUICK_BITS + 1, _RUN
        if are_short and index + _RUN <= len(values):
            size = 0
            for other in range(_RUN):
                token = tokens[index + other]
                word |= (values[index + other] - bases[token]) << (size & 63)
                size += widths[token]
        if size > _QUICK_BITS:
            word, size, taken = values[index] - bases[tokens[index]], widths[tokens[index]], 1
            if size > _QUICK_BITS:
                recast(out[start:], i64)[0] = pending | (word << held)
                pending, word = (word >> (32 - held)) & ((1 << held) - 1), word >> 32
                start, size = start + 4, size - 32
        pending, held, index = pending | (word << held), held + size, index + taken
        recast(out[start:], i64)[0] = pending
        start, pending, held = start + (held >> 3), shift_right(pending, held & 56), held & 7


@entry
def write_bins(values: View[i64], out: Span[u8], state: Span[i64], work: Span[i64]) -> None:
    count, centre = len(values), middle(values)
    leading = min(max(bit_length(count) - 9, 2), 8)
    cells, work = recast(work, u16)[:count], work[count // 4 + 1 :]
    tokens, work = recast(work, u8)[:count], work[count // 8 + 1 :]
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
        if used <= _MAX_BINS and not (toll and _FEW * inexact_values > count):
            break
        toll, penalty = 0, penalty if toll else 2 * penalty
    if not has_room(out, state, 0):
        return

    place = open_step(out, state, BINS, centre, above, used - above)
    bases, widths, totals = stack(i64, _MAX_BINS), stack(i64, _MAX_BINS), stack(i64, _MAX_BINS)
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
    if used > 1:
        coder = choose_coder(totals, count, offset_bits, state)
        write_stream(tokens, coder, out, state, recast(work, u8))
    if offset_bits and has_room(out, state, offset_bits >> 3):
        are_short = int(offset_bits <= _SHORT_BITS * count)
        write_offsets(values, tokens, bases, widths, are_short, out[state[POSITION] :])
        state[POSITION] += (offset_bits + 7) >> 3
        state[CODED_BITS] += offset_bits
        state[ENTROPY_BITS] += offset_bits
    close_step(out, state, place)


@inline
def _offset_at(data: View[u8], position: int, bits: int) -> int:
    word = peek(data, position)
    if bits > _QUICK_BITS:
        word = (word & 0xFFFFFFFF) | (peek(data, position + 32) << 32)
    return word & ((1 << bits) - 1)


@inline
def _with_offsets(tokens: View[u8], first: int, exact: int) -> int:
    """A bit for each token of a tile."""
    return to_bits(load(tokens, first, _TILE) > exact - 1)


@entry
def read_few_offsets(
    data: View[u8],
    tokens: View[u8],
    bases: View[i64],
    widths: View[i64],
    exact: int,
    values: Span[i64],
) -> int:
    """For whole tiles. Returns the number of bits read."""
    position = 0
    for first in range(0, len(values), _TILE):
        marks = _with_offsets(tokens, first, exact)
        for index in range(_TILE):
            values[first + index] = bases[tokens[first + index]]
        while marks:
            index, marks = first + trailing_zeros(marks), marks & (marks - 1)
            bits = widths[tokens[index]]
            values[index] += _offset_at(data, position, bits)
            position += bits
    return position


@entry
def read_offsets(
    data: View[u8],
    position: int,
    tokens: View[u8],
    bases: View[i64],
    widths: View[i64],
    values: Span[i64],
) -> int:
    """Returns the position of the next bit."""
    are_short, index = 8 * len(data) - position <= _SHORT_BITS * len(values), 0
    while index < len(values):
        # These loops leave the last few offsets, and any that are very long, to the slow way.
        # Each round takes under eight bytes, so there is room for this many.
        rounds = (len(data) - (position >> 3) - 1) >> 3
        for _ in range(min(rounds, (len(values) - index) // _RUN) if are_short else 0):
            word, size = shift_right(recast(data[position >> 3 :], i64)[0], position & 7), 0
            for other in range(_RUN):
                base, bits = bases[tokens[index + other]], widths[tokens[index + other]]
                values[index + other] = base + (word & ((1 << bits) - 1))
                word, size = shift_right(word, bits), size + bits
            if size > _QUICK_BITS:
                break
            position, index = position + size, index + _RUN
        for _ in range(0 if are_short else min(rounds, len(values) - index)):
            word = shift_right(recast(data[position >> 3 :], i64)[0], position & 7)
            base, bits = bases[tokens[index]], widths[tokens[index]]
            if bits > _QUICK_BITS:
                break
            values[index] = base + (word & ((1 << bits) - 1))
            position, index = position + bits, index + 1
        if index < len(values):
            base, bits = bases[tokens[index]], widths[tokens[index]]
            values[index] = base + _offset_at(data, position, bits)
            position, index = position + bits, index + 1
    return position


@entry
def read_bins(data: View[u8], step: View[i64], values: Span[i64], work: Span[i64]) -> int:
    """Returns whether the step made sense."""
    centre, above, below = step[PARAMETERS], step[PARAMETERS + 1], step[PARAMETERS + 2]
    used, count = above + below, len(values)
    if not (0 <= above <= _MAX_BINS and 0 <= below <= _MAX_BINS - above and used):
        return 0
    bases, widths = stack(i64, _MAX_BINS), stack(i64, _MAX_BINS)
    inexact_bases, inexact_widths = stack(i64, _MAX_BINS), stack(i64, _MAX_BINS)
    position, end, bits, exact = 8 * step[BODY], 0, 0, 0
    fill(bases, 0)  # a bin that does not exist then fails the content's check
    fill(widths, 0)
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

    if len(work) <= count // 8:
        return 0
    tokens = recast(work, u8)[:count]
    if used == 1:
        fill(tokens, 0)
    else:
        position = read_stream(data, position, tokens, recast(work[count // 8 + 1 :], u8))
    if not 0 <= position <= step[END]:
        return 0
    offsets, tiled, marked = data[position : step[END]], count & -_TILE if exact else 0, 0
    for first in range(0, tiled, 4 * _TILE):  # a quarter of them is enough to go by
        marked += 4 * popcount(_with_offsets(tokens, first, exact))
    tiled = tiled if (_FEW - 1) * marked <= count else 0
    bits = read_few_offsets(offsets, tokens, bases, widths, exact, values[:tiled])
    bits = read_offsets(offsets, bits, tokens[tiled:], bases, widths, values[tiled:])
    return int(position + ((bits + 7) >> 3) == step[END])
