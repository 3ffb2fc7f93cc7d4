"""Finds the zeros that a file system need not store."""

from collections.abc import Iterator

_PAGE = 4096
_ZEROS = bytes(_PAGE)


def holes(data: memoryview, offset: int) -> Iterator[range]:
    """The runs of whole pages of zeros in `data`, if it were written at `offset` in a file."""
    first = -offset % _PAGE
    hole = range(0)
    # A page's first byte rules out most pages.
    for start, byte in zip(range(first, len(data), _PAGE), bytes(data[first::_PAGE]), strict=True):
        if not byte and start + _PAGE <= len(data) and _ZEROS.startswith(data[start:][:_PAGE]):
            if hole and hole.stop < start:
                yield hole
            hole = range(hole.start if hole.stop == start else start, start + _PAGE)
    if hole:
        yield hole
