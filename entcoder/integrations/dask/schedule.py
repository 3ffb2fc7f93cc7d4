"""Takes files in turn. Small ones are done ahead in batches, and large ones when their turn comes.

Workers only ever fill temporary files. The caller publishes each in its turn, so a task can be
repeated, and a file's outcome does not depend on its batch.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import BinaryIO, Generic, NamedTuple, Self, TypeVar

from entcoder.disk.publishing import is_special, reserved_temporary
from entcoder.disk.sources import CHANGED
from entcoder.integrations.dask.cluster import FILE_FAILURES, Cluster
from entcoder.integrations.dask.jobs import FileJob
from entcoder.integrations.dask.shared import Input, Temporary

Result = TypeVar("Result")
_MOST_FILES_A_TASK = 64


class File(NamedTuple):
    name: str
    #: None if the job writes nothing, and empty if the file has no output name.
    target: str | None = None


class _Small(NamedTuple):
    number: int
    source: Input
    temporary: Temporary | None


class Turn(NamedTuple, Generic[Result]):
    #: The temporary file to publish, if the job was done ahead.
    temporary: str | None
    #: Gives the job's result. It takes the file being published, if the job writes one.
    finish: Callable[[BinaryIO | None], Result]


class Schedule(Generic[Result]):
    def __init__(
        self,
        cluster: Cluster,
        job: FileJob[Result],
        files: Sequence[File],
        *,
        force: bool = False,
        sync: bool = False,
    ) -> None:
        """With `force`, targets may exist. With `sync`, workers sync what they write."""
        self._cluster, self._job, self._files = cluster, job, files
        self._force, self._sync = force, sync or force
        self._task_bytes = cluster.task_bytes(sum(map(_size, files)))
        self._temporaries: dict[int, ExitStack] = {}
        self._outcomes = (
            each
            for batch in cluster.map(partial(_do_batch, job), self._batches())
            for each in batch
        )
        self._ready: tuple[_Small, Result | Exception] | None = None
        self._number = -1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._outcomes.close()
        for held in self._temporaries.values():
            held.close()

    @contextmanager
    def next_turn(self) -> Iterator[Turn[Result]]:
        self._number += 1
        name, target = file = self._files[self._number]
        turn = Turn(None, partial(self._do_now, file))
        self._ready = self._ready or next(self._outcomes, None)
        if self._ready and self._ready[0].number == self._number:
            (small, outcome), self._ready = self._ready, None
            turn = Turn(
                small.temporary.path if small.temporary else None, lambda _: _accept(small, outcome)
            )
        with self._temporaries.pop(self._number, ExitStack()):
            # The caller is about to open them, which for a pipe could wait for ever.
            if is_special(name) or (target and is_special(target)):
                raise ValueError("workers can use only regular files, not a pipe or device")
            yield turn

    def _do_now(self, file: File, sink: BinaryIO | None) -> Result:
        name, target = file
        temporary = (
            Temporary(target, os.path.realpath(sink.name), self._sync) if target and sink else None
        )
        return self._job(self._cluster, Input.at(name), temporary)

    def _batches(self) -> Iterator[list[_Small]]:
        batch, weight = [], 0
        for number in range(len(self._files)):
            if small := self._prepare(number):
                batch.append(small)
                weight += max(small.source.size, self._task_bytes // _MOST_FILES_A_TASK)
            if weight >= self._task_bytes:
                yield batch
                batch, weight = [], 0
        if batch:
            yield batch

    def _prepare(self, number: int) -> _Small | None:
        """The file as a task, or None if it is large or faulty, and so must wait for its turn."""
        name, target = self._files[number]
        with suppress(OSError, ValueError):
            source = Input.at(name)
            if source.size > max(self._task_bytes, self._job.indivisible):
                return None
            if target is None:
                return _Small(number, source, None)
            if target and not is_special(target) and (self._force or not os.path.lexists(target)):
                self._temporaries[number] = held = ExitStack()
                temporary = os.path.realpath(held.enter_context(reserved_temporary(target)))
                return _Small(number, source, Temporary(target, temporary, self._sync))
        return None


def _accept(small: _Small, outcome: Result | Exception) -> Result:
    """The result of a job that was done ahead, unless the file has changed since."""
    if isinstance(outcome, Exception):
        raise outcome
    if Input.at(small.source.name) != small.source:
        raise ValueError(CHANGED)
    return outcome


def _size(file: File) -> int:
    with suppress(OSError, ValueError):
        return os.path.getsize(file.name)
    return 0


def _do_batch(job: FileJob[Result], batch: list[_Small]) -> list[tuple[_Small, Result | Exception]]:
    outcomes: list[tuple[_Small, Result | Exception]] = []
    for small in batch:
        try:
            outcomes.append((small, job(None, small.source, small.temporary)))
        except FILE_FAILURES as error:
            outcomes.append((small, error.with_traceback(None)))
    return outcomes
