"""Reads any ranges of a compressed file, and decodes only the blocks that hold them."""

import threading
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from entcoder.container.blocks import content_of, decode_block
from entcoder.container.records import Record
from entcoder.streams.pool import in_order
from entcoder.streams.source import Source

if TYPE_CHECKING:
    from entcoder.models import Model

#: An offset, and the memory that is to hold the bytes from there on.
_Target = tuple[int, memoryview]


class RandomAccess:
    """Any number of threads may read at once."""

    def __init__(self, source: Source, model: "Model | None", threads: int) -> None:
        self._source, self._model, self._threads = source, model, threads
        self._table, self._lock = source.seek_table, threading.Lock()
        if self._table.error:
            raise self._table.error
        self.size = self._table.size
        #: The latest blocks that were wanted in part, since neighbouring tensors share them.
        self._recent = deque[_Target](maxlen=2)

    def read(self, size: int) -> bytearray:
        """The first `size` bytes."""
        data = bytearray(size)
        self.fill([(0, memoryview(data))])
        return data

    def fill(self, targets: list[_Target]) -> None:
        """The targets must be in order, and must not overlap."""
        with self._lock:
            for block in in_order(self._decode, self._jobs(targets), self._threads):
                if block:
                    self._recent.append(block)

    def _jobs(self, targets: list[_Target]) -> Iterator[tuple[Record, int, list[_Target]]]:
        """Each block that must be decoded, its offset, and the parts of targets that it holds."""
        waiting = deque(target for target in targets if target[1])
        while waiting:
            number, start = self._table.locate(waiting[0][0])
            if content := dict(self._recent).get(start):
                _copy(content, start, _take(waiting, start + len(content)))
            else:
                record = next(self._table.records(self._source.read_at, number))
                yield record, start, _take(waiting, start + record.header.size)

    def _decode(self, job: tuple[Record, int, list[_Target]]) -> _Target | None:
        """Fill the targets. Returns the block, unless one target took all of it."""
        record, start, targets = job
        if len(targets[0][1]) == record.header.size:
            decode_block(record, targets[0][1], self._model)
            return None
        content = content_of(record, self._model)
        _copy(content, start, targets)
        return start, content


def _take(waiting: deque[_Target], end: int) -> list[_Target]:
    """Remove what lies before `end`, and cut a target that runs past it."""
    taken = []
    while waiting and waiting[0][0] < end:
        offset, memory = waiting.popleft()
        taken.append((offset, memory[: end - offset]))
        if later := memory[end - offset :]:
            waiting.appendleft((end, later))
    return taken


def _copy(content: memoryview, start: int, targets: list[_Target]) -> None:
    for offset, memory in targets:
        memory[:] = content[offset - start :][: len(memory)]
