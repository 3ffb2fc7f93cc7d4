"""Quick looks at raw bytes, from which the planner chooses how to read them as numbers.

The bytes may change meanwhile, so nothing here relies on reading the same thing twice.
"""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, i64, stack, u8, u16
from entcoder.compiler.vectors import astype, load, maximum, minimum, splat, total
from entcoder.kernels.bit_fields import word_at
from entcoder.kernels.information import BIT
from entcoder.kernels.numeric.costs import (
    MAX_PAIRS,
    MAX_SAMPLE,
    pays,
    quick_cost,
    residual_cost,
    sampled_place,
)
from entcoder.kernels.numeric.differences import subtract
from entcoder.kernels.numeric.fields import FLOAT, WIDTH, number_in
from entcoder.kernels.numeric.floats import TO_NEAREST, set_rounding
from entcoder.kernels.numeric.planes import count_planes
from entcoder.kernels.numeric.survey import (
    BEST_COST,
    PLAIN_COST,
    PLAN_CELLS,
    dictionary_cost,
    drops_idle_bits,
    survey,
)

LONGEST_RECORD = 96  # that can be recognised
_PERIODS = LONGEST_RECORD + 2
_WINDOWS = 60
_NEAR = 4  # bytes that differ by this much or more are simply unlike
_CLEAR_DIP = _WINDOWS * 32 * _NEAR // 40  # as if one more byte in 40 were equal


@entry
def byte_period(data: View[u8]) -> int:
    """The distance at which bytes are most alike, if one stands out; else 1."""
    stride = (len(data) - _PERIODS - 32) // _WINDOWS
    if stride < 1:
        return 1
    scores, best, best_depth = stack(i64, _PERIODS), 1, 0
    for lag in range(1, _PERIODS):
        unlike = splat(0, u8, 32)
        for window in range(_WINDOWS):
            start = sampled_place(window, stride)
            own, other = load(data, start, 32), load(data, start + lag, 32)
            unlike += minimum(maximum(own, other) - minimum(own, other), _NEAR)
        scores[lag] = total(astype(unlike, u16))
    for lag in range(2, LONGEST_RECORD + 1):
        depth = (scores[lag - 1] + scores[lag + 1]) // 2 - scores[lag]
        # The multiples of a period are about as good as itself.
        if depth > _CLEAR_DIP and (best == 1 or scores[lag] < scores[best] - best_depth // 8):
            best, best_depth = lag, depth
    # The digits of a decimal fraction recur within a float64, at an odd distance.
    return 8 if best & 1 and scores[7] + scores[9] - 2 * scores[8] > 2 * _CLEAR_DIP else best


@entry
def take_field(
    data: View[u8], field: int, stride: int, lag: int, wanted: int, pairs: Span[i64]
) -> int:
    """Like `take_pairs`, for a field that has not been loaded."""
    count = (len(data) - (field & WIDTH)) // stride + 1 - lag
    sampled = max(min(count, wanted, MAX_SAMPLE), 0)
    spacing = count // max(sampled, 1)
    for index in range(sampled):
        start = sampled_place(index, spacing) * stride
        pairs[2 * index] = number_in(word_at(data, start + lag * stride), field)
        pairs[2 * index + 1] = number_in(word_at(data, start), field)
    return 2 * sampled


@entry
def rough_bits(data: View[u8], field: int, stride: int, lag: int, wanted: int) -> float:
    """For each value of a field, as it is or less the one `lag` before."""
    pairs = stack(i64, MAX_PAIRS)
    pairs = pairs[: take_field(data, field, stride, lag, wanted, pairs)]
    if len(pairs) == 0:
        return 8.0 * (field & WIDTH)
    return 2 * quick_cost(pairs) / (len(pairs) * BIT)


@entry
def shared_bits(data: View[u8], field: int, stride: int, wanted: int) -> float:
    """For each value of a record's second field: what its first says of how it changes."""
    own, other = stack(i64, MAX_PAIRS), stack(i64, MAX_PAIRS)
    own = own[: take_field(data[field & WIDTH :], field, stride, 1, wanted, own)]
    take_field(data[: len(data) - (field & WIDTH)], field, stride, 1, wanted, other)
    alone = residual_cost(own, 16)
    subtract(own, other, 16)
    return 2 * (alone - residual_cost(own, 16)) / (max(len(own), 1) * BIT)


@entry
def surveyed_bits(
    data: View[u8], field: int, stride: int, wanted: int, may_index: int, handicap: int
) -> float:
    """For each value of a field, after the transforms that a sample can judge.

    A dictionary is among them if it `may_index`. What a dictionary or idle low bits gain is
    largely what planes gain too, so such a chain's cost is raised by `handicap` sixteenths.
    """
    pairs, plan = stack(i64, MAX_PAIRS), stack(i64, PLAN_CELLS)
    size, count = take_field(data, field, stride, 1, wanted, pairs), len(data) // stride
    if size == 0:
        return 8.0 * (field & WIDTH)
    rounding = set_rounding(TO_NEAREST)
    survey(pairs[:size], field & WIDTH if field & FLOAT else 0, count, plan)
    set_rounding(rounding)
    cost = plan[BEST_COST]
    if handicap and pays(cost, plan[PLAIN_COST]):  # where one difference gains, more steps will
        cost -= min(plan[PLAIN_COST] - cost, cost >> 1)
    elif drops_idle_bits(plan):
        cost += handicap * (cost >> 4)
    if may_index:
        indexed = dictionary_cost(pairs[:size], count, plan[PLAIN_COST])
        indexed += indexed >> 3  # since that estimate errs low
        cost = min(cost, indexed + handicap * (indexed >> 4))
    return (2 * cost // size) / BIT


@entry
def plane_bits(data: View[u8], width: int, rotation: int, runs: int, run: int) -> float:
    """For each number, as planes, going by so many runs of numbers."""
    return count_planes(data, width, rotation, runs, run, stack(i64, 2048), stack(i64, 8)) / BIT
