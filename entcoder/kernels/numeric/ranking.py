"""Decides whether a column gets a dictionary, and in which order its entries stand."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, copy, i32, i64, recast, stack
from entcoder.kernels.information import BIT, information
from entcoder.kernels.numeric.costs import (
    MAX_PAIRS,
    pays,
    residual_cost,
    spacing,
    take_pairs,
)
from entcoder.kernels.numeric.dictionary import list_distinct, look_up, sort_by
from entcoder.kernels.numeric.survey import (
    BEST_COST,
    PLAIN_COST,
    PLAN_CELLS,
    dictionary_cost,
    survey,
)

_MAX_ENTRIES = 1 << 17


@entry
def is_promising(pairs: View[i64], count: int, plan: View[i64]) -> int:
    """The estimate errs low, so it must promise a quarter of a bit before the whole is tried."""
    cost = dictionary_cost(pairs, count, plan[PLAIN_COST]) + BIT // 8 * len(pairs)
    return pays(cost, plan[PLAIN_COST])


@entry
def index_values(values: Span[i64], float_width: int, plan: View[i64], work: Span[i64]) -> int:
    """If a dictionary costs less than the plan, replace the values by indices into it.

    Returns the number of its entries, which `work` then starts with; or else 0.
    """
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
    copy(work, counts[:distinct])
    return distinct
