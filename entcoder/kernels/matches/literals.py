"""Picks out the bytes that no match covers."""

from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, copy, u8, u32
from entcoder.compiler.vectors import load, store
from entcoder.kernels.matches.copying import copy_run


@entry
def gather_literals(data: View[u8], runs: View[u32], lengths: View[u32], out: Span[u8]) -> int:
    """Returns how many there are."""
    at = size = 0
    for index in range(len(runs)):
        run = runs[index]
        if run <= 16 and size + 16 <= len(out) and at + 16 <= len(data):
            store(out, size, load(data, at, 16))
        else:
            copy_run(out[size:], data[at:], run)
        at, size = at + run + lengths[index], size + run
    copy(out[size:], data[at:])
    return size + len(data) - at
