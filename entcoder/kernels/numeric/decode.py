"""Reads a chain's steps, then undoes them from the last to the first."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, i64, recast, stack, u8
from entcoder.kernels.numeric.bins import read_bins
from entcoder.kernels.numeric.corrections import multiply
from entcoder.kernels.numeric.decimals import WIDENED, is_unit
from entcoder.kernels.numeric.dictionary import look_up
from entcoder.kernels.numeric.differences import accumulate, add
from entcoder.kernels.numeric.exceptions import put_back
from entcoder.kernels.numeric.fields import BIG_ENDIAN, WIDTH, store_field
from entcoder.kernels.numeric.floats import TO_NEAREST, set_rounding
from entcoder.kernels.numeric.groups import MAX_CLASSES, class_starts, group_count, regroup
from entcoder.kernels.numeric.matches import copy_matches
from entcoder.kernels.numeric.signs import sign_first
from entcoder.kernels.numeric.steps import (
    BINS,
    BODY,
    DICTIONARY,
    DIFFERENCES,
    END,
    EXCEPTIONS,
    GROUPS,
    MATCHES,
    MAX_DEPTH,
    MAX_STEPS,
    MULTIPLES,
    PARAMETERS,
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
def read_side(
    data: View[u8], position: int, depth: int, size: Span[i64], state: Span[i64], work: Span[i64]
) -> int:
    """Decode a side column to the start of `work`. Returns the next position, or -1."""
    count, position = get_number(data, position)
    if depth >= MAX_DEPTH or not 0 < count <= min(len(work), state[_ALLOWANCE]):
        return -1
    size[0], state[_ALLOWANCE] = count, state[_ALLOWANCE] - count
    return read_column(data, position, depth + 1, work[:count], work[:0], state, work[count:])


@entry
def read_groups(
    data: View[u8], step: Span[i64], values: Span[i64], state: Span[i64], work: Span[i64]
) -> int:
    """Returns whether the step made sense."""
    starts, end, groups = stack(i64, 9), step[END], group_count(len(values))
    position = read_side(data, step[BODY], MAX_DEPTH - 1, starts, state, work)
    if position < 0 or starts[0] != groups or len(work) < groups + len(values):
        return 0
    classes, by_class, work = work[:groups], work[groups:], work[groups + len(values) :]
    if not class_starts(classes, len(values), starts):
        return 0
    for index in range(MAX_CLASSES):
        members = by_class[starts[index] : starts[index + 1]]
        if len(members):
            position = read_step(data, position, step)
            if position < 0 or step[TAG] != BINS or not read_bins(data, step, members, work):
                return 0
    regroup(values, by_class, classes, starts, 0)
    return int(position == end)


@entry
def undo(
    data: View[u8],
    step: View[i64],
    depth: int,
    values: Span[i64],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Undo a step other than PREVIOUS_FIELD. Returns whether it made sense."""
    tag, position, a, b = step[TAG], step[BODY], step[PARAMETERS], step[PARAMETERS + 1]
    sizes, rest = stack(i64, 3), work
    for index in range(3):
        sizes[index] = 0
        if 0 <= position < step[END]:
            position = read_side(data, position, depth, sizes[index:], state, rest)
            rest = rest[sizes[index] :]
    if position != step[END]:
        return 0
    first, second = work[: sizes[0]], work[sizes[0] :][: sizes[1]]
    third = work[sizes[0] + sizes[1] :][: sizes[2]]
    if tag in (EXCEPTIONS, SPARSE):
        return put_back(values, a, first, second, third)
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
    step, last, start = stack(i64, _CHAIN_CELLS), 0, 0
    chain = step
    while True:
        step = chain[STEP_CELLS * last :]
        position = read_step(data, position, step) if last < MAX_STEPS else -1
        if position < 0 or not 0 <= _removed_by(step) < len(values) - start:
            return -1
        if step[TAG] <= GROUPS:
            break
        start, last = start + _removed_by(step), last + 1
    if step[TAG] == BINS:
        is_sound = read_bins(data, step, values[start:], work)
    else:
        is_sound = read_groups(data, step, values[start:], state, work) if depth == 0 else 0

    is_kept = len(previous) == 0
    for index in range(last - 1, -2, -1):
        step = chain[STEP_CELLS * max(index, 0) :]
        if not is_kept and (index < 0 or step[TAG] < PREVIOUS_FIELD):
            copy(previous, values[start:])
            state[_PREVIOUS_COUNT], is_kept = len(values) - start, True
        if index < 0 or not is_sound:
            break
        start -= _removed_by(step)
        if step[TAG] != PREVIOUS_FIELD:
            is_sound = undo(data, step, depth, values[start:], state, work)
        elif not is_kept and state[_PREVIOUS_COUNT] == len(values) - start:
            add(values[start:], previous, len(previous), step[PARAMETERS])
        else:
            is_sound = 0
    return position if is_sound else -1


@entry
def decode(data: View[u8], fields: View[u8], records: Span[u8], work: Span[i64]) -> int:
    """Returns the number of bytes read, or -1."""
    stride, position, state, rounding = 0, 0, stack(i64, 2), set_rounding(TO_NEAREST)
    for index in range(len(fields)):
        stride += fields[index] & WIDTH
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
