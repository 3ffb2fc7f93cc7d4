"""Adds a stream to the end of a file that other processes may be appending to as well.

The stream is gathered first, and then added whole under a lock. So streams never interleave, an
appender that stays open holds up no other, and one that fails or is killed leaves the file alone.
"""

import io
import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import IO, cast

from entcoder.container.seek_table import seek_table_from_indexes
from entcoder.errors import DamagedError
from entcoder.streams.sink import Sink, descriptor_of
from entcoder.streams.source import Source, is_seekable

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_MOST_IN_MEMORY = 1 << 15
# Each appender checks the end that it finds. Checking every stream would take quadratic time.
_STREAMS_CHECKED = 8
#: The thread, device and inode of each lock that this process holds or waits for.
_locks: set[tuple[int, int, int]] = set()


class Append:
    """One stream on its way to the end of `file`.

    A long one waits in a file beside it, where `recover` finds it if the process is killed.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._descriptor = file, descriptor_of(file)
        name = getattr(file, "name", None)
        is_local = self._descriptor is not None and isinstance(name, str | bytes | os.PathLike)
        self._path = os.path.abspath(os.fsdecode(cast(str, name))) if is_local else None
        self._spool: IO[bytes] = io.BytesIO()
        self._spool_path: str | None = None
        self._checked_size = 0
        self.earlier_size = self._under_lock(self._check_end)

    def write(self, data: memoryview) -> int:
        if not self._spool_path and self._spool.tell() + len(data) > _MOST_IN_MEMORY:
            self._spill()
        count = self._spool.write(data)
        self._spool.flush()
        return count

    def commit(self) -> None:
        """If this fails the file is as it was, and the stream is kept."""
        try:
            self._under_lock(self._add)
        except BaseException as error:
            self.keep(error)
            raise
        self.discard()

    def keep(self, error: BaseException | None) -> None:
        """Leave the stream in its own file, and say so in the error."""
        with suppress(OSError):
            if not self._spool.closed and self._spool.seek(0, os.SEEK_END):
                if not self._spool_path:
                    self._spill()
                if error is not None:
                    error.add_note(f"what was to be appended is kept in {self._spool_path}")
                self._spool_path = None
        self.discard()

    def discard(self) -> None:
        self.close()
        if self._spool_path:
            with suppress(OSError):
                os.unlink(self._spool_path)

    def close(self) -> None:
        with suppress(OSError):
            self._spool.close()

    def _spill(self) -> None:
        folder, name = os.path.split(self._path or "entcoder")
        try:
            descriptor, path = tempfile.mkstemp(".part", f"{name}.", folder or None)
        except OSError:  # the right to append to a file is no right to add to its folder
            descriptor, path = tempfile.mkstemp(".part", "entcoder.")
        held = cast(io.BytesIO, self._spool).getvalue()
        self._spool, self._spool_path = open(descriptor, "w+b"), path  # noqa: SIM115
        self._spool.write(held)
        self._spool.flush()

    def _add(self) -> int:
        start, sink = self._check_end(), Sink.to_file(self._file)
        try:
            self._spool.seek(0)
            shutil.copyfileobj(self._spool, sink)
        except BaseException:
            # The size differs if a program that takes no lock has appended meanwhile.
            with suppress(OSError):
                if is_seekable(self._file) and self._size() == start + sink.size:
                    self._file.truncate(start)
            raise
        return sink.size

    def _size(self) -> int:
        if is_seekable(self._file):
            self._file.seek(0, os.SEEK_END)
            return self._file.tell()
        return 0

    def _check_end(self) -> int:
        """Refuse a file at whose end no reader would arrive. Returns its size."""
        size = self._size()
        if size != self._checked_size:
            with self._for_reading() as file:
                if file and size and not self._is_whole(file, size):
                    raise DamagedError(
                        f"{self._path or 'the file'} does not end with a whole .entc stream, so "
                        "nothing appended to it could be read; save its content with "
                        "`entcoder recover`, and compress that to a new file"
                    )
            self._checked_size = self._size()
        return size

    @staticmethod
    def _is_whole(file: IO[bytes], size: int) -> bool:
        file.seek(0)
        return seek_table_from_indexes(Source(file).read_at, size, _STREAMS_CHECKED) is not None

    def _for_reading(self) -> AbstractContextManager[IO[bytes] | None]:
        """None where the file cannot be read, and so cannot be checked."""
        with suppress(OSError, ValueError, AttributeError):
            if not self._path or self._descriptor is None:
                self._file.read(0)  # some of fsspec's files are wrong about being `readable`
                return nullcontext(self._file)
            if os.path.samestat(os.stat(self._path), os.fstat(self._descriptor)):
                return open(self._path, "rb")
        return nullcontext()

    def _under_lock(self, work: Callable[[], int]) -> int:
        """Not a context manager, since an interrupt could make one skip its exit."""
        if self._descriptor is None:
            return work()
        status = os.fstat(self._descriptor)
        key = threading.get_ident(), status.st_dev, status.st_ino
        if key in _locks:  # as in a signal handler, which would wait for ever
            raise RuntimeError("this thread is already in the middle of appending to the file")
        try:
            _locks.add(key)
            _set_lock(self._descriptor, locked=True)
            return work()
        finally:
            _locks.discard(key)
            _set_lock(self._descriptor, locked=False)


def is_appendable(file: IO[bytes]) -> bool:
    """A pipe or device has no end to add to, and is written as it is in any other mode."""
    descriptor = descriptor_of(file)
    return descriptor is None or stat.S_ISREG(os.fstat(descriptor).st_mode)


def _set_lock(descriptor: int, *, locked: bool) -> None:
    with suppress(OSError):  # some network file systems have no locks
        if sys.platform == "win32":
            # Windows keeps readers out of what is locked, so it is a byte beyond any content.
            os.lseek(descriptor, 1 << 40, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_LOCK if locked else msvcrt.LK_UNLCK, 1)
        else:
            fcntl.flock(descriptor, fcntl.LOCK_EX if locked else fcntl.LOCK_UN)
