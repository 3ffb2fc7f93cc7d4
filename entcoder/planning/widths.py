"""Guesses the width, phase and byte order of the numbers in raw bytes."""

from functools import lru_cache
from itertools import product

from entcoder import native
from entcoder.buffers import equal_parts
from entcoder.codings.numeric import Layout, field, width_of
from entcoder.planning.layouts import CLEAR_GAIN, GLANCE, layout_cost
from entcoder.planning.structured import NOISE_BITS

_kernels = native.numeric
_PARTS = 4
_SHORTEST_PART = 1 << 16  # bytes
#: Numbers as most files hold them: little-endian, and in step with the start.
_WORDS = [Layout(field(width, signed=True, is_float=width > 2)) for width in (8, 4, 2)]


def likely_numbers(cell: memoryview, plain_cost: float) -> list[Layout]:
    """The widths, phases and byte orders that are worth a careful look, the likeliest first."""
    period = _kernels.byte_period(cell)
    if period > 8 and not _is_periodic_throughout(cell):  # a few tables amid a program's code
        return []
    costs = {number: _rough_cost(cell, number, period) for number in _numbers_in(period)}
    best = min(costs, key=costs.__getitem__)
    if period == 1 and plain_cost > NOISE_BITS:  # numbers that recur look like noise as bytes
        may_recur = layout_cost(cell, _WORDS[1]) < CLEAR_GAIN * plain_cost
        return _WORDS[:2] * may_recur + [best] * (costs[best] < CLEAR_GAIN * plain_cost)
    if costs[best] > plain_cost and period % 4:
        return []
    # Decimals and dictionaries gain more than a rough cost shows, but only from whole numbers.
    width = width_of(best.fields)
    words = [word for word in _WORDS if word in costs and width_of(word.fields) >= width]
    if period == 4 and width < 4:  # floats need not be in step with the start
        words.insert(
            0, min((_WORDS[1]._replace(skip=skip) for skip in range(4)), key=costs.__getitem__)
        )
    return [*dict.fromkeys([best, *words] if width == period else [*words, best])]


def _is_periodic_throughout(cell: memoryview) -> bool:
    parts = equal_parts(cell, min(_PARTS, len(cell) // _SHORTEST_PART + 1))
    return all(_kernels.byte_period(part) > 1 for part in parts)


def _rough_cost(cell: memoryview, number: Layout, period: int) -> float:
    data, width = cell[number.skip :], width_of(number.fields)
    bits = _kernels.rough_bits(data, number.fields[0], width, period // width, GLANCE)
    # Where low bytes are noise, the other byte order one byte along looks just as good.
    return bits / width / (CLEAR_GAIN**2 if number.fields[0] & _kernels.BIG_ENDIAN else 1)


@lru_cache
def _numbers_in(period: int) -> list[Layout]:
    return [
        Layout(field(width, signed=signed, is_float=width in (4, 8), big_endian=big_endian), skip)
        for width in (1, 2, 3, 4, 8)
        for skip, big_endian, signed in product(range(width), (False, True), (True, False))
        if period % width == 0 and (signed or width <= 2) and not (big_endian and width == 1)
    ]
