"""Turns little-endian numbers into strings that sort by value, and back."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, i64, u8


@entry
def reverse_each(text: Span[u8], starts: View[i64]) -> None:
    for number in range(len(starts) - 1):
        first, last = starts[number], starts[number + 1] - 1
        while first < last:
            text[first], text[last] = text[last], text[first]
            first, last = first + 1, last - 1
