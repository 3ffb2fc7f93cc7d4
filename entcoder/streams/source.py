"""Reads records and byte ranges from any binary file."""

import errno
import io
import os
import select
import sys
from collections.abc import Callable
from typing import IO

from entcoder.container.reader import Records
from entcoder.container.seek_table import (
    SeekTable,
    seek_table_from_indexes,
    seek_table_from_records,
)
from entcoder.forks import cached_property
from entcoder.streams.sink import descriptor_of

_PAUSE_MILLISECONDS = 20  # longer than a busy writer takes to refill a pipe


def is_seekable(file: IO[bytes]) -> bool:
    try:
        return file.seekable()
    except (AttributeError, OSError):  # even asking fails for a member of a streamed tar
        return False


def _checked(data: bytes | None) -> bytes:
    if data is None:
        raise BlockingIOError(errno.EAGAIN, "the file must not be non-blocking")
    if isinstance(data, str):
        raise io.UnsupportedOperation("the file must be opened in binary mode")
    return data


class Source:
    """Compressed data, from where `file` now stands to its end."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seekable = is_seekable(file)
        self._origin = file.tell() if self.seekable else 0

    @cached_property
    def size(self) -> int:
        here = self._file.tell()
        self._file.seek(0, os.SEEK_END)
        size = self._file.tell() - self._origin
        self._file.seek(here)
        return size

    def take(self, size: int) -> memoryview:
        """The next `size` bytes, even from a file that gives a few at a time."""
        data = self._file.read(size)
        if type(data) is bytes and len(data) in (size, 0):
            return memoryview(data)
        gathered = bytearray()
        while _checked(data):
            gathered += data
            if len(gathered) >= size:
                break
            data = self._file.read(size - len(gathered))
        return memoryview(gathered)

    def read_at(self, position: int, size: int) -> memoryview:
        self._file.seek(self._origin + position)
        return self.take(size)

    def records(self, *, payloads: bool = True) -> Records:
        """From the start. Without `payloads`, blocks are passed over where the file can seek."""
        if self.seekable:
            self._file.seek(self._origin)
            return Records(self.take, None if payloads else self._skip)
        if sys.platform == "win32" or descriptor_of(self._file) is None:  # it cannot be polled
            return Records(self.take)
        pipe = _PolledPipe(self._file, self.take)
        return Records(pipe.take, arrives=pipe.arrives)

    @cached_property
    def seek_table(self) -> SeekTable:
        """Leaves the file where it stood, so that reading in order can go on."""
        here = self._file.tell()
        try:
            indexed = seek_table_from_indexes(self.read_at, self.size)
            return indexed or seek_table_from_records(self.records(payloads=False))
        finally:
            self._file.seek(here)

    def _skip(self, size: int) -> int:
        size = min(size, self._origin + self.size - self._file.tell())
        self._file.seek(size, os.SEEK_CUR)
        return size


class _PolledPipe:
    """Finds out whether some bytes come without a pause, by gathering them as they come."""

    def __init__(self, file: IO[bytes], wait_for: Callable[[int], memoryview]) -> None:
        self._read_some, self._wait_for = getattr(file, "read1", file.read), wait_for
        self._poll, self._is_flowing = select.poll(), True
        self._poll.register(file, select.POLLIN)
        self._parts: list[bytes | memoryview] = []
        self._size = 0

    def arrives(self, size: int) -> bool:
        while self._size < size:
            self._is_flowing = bool(self._poll.poll(_PAUSE_MILLISECONDS * self._is_flowing))
            if not self._is_flowing or not (part := self._read_some(size - self._size)):
                break
            self._parts.append(part)
            self._size += len(part)
        return self._is_flowing

    def take(self, size: int) -> memoryview:
        """`size` is at least what `arrives` was asked for."""
        parts, lacking = self._parts, size - self._size
        self._parts, self._size = [], 0
        if lacking:
            parts.append(self._wait_for(lacking))
        return memoryview(parts[0] if len(parts) == 1 else b"".join(parts))
