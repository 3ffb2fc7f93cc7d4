"""A binary file as an encoder wants to see it."""

import errno
import os
from collections.abc import Callable
from functools import partial
from typing import Self


class Sink:
    """Writes all that it is given, and knows how much has gone out even after an interrupt.

    `write_some` returns the number of bytes that it has taken, as a raw file's `write` does.
    """

    def __init__(
        self, write_some: Callable[[memoryview], int | None], name: str | None = None
    ) -> None:
        self._write_some, self._name = write_some, name
        self._counts: list[int | None] = [0]

    @classmethod
    def to_descriptor(cls, descriptor: int, name: str | None = None) -> Self:
        """Its errors carry `name`."""
        return cls(partial(os.write, descriptor), name)

    @property
    def size(self) -> int:
        return sum(filter(None, self._counts))

    def write(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        try:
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
