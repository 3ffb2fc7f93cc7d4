"""Frames blocks as a stream."""

from entcoder.container.blocks import Summary, summarize
from entcoder.container.records import (
    ARRAY_HEADER,
    END,
    END_MARKER,
    HEADER_SIZE,
    INDEX,
    INDEX_ENTRY,
    STREAM_HEADER,
    seal,
)

_NOTHING = memoryview(b"")


class Framer:
    """Gives the bytes that go before each payload, and after the last."""

    def __init__(self) -> None:
        self._opening = STREAM_HEADER
        self._offset = self._stream = self._link = self._last_length = 0
        self._index = bytearray()

    @property
    def next_size(self) -> int:
        """Of what `frame` will give next."""
        return len(self._opening) + HEADER_SIZE

    def copy(self) -> "Framer":
        """The two share an index, so only the one that frames last can `finish`."""
        twin = Framer()
        vars(twin).update(vars(self))
        return twin

    def frame(self, block: Summary) -> bytes:
        type_, size, payload_size, content, payload_hash = block
        opening, self._opening = self._opening, b""
        if opening:
            self._stream = content  # not random, so that equal input gives equal output
        header, self._link = seal(
            type_, size, payload_size, self._offset, self._stream, self._link, content, payload_hash
        )
        self._offset += size
        self._last_length = HEADER_SIZE + payload_size
        self._index += INDEX_ENTRY.pack(size, payload_size, self._link)
        return opening + header

    def note(self, type_: int, payload: bytes) -> bytes:
        """A whole record that has no content."""
        return self.frame(summarize(type_, _NOTHING, memoryview(payload))) + payload

    def finish(self, array_header: bytes = b"") -> bytes:
        ending = self.note(ARRAY_HEADER, array_header) if array_header else b""
        if len(self._index) > INDEX_ENTRY.size:
            ending += self.note(INDEX, bytes(self._index))
        return self._opening + ending + END.pack(END_MARKER, self._last_length, self._link)


def most_framing(blocks: int) -> int:
    """An upper bound on the bytes that are not payload in a stream of so many blocks."""
    return len(STREAM_HEADER) + (blocks + 1) * (HEADER_SIZE + INDEX_ENTRY.size) + END.size
