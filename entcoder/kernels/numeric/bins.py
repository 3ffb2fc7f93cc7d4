"""Ends a chain: each value becomes a *token*, which names its bin, and its offset within that bin.

Bins lie on both sides of a centre, and tokens number them in ascending order. The bins around the
centre mostly hold one value each. Such a *direct* token says its value with no table and no
offset, and is several times as quick to decode.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, fill, i32, i64, recast, stack, u8, u16
from entcoder.kernels.bit_fields import from_zigzag, get_gamma, put_gamma, to_zigzag
from entcoder.kernels.information import BIT, information
from entcoder.kernels.numeric.cells import count_cells, leading_bits, merge_cells, span_of
from entcoder.kernels.numeric.costs import centre_of
from entcoder.kernels.numeric.groups import GROUP, read_tokens, write_groups
from entcoder.kernels.numeric.offsets import FEW, WIDTHS, read_offsets, write_offsets
from entcoder.kernels.numeric.steps import (
    BINS,
    BODY,
    END,
    PARAMETERS,
    POSITION,
    close_step,
    has_room,
    note_plain_bits,
    open_step,
)
from entcoder.kernels.numeric.streams import choose_coder, write_stream

_MAX_BINS = WIDTHS
_TABLE_CELLS = 2 * WIDTHS
_BIN_BITS = 11  # roughly what one takes in the two tables
_TOLL = BIT // 16  # what having an offset at all is charged, for its time


@inline
def _token_of(index: int, above: int, below: int) -> int:
    """Bins are listed from the centre upwards, then from the centre downwards."""
    return below + index if index < above else above + below - 1 - index


@entry
def write_bins(values: View[i64], out: Span[u8], state: Span[i64], work: Span[i64]) -> None:
    count, centre, leading = len(values), centre_of(values), leading_bits(len(values))
    cells, work = recast(work, u16)[:count], work[count // 4 + 1 :]
    tokens, work = recast(work, u8)[:count], work[(count + GROUP) // 8 + 1 :]
    counts, work = recast(work, i32), work[64 << leading :]
    counts = counts[: count_cells(values, centre, leading, cells, counts)]

    # Fewer bins also decode faster, so a long column pays a little more for each.
    bins, penalty, toll = work, (_BIN_BITS + (count >> 12)) * BIT, _TOLL
    while True:
        above = merge_cells(counts, 0, leading, toll, penalty, bins)
        used, with_offsets = (
            above + merge_cells(counts, 1, leading, toll, penalty, bins[3 * above :]),
            0,
        )
        for cell in range(0, 3 * used, 3):
            with_offsets += bins[cell + 2] if bins[cell + 1] else 0
        if used <= _MAX_BINS and not (toll and FEW * with_offsets > count):
            break
        toll, penalty = 0, penalty if toll else 2 * penalty
    if not has_room(out, state, 0):
        return

    place = open_step(out, state, BINS, centre, above, used - above)
    table, totals = stack(i64, _TABLE_CELLS), stack(i64, _MAX_BINS)
    fill(table, 0)
    fill(totals, 0)
    position, end, previous, offset_bits = 8 * state[POSITION], 0, 0, 0
    for index in range(used):
        first, bits = bins[3 * index], bins[3 * index + 1]
        token = _token_of(index, above, used - above)
        totals[token] = bins[3 * index + 2]
        low, end = (span_of(first, leading)[0] >> bits) << bits, 0 if index == above else end
        position = put_gamma(out, position, to_zigzag(bits - previous) + 1)
        position = put_gamma(out, position, ((low - end) >> bits) + 1)
        end, previous, offset_bits = low + (1 << bits), bits, offset_bits + bits * totals[token]
        table[token], table[WIDTHS + token] = centre + low if index < above else centre - end, bits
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
        write_offsets(values, tokens, table, centre + above - used, out[state[POSITION] :])
        note_plain_bits(state, offset_bits)
    close_step(out, state, place)


@entry
def read_bins(data: View[u8], step: View[i64], values: Span[i64], work: Span[i64]) -> int:
    """Returns whether the step made sense."""
    centre, above, below = step[PARAMETERS], step[PARAMETERS + 1], step[PARAMETERS + 2]
    used, count = above + below, len(values)
    if not (0 <= above <= _MAX_BINS and 0 <= below <= _MAX_BINS - above and used):
        return 0
    table, position, end, bits = stack(i64, _TABLE_CELLS), 8 * step[BODY], 0, 0
    fill(table, 0)  # a bin that does not exist then fails the content's check
    for index in range(used):
        change, position = get_gamma(data, position)
        gap, position = get_gamma(data, position)
        bits += from_zigzag(change - 1)
        if not 0 <= bits < 64:
            return 0
        aligned_end = 0 if index == above else (end + (1 << bits) - 1) & (-1 << bits)
        low = aligned_end + ((gap - 1) << bits)
        end, token = low + (1 << bits), _token_of(index, above, below)
        table[token], table[WIDTHS + token] = centre + low if index < above else centre - end, bits
    position = (position + 7) >> 3
    if used == 1 and bits == 0:
        fill(values, table[0])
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
    bits = read_offsets(data[position : step[END]], tokens, table, centre - below, values)
    return int(position + ((bits + 7) >> 3) == step[END])
