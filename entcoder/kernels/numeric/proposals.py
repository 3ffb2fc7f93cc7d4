"""Guesses which units, steps and fill values are worth trying, from a few *probes* of a sample.

A candidate is a tag and two parameters.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.spans import Span, View, copy, fill, i64, stack
from entcoder.kernels.information import log2
from entcoder.kernels.numeric.corrections import divide
from entcoder.kernels.numeric.costs import (
    middle,
)
from entcoder.kernels.numeric.decimals import (
    DOUBLE,
    MAX_DIVISOR,
    MAX_PLACES,
    SINGLE,
    WIDENED,
    common_unit,
    decimal_places,
    magnitude_mask,
)
from entcoder.kernels.numeric.floats import (
    bits_of,
    from_single_bits,
    nearest_integer,
    single_bits_of,
)
from entcoder.kernels.numeric.multiples import common_step
from entcoder.kernels.numeric.steps import (
    DECIMALS,
    EXCEPTIONS,
    FLOAT_MULTIPLES,
    MULTIPLES,
    SIGN_LAST,
)

PROBES = 30
_VOTERS = 96  # mostly enough to show a value that one in 30 has
_BEYOND_EXACT = 256  # no bin so far from the centre holds only one value
_SMALLEST = 4
_UNIT_PROBES = 12  # so many multiples of a unit hardly ever have a greater common divisor
_PLACES_CELLS = MAX_PLACES + 2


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
    sizes, mask, least = stack(i64, PROBES), magnitude_mask(precision), 0
    for rank in range(_SMALLEST):
        below, least = least, mask
        for index in range(len(pairs)):
            least = min(least, pairs[index] & mask if pairs[index] & mask > below else mask)
        sizes[rank] = least
    copy(sizes[_SMALLEST:], probes[: PROBES - _SMALLEST])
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
    units, gaps, errors = stack(i64, PROBES), stack(i64, PROBES), stack(i64, PROBES)
    best, fewest = 0, PROBES + 1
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
