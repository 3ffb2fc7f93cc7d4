"""Opens inputs, and turns whatever goes wrong with one into a line and an exit status."""

import errno
import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, BinaryIO

import click

from entcoder.disk.descriptors import prepare_stream
from entcoder.disk.publishing import is_temporary
from entcoder.display.text import printable
from entcoder.errors import EntcoderError

if TYPE_CHECKING:
    from entcoder.models import Model

FAILURES = (EntcoderError, MemoryError, ModuleNotFoundError, OSError, ValueError)
_BUFFER_SIZE = 1 << 13


def name_of(path: str) -> str:
    return "(stdin)" if path == "-" else printable(path)


def open_input(path: str) -> AbstractContextManager[BinaryIO]:
    if path != "-":
        return open(path, "rb", _BUFFER_SIZE)
    if sys.stdin is None:
        raise OSError(errno.EBADF, "is closed")
    prepare_stream(0)
    if sys.platform == "win32" and not stat.S_ISREG(os.fstat(0).st_mode):
        return io.BufferedReader(_Pipe(0, closefd=False))
    return nullcontext(sys.stdin.buffer)


class _Pipe(io.FileIO):
    def seekable(self) -> bool:
        return False  # Windows accepts a seek on a pipe, and ignores it


def pieces(file: BinaryIO, size: int = 1 << 20) -> Iterator[memoryview]:
    while piece := file.read(size):
        yield memoryview(piece)


def files_under(folder: str, wanted: Callable[[str], bool]) -> Iterator[str | OSError]:
    """The regular files, in order of name. Links are not followed, and so cannot loop."""
    folders = [folder]
    while folders:
        try:
            with os.scandir(folders.pop()) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            folders += [
                entry.path for entry in entries[::-1] if entry.is_dir(follow_symlinks=False)
            ]
            for entry in entries:
                if (
                    entry.is_file(follow_symlinks=False)
                    and wanted(entry.name)
                    and not is_temporary(entry.name)
                ):
                    yield entry.path
        except OSError as error:
            yield error


def load_model(path: str | None) -> "Model | None":
    if path is None:
        return None
    from entcoder.models import Model

    try:
        return Model.load(path)
    except FAILURES as error:
        complain(error, path)
        raise SystemExit(1) from None


def cause_of(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    return getattr(error, "strerror", None) or str(error)


def complain(error: BaseException, path: str) -> None:
    named = getattr(error, "filename", None)
    warn(named if isinstance(named, str) else path, cause_of(error))


def warn(path: str, message: str) -> None:
    click.echo(f"entcoder: {name_of(path)}: {printable(message)}", err=True)


def for_each(paths: Iterable[str], work: Callable[[str], object]) -> None:
    """Carry on past a failure, and exit with 1 at the end if there was any."""
    failed = False
    for path in paths:
        try:
            work(path)
        except BrokenPipeError:  # no one is listening any more, so the whole run ends
            raise
        except FAILURES as error:
            complain(error, path)
            failed = True
    if failed:
        raise SystemExit(1)
