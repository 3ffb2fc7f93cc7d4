"""Moves a float's sign to its lowest bit, so that both signs share the bins of their exponent."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.integers import shift_right
from entcoder.compiler.spans import Span, i64


@entry
def sign_last(values: Span[i64], width: int) -> None:
    spare = 64 - 8 * width
    for index in range(len(values)):
        values[index] = shift_right(values[index] << (spare + 1), spare) | (values[index] < 0)


@entry
def sign_first(values: Span[i64], width: int) -> None:
    for index in range(len(values)):
        low = values[index] & shift_right(-1, 64 - 8 * width)
        values[index] = shift_right(low, 1) | -((low & 1) << (8 * width - 1))
