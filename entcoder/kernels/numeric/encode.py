"""Turns records into columns, and chooses the order of each column's steps."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, recast, stack, u8
from entcoder.kernels.numeric.bins import write_bins
from entcoder.kernels.numeric.chain import (
    FEWEST,
    map_values,
    note_saving,
    write_difference,
    write_differences,
    write_exceptions,
    write_low_bits,
    write_matches,
    write_plan,
    write_side,
)
from entcoder.kernels.numeric.costs import (
    centre_of,
    column_bits,
    pays,
)
from entcoder.kernels.numeric.decode import read_holes
from entcoder.kernels.numeric.differences import (
    pass_on,
    previous_field_weight,
)
from entcoder.kernels.numeric.exceptions import HIGH, LOW, MASK, RANGE_CELLS, count_exceptions
from entcoder.kernels.numeric.fields import FLOAT, WIDTH, load_field, stride_of
from entcoder.kernels.numeric.fitting import (
    LAGS,
    SHIFT,
    TAP_COUNT,
    TAPS_CELLS,
    WEIGHTS,
    choose_taps,
)
from entcoder.kernels.numeric.floats import TO_NEAREST, set_rounding
from entcoder.kernels.numeric.periods import find_lags
from entcoder.kernels.numeric.prediction import predict
from entcoder.kernels.numeric.steps import (
    ALLOWANCE,
    CODER,
    ESTIMATE,
    FAILED,
    HOLES,
    POSITION,
    PREDICTION,
    PREVIOUS_FIELD,
    SIDE_ALLOWANCE,
    SPARSE,
    STATE_CELLS,
    close_step,
    has_room,
    open_step,
)
from entcoder.kernels.numeric.streams import PAGE
from entcoder.kernels.numeric.survey import PLAN_CELLS, survey_steps

_MAX_LAGS = 3


@entry
def write_sparse(values: Span[i64], out: Span[u8], state: Span[i64], work: Span[i64]) -> int:
    """Where nearly all values are the same, the others are quicker to code than all of them.

    Returns how many values remain.
    """
    usual, odd = centre_of(values), stack(i64, RANGE_CELLS)
    odd[MASK], odd[LOW], odd[HIGH] = -1, usual + 1, usual - 1
    for part in (values[len(values) >> 1 :][:256], values):
        taken = count_exceptions(part, odd)
        if taken > len(part) >> (4 if len(part) == len(values) else 2):
            return len(values)
    if taken == 0 or len(values) < 16 * FEWEST:
        return len(values)
    write_exceptions(values, SPARSE, odd, taken, 1, 0, out, state, work)
    return len(values) - taken


@entry
def write_grid_steps(
    values: Span[i64], lags: View[i64], out: Span[u8], state: Span[i64], work: Span[i64]
) -> None:
    """More differences, and a prediction, where they pay.

    A prediction may do the differences' work better than they do, or add to it. So it is fitted
    both before them and after.
    """
    ends, early, late = stack(i64, 2), stack(i64, TAPS_CELLS), stack(i64, TAPS_CELLS)
    if state[FAILED] or not read_holes(out, state[HOLES], ends, work):
        return
    gaps, lengths = work[: ends[0]], work[ends[0] : ends[1]]
    early_values, rest = work[ends[1] :][: len(values)], work[ends[1] + len(values) :]
    early_state, taps = stack(i64, STATE_CELLS), early
    cost = choose_taps(values, lags, gaps, lengths, early, rest)
    copy(early_state, state)
    copy(early_values, values[: len(values) if early[TAP_COUNT] else 0])
    if write_differences(values, lags, 0, out, state):
        late_cost = choose_taps(values, lags, gaps, lengths, late, rest)
        # A tie goes to whichever is quicker to decode.
        is_early_better = not pays(late_cost, cost) if late[TAP_COUNT] else pays(cost, late_cost)
        if early[TAP_COUNT] and is_early_better:
            copy(state, early_state)
            copy(values, early_values)
        else:
            taps = late
    if taps[TAP_COUNT]:
        lags, weights = taps[LAGS:][: taps[TAP_COUNT]], taps[WEIGHTS:][: taps[TAP_COUNT]]
        predict(values, 0, taps[SHIFT], lags, weights, gaps, lengths, recast(rest, i32))
        place = open_step(out, state, PREDICTION, taps[SHIFT], 0, 0)
        for first in (LAGS, WEIGHTS):
            write_side(taps[first:][: taps[TAP_COUNT]], 0, 0, out, state, work)
        close_step(out, state, place)
        note_saving(values, PREDICTION, 0, state)


@entry
def write_predictors(
    values: Span[i64], lags: View[i64], out: Span[u8], state: Span[i64], work: Span[i64]
) -> None:
    """The steps that take from each value what earlier ones say of it."""
    # A prediction sees only earlier rows, so it needs a difference at a lag of 1 before it.
    lag = write_difference(values, lags, 1, 0, out, state)
    if lag > 1:
        write_difference(values, lags[:0], 1, 0, out, state)
    if lag:
        # Differences may have a common step that the values lack, as when each frame of a
        # weather model counts its steps from an origin of its own.
        plan = stack(i64, PLAN_CELLS)
        survey_steps(values, plan)
        write_plan(values, plan, 0, 0, out, state, work)
    if len(lags):
        write_grid_steps(values, lags, out, state, work)
    elif lag:
        write_differences(values, lags, 0, out, state)


@entry
def write_column(
    values: Span[i64],
    float_width: int,
    shape_lags: View[i64],
    previous: Span[i64],
    previous_count: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """`previous`, if not empty, has the field before and gets this one. Returns the new count."""
    state[ALLOWANCE], state[HOLES] = SIDE_ALLOWANCE * len(values), -1
    state[ESTIMATE] = 8 * state[POSITION] + column_bits(values)
    if len(values) < FEWEST:
        write_bins(values, out, state, work)
        return 0
    found = stack(i64, 2)
    lags = shape_lags[:_MAX_LAGS] if len(shape_lags) else found[: find_lags(values, found, work)]
    values = values[: map_values(values, float_width, len(lags), 0, out, state, work)]
    count = len(values)
    if len(previous):
        weight = previous_field_weight(values, previous[:count]) if previous_count == count else 0
        pass_on(values, previous, weight)
        if weight:
            close_step(out, state, open_step(out, state, PREVIOUS_FIELD, weight, 0, 0))
            note_saving(values, PREVIOUS_FIELD, 0, state)
    write_predictors(values, lags, out, state, work)
    if not state[CODER]:  # whoever names a coder wants to see what it makes of such values
        values = values[: write_sparse(values, out, state, work)]
    bits = state[ESTIMATE] - 8 * state[POSITION]
    if len(values) >= FEWEST and bits > 0:
        values = values[: write_matches(values, bits, 0, out, state, work)]
    write_low_bits(values, state[ESTIMATE] - 8 * state[POSITION], 0, out, state, work)
    write_bins(values, out, state, work)
    return count


@entry
def encode(
    records: View[u8],
    fields: View[u8],
    lags: View[i64],
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Write a chain for each field of each page. Returns the size, or -1 if `out` is too small."""
    stride, rounding = stride_of(fields), set_rounding(TO_NEAREST)
    fill(state[POSITION:], 0)
    for first in range(0, len(records), PAGE * stride):
        page, previous_count = records[first:], 0
        count = min(len(page) // stride, PAGE)
        values, previous = work[:count], work[count:][: count if len(fields) > 1 else 0]
        rest = work[count + len(previous) :]
        for index in range(len(fields)):
            field = fields[index]
            if has_room(out, state, 0):
                load_field(page, field, stride, values)
                float_width = field & WIDTH if field & FLOAT else 0
                previous_count = write_column(
                    values, float_width, lags, previous, previous_count, out, state, rest
                )
            page = page[field & WIDTH :]
    set_rounding(rounding)
    return -1 if state[FAILED] else state[POSITION]
