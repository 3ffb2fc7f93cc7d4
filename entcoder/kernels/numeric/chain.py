"""Chooses and writes the steps that any column may have. They give side columns chains too."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, copy, i64, recast, stack, u8
from entcoder.kernels.bit_fields import put_number
from entcoder.kernels.numeric.bins import write_bins
from entcoder.kernels.numeric.corrections import divide
from entcoder.kernels.numeric.costs import (
    MAX_PAIRS,
    centre_of,
    column_bits,
    pays,
    residual_cost,
    step_cost,
    take_pairs,
)
from entcoder.kernels.numeric.differences import (
    fitted_weight,
    subtract,
)
from entcoder.kernels.numeric.exceptions import (
    HIGH,
    LOW,
    MASK,
    RANGE_CELLS,
    count_exceptions,
    set_aside,
)
from entcoder.kernels.numeric.low_bits import STRETCH, are_noise, choose_shifts, strip
from entcoder.kernels.numeric.matches import find_matches
from entcoder.kernels.numeric.memory import work_for
from entcoder.kernels.numeric.ranking import index_values, is_promising
from entcoder.kernels.numeric.signs import sign_last
from entcoder.kernels.numeric.steps import (
    ALLOWANCE,
    DECIMALS,
    DICTIONARY,
    DIFFERENCES,
    ESTIMATE,
    EXCEPTIONS,
    FAILED,
    FLOAT_MULTIPLES,
    HOLES,
    LOW_BITS,
    MATCHES,
    MAX_DEPTH,
    POSITION,
    SAVED_BITS,
    SIGN_LAST,
    close_step,
    has_room,
    note_plain_bits,
    open_step,
)
from entcoder.kernels.numeric.survey import (
    PLAN_CELLS,
    STAGES,
    exceptions_of,
    survey,
)

FEWEST = 16  # values that are worth a transform
_FEWEST_MATCHED = 512  # in a side column
_FEWEST_SHIFTED = 8192  # values, beside which the padding of their low bits is small
_NOISY_BITS = 7  # for each value. With fewer, most tokens are direct as it is.
_MAX_DIFFERENCES = 5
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
    if len(values) >= FEWEST:
        may_nest = depth + 1 < MAX_DEPTH and len(work) >= work_for(len(values))
        if may_nest:
            values = values[: map_values(values, float_width, 0, depth + 1, out, state, work)]
        write_differences(values, work[:0], depth + 1, out, state)
        # A grid's coast or mask is the same in every frame.
        bits = column_bits(values) if may_nest and len(values) >= _FEWEST_MATCHED else 0
        if bits > len(values):
            values = values[: write_matches(values, bits, depth + 1, out, state, work)]
            write_low_bits(values, bits, depth + 1, out, state, work)
    write_bins(values, out, state, work)


@entry
def note_saving(values: View[i64], tag: int, depth: int, state: Span[i64]) -> None:
    """Credit a step with the fall in the estimate, now that its side columns are written."""
    if depth == 0:
        estimate = 8 * state[POSITION] + column_bits(values)
        state[SAVED_BITS + tag] += state[ESTIMATE] - estimate
        state[ESTIMATE] = estimate


@entry
def write_exceptions(
    values: Span[i64],
    tag: int,
    odd: View[i64],
    taken: int,
    closes: int,
    depth: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> None:
    """Set aside the `taken` values that are in the `odd` range."""
    most = min(taken, len(values) - taken + 1)
    gaps, lengths, aside = work, work[most:], work[2 * most :][:taken]
    runs = set_aside(values, odd, closes, gaps, lengths, aside)
    place = open_step(out, state, tag, closes * taken, 0, 0)
    for side in (gaps[:runs], lengths[:runs], aside):
        write_side(side, 0, depth, out, state, work[2 * most + taken :])
    close_step(out, state, place)
    note_saving(values[: len(values) - closes * taken], tag, depth, state)


@entry
def map_values(
    values: Span[i64],
    float_width: int,
    has_rows: int,
    depth: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Write the steps that look at one value at a time. Returns how many values remain."""
    pairs, plan = stack(i64, MAX_PAIRS), stack(i64, PLAN_CELLS)
    pairs = pairs[: take_pairs(values, 1, pairs)]
    survey(pairs, float_width, len(values), plan)
    may_index = depth == 0 and is_promising(pairs, len(values), plan)
    distinct = index_values(values, float_width, plan, work) if may_index else 0
    if distinct:
        place = open_step(out, state, DICTIONARY, 0, 0, 0)
        write_side(work[:distinct], float_width, depth, out, state, work[distinct:])
        close_step(out, state, place)
        note_saving(values, DICTIONARY, depth, state)
        survey(pairs[: take_pairs(values, 1, pairs)], 0, len(values), plan)
    return write_plan(values, plan, has_rows, depth, out, state, work)


@entry
def write_plan(
    values: Span[i64],
    plan: View[i64],
    has_rows: int,
    depth: int,
    out: Span[u8],
    state: Span[i64],
    work: Span[i64],
) -> int:
    """Returns how many values remain."""
    for stage in range(0, 3 * STAGES, 3):
        tag, a, b = plan[stage], plan[stage + 1], plan[stage + 2]
        if tag in (EXCEPTIONS, DECIMALS, FLOAT_MULTIPLES):
            odd = stack(i64, RANGE_CELLS)
            odd[MASK], odd[LOW], odd[HIGH] = exceptions_of(tag, a, b)
            taken = count_exceptions(values, odd)
            if 0 < taken < len(values):
                # A prediction can keep rows in line over only one set of holes.
                closes = int(not has_rows or state[HOLES] < 0)
                state[HOLES] = state[POSITION] if has_rows and closes else state[HOLES]
                write_exceptions(values, EXCEPTIONS, odd, taken, closes, depth, out, state, work)
                values = values[: len(values) - closes * taken]
        if tag > EXCEPTIONS:
            count, wrong = len(values), 0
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


@entry
def write_difference(
    values: Span[i64],
    lags: View[i64],
    favours_one: int,
    depth: int,
    out: Span[u8],
    state: Span[i64],
) -> int:
    """Take the difference that pays best, at a lag of 1 or one of `lags`. Returns its lag, or 0."""
    pairs = stack(i64, MAX_PAIRS)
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
            best_lag, best_weight = lag, weight
            least = cost - (cost >> 3) if lag == 1 and favours_one else cost
    if best_lag:
        subtract(values[best_lag:], values, best_weight)
        close_step(out, state, open_step(out, state, DIFFERENCES, best_lag, 16 - best_weight, 0))
        note_saving(values, DIFFERENCES, depth, state)
    return best_lag


@entry
def write_differences(
    values: Span[i64], lags: View[i64], depth: int, out: Span[u8], state: Span[i64]
) -> int:
    """Take differences until none pays. Returns how many."""
    count = 0
    while count < _MAX_DIFFERENCES and write_difference(values, lags, 0, depth, out, state):
        count += 1
    return count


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
def write_low_bits(
    values: Span[i64], bits: int, depth: int, out: Span[u8], state: Span[i64], work: Span[i64]
) -> None:
    """This saves time, and about as many bits as groups would."""
    if len(values) < _FEWEST_SHIFTED or bits < _NOISY_BITS * len(values):
        return
    centre, shifts = centre_of(values), work[: len(values) // STRETCH]
    work = work[len(shifts) :]
    words = choose_shifts(values, centre, shifts)
    if words and are_noise(values, centre, shifts, work) and has_room(out, state, 8 * words):
        place = open_step(out, state, LOW_BITS, centre, words, 0)
        strip(values, centre, shifts, recast(out[state[POSITION] :], i64))
        note_plain_bits(state, 64 * words)
        write_side(shifts, 0, depth, out, state, work)
        close_step(out, state, place)
        note_saving(values, LOW_BITS, depth, state)
