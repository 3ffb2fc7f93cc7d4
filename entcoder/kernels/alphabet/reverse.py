"""Turns little-endian numbers into strings that sort by value, and back."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, u8


@entry
def reverse_each(text: Span[u8], sizes: View[u8]) -> None:
    end = 0
    for number in range(len(sizes)):
        first, end = end, end + sizes[number]
        last = end - 1
        while first < last:
            text[first], text[last] = text[last], text[first]
            first, last = first + 1, last - 1
