"""Reads a chain's steps, then undoes them from the last to the first."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, i32, i64, recast, stack, u8
from entcoder.kernels.numeric.bins import read_bins
from entcoder.kernels.numeric.corrections import multiply
from entcoder.kernels.numeric.decimals import WIDENED, is_unit
from entcoder.kernels.numeric.dictionary import look_up
from entcoder.kernels.numeric.differences import accumulate, add
from entcoder.kernels.numeric.exceptions import put_back
from entcoder.kernels.numeric.fields import BIG_ENDIAN, WIDTH, store_field, stride_of
from entcoder.kernels.numeric.floats import TO_NEAREST, set_rounding
from entcoder.kernels.numeric.low_bits import restore
from entcoder.kernels.numeric.matches import copy_matches
from entcoder.kernels.numeric.prediction import predict
from entcoder.kernels.numeric.signs import sign_first
from entcoder.kernels.numeric.steps import (
    BINS,
    BODY,
    DICTIONARY,
    DIFFERENCES,
    END,
    EXCEPTIONS,
    LOW_BITS,
    MATCHES,
    MAX_DEPTH,
    MAX_STEPS,
    MULTIPLES,
    PARAMETERS,
    PREDICTION,
    PREVIOUS_FIELD,
    SIDE_ALLOWANCE,
    SIGN_LAST,
    SPARSE,
    STEP_CELLS,
    TAG,
    get_number,
    read_step,
)
from entcoder.kernels.numeric.streams import PAGE

_CHAIN_CELLS = MAX_STEPS * STEP_CELLS
# The cells of the decoder's state: what is left of the side columns' allowance, and how many
# values the field before has left for this one.
_ALLOWANCE, _PREVIOUS_COUNT = 0, 1


@entry
def read_sides(
    data: View[u8],
    step: View[i64],
    depth: int,
    ends: Span[i64],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Decode as many side columns as there are `ends`, one after another in `work`.

    Returns the next position, or -1.
    """
    position, end = step[BODY], 0
    for index in range(len(ends)):
        if 0 <= position < step[END]:
            count, position = get_number(data, position)
            if depth >= MAX_DEPTH or not 0 < count <= min(len(work) - end, state[_ALLOWANCE]):
                return -1
            state[_ALLOWANCE] -= count
            side, end = work[end:][:count], end + count
            position = read_column(data, position, depth + 1, side, work[:0], state, work[end:])
        ends[index] = end
    return position


@entry
def read_holes(data: View[u8], position: int, ends: Span[i64], work: Span[i64]) -> int:
    """The gaps and lengths of the exceptions at `position`: none if that is -1.

    Returns whether they made sense.
    """
    step, state = stack(i64, STEP_CELLS), stack(i64, 2)
    ends[0], ends[1], state[_ALLOWANCE] = 0, 0, len(work)
    if read_step(data, position, step) < 0:
        return 1
    return int(read_sides(data, step, 0, ends[:2], state, work) >= 0)


@entry
def undo(
    data: View[u8],
    step: Span[i64],
    holes: int,
    depth: int,
    values: Span[i64],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Undo a step other than PREVIOUS_FIELD. Returns whether it made sense."""
    tag, a, b, ends = step[TAG], step[PARAMETERS], step[PARAMETERS + 1], stack(i64, 3)
    words = recast(data[step[BODY] : step[END]], i64)[: max(b, 0) if tag == LOW_BITS else 0]
    step[BODY] += 8 * len(words)
    if read_sides(data, step, depth, ends, state, work) != step[END]:
        return 0
    first, second, third = work[: ends[0]], work[ends[0] : ends[1]], work[ends[1] : ends[2]]
    work = work[ends[2] :]
    if tag == PREDICTION and depth == 0 and read_holes(data, holes, ends, work):
        gaps, lengths, grid = work[: ends[0]], work[ends[0] : ends[1]], recast(work[ends[1] :], i32)
        return predict(values, 1, a, first, second, gaps, lengths, grid)
    if tag in (EXCEPTIONS, SPARSE):
        return put_back(values, a, first, second, third)
    if tag == LOW_BITS:
        return restore(values, a, first, words)
    if tag == MATCHES:
        return copy_matches(values, a, first, second, third)
    if tag == DICTIONARY and len(first):
        look_up(values, first)
        return 1
    if tag == DIFFERENCES and 0 < a < len(values):
        accumulate(values, a, 16 - b)
        return 1
    if tag == SIGN_LAST and 1 <= a <= 8:
        sign_first(values, a)
        return 1
    if tag == MULTIPLES or (is_unit(tag, a) and 0 <= b <= WIDENED):
        return multiply(values, tag, a, b, first, second)
    return 0


@inline
def _removed_by(step: View[i64]) -> int:
    return step[PARAMETERS] if step[TAG] in (EXCEPTIONS, MATCHES, SPARSE) else 0


@inline
def _takes_previous(data: View[u8], position: int) -> bool:
    """Whether the chain there has a step that needs the field before."""
    step = stack(i64, STEP_CELLS)
    for _ in range(MAX_STEPS):
        position = read_step(data, position, step)
        if position < 0 or step[TAG] in (BINS, PREVIOUS_FIELD):
            break
    return position >= 0 and step[TAG] == PREVIOUS_FIELD


@entry
def read_column(
    data: View[u8],
    position: int,
    depth: int,
    values: Span[i64],
    previous: Span[i64],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Returns the next position, or -1. `previous`, if not empty, is as in `write_column`."""
    # A column that a step has shortened is decoded at the end of `values`, and grows forwards.
    chain, last, start, holes = stack(i64, _CHAIN_CELLS), 0, 0, -1
    maps = 0  # the steps at the start that look at one value at a time
    while True:
        step, opening = chain[STEP_CELLS * last :], position
        position = read_step(data, position, step) if last < MAX_STEPS else -1
        if position < 0 or not 0 <= _removed_by(step) < len(values) - start:
            return -1
        if step[TAG] == BINS:
            break
        holes = opening if holes < 0 and step[TAG] == EXCEPTIONS else holes
        maps += maps == last and step[TAG] < PREVIOUS_FIELD
        start, last = start + _removed_by(step), last + 1
    is_sound = read_bins(data, step, values[start:], work)

    for index in range(last - 1, -2, -1):
        step = chain[STEP_CELLS * max(index, 0) :]
        if index == maps - 1 and len(previous) and _takes_previous(data, position):
            copy(previous, values[start:])
            state[_PREVIOUS_COUNT] = len(values) - start
        if index < 0 or not is_sound:
            break
        start -= _removed_by(step)
        if step[TAG] != PREVIOUS_FIELD:
            is_sound = undo(data, step, holes, depth, values[start:], state, work)
        elif len(previous) and state[_PREVIOUS_COUNT] == len(values) - start:
            add(values[start:], previous, len(previous), step[PARAMETERS])
        else:
            is_sound = 0
    return position if is_sound else -1


@entry
def decode(data: View[u8], fields: View[u8], records: Span[u8], work: Span[i64]) -> int:
    """Returns the number of bytes read, or -1."""
    stride, position = stride_of(fields), 0
    state, rounding = stack(i64, 2), set_rounding(TO_NEAREST)
    is_direct = len(fields) == 1 and fields[0] & (WIDTH | BIG_ENDIAN) == 8
    for first in range(0, len(records), PAGE * stride):
        page, state[_PREVIOUS_COUNT] = records[first:], 0
        count = min(len(page) // stride, PAGE)
        values = (recast(page, i64) if is_direct else work)[:count]
        previous = work[count:][: count if len(fields) > 1 else 0]
        rest = work[0 if is_direct else count + len(previous) :]
        for index in range(len(fields)):
            state[_ALLOWANCE] = SIDE_ALLOWANCE * count
            position = read_column(data, position, 0, values, previous, state, rest)
            if position >= 0 and not is_direct:
                store_field(values, fields[index], stride, page)
            page = page[fields[index] & WIDTH :]
    set_rounding(rounding)
    return position
