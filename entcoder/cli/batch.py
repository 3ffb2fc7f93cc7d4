"""One run of a file command: its inputs, and how it speaks of them."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, BinaryIO

from entcoder.cli.inputs import complain, files_under, for_each, name_of, open_input, warn
from entcoder.cli.progress import progress
from entcoder.cli.usage import piped_input
from entcoder.container.records import SUFFIX
from entcoder.disk.descriptors import STDOUT
from entcoder.disk.publishing import Naming
from entcoder.display.text import json_line
from entcoder.forks import cached_property
from entcoder.progress import watching

_SMALL = 1 << 16  # bytes, below which a file is not worth the thread that watches it


@dataclass(kw_only=True, eq=False, repr=False)
class Batch:
    """The flags that the file commands share."""

    #: Whether the inputs are compressed.
    reads_entc: bool
    files: tuple[str, ...]
    recursive: bool
    quiet: bool
    verbose: bool
    as_json: bool

    def __post_init__(self) -> None:
        # Folders are listed before any work starts, so that no output is taken for an input.
        self.paths: list[str] = []
        self._unreadable: list[OSError] = []
        for path in self.files or [piped_input()]:
            if self.recursive and path != "-" and os.path.isdir(path):
                self._add_folder(path)
            else:
                self.paths.append(path)
        self.stdout_has_data = False

    def _add_folder(self, folder: str) -> None:
        listing = list(files_under(folder, self._wants))
        self.paths += [found for found in listing if isinstance(found, str)]
        self._unreadable += [found for found in listing if isinstance(found, OSError)]
        if not listing:
            self._warn(folder, f"has no {SUFFIX if self.reads_entc else 'uncompressed'} files")

    def _warn(self, path: str, message: str) -> None:
        if not self.quiet:
            warn(path, message)

    def _wants(self, name: str) -> bool:
        return name.endswith(SUFFIX) == self.reads_entc

    def run(self, work: Callable[[str], object]) -> None:
        for error in self._unreadable:
            complain(error, "")
        for_each(self.paths, work)
        if self._unreadable:
            raise SystemExit(1)

    def open(self, path: str) -> AbstractContextManager[BinaryIO]:
        try:
            opened = open_input(path)
        except IsADirectoryError:
            raise ValueError("is a folder; use -r to take the files in it") from None
        return _unless_terminal(opened) if self.reads_entc else opened

    @cached_property
    def reports(self) -> bool:
        return self.as_json or (not self.quiet and (self.verbose or not self.stdout_has_data))

    def report(self, fields: Callable[[], Mapping[str, Any]], text: Callable[[], str]) -> None:
        if self.reports and (file := sys.stderr if self.stdout_has_data else sys.stdout):
            with Naming(STDOUT):
                file.write(f"{json_line(fields()) if self.as_json else text()}\n")
                file.flush()

    def progress(
        self, path: str, file: BinaryIO, total: Callable[[], int | None], done: Callable[[], int]
    ) -> AbstractContextManager[None]:
        """A bar over the bytes of content. `total` is not called unless one could be shown."""
        if not self._shows_progress or (regular_size(file) or _SMALL) < _SMALL:
            return nullcontext()
        return _bar(name_of(path), total(), done)

    @cached_property
    def _shows_progress(self) -> bool:
        return not self.quiet and os.isatty(2) and not (self.stdout_has_data and os.isatty(1))


@contextmanager
def _bar(label: str, total: int | None, done: Callable[[], int]) -> Iterator[None]:
    with watching() as run, progress(label, total, lambda: done() + run.bytes_under_way):
        yield


@contextmanager
def _unless_terminal(opened: AbstractContextManager[BinaryIO]) -> Iterator[BinaryIO]:
    with opened as file:
        if file.isatty():
            raise ValueError("compressed data is not read from a terminal")
        yield file


def regular_size(file: BinaryIO) -> int | None:
    status = os.fstat(file.fileno())
    return status.st_size if stat.S_ISREG(status.st_mode) else None
