"""What decimals and multiples get wrong: the gaps between such values, and each one's error."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, copy, i64
from entcoder.kernels.numeric.decimals import from_units, to_units
from entcoder.kernels.numeric.multiples import from_multiples, to_multiples
from entcoder.kernels.numeric.steps import MULTIPLES


@entry
def divide(values: Span[i64], tag: int, a: int, b: int, gaps: Span[i64], errors: Span[i64]) -> int:
    """Turn the values into units or multiples. Returns the number of corrections.

    `gaps` and `errors` are as long as the column: they first hold it as restored and as it was.
    """
    restored, count, last = gaps[: len(values)], 0, -1
    copy(errors, values)
    if tag == MULTIPLES:
        to_multiples(values, a, b)
    else:
        to_units(values, tag, a, b)
    copy(restored, values)
    multiply(restored, tag, a, b, gaps[:0], errors[:0])
    for first in range(0, len(values), 64):
        stop, wrong = min(first + 64, len(values)), 0
        for index in range(first, stop):
            wrong |= errors[index] ^ restored[index]
        for index in range(first, stop if wrong else first):
            error = errors[index] - restored[index]
            gaps[count], errors[count] = index - last - 1, error
            count, last = count + (error != 0), index if error else last
    return count


@entry
def multiply(
    values: Span[i64], tag: int, a: int, b: int, gaps: View[i64], errors: View[i64]
) -> int:
    """Undo `divide`. Returns whether the corrections fit the column."""
    if tag == MULTIPLES:
        from_multiples(values, a, b)
    else:
        from_units(values, tag, a, b)
    for index in range(min(len(gaps), len(errors))):
        if not 0 <= gaps[index] < len(values):
            return 0
        values[gaps[index]] += errors[index]
        values = values[gaps[index] + 1 :]
    return int(len(gaps) == len(errors))
