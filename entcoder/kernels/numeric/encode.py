"""Chooses each column's chain and writes it."""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, recast, stack, u8
from entcoder.kernels.information import BIT, information
from entcoder.kernels.numeric.bins import write_bins
from entcoder.kernels.numeric.corrections import divide
from entcoder.kernels.numeric.costs import (
    MAX_PAIRS,
    column_bits,
    middle,
    pays,
    quick_cost,
    residual_cost,
    spacing,
    step_cost,
    take_pairs,
)
from entcoder.kernels.numeric.dictionary import list_distinct, look_up, sort_by
from entcoder.kernels.numeric.differences import (
    LONGEST_PERIOD,
    find_period,
    fitted_weight,
    subtract,
)
from entcoder.kernels.numeric.exceptions import count_exceptions, set_aside
from entcoder.kernels.numeric.fields import FLOAT, WIDTH, load_field
from entcoder.kernels.numeric.floats import TO_NEAREST, set_rounding
from entcoder.kernels.numeric.groups import (
    MAX_CLASSES,
    class_starts,
    classify,
    group_count,
    regroup,
)
from entcoder.kernels.numeric.matches import find_matches
from entcoder.kernels.numeric.memory import work_for
from entcoder.kernels.numeric.signs import sign_last
from entcoder.kernels.numeric.steps import (
    ALLOWANCE,
    CODER,
    DECIMALS,
    DICTIONARY,
    DIFFERENCES,
    ESTIMATE,
    EXCEPTIONS,
    FAILED,
    FLOAT_MULTIPLES,
    GROUPS,
    MATCHES,
    MAX_DEPTH,
    POSITION,
    PREVIOUS_FIELD,
    SAVED_BITS,
    SIDE_ALLOWANCE,
    SIGN_LAST,
    SPARSE,
    close_step,
    has_room,
    open_step,
    put_number,
)
from entcoder.kernels.numeric.streams import PAGE
from entcoder.kernels.numeric.survey import (
    BEST_COST,
    PLAIN_COST,
    PLAN_CELLS,
    STAGES,
    dictionary_cost,
    exceptions_of,
    survey,
)

_MAX_LAGS = 3
_SHORT_PERIOD = 128
_MAX_DIFFERENCES = 6
_MAX_ENTRIES = 1 << 17
_FEWEST = 16  # values that are worth a transform
_FEWEST_GROUPED = 4096
_FEWEST_MATCHED = 512  # in a side column
_MATCH_BITS = 28  # roughly what a sequence costs


@entry
def write_side(
    values: Span[i64],
    float_width: int,
    depth: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> None:
    """A side column of a column at `depth`: its length, then its chain."""
    state[ALLOWANCE] -= len(values)
    state[FAILED] |= state[ALLOWANCE] < 0
    if not has_room(out, state, 0):
        return
    state[POSITION] = put_number(out, state[POSITION], len(values))
    if len(values) >= _FEWEST:
        may_nest = depth + 1 < MAX_DEPTH and len(work) >= work_for(len(values))
        if may_nest:
            values = values[
                : map_values(values, float_width, work[:0], depth + 1, out, state, work)
            ]
        write_differences(values, work[:0], depth + 1, out, state)
        # A grid's coast or mask is the same in every frame.
        bits = column_bits(values) if may_nest and len(values) >= _FEWEST_MATCHED else 0
        if bits > len(values):
            values = values[: write_matches(values, bits, depth + 1, out, state, work)]
    write_bins(values, out, state, work)


@entry
def note_saving(values: View[i64], tag: int, depth: int, state: Span[i64]) -> None:
    """Credit a step with the fall in the estimate, now that its side columns are written."""
    if depth == 0:
        estimate = 8 * state[POSITION] + column_bits(values)
        state[SAVED_BITS + tag] += state[ESTIMATE] - estimate
        state[ESTIMATE] = estimate


@entry
def write_dictionary(
    values: Span[i64],
    float_width: int,
    plan: View[i64],
    depth: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Returns whether a dictionary cost less than the plan, and has been written."""
    count, room = len(values), min(len(values) >> 1, _MAX_ENTRIES)
    entries, counts, keys = work[:room], work[room:], work[2 * room :]
    indices, cells = work[3 * room :][:count], recast(work[3 * room + count :], i32)
    distinct = list_distinct(values, indices, entries, counts, cells)
    if distinct < 2:
        return 0
    order, spare = cells[:distinct], cells[distinct:]
    for index in range(distinct):  # the bits of negative floats run backwards
        order[index], value = index, entries[index]
        keys[index] = value ^ ((1 << 63) - 1) if float_width and value < 0 else value
    sort_by(order, keys, spare)

    # What the entries cost, sorted and not, as a share for the column's sample.
    pairs, trial = stack(i64, MAX_PAIRS), stack(i64, PLAN_CELLS)
    for rank in range(distinct):
        keys[rank] = entries[order[rank]]
    listed = take_pairs(keys[:distinct], 1, pairs) >> 1
    pairs[1] = pairs[0]  # the first has none before it
    survey(pairs[: 2 * listed], float_width, distinct, trial)
    sampled = count // spacing(count)
    sorted_entries = trial[BEST_COST] // listed * distinct * sampled // count
    unsorted_entries = trial[PLAIN_COST] // listed * distinct * sampled // count

    # In the order that they first occur, indices are close together where values recur soon. In
    # order of value they keep the column's shape, and in order of count they suit bins best.
    pairs = pairs[: take_pairs(indices, 1, pairs)]
    as_met = residual_cost(pairs, 16) + unsorted_entries
    for rank in range(distinct):
        keys[order[rank]] = rank
    look_up(pairs, keys[:distinct])
    survey(pairs, 0, count, trial)
    by_value = trial[BEST_COST] + sorted_entries
    by_count = (information(counts[:distinct])[0] + 2 * BIT * distinct) // count * sampled
    by_count += sorted_entries
    least = min(as_met, by_value, by_count)
    if not pays(least, plan[BEST_COST]):
        return 0
    if pays(least, by_value):
        for index in range(distinct):
            keys[index] = index if least == as_met else -bit_length(counts[index])
        sort_by(order, keys, spare)

    for rank in range(distinct):
        keys[order[rank]], counts[rank] = rank, entries[order[rank]]
    for index in range(count):
        values[index] = keys[indices[index]]
    place = open_step(out, state, DICTIONARY, 0, 0, 0)
    write_side(counts[:distinct], float_width, depth, out, state, keys)
    close_step(out, state, place)
    note_saving(values, DICTIONARY, depth, state)
    return 1


@entry
def write_exceptions(
    values: Span[i64],
    tag: int,
    mask: int,
    low: int,
    high: int,
    taken: int,
    closes: int,
    depth: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Set aside the `taken` values that are in the range. Returns how many remain."""
    most = min(taken, len(values) - taken + 1)
    gaps, lengths, aside = work, work[most:], work[2 * most :][:taken]
    runs = set_aside(values, mask, low, high, closes, gaps, lengths, aside)
    place = open_step(out, state, tag, closes * taken, 0, 0)
    for side in (gaps[:runs], lengths[:runs], aside):
        write_side(side, 0, depth, out, state, work[2 * most + taken :])
    close_step(out, state, place)
    note_saving(values[: len(values) - closes * taken], tag, depth, state)
    return len(values) - closes * taken


@entry
def write_sparse(values: Span[i64], out: Span[u8], state: Span[i64], work: Span[i64]) -> int:
    """Where nearly all values are the same, the others are quicker to code than all of them.

    Returns how many values remain.
    """
    usual = middle(values)
    for part in (values[len(values) >> 1 :][:256], values):
        taken = count_exceptions(part, -1, usual + 1, usual - 1)
        if taken > len(part) >> (4 if len(part) == len(values) else 2):
            return len(values)
    if taken == 0 or len(values) < 16 * _FEWEST:
        return len(values)
    return write_exceptions(values, SPARSE, -1, usual + 1, usual - 1, taken, 1, 0, out, state, work)


@entry
def has_rows(values: View[i64], float_width: int, lags: View[i64]) -> int:
    """Whether differences at one of the lags would pay, so that values must keep their places."""
    pairs, plan = stack(i64, MAX_PAIRS), stack(i64, PLAN_CELLS)
    for index in range(len(lags)):
        survey(pairs[: take_pairs(values, lags[index], pairs)], float_width, len(values), plan)
        if pays(plan[BEST_COST], plan[PLAIN_COST]):
            return 1
    return 0


@entry
def map_values(
    values: Span[i64],
    float_width: int,
    lags: View[i64],
    depth: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Write the steps that look at one value at a time. Returns how many values remain."""
    pairs, plan = stack(i64, MAX_PAIRS), stack(i64, PLAN_CELLS)
    pairs = pairs[: take_pairs(values, 1, pairs)]
    survey(pairs, float_width, len(values), plan)
    is_promising = depth == 0 and _may_have_dictionary(pairs, len(values), plan)
    if is_promising and write_dictionary(values, float_width, plan, depth, out, state, work):
        survey(pairs[: take_pairs(values, 1, pairs)], 0, len(values), plan)
        float_width = 0

    for stage in range(0, 3 * STAGES, 3):
        tag, a, b = plan[stage], plan[stage + 1], plan[stage + 2]
        if tag in (EXCEPTIONS, DECIMALS, FLOAT_MULTIPLES):
            mask, low, high = exceptions_of(tag, a, b)
            taken = count_exceptions(values, mask, low, high)
            if 0 < taken < len(values):
                closes = int(not has_rows(values, float_width, lags))
                values = values[
                    : write_exceptions(
                        values,
                        EXCEPTIONS,
                        mask,
                        low,
                        high,
                        taken,
                        closes,
                        depth,
                        out,
                        state,
                        work,
                    )
                ]
        if tag > EXCEPTIONS:
            count, wrong, float_width = len(values), 0, 0
            if tag == SIGN_LAST:
                sign_last(values, a)
            else:
                wrong = divide(values, tag, a, b, work, work[count:])
            place = open_step(out, state, tag, a, b, 0)
            for first in range(0, 2 * count if wrong else 0, count):
                write_side(work[first:][:wrong], 0, depth, out, state, work[count + wrong :])
            close_step(out, state, place)
            note_saving(values, tag, depth, state)
    return len(values)


@inline
def _may_have_dictionary(pairs: View[i64], count: int, plan: View[i64]) -> int:
    """The estimate errs low, so it must promise a quarter of a bit before the whole is tried."""
    cost = dictionary_cost(pairs, count, plan[PLAIN_COST]) + BIT // 8 * len(pairs)
    return pays(cost, plan[PLAIN_COST])


@entry
def write_previous_field(
    values: Span[i64], previous: View[i64], out: Span[u8], state: Span[i64]
) -> None:
    """Colours, the two sides of stereo sound, and a day's prices all move together."""
    own, other, trial = stack(i64, MAX_PAIRS), stack(i64, MAX_PAIRS), stack(i64, MAX_PAIRS)
    size = take_pairs(values, 1, own)
    take_pairs(previous, 1, other)
    for index in range(0, size, 2):
        trial[index] = own[index] - own[index + 1]
        trial[index + 1] = other[index] - other[index + 1]
    before = least = quick_cost(own[:size]) - step_cost(size >> 1, len(values))
    chosen = 0
    for weight in (16, fitted_weight(trial[:size])):
        copy(trial, own[:size])
        subtract(trial[:size], other, weight)
        cost = quick_cost(trial[:size])
        if cost < least and pays(cost, before):
            chosen, least = weight, cost
    if chosen:
        subtract(values, previous, chosen)
        close_step(out, state, open_step(out, state, PREVIOUS_FIELD, chosen, 0, 0))
        note_saving(values, PREVIOUS_FIELD, 0, state)


@entry
def write_differences(
    values: Span[i64], lags: View[i64], depth: int, out: Span[u8], state: Span[i64]
) -> None:
    """Take the differences that pay best, at a lag of 1 or one of `lags`, until none pays."""
    pairs = stack(i64, MAX_PAIRS)
    for _ in range(_MAX_DIFFERENCES):
        pairs = pairs[: take_pairs(values, 1, pairs)]
        before = least = residual_cost(pairs, 0) - step_cost(len(pairs) >> 1, len(values))
        best_lag = best_weight = 0
        for index in range(len(lags) + 1):
            lag = lags[index - 1] if index else 1
            if before <= 0 or lag >= len(values):
                continue
            if index:
                take_pairs(values, lag, pairs)
            weight, cost = 16, residual_cost(pairs, 16)
            fitted = fitted_weight(pairs)
            fitted_cost = residual_cost(pairs, fitted) if fitted else before
            # At a lag of 1, each product waits for the one before, which is slow to decode.
            fitted_cost += fitted_cost >> 6 if lag == 1 else 0
            if pays(fitted_cost, cost):
                weight, cost = fitted, fitted_cost
            if cost < least and pays(cost, before):
                best_lag, best_weight, least = lag, weight, cost
        if not best_lag:
            return
        subtract(values[best_lag:], values, best_weight)
        close_step(out, state, open_step(out, state, DIFFERENCES, best_lag, 16 - best_weight, 0))
        note_saving(values, DIFFERENCES, depth, state)


@entry
def write_matches(
    values: Span[i64], bits: int, depth: int, out: Span[u8], state: Span[i64], work: Span[i64]
) -> int:
    """Returns how many values remain. An eighth of the column says whether to try it all."""
    shortest = min(_MATCH_BITS * len(values) // bits + 1, 64)
    room = len(values) >> 1
    sequences, literals = work[: 3 * room], work[3 * room :]
    table = literals[len(values) :]
    count = removed = 0
    for part in (values[len(values) >> 1 :][: max(len(values) >> 3, 512)], values):
        count, removed = find_matches(part, shortest, sequences, literals, table), 0
        for index in range(count):
            removed += sequences[room + index]
        cost = column_bits(literals[: len(part) - removed]) + 200
        for field in range(3):
            cost += column_bits(sequences[field * room :][:count])
        # Matches are slow to decode, and groups gain some of the same, so they must save a 16th.
        if 16 * cost >= 15 * column_bits(part):
            return len(values)
    values = values[: len(values) - removed]
    copy(values, literals[: len(values)])
    place = open_step(out, state, MATCHES, removed, 0, 0)
    for field in range(3):
        write_side(sequences[field * room :][:count], 0, depth, out, state, literals)
    close_step(out, state, place)
    note_saving(values, MATCHES, depth, state)
    return len(values)


@entry
def write_groups(values: Span[i64], out: Span[u8], state: Span[i64], work: Span[i64]) -> int:
    """Returns whether groups paid, and have ended the chain."""
    classes, by_class = work[: group_count(len(values))], work[group_count(len(values)) :]
    bits, starts = state[ESTIMATE] - 8 * state[POSITION], stack(i64, 9)
    saved = classify(values, classes) - column_bits(classes)
    if 32 * saved <= bits:  # they take a pass of their own to decode
        return 0
    class_starts(classes, len(values), starts)
    regroup(values, by_class, classes, starts, 1)
    place, work = open_step(out, state, GROUPS, 0, 0, 0), by_class[len(values) :]
    write_side(classes, 0, MAX_DEPTH - 1, out, state, work)
    for index in range(MAX_CLASSES):
        if starts[index] < starts[index + 1]:
            write_bins(by_class[starts[index] : starts[index + 1]], out, state, work)
    close_step(out, state, place)
    note_saving(values[:0], GROUPS, 0, state)
    return 1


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
    state[ALLOWANCE] = SIDE_ALLOWANCE * len(values)
    state[ESTIMATE] = 8 * state[POSITION] + column_bits(values)
    if len(values) < _FEWEST:
        write_bins(values, out, state, work)
        return 0
    lags = shape_lags[:_MAX_LAGS]
    if len(lags) == 0:
        found, shortest = stack(i64, 2), 0
        for longest in (
            min(len(values) >> 5, _SHORT_PERIOD),
            min(len(values) >> 5, LONGEST_PERIOD),
        ):
            found[len(lags)] = find_period(values, longest) if longest > shortest + 2 else 0
            is_new = found[len(lags)] > shortest
            lags, shortest = found[: len(lags) + is_new], longest
    values = values[: map_values(values, float_width, lags, 0, out, state, work)]
    count = len(values)
    if len(previous):
        copy(work, values)
        if previous_count == count:
            write_previous_field(values, previous[:count], out, state)
        copy(previous, work[:count])
    write_differences(values, lags, 0, out, state)
    if not state[CODER]:  # whoever names a coder wants to see what it makes of such values
        values = values[: write_sparse(values, out, state, work)]
    bits = state[ESTIMATE] - 8 * state[POSITION]
    if len(values) >= _FEWEST and bits > 0:
        values = values[: write_matches(values, bits, 0, out, state, work)]
    if len(values) < _FEWEST_GROUPED or not write_groups(values, out, state, work):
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
    stride, rounding = 0, set_rounding(TO_NEAREST)
    for index in range(len(fields)):
        stride += fields[index] & WIDTH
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
