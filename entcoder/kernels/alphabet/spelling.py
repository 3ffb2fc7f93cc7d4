"""Writes a symbol's bytes."""

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, View, copy, u8
from entcoder.compiler.vectors import load, store


@inline
def spell(text: View[u8], start: int, size: int, out: Span[u8], written: int) -> bool:
    """Copy `size` bytes, if they fit. Bytes after them in `out` may change."""
    if size <= 16 and start + 16 <= len(text) and written + 16 <= len(out):
        store(out, written, load(text, start, 16))
    elif written + size <= len(out):
        copy(out[written:], text[start : start + size])
    else:
        return False
    return True
