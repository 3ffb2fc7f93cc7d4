"""Kernels that let Python call what is otherwise only called by other kernels."""

from entcoder.compiler import lanes
from entcoder.compiler.decorators import entry
from entcoder.compiler.lanes import GROUP
from entcoder.compiler.spans import Span, View, i64, u8, u16, u32
from entcoder.compiler.vectors import load, store
from entcoder.kernels.counting import count_with_bit_sets


@entry
def lookup(table: View[u8], indices: View[u8], size: int, out: Span[u8]) -> None:
    store(out, 0, lanes.lookup(table, load(indices, 0, 64), size))


@entry
def merge(bits: int, zeros: View[u8], ones: View[u8], out: Span[u8]) -> None:
    store(out, 0, lanes.merge(bits, zeros, ones))


@entry
def split(bits: int, source: View[u8], zeros: Span[u8], ones: Span[u8]) -> None:
    lanes.split(bits, source, zeros, ones)


@entry
def pop_words(states: Span[u32], words: View[u16]) -> int:
    return lanes.pop_words(states, words)


@entry
def push_words(flags: View[u32], source: View[u32], words: Span[u16]) -> int:
    lanes.push_words(load(flags, 0, GROUP) != 0, load(source, 0, GROUP), words)
    return GROUP


@entry
def count(data: View[u8], counts: Span[i64]) -> None:
    count_with_bit_sets(data, counts)


@entry
def grows(number: int) -> int:
    """A compiler that took overflow for impossible would always say 1."""
    return int(number + 1 > number)


@entry
def halve_double(number: int) -> int:
    return (number * 2) >> 1


@entry
def move(source: View[u8], start: int, target: Span[u8], place: int) -> None:
    """Copy one vector, unchecked."""
    store(target, place, load(source, start, 64))
