"""Writes to any binary file in full, and counts the bytes."""

import errno
import io
import os
from collections.abc import Callable
from functools import partial
from typing import IO, Self


def descriptor_of(file: IO[bytes]) -> int | None:
    """Only of a plain file: the `fileno` of a gzip file, say, is not where its bytes go."""
    raw = getattr(file, "raw", file)
    return raw.fileno() if isinstance(raw, io.FileIO) else None


class Sink:
    """Writes all that it is given, and knows how much has gone out even after an interrupt.

    `write_some` returns the number of bytes that it has taken, as a raw file's `write` does.
    """

    def __init__(
        self,
        write_some: Callable[[memoryview], int | None],
        name: str | None = None,
        before_writing: Callable[[], None] | None = None,
    ) -> None:
        self._write_some, self._name, self._before_writing = write_some, name, before_writing
        self._counts: list[int | None] = [0]

    @classmethod
    def to_descriptor(cls, descriptor: int, name: str | None = None) -> Self:
        """Its errors carry `name`."""
        return cls(partial(os.write, descriptor), name)

    @classmethod
    def to_file(cls, file: IO[bytes]) -> Self:
        if type(file) is io.BytesIO or isinstance(file, io.RawIOBase):
            return cls(file.write)
        if type(file) is io.BufferedWriter:  # its buffer would hold finished blocks back
            return cls(file.raw.write, before_writing=file.flush)
        is_plain = descriptor_of(file) is not None

        def write_all(data: memoryview) -> int:
            file.write(data)
            if is_plain:
                file.flush()
            return len(data)

        return cls(write_all)

    @property
    def size(self) -> int:
        return sum(filter(None, self._counts))

    def write(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        try:
            if self._before_writing:
                self._before_writing()
            while rest:
                self._counts = [self.size]
                self._counts.extend(map(self._write_some, [rest]))  # no interrupt can split this
                if (count := self._counts[-1]) is None:
                    raise BlockingIOError(errno.EAGAIN, "the file must not be non-blocking")
                rest = rest[count:]
        except OSError as error:
            if self._name:
                error.filename = self._name
            raise
