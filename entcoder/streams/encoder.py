"""The incremental core of every way to compress."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import BinaryIO, NamedTuple

from entcoder.codings import Account, Job
from entcoder.container.blocks import CODING_NAMES, Summary, summarize
from entcoder.container.records import ARRAY_HEADER
from entcoder.container.writer import Framer
from entcoder.planning.jobs import planner, run
from entcoder.planning.settings import Settings
from entcoder.streams.ledger import Ledger, full_account
from entcoder.streams.pool import Pipeline
from entcoder.symbols.blocks import Cutter

_NOTHING = memoryview(b"")


class Packed(NamedTuple):
    summary: Summary
    payload: memoryview
    account: Account | None


def pack(settings: Settings, accounted: bool, job: Job) -> Packed:
    """All the work on a block, done while it is in the cache."""
    block, coded = job[0], run(job, settings)
    account = full_account(block, coded, settings) if accounted else None
    return Packed(summarize(coded.coding, block, coded.payload), coded.payload, account)


class Encoder:
    """Writes one stream to `sink`, which must take all that it is given.

    Data must not change until the stream is finished, unless it is written as `borrowed`.
    Without `finish` there is no end record.
    """

    def __init__(
        self,
        sink: Callable[[bytes | memoryview], object],
        settings: Settings,
        threads: int | None = None,
        ledger: Ledger | None = None,
    ) -> None:
        self._sink, self._settings, self._ledger = sink, settings, ledger
        self._cutter = Cutter(settings.kind, settings.block_size)
        self._pipeline = Pipeline(partial(pack, settings, ledger is not None), threads)
        self._plan, self._framer = planner(settings), Framer()
        self.input_bytes = self.output_bytes = 0  # of the blocks that the sink has had

    def write(self, data: memoryview, *, last: bool = False, borrowed: bool = False) -> None:
        for piece in self._cutter.cut(data, last=last):
            if borrowed and piece.obj is data.obj:
                piece = memoryview(bytes(piece))
            for job in self._plan(piece):
                alone = last and len(job[0]) == len(data)
                self._emit(self._pipeline.push(job, last=alone))

    def finish(self, data: memoryview = _NOTHING, array_header: bytes | None = None) -> None:
        self.write(data, last=True)
        self._emit(self._pipeline.drain())
        ending = self._framer.note(ARRAY_HEADER, array_header) if array_header else b""
        ending += self._framer.finish()
        self._sink(ending)
        self.output_bytes += len(ending)

    def finish_with(self, file: BinaryIO) -> None:
        """Take the rest of a buffered file. Whole blocks pass through without being copied."""
        size = self._settings.block_size
        while len(piece := file.read(size)) == size:
            self.write(memoryview(piece))
        self.finish(memoryview(piece))

    def cancel(self) -> None:
        """Drop the blocks that are still to be coded."""
        self._pipeline.cancel()

    def _emit(self, blocks: Iterable[Packed]) -> None:
        for summary, payload, account in blocks:
            framing = self._framer.frame(summary)
            self._sink(framing)
            self._sink(payload)
            self.input_bytes += summary.size
            self.output_bytes += len(framing) + len(payload)
            if self._ledger and account:
                self._ledger.add(CODING_NAMES[summary.type], summary.size, account)
