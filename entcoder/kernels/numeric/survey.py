"""Tries on a sample the transforms that look at one value at a time, and plans those that pay.

The sample is pairs of neighbours, so that each transform is judged both with and without
differences after it.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i32, i64, stack
from entcoder.kernels.information import BIAS, BIT, log2
from entcoder.kernels.numeric.corrections import divide
from entcoder.kernels.numeric.costs import (
    MAX_PAIRS,
    MAX_SAMPLE,
    cost_of,
    marking_cost,
    pays,
    quick_cost,
    residual_cost,
    step_cost,
    take_pairs,
)
from entcoder.kernels.numeric.decimals import (
    DOUBLE,
    WIDENED,
    divisor_of,
    magnitude_mask,
    too_large,
)
from entcoder.kernels.numeric.dictionary import list_distinct
from entcoder.kernels.numeric.exceptions import is_exception
from entcoder.kernels.numeric.floats import (
    bits_of,
    from_single_bits,
    single_bits_of,
)
from entcoder.kernels.numeric.proposals import (
    PROBES,
    propose,
    propose_fills,
    propose_steps,
    propose_units,
)
from entcoder.kernels.numeric.signs import sign_last
from entcoder.kernels.numeric.steps import (
    DECIMALS,
    EXCEPTIONS,
    FLOAT_MULTIPLES,
    MULTIPLES,
    SIGN_LAST,
)

# A plan has a tag and two parameters for each stage, where a tag of 0 means nothing. Then come the
# sample's costs: at best, and without differences. A fill value is tried on both sides of the
# units, since it may be what hides them, or may be one of them.
_EARLY_FILL, _UNITS, _FILL, _STEP, STAGES = range(5)
BEST_COST, PLAIN_COST = 3 * STAGES, 3 * STAGES + 1
PLAN_CELLS = 3 * STAGES + 2
_CANDIDATE_CELLS = 3 * 20
_FEWEST_RECURRING = 8  # in a sample, to go by
_TABLE_CELLS = 4 * MAX_SAMPLE


@inline
def exceptions_of(tag: int, a: int, b: int) -> tuple[int, int, int]:
    """The mask and the range of the values that a planned stage first sets aside."""
    if tag == EXCEPTIONS:
        return -1, a, a
    if tag in (MULTIPLES, SIGN_LAST):
        return 0, 1, 1
    return magnitude_mask(b), too_large(tag, a, b), magnitude_mask(b)


@inline
def drops_idle_bits(plan: View[i64]) -> bool:
    """Whether a plan for floats takes multiples of their bits, and not of their values."""
    return plan[3 * _STEP] != 0 and plan[3 * _UNITS] not in (DECIMALS, FLOAT_MULTIPLES)


@entry
def try_stage(pairs: Span[i64], tag: int, a: int, b: int, side_cost: Span[i64]) -> int:
    """Transform the sample. Returns the cells that remain, and fills `side_cost`.

    That gets the side columns' cost, then the number of corrections.
    """
    gaps, aside = stack(i64, MAX_PAIRS), stack(i64, MAX_PAIRS)
    mask, low, high = exceptions_of(tag, a, b)
    kept = taken = edges = 0
    for index in range(0, len(pairs), 2):
        value, before = pairs[index], pairs[index + 1]
        is_out = is_exception(value, mask, low, high)
        was_out = is_exception(before, mask, low, high)
        aside[taken], taken, edges = value, taken + is_out, edges + (is_out != was_out)
        if was_out:  # another value stands in for the neighbour
            before = pairs[kept - 2] if kept else value
        pairs[kept], pairs[kept + 1], kept = value, before, kept + 2 * (not is_out)
    runs = min(edges >> 1, kept >> 1, taken)
    side_cost[0] = (
        cost_of(aside[:taken]) + marking_cost(runs, kept >> 1) + marking_cost(runs, taken)
    )
    side_cost[0] += 2 * BIT * runs  # for their time, and for what so few pairs may hide
    side_cost[1] = 0
    if tag == SIGN_LAST:
        sign_last(pairs, a)
    elif tag != EXCEPTIONS:
        wrong = side_cost[1] = divide(pairs[:kept], tag, a, b, gaps, aside)
        # Corrections are slow, so each is charged a bit more than it takes.
        side_cost[0] += (cost_of(aside[:wrong]) + marking_cost(wrong, kept) + wrong * BIT) >> 1
    return kept


@entry
def survey(pairs: View[i64], float_width: int, count: int, plan: Span[i64]) -> None:
    """Plan for a column of `count` values. `float_width` is 0 for integers."""
    is_exact = plan_from(_UNITS if float_width else _FILL, pairs, float_width, count, plan)
    other = stack(i64, PLAN_CELLS)
    if float_width and not is_exact:
        plan_from(_EARLY_FILL, pairs, float_width, count, other)
        if other[3 * _EARLY_FILL] and pays(other[BEST_COST], plan[BEST_COST]):
            copy(plan, other)
    # Any fine unit fits a widened float32, and seems to gain the idle bits that multiples would.
    if plan[3 * _UNITS + 2] == WIDENED:
        plan_from(_FILL, pairs, float_width, count, other)
        copy(plan, other[: PLAN_CELLS if pays(other[BEST_COST], plan[BEST_COST]) else 0])


@entry
def cost_in_steps(pairs: View[i64], otherwise: int) -> int:
    """Of the differences as multiples, if a few of them have a common step."""
    units, size = stack(i64, MAX_SAMPLE), len(pairs) >> 1
    gaps, errors = stack(i64, MAX_SAMPLE), stack(i64, MAX_SAMPLE)
    candidates = stack(i64, _CANDIDATE_CELLS)
    for index in range(size):
        units[index] = pairs[2 * index] - pairs[2 * index + 1]
    step = 0
    for cell in range(0, propose_steps(units[size >> 1 : size][:PROBES], candidates), 3):
        step = max(step, candidates[cell + 1])
    if not step:
        return otherwise
    wrong = divide(units[:size], MULTIPLES, step, 0, gaps, errors)
    return cost_of(units[:size]) + cost_of(errors[:wrong]) + marking_cost(wrong, size)


@entry
def survey_steps(values: View[i64], plan: Span[i64]) -> None:
    """Plan only for multiples. Most columns have none, which a few values show."""
    pairs = stack(i64, MAX_PAIRS)
    pairs = pairs[: take_pairs(values, 1, pairs)]
    fill(plan, 0)
    if propose_steps(pairs[len(pairs) >> 1 :][:PROBES], stack(i64, _CANDIDATE_CELLS)):
        plan_from(_STEP, pairs, 0, len(values), plan)


@entry
def plan_from(first: int, sample: View[i64], float_width: int, count: int, plan: Span[i64]) -> int:
    """Choose for each stage in turn. Returns whether it found units that need no corrections.

    An early fill value is taken on trust, since it pays only through what follows.
    """
    pairs = stack(i64, MAX_PAIRS)[: len(sample)]
    copy(pairs, sample)
    candidates, trial = stack(i64, _CANDIDATE_CELLS), stack(i64, MAX_PAIRS)
    probes, side_cost = stack(i64, PROBES), stack(i64, 2)
    fill(plan, 0)
    header, spent, least = step_cost(len(pairs) >> 1, count), 0, quick_cost(pairs)
    is_exact = 0
    for stage in range(first, STAGES):
        if len(pairs) == 0:
            break
        for index in range(PROBES):  # neighbouring probes are far apart
            probes[index] = pairs[2 * ((index * 7 % PROBES) * (len(pairs) >> 1) // PROBES)]
        if stage == _UNITS:
            used = propose_units(pairs, probes, float_width, candidates)
        elif stage == _STEP:
            used = propose_steps(probes, candidates)
        else:
            used = propose_fills(pairs, probes, candidates)
        chosen, before, cell = plan[3 * stage :][:3], least, 0
        if stage == _EARLY_FILL:
            before = least = 2 * least + header
        while cell < used and not (stage == _UNITS and is_exact):
            tag, a, b = candidates[cell], candidates[cell + 1], candidates[cell + 2]
            copy(trial, pairs)
            kept = try_stage(trial[: len(pairs)], tag, a, b, side_cost)
            cost = side_cost[0] + header + quick_cost(trial[:kept])
            # A step that every value fits also shrinks the rare jumps that a sample misses.
            is_free = tag == MULTIPLES and not side_cost[1] and a > chosen[1]
            if (cost < least and pays(cost, before)) or (is_free and cost <= least + header):
                least, chosen[0], chosen[1], chosen[2] = cost, tag, a, b
                is_exact |= tag in (DECIMALS, FLOAT_MULTIPLES) and not side_cost[1]
                if tag == DECIMALS and a:  # they may have been multiplied
                    unit = 1 / divisor_of(a)
                    unit = unit if b == DOUBLE else from_single_bits(single_bits_of(unit))
                    used = propose(candidates, used, FLOAT_MULTIPLES, bits_of(unit), b)
            cell += 3
        if chosen[0]:
            pairs = pairs[: try_stage(pairs, chosen[0], chosen[1], chosen[2], side_cost)]
            spent, least = spent + side_cost[0] + header, least - side_cost[0] - header
        elif stage == _EARLY_FILL:
            return 0
    least = min(least, cost_in_steps(pairs, least))
    plan[BEST_COST], plan[PLAIN_COST] = spent + least, spent + residual_cost(pairs, 0)
    return is_exact


@entry
def dictionary_cost(pairs: View[i64], count: int, plain_cost: int) -> int:
    """Of the sample as indices, with its share of the dictionary for a column of `count`."""
    size, values, counts = len(pairs) >> 1, stack(i64, MAX_SAMPLE), stack(i64, MAX_SAMPLE)
    entries, table = stack(i64, MAX_SAMPLE)[:size], stack(i32, _TABLE_CELLS)
    for index in range(size):
        values[index] = pairs[2 * index]
    distinct = list_distinct(values[:size], values, entries, counts, table)
    once = twice = often = cost = 0
    for index in range(distinct):
        seen = counts[index]
        once, twice, often = once + (seen == 1), twice + (seen == 2), often + (seen > 2)
        cost += seen * (log2(size) - log2(seen)) + BIAS * (seen > 1)
    # Chao's estimate of the values that the sample missed, for which those seen once stand too. It
    # holds if all are about as common. The more that are seen often, the longer the tail.
    missed = once * (once - 1) // (2 * (twice + 1))
    missed *= max(3 * (often - 2) * once // (2 * (twice + 1) * (twice + 1)), 1)
    missed = min(missed, once * (count - size) // size)
    if distinct == 0 or size - once < _FEWEST_RECURRING:
        return plain_cost
    cost += once * (log2(once + missed + 1) - log2(once + 1))
    # An entry takes about what its values would plainly, less what their indices say.
    entry_cost = min(max(plain_cost - cost, 0) // distinct, 32 * BIT) + 3 * BIT
    return cost + entry_cost * (distinct + missed) * size // count
