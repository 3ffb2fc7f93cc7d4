"""Compressed files as file objects, shaped like `lzma`'s."""

import atexit
import builtins
import errno
import io
import os
import threading
from contextlib import ExitStack, suppress
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias, Unpack, overload
from weakref import WeakKeyDictionary

from entcoder.buffers import Buffer
from entcoder.planning.settings import Options, settings_for
from entcoder.streams.decoder import Reader
from entcoder.streams.incremental import Writer
from entcoder.streams.pool import thread_count
from entcoder.streams.source import Source

if TYPE_CHECKING:
    pass

PathOrFile: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes]
_BinaryMode = Literal["r", "rb", "w", "wb", "x", "xb", "a", "ab"]
_TextMode = Literal["rt", "wt", "xt", "at"]
_BUFFER_SIZE = 1 << 15

_writers: WeakKeyDictionary[io.IOBase, None] = WeakKeyDictionary()  # in the order of opening
if hasattr(os, "register_at_fork"):  # they are the parent's to finish
    os.register_at_fork(after_in_child=_writers.clear)


@atexit.register
def _close_writers() -> None:
    """Finish files that were left open. By the time they are collected, no coding can load."""
    with ExitStack() as last_first:
        for file in list(_writers):
            last_first.callback(file.close)


class EntcFile(io.BufferedIOBase):
    """A binary file that compresses what is written to it, or decompresses what is read.

    `filename` is a path, or a file object, which is left open. `mode` is "r", "w", "x" or "a",
    with or without a "b".
    """

    _file: IO[bytes] | None = None
    _reader: "io.BufferedReader[Reader] | None" = None
    _writer: Writer | None = None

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
        access = mode.removesuffix("b")
        if access not in ("r", "w", "x", "a"):
            raise ValueError(f"mode is {mode!r}; it must be r, w, x or a, with or without b")
        settings = settings_for(method, **options)
        threads = thread_count(threads)
        self.mode = "rb" if access == "r" else "wb"
        self._lock, self._owned = threading.RLock(), ExitStack()
        if isinstance(filename, str | bytes | os.PathLike):
            file: IO[bytes] = builtins.open(filename, access + "b")  # noqa: SIM115
            self._owned.enter_context(file)
        elif hasattr(filename, "read" if access == "r" else "write"):
            file = filename
        else:
            raise TypeError(f"expected a path or a binary file, not {type(filename).__name__}")
        self._file = file
        if access == "r":
            self._reader = io.BufferedReader(
                Reader(Source(file), threads, settings.model), _BUFFER_SIZE
            )
            self._owned.enter_context(self._reader)
        else:
            self._sink = _Sink(file, appends=access == "a", owned=file is not filename)
            self._writer = Writer(self._sink.write, settings, threads)
            _writers[self] = None

    def close(self) -> None:
        """End the stream, unless a write to it has failed."""
        self._close(finish=True)

    def abort(self) -> None:
        """Close without an end record, so that no reader takes the content for complete."""
        self._close(finish=False)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._close(finish=kind is None)

    def _close(self, *, finish: bool) -> None:
        if self._file is None:
            return
        with self._lock, self._owned:
            writer, self._file, self._reader, self._writer = self._writer, None, None, None
            super().close()
            if writer:
                with ExitStack() as on_failure:
                    on_failure.callback(self._sink.take_back)
                    on_failure.callback(writer.abort)
                    if finish and writer.is_open:
                        writer.finish()
                        on_failure.pop_all()

    @property
    def name(self) -> Any:
        return self._open_file().name

    def fileno(self) -> int:
        return self._open_file().fileno()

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
        return self._writer.size if self._writer else self._reading().tell()

    def write(self, data: Buffer) -> int:
        with self._lock:
            if self._writer is None:
                self._open_file()
                raise io.UnsupportedOperation("the file is not open for writing")
            return self._writer.write(data)

    def _open_file(self) -> IO[bytes]:
        if self._file is None:
            raise ValueError("I/O operation on closed file")
        return self._file

    def _reading(self) -> "io.BufferedReader[Reader]":
        if self._reader is None:
            self._open_file()
            raise io.UnsupportedOperation("the file is not open for reading")
        return self._reader


class _Sink:
    """Writes all that it is given, even to a raw file, which may take only part."""

    def __init__(self, file: IO[bytes], *, appends: bool, owned: bool) -> None:
        self._file = file
        follows = appends and hasattr(file, "seekable") and file.seekable()
        self.earlier_size = file.tell() if follows else 0
        self._undoable = follows and owned
        if isinstance(file, io.BufferedWriter) and self._undoable:
            self._file = file.raw
        self._written = 0

    def write(self, data: bytes | memoryview) -> None:
        if not isinstance(self._file, io.RawIOBase):
            self._file.write(data)
            return
        while data:
            if (count := self._file.write(data)) is None:
                raise BlockingIOError(errno.EAGAIN, "the file must not be non-blocking")
            self._written += count
            data = data[count:]

    def take_back(self) -> None:
        """Undo an unfinished append, whose stump would spoil the streams before and after it."""
        if self._undoable:
            with suppress(OSError):
                # The size differs if someone else has appended meanwhile.
                if os.fstat(self._file.fileno()).st_size == self.earlier_size + self._written:
                    self._file.truncate(self.earlier_size)


class _UnderText(EntcFile):
    """`TextIOWrapper` places a byte order mark rightly only in a file that says it can seek."""

    def seekable(self) -> bool:
        return self.writable() or super().seekable()

    def tell(self) -> int:
        return super().tell() + (self._sink.earlier_size if self._writer else 0)


class _TextFile(io.TextIOWrapper):
    buffer: EntcFile

    def seekable(self) -> bool:
        return self.readable() and super().seekable()

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self.buffer.abort()
        self.close()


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

    The options are that class's: `method`, `threads`, `symbols`, `dtype` and `model`.
    """
    if "t" not in mode:
        if (encoding, errors, newline) != (None, None, None):
            raise ValueError("encoding, errors and newline are for text mode, such as 'rt'")
        return EntcFile(filename, mode, **options)
    if "b" in mode:
        raise ValueError(f"mode is {mode!r}; it cannot be both text and binary")
    text = io.text_encoding(encoding), errors, newline
    io.TextIOWrapper(io.BytesIO(), *text)  # refuses wrong arguments while the file is untouched
    file = _TextFile(_UnderText(filename, mode.replace("t", "", 1), **options), *text)
    if file.writable():
        _writers[file] = None
        file.write("")  # any byte order mark, on which a later append will count
    return file
