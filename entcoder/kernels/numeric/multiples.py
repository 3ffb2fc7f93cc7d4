"""Integers that are a base and a multiple of a step, such as whole seconds in nanoseconds."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import trailing_zeros
from entcoder.compiler.spans import Span, View, i64


@entry
def common_step(values: View[i64]) -> int:
    """The greatest that divides all their differences; 0 if they are equal."""
    step = 0
    for index in range(1, len(values)):
        other = abs(values[index] - values[0])
        while other > 0 and step != 1:
            step, other = other, step % other
    return step


@entry
def to_multiples(values: Span[i64], step: int, base: int) -> None:
    # A multiple of an odd number is divided by multiplying with its inverse modulo 2**64, and
    # anything else then comes out too large. Each round of Newton's doubles the inverse's bits.
    zeros = trailing_zeros(step)
    odd = inverse = step >> zeros
    for _ in range(5):
        inverse *= 2 - odd * inverse
    largest = ((1 << 63) - 1) // step
    for index in range(len(values)):
        offset = values[index] - base
        quotient = (offset >> zeros) * inverse
        values[index] = quotient if -largest <= quotient <= largest else offset // step


@entry
def from_multiples(values: Span[i64], step: int, base: int) -> None:
    for index in range(len(values)):
        values[index] = values[index] * step + base
