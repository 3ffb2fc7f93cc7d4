"""Cuts a stream into blocks that end with a whole symbol."""

from collections.abc import Iterable, Iterator

from entcoder.symbols import Kind, Tally


class Cutter:
    """Takes a stream in any pieces. Its blocks depend only on the bytes, never on the pieces."""

    def __init__(self, kind: Kind, block_size: int) -> None:
        self._kind, self._block_size = kind, block_size
        self._held = bytearray()

    def cut(self, data: memoryview, *, last: bool = False) -> Iterator[memoryview]:
        """The blocks that `data` completes. They may be views of it."""
        size = self._block_size
        while len(self._held) + len(data) >= size:
            held = len(self._held)
            if held:
                self._held += data[: size - held]
            block = memoryview(self._held) if held else data[:size]
            end = self._kind.boundary(block)
            self._held, data = bytearray(block[end:held]), data[max(end - held, 0) :]
            yield block[:end]
        if self._held or not last:
            self._held += data
            if not last:
                return
            data, self._held = memoryview(self._held), bytearray()
        if data:
            yield data


def whole_symbols(pieces: Iterable[memoryview], kind: Kind) -> Iterator[memoryview]:
    """The same bytes in blocks that split no symbol."""
    cutter = Cutter(kind, 1 << 20)
    for piece in pieces:
        yield from cutter.cut(piece)
    yield from cutter.cut(memoryview(b""), last=True)


def tally(pieces: Iterable[memoryview], kind: Kind) -> tuple[Tally, int]:
    """The symbol counts of a stream, and its size in bytes."""
    seen, size = kind.count(memoryview(b"")), 0
    for block in whole_symbols(pieces, kind):
        seen.add(kind.count(block))
        size += len(block)
    return seen, size
