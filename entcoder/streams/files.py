"""Compressed files as file objects, shaped like `lzma`'s."""

import builtins
import io
import os
import threading
from collections.abc import Callable
from functools import partial
from typing import IO, Any, Literal, TypeAlias, Unpack, overload

from entcoder.buffers import Buffer
from entcoder.planning.settings import Options
from entcoder.streams.decoder import Reader
from entcoder.streams.leaving import Leavable, is_failure
from entcoder.streams.options import settings_from
from entcoder.streams.output import Output
from entcoder.streams.pool import thread_count
from entcoder.streams.source import Source

PathOrFile: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes]
_BinaryMode = Literal["r", "rb", "w", "wb", "x", "xb", "a", "ab"]
_TextMode = Literal["rt", "wt", "xt", "at"]
_PATHS = (str, bytes, os.PathLike)
_BUFFER_SIZE = 1 << 15


class EntcFile(Leavable, io.BufferedIOBase):
    """A binary file that compresses what is written to it, or decompresses what is read.

    `filename` is a path, or a file object, which is left open. `mode` is "r", "w", "x" or "a",
    with or without a "b".
    """

    _file: IO[bytes] | None = None
    _owned: IO[bytes] | None = None  # that file, if it is to be closed with this one
    _reader: "io.BufferedReader[Reader] | None" = None
    _output: Output | None = None
    _size_at_fork: int | None = None
    #: Whether the file under it is known to bear being written to from other threads.
    _thread_safe = False

    def __init__(
        self,
        filename: PathOrFile,
        mode: str = "r",
        *,
        method: str | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        # Every argument is checked before a file is opened, and so emptied.
        access = mode.removesuffix("b") if isinstance(mode, str) else None
        if access not in ("r", "w", "x", "a"):
            raise ValueError(f"mode is {mode!r}; it must be r, w, x or a, with or without b")
        settings, threads = settings_from(method, options), thread_count(threads)
        self.mode = "rb" if access == "r" else "wb"
        self._lock = threading.RLock()
        file: IO[bytes]
        if isinstance(filename, _PATHS):
            buffering = -1 if access == "r" else 0
            file = self._owned = builtins.open(filename, f"{access}b", buffering)  # noqa: SIM115
        elif hasattr(filename, "read" if access == "r" else "write"):
            file = filename
        else:
            raise TypeError(f"expected a path or a binary file, not {type(filename).__name__}")
        try:
            if access == "r":
                raw = Reader(Source(file), threads, settings.model)
                self._reader = io.BufferedReader(raw, _BUFFER_SIZE)
            else:
                self._output = Output(
                    file, settings, threads, appends=access == "a", thread_safe=self._thread_safe
                )
                self._watch((self._output, file))
        except BaseException:
            if self._owned is not None:
                self._owned.close()
            raise
        self._file = file

    def __del__(self) -> None:
        if self._file is not None:
            super().__del__()

    def close(self) -> None:
        """End the stream, unless a write to it has failed."""
        self._close(Output.close)

    def abort(self) -> None:
        """Close without an end record, so that no reader takes the content for complete."""
        self._close(Output.abort)

    def _leave(self, error: BaseException | None) -> None:
        if error is None:
            self._close(Output.close)
        elif self._output and self._output.size == self._size_at_fork:
            # A child that has not written to its parent's file leaves that file alone.
            self._close(Output.disown)
        else:
            self._close(partial(Output.abort, error=error) if is_failure(error) else Output.close)

    @property
    def _is_writing(self) -> bool:
        return self._output is not None and self._output.room > 0

    def _before_fork(self) -> None:
        self._flush_if_idle(self)

    def _flush_if_idle(self, top: io.IOBase) -> None:
        """Then either process can carry on with the stream."""
        if self._lock.acquire(blocking=False):
            try:
                if self._is_writing:
                    top.flush()
            finally:
                self._lock.release()

    def _after_fork(self) -> None:
        self._lock = threading.RLock()
        self._size_at_fork = self._output.size if self._output else None

    def _close(self, end: Callable[[Output], None]) -> None:
        if self._file is None:
            return
        with self._lock:
            reader, output = self._reader, self._output
            self._file = self._reader = self._output = None
            try:
                if reader:
                    reader.close()
                elif output:
                    end(output)
            except BaseException as error:
                if output and end is Output.close:
                    output.abort(error)
                raise
            finally:
                self._unwatch()
                super().close()
                if self._owned is not None:
                    self._owned.close()

    @property
    def name(self) -> Any:
        return self._open_file().name

    def fileno(self) -> int:
        """Refused, since whoever reads or writes a descriptor would bypass the compression."""
        self._open_file()
        raise io.UnsupportedOperation("a compressed file has no descriptor for its content")

    def readable(self) -> bool:
        self._open_file()
        return self._reader is not None

    def writable(self) -> bool:
        return not self.readable()

    def seekable(self) -> bool:
        return self.readable() and self._reading().seekable()

    def read(self, size: int | None = -1) -> bytes:
        return (self._reader or self._reading()).read(-1 if size is None or size < 0 else size)

    def read1(self, size: int = -1) -> bytes:
        return self._reading().read1(size)

    def readinto(self, buffer: Buffer) -> int:
        return self._reading().readinto(buffer)  # type: ignore[arg-type]

    def readline(self, size: int | None = -1) -> bytes:
        return (self._reader or self._reading()).readline(size)

    def peek(self, size: int = -1) -> bytes:
        """Some of the next bytes, and at least one before the end, without moving on."""
        return self._reading().peek(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move within the content. Nothing is decoded until the next read."""
        return self._reading().seek(offset, whence)

    def tell(self) -> int:
        return self._output.size if self._output else self._reading().tell()

    def write(self, data: Buffer) -> int:
        output = self._output
        # The lock would take longer than a small write. Python switches threads only at a call,
        # and there is none between finding room and filling it.
        if output and type(data) is bytes and (count := len(data)) < output.room:
            output.room -= count
            return output.gathered.write(data)
        with self._lock:
            if self._output is None:
                self._open_file()
                raise io.UnsupportedOperation("the file is not open for writing")
            return self._output.write(data)

    def flush(self) -> None:
        """Wait until every complete block has been written. A partial block is kept back."""
        if self._output:
            with self._lock:
                if self._output:
                    self._output.flush()
        super().flush()

    def _open_file(self) -> IO[bytes]:
        if self._file is None:
            raise ValueError("I/O operation on closed file")
        return self._file

    def _reading(self) -> "io.BufferedReader[Reader]":
        if self._reader is None:
            self._open_file()
            raise io.UnsupportedOperation("the file is not open for reading")
        return self._reader


class UnderText(EntcFile):
    """`TextIOWrapper` places a byte order mark rightly only in a file that says it can seek."""

    def seekable(self) -> bool:
        return self.writable() or super().seekable()

    def tell(self) -> int:
        return super().tell() + (self._output.earlier_size if self._output else 0)


class _TextFile(Leavable, io.TextIOWrapper):
    buffer: EntcFile

    def seekable(self) -> bool:
        return self.readable() and super().seekable()

    def close(self) -> None:
        self._leave(None)

    def _leave(self, error: BaseException | None) -> None:
        if (buffer := self.buffer) is None:  # it was detached
            return
        try:
            if buffer._is_writing:
                self.flush()
        except BaseException as failure:
            error = failure
            raise
        finally:
            self._unwatch()
            buffer._leave(error)

    def _before_fork(self) -> None:
        if self.buffer is not None:
            self.buffer._flush_if_idle(self)


@overload
def open(filename: PathOrFile, mode: _BinaryMode = "rb", **options: Any) -> EntcFile: ...
@overload
def open(filename: PathOrFile, mode: _TextMode, **options: Any) -> io.TextIOWrapper: ...
@overload
def open(filename: PathOrFile, mode: str, **options: Any) -> EntcFile | io.TextIOWrapper: ...
def open(
    filename: PathOrFile,
    mode: str = "rb",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **options: Any,
) -> EntcFile | io.TextIOWrapper:
    """Open a compressed file: as text if `mode` has a "t", and otherwise as an `EntcFile`.

    The options are that class's: `method` or `level`, `threads`, `symbols`, `dtype` and `model`.
    """
    if not isinstance(mode, str) or "t" not in mode:
        if (encoding, errors, newline) != (None, None, None):
            raise ValueError("encoding, errors and newline are for text mode, such as 'rt'")
        return EntcFile(filename, mode, **options)
    if "b" in mode:
        raise ValueError(f"mode is {mode!r}; it cannot be both text and binary")
    text = io.text_encoding(encoding), errors, newline
    io.TextIOWrapper(io.BytesIO(), *text)  # refuses wrong arguments while the file is untouched
    buffer = UnderText(filename, mode.replace("t", "", 1), **options)
    # Text that the wrapper held back would be dropped if the `write` that hands it on were stopped.
    file = _TextFile(buffer, *text, write_through=True)
    if file.writable():
        file._watch(buffer)
        file.write("")  # any byte order mark, on which a later append will count
    return file
