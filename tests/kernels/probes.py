"""Kernels that let Python call what is otherwise only called by other kernels."""

from entcoder.kernels.base import lanes
from entcoder.kernels.base.jit import entry
from entcoder.kernels.base.spans import Span, View, i64, u8, u16
from entcoder.kernels.base.vectors import load, store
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
def expand_words(bits: int, words: View[u16], out: Span[u16]) -> None:
    store(out, 0, lanes.expand_words(bits, words))


@entry
def compress_words(bits: int, source: View[u16], words: Span[u16]) -> None:
    lanes.compress_words(bits, load(source, 0, 16), words)


@entry
def count(data: View[u8], counts: Span[i64]) -> None:
    count_with_bit_sets(data, counts)


@entry
def move(source: View[u8], start: int, target: Span[u8], place: int) -> None:
    """Copy one vector, unchecked."""
    store(target, place, load(source, start, 64))
