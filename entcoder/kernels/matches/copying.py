"""Carries sequences out. Where there is room, a copy goes in whole vectors and may run over."""

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, View, copy, u8
from entcoder.compiler.vectors import load, store


@inline
def copy_run(target: Span[u8], source: View[u8], size: int) -> None:
    if size <= 32 <= min(len(target), len(source)):
        store(target, 0, load(source, 0, 32))
    else:
        copy(target, source[:size])


@inline
def copy_match(out: Span[u8], at: int, length: int, distance: int) -> None:
    """A match may overlap its source. Each step then doubles the stretch that it can copy from."""
    source, end = at - distance, at + length
    if end + 64 <= len(out):
        copy_overlapping(out, at, length, distance)
        return
    while at < end:
        step = min(at - source, end - at)
        copy(out[at:], out[source : source + step])
        at += step


@inline
def copy_overlapping(out: Span[u8], at: int, length: int, distance: int) -> None:
    """The same, where 63 bytes too many may be written."""
    source, end = at - distance, at + length
    while at - source < 32 and at < end:
        store(out, at, load(out, source, 32))
        at += at - source
    copy_forwards(out[at:], out[source:], 0, end - at)


@inline
def copy_forwards(target: Span[u8], source: View[u8], start: int, stop: int) -> None:
    """For a source that is at least 32 bytes before the target. May write 63 bytes too many."""
    while start < stop:
        store(target, start, load(source, start, 32))
        store(target, start + 32, load(source, start + 32, 32))
        start += 64
