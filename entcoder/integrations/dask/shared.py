"""Files that the client names, and that workers open."""

import errno
import mmap
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import BinaryIO, Self

import numpy as np

from entcoder.aliases import Integers
from entcoder.disk.publishing import Naming, filling
from entcoder.disk.sources import CHANGED, version_of
from entcoder.integrations.dask.cluster import Cluster
from entcoder.symbols import Kind
from entcoder.symbols.blocks import Cutter

#: Offsets in a file: where each of some blocks starts, and where the last one ends.
Cuts = Integers


@dataclass(frozen=True)
class Input:
    """A file as the client saw it. Every task checks that it reads that very content."""

    name: str
    path: str
    size: int
    version: tuple[int, int]

    @classmethod
    def at(cls, name: str) -> Self:
        status = os.stat(name)
        if stat.S_ISDIR(status.st_mode):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), name)
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("workers can read only a regular file, not a pipe or device")
        with open(name, "rb") as file:  # which makes a network file system refresh its status
            status = os.fstat(file.fileno())
            file.seek(max(status.st_size - 1, 0))
            if len(file.read(2)) != min(status.st_size, 1):  # as in /proc
                raise ValueError("its size is changing or not known, so workers cannot share it")
        return cls(name, os.path.realpath(name), status.st_size, version_of(status))

    @contextmanager
    def open(self, offset: int = 0) -> Iterator[BinaryIO]:
        with _seen_by_worker(self.name, self.path), Naming(self.name):
            file = open(self.path, "rb")  # noqa: SIM115
        with file:
            self._check(file)
            file.seek(offset)
            yield file
            self._check(file)

    def _check(self, file: BinaryIO) -> None:
        if version_of(os.fstat(file.fileno())) != self.version:
            raise ValueError(f"{CHANGED}, or is another file on a worker")

    def blocks(self, cuts: Cuts) -> Iterator[memoryview]:
        with self.open(int(cuts[0])) as file:
            for start, end in pairwise(cuts.tolist()):
                if len(block := file.read(end - start)) < end - start:
                    raise ValueError(CHANGED)
                yield memoryview(block)


@dataclass(frozen=True)
class Temporary:
    """An unpublished output. Only the client makes or removes one, so a lost worker leaves none."""

    name: str  # of the output
    path: str
    sync: bool = False

    @contextmanager
    def open(self, offset: int = 0) -> Iterator[BinaryIO]:
        with ExitStack() as held:
            with _seen_by_worker(self.name, os.path.dirname(self.path)):
                file = held.enter_context(filling(self.path, self.name, sync=self.sync))
            file.seek(offset)
            yield file


@contextmanager
def _seen_by_worker(name: str, path: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError) as error:
        raise type(error)(
            error.errno,
            f"a worker cannot use {path} ({error.strerror}); "
            "workers must run as the same user, with the same files at the same paths",
            name,
        ) from None


def cut(cluster: Cluster, source: Input, kind: Kind, block_size: int) -> Cuts:
    """Where the blocks of a file start and end. It must not be empty."""
    return cluster.run(partial(_cuts, source, kind, block_size))


def _cuts(source: Input, kind: Kind, block_size: int) -> Cuts:
    with source.open() as file:
        # The file is mapped and not read, since a boundary depends on few of a block's bytes.
        content = memoryview(mmap.mmap(file.fileno(), source.size, access=mmap.ACCESS_READ))
        return np.cumsum([0, *map(len, Cutter(kind, block_size).cut(content, last=True))])


def by_task(cluster: Cluster, cuts: Cuts, block_size: int) -> list[Cuts]:
    """The blocks, a task's worth at a time."""
    step = max(cluster.task_bytes(int(cuts[-1])) // block_size, 1)
    return [cuts[first : first + step + 1] for first in range(0, len(cuts) - 1, step)]
