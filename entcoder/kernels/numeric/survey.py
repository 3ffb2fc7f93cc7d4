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
    middle,
    pays,
    quick_cost,
    residual_cost,
    step_cost,
    take_pairs,
)
from entcoder.kernels.numeric.decimals import (
    DOUBLE,
    MAX_DIVISOR,
    MAX_PLACES,
    SINGLE,
    WIDENED,
    common_unit,
    decimal_places,
    divisor_of,
    magnitude_mask,
    too_large,
)
from entcoder.kernels.numeric.dictionary import list_distinct
from entcoder.kernels.numeric.exceptions import is_exception
from entcoder.kernels.numeric.floats import (
    bits_of,
    from_single_bits,
    nearest_integer,
    single_bits_of,
)
from entcoder.kernels.numeric.multiples import common_step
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
_PROBES = 30
_VOTERS = 96  # mostly enough to show a value that one in 30 has
_BEYOND_EXACT = 256  # no bin so far from the centre holds only one value
_SMALLEST = 4
_UNIT_PROBES = 12  # so many multiples of a unit hardly ever have a greater common divisor
_FEWEST_RECURRING = 8  # in a sample, to go by
_PLACES_CELLS = MAX_PLACES + 2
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
def drops_low_bits(plan: View[i64]) -> bool:
    """Whether a plan for floats takes multiples of their bits, and not of their values."""
    return plan[3 * _STEP] != 0 and plan[3 * _UNITS] not in (DECIMALS, FLOAT_MULTIPLES)


@entry
def propose(candidates: Span[i64], count: int, tag: int, a: int, b: int) -> int:
    """Add a candidate, unless it is there already. Returns the cells in use."""
    for cell in range(0, count, 3):
        if candidates[cell] == tag and candidates[cell + 1] == a and candidates[cell + 2] == b:
            return count
    candidates[count], candidates[count + 1], candidates[count + 2] = tag, a, b
    return count + 3


@entry
def propose_units(pairs: View[i64], probes: View[i64], width: int, candidates: Span[i64]) -> int:
    count = low_bits = negative = 0
    for index in range(len(probes)):
        low_bits, negative = low_bits | (probes[index] << 35), negative + (probes[index] < 0)
    if width < 4:
        return propose(candidates, 0, SIGN_LAST, width, 0) if 0 < negative < len(probes) else 0
    narrowest = SINGLE if width == 4 else DOUBLE if low_bits else WIDENED
    for precision in range(SINGLE if width == 4 else DOUBLE, narrowest + 1, WIDENED):
        # The fewest places that serve half of the probes, most of them, and all that any serve.
        by_places, served = stack(i64, _PLACES_CELLS), 0
        fill(by_places, 0)
        for index in range(len(probes)):
            by_places[decimal_places(probes[index], precision) + 1] += 1
        for places in range(MAX_PLACES + 1):
            before, served = served, served + by_places[places + 1]
            for wanted in (len(probes) // 2, len(probes) * 7 // 8, len(probes) - by_places[0]):
                if before < wanted <= served and 4 * served > len(probes):
                    count = propose(candidates, count, DECIMALS, places, precision)

    count = propose_other_units(pairs, probes, narrowest, candidates, count)
    return propose(candidates, count, SIGN_LAST, width, 0) if 0 < negative < len(probes) else count


@entry
def propose_other_units(
    pairs: View[i64], probes: View[i64], precision: int, candidates: Span[i64], count: int
) -> int:
    """Euclid's algorithm multiplies its errors, so it starts from the sample's smallest sizes."""
    sizes, mask, least = stack(i64, _PROBES), magnitude_mask(precision), 0
    for rank in range(_SMALLEST):
        below, least = least, mask
        for index in range(len(pairs)):
            least = min(least, pairs[index] & mask if pairs[index] & mask > below else mask)
        sizes[rank] = least
    copy(sizes[_SMALLEST:], probes[: _PROBES - _SMALLEST])
    rounding = 2.0**-52 if precision == DOUBLE else 2.0**-23
    for first, error in ((0, rounding), (_SMALLEST, rounding), (_SMALLEST, 0.0)):
        unit = common_unit(sizes[first:][:_UNIT_PROBES], precision, error)
        if unit:
            divisor = nearest_integer(min(1 / unit, float(MAX_DIVISOR)))
            if divisor & (divisor - 1) and abs(divisor * unit - 1) < 4 * rounding:
                count = propose(candidates, count, DECIMALS, -divisor, precision)
            bits = exact_unit(probes, unit, precision)
            return propose(candidates, count, FLOAT_MULTIPLES, bits, precision)
    return count


@entry
def exact_unit(probes: View[i64], unit: float, precision: int) -> int:
    """A unit is found only to within a rounding. Gives the bits of the one that fits best."""
    units, gaps, errors = stack(i64, _PROBES), stack(i64, _PROBES), stack(i64, _PROBES)
    best, fewest = 0, _PROBES + 1
    for nudge in (0, -1, 1):
        near = bits_of(from_single_bits(single_bits_of(unit) + nudge))
        near = bits_of(unit) + nudge if precision == DOUBLE else near
        copy(units, probes)
        wrong = divide(units, FLOAT_MULTIPLES, near, precision, gaps, errors)
        best, fewest = (near, wrong) if wrong < fewest else (best, fewest)
    return best


@entry
def propose_fills(pairs: View[i64], probes: View[i64], candidates: Span[i64]) -> int:
    """A value far beyond the others; and the commonest, if it has runs or bins would miss it."""
    centre, count = middle(probes, 1), 0
    farthest, nearer = centre, 0
    for index in range(0, len(pairs), 2):
        farthest = pairs[index] if _far(pairs[index], centre) > _far(farthest, centre) else farthest
    for index in range(len(probes)):
        is_near = _far(probes[index], centre) > (_far(farthest, centre) >> 2)
        nearer += probes[index] != farthest and is_near
    if farthest != centre and not nearer:
        count = propose(candidates, count, EXCEPTIONS, farthest, 0)

    voters = stack(i64, _VOTERS)[: len(pairs) >> 1]
    for index in range(len(voters)):
        voters[index] = pairs[2 * (index * (len(pairs) >> 1) // len(voters))]
    commonest, most = centre, 0
    for index in range(len(voters)):
        equal = 0
        for other in range(len(voters)):
            equal += voters[other] == voters[index]
        commonest, most = (voters[index], equal) if equal > most else (commonest, most)
    if 6 * most > len(voters) or (most > 1 and _far(commonest, centre) > _BEYOND_EXACT):
        count = propose(candidates, count, EXCEPTIONS, commonest, 0)
    return count


@inline
def _far(value: int, centre: int) -> int:
    return abs((value >> 1) - (centre >> 1))


@entry
def propose_steps(probes: View[i64], candidates: Span[i64]) -> int:
    """The step that saves the probes most, and any that they all share.

    Each is found from only three probes, so that odd values spoil few of them.
    """
    count = best = most = 0
    for first in range(0, len(probes) - 2, 2):
        step, agreed = common_step(probes[first:][:3]), 0
        for index in range(len(probes) if step > 1 else 0):
            agreed += (probes[index] - probes[first]) % step == 0
        # One in `step` agrees by chance.
        if agreed and agreed >= len(probes) // step + len(probes) // 4:
            if agreed == len(probes):
                count = propose(candidates, count, MULTIPLES, step, probes[first] % step)
            if agreed * log2(step) > most:
                best, most = first, agreed * log2(step)
    step = common_step(probes[best:][:3])
    return propose(candidates, count, MULTIPLES, step, probes[best] % step) if most else count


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
        is_out, was_out = (
            is_exception(value, mask, low, high),
            is_exception(before, mask, low, high),
        )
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
    gaps, errors, candidates = (
        stack(i64, MAX_SAMPLE),
        stack(i64, MAX_SAMPLE),
        stack(i64, _CANDIDATE_CELLS),
    )
    for index in range(size):
        units[index] = pairs[2 * index] - pairs[2 * index + 1]
    step = 0
    for cell in range(0, propose_steps(units[size >> 1 : size][:_PROBES], candidates), 3):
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
    if propose_steps(pairs[len(pairs) >> 1 :][:_PROBES], stack(i64, _CANDIDATE_CELLS)):
        plan_from(_STEP, pairs, 0, len(values), plan)


@entry
def plan_from(first: int, sample: View[i64], float_width: int, count: int, plan: Span[i64]) -> int:
    """Choose for each stage in turn. Returns whether it found units that need no corrections.

    An early fill value is taken on trust, since it pays only through what follows.
    """
    pairs = stack(i64, MAX_PAIRS)[: len(sample)]
    copy(pairs, sample)
    candidates, trial = stack(i64, _CANDIDATE_CELLS), stack(i64, MAX_PAIRS)
    probes, side_cost = stack(i64, _PROBES), stack(i64, 2)
    fill(plan, 0)
    header, spent, least = step_cost(len(pairs) >> 1, count), 0, quick_cost(pairs)
    is_exact = 0
    for stage in range(first, STAGES):
        if len(pairs) == 0:
            break
        for index in range(_PROBES):  # neighbouring probes are far apart
            probes[index] = pairs[2 * ((index * 7 % _PROBES) * (len(pairs) >> 1) // _PROBES)]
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
