"""The incremental core of every way to compress.

An interrupt may come at any instant, and `abort` must then know exactly what has come in and what
has gone out. Python raises one only at a call or at the end of a loop's body, so state changes in
single assignments. `counts.extend(map(read, [buffer]))` reads and notes the count in one such step.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from operator import call
from typing import Any, BinaryIO, NamedTuple

from entcoder.buffers import is_stable, offer, scratch, snapshot
from entcoder.codings import Account, Job, Plan
from entcoder.container.blocks import Summary, summarize
from entcoder.container.writer import Framer
from entcoder.forks import cached_property
from entcoder.planning.jobs import planner, run
from entcoder.planning.settings import MIB, Settings, settings_for
from entcoder.streams.ledger import Ledger, full_account
from entcoder.streams.pool import Pipeline
from entcoder.streams.whole import encode_whole, is_one_piece
from entcoder.symbols.blocks import Cutter

_NOTHING = memoryview(b"")


class Packed(NamedTuple):
    summary: Summary
    payload: memoryview
    account: Account | None


def pack(
    settings: Settings,
    accounted: bool,
    job: Job,
    may_change: bool = False,
    room: memoryview | None = None,
) -> Packed:
    """All the work on a block, done while it is in the cache.

    Codings read a block many times, so one that `may_change` is copied first. The payload may be
    written to `room`.
    """
    block = snapshot(job[0]) if may_change else job[0]
    try:
        offer(room)
        coded = run((block, job[1]), settings)
    finally:
        offer(None)
    account = full_account(block, coded, settings) if accounted else None
    return Packed(summarize(coded.coding, block, coded.payload), coded.payload, account)


class Emitter:
    """Frames coded blocks in order, hands them to `sink`, and enters them in the ledger."""

    def __init__(self, sink: Callable[[bytes | memoryview], object], ledger: Ledger | None) -> None:
        self._sink, self._ledger = sink, ledger
        self.input_bytes = self.output_bytes = 0  # of the blocks that the sink has had
        self._last_record: tuple[bytes | memoryview, ...] = ()

    @cached_property
    def _framer(self) -> Framer:
        return Framer()

    def emit(self, blocks: Iterable[Packed]) -> None:
        for summary, payload, account in blocks:
            # An interrupt must leave the framer fit for `abort`.
            framer = self._framer.copy()
            framing = framer.frame(summary)
            length = len(framing) + summary.payload_size
            sizes = self.input_bytes + summary.size, self.output_bytes + length
            self._framer, self._last_record = framer, (framing, payload)
            self.input_bytes, self.output_bytes = sizes
            self._sink(framing)
            self._sink(payload)
            if self._ledger and account:
                self._ledger.add(summary.type, summary.size, account)

    def emit_ending(self, array_header: bytes = b"") -> None:
        ending = self._framer.finish(array_header)
        self._sink(ending)
        self._last_record, self.output_bytes = (), self.output_bytes + len(ending)


class StreamEncoder(Emitter):
    """Writes one stream to `sink`, which must take all that it is given.

    Data may change while it is being taken. Without `finish` there is no end record, and after
    any exception only `abort` and `cancel` may be called.

    With one thread and a sink that writes to memory, `unfilled` gives the memory that the sink will
    fill next. Payloads are then coded straight into their places.
    """

    def __init__(
        self,
        sink: Callable[[bytes | memoryview], object],
        settings: Settings,
        threads: int | None = None,
        ledger: Ledger | None = None,
        unfilled: Callable[[], memoryview] | None = None,
    ) -> None:
        super().__init__(sink, ledger)
        self._settings, self._threads, self._unfilled = settings, threads, unfilled
        #: The input that is not yet all in the sink, and the offset of each part.
        self._unwritten: deque[tuple[int, memoryview]] = deque()
        self._counts = [0]  # their sum is `taken_bytes`

    # A stream of one piece needs none of these.
    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self._settings.kind, self._settings.block_size)

    @cached_property
    def _plan(self) -> Plan:
        return planner(self._settings)

    @cached_property
    def _pipeline(self) -> Pipeline[Callable[[], Packed], Packed]:
        return Pipeline(call, self._threads)

    @property
    def taken_bytes(self) -> int:
        """The size of all the input so far."""
        return sum(self._counts)

    def write(self, blocks: memoryview) -> None:
        """Take whole blocks of input, which the caller is free to change afterwards."""
        size = self._settings.block_size
        for start in range(0, len(blocks), size):
            part = snapshot(blocks[start : start + size])
            self._keep(part, len(part))
            self._code(part)

    def finish(self, data: memoryview = _NOTHING, array_header: bytes = b"") -> None:
        self._keep(data, len(data))
        self._end(data, array_header, may_change=not is_stable(data))

    def finish_with(self, file: BinaryIO) -> None:
        """Take the rest of a file, which must have nothing in its buffer. No block is copied."""
        raw: Any = getattr(file, "raw", file)  # a buffer would hold input that `abort` cannot see
        read_some, size = raw.readinto, self._settings.block_size
        while True:
            start, filled, block = self.taken_bytes, 0, scratch(size)
            self._keep(block, 0)
            while filled < size:
                self._counts = [start + filled]
                self._counts.extend(map(read_some, [block[filled:]]))
                if not self._counts[-1]:
                    return self._end(block[:filled])
                filled += self._counts[-1]
            self._code(block)

    def flush(self) -> None:
        """Wait until the sink has every block that is complete."""
        self.emit(self._pipeline.drain())

    def abort(self, received: int | None = None, data: memoryview = _NOTHING) -> None:
        """Write out all the input so far and `data`, but no end record, for `recover` to find.

        `received` counts the bytes that the sink has really had, if it may have been cut short.
        """
        self.cancel()
        self._keep(data, len(data))
        if received is not None and received < self.output_bytes:
            self._sink(b"".join(self._last_record)[received - self.output_bytes :])
        quick = settings_for()  # whoever stops a run does not want to wait for a slow coding
        assert quick.encode
        for start, part in self._unwritten:
            while rest := part[self.input_bytes - start : self.taken_bytes - start]:
                self.emit([pack(quick, False, (rest[:MIB], quick.encode), may_change=True)])
        self._unwritten.clear()

    def cancel(self) -> None:
        """Drop the blocks that are still to be coded."""
        self._pipeline.cancel()

    def _keep(self, part: memoryview, count: int) -> None:
        """Hold on to input, of which `count` bytes are there already, until the sink has it."""
        unwritten, start = self._unwritten, self.taken_bytes
        unwritten += [(start, part)]
        self._counts = [start + count]
        while len(unwritten) > 1 and unwritten[1][0] <= self.input_bytes:
            unwritten.popleft()

    def _code(self, data: memoryview, *, last: bool = False, may_change: bool = False) -> None:
        for piece in self._cutter.cut(data, last=last):
            if may_change and len(piece) < MIB:
                piece = snapshot(piece)  # planning may read a short piece whole
            for job in self._plan(piece):
                room = self._unfilled()[self._framer.next_size :] if self._unfilled else None
                work = partial(pack, self._settings, bool(self._ledger), job, may_change, room)
                if last and self.input_bytes + len(job[0]) == self.taken_bytes:
                    self.emit([work()])  # the only block left needs no thread
                else:
                    self._start(work, last)

    def _start(self, work: Callable[[], Packed], last: bool) -> None:
        self.emit(self._pipeline.push(work))

    def _end(self, data: memoryview, array_header: bytes = b"", may_change: bool = False) -> None:
        """Code the last of the input, which has been kept already, and end the stream."""
        if (size := len(data)) == self.taken_bytes and is_one_piece(size, self._settings):
            stream = encode_whole(data, self._settings, self._ledger, array_header)
            self._last_record, self.input_bytes, self.output_bytes = (stream,), size, len(stream)
            self._sink(stream)
            return
        self._code(data, last=True, may_change=may_change)
        self.emit(self._pipeline.drain())
        self.emit_ending(array_header)


class EagerEncoder(StreamEncoder):
    """Writes each block as soon as it is coded, even while the caller is away.

    The sink must bear being called from other threads, though never from two at once.
    """

    _turn: threading.Lock  # held by the thread that is using the sink. Helpers never wait for it.
    _process: int | None = None  # for which that lock was made
    _unattended = False  # whether helpers may write
    _failure: Exception | None = None

    def flush(self) -> None:
        self._take_turn()
        super().flush()

    def cancel(self) -> None:
        self._call_helpers_off()
        super().cancel()

    def _code(self, data: memoryview, *, last: bool = False, may_change: bool = False) -> None:
        self._take_turn()
        super()._code(data, last=last, may_change=may_change)
        while not last:
            self.emit(self._pipeline.ready())
            self._unattended = True
            if not self._pipeline.has_result:  # else a result came before helpers could write it
                break
            self._take_turn()

    def _start(self, work: Callable[[], Packed], last: bool) -> None:
        self.emit(self._pipeline.push(work, None if last else self._emit_unattended))

    def _take_turn(self) -> None:
        self._call_helpers_off()
        if self._failure:
            raise self._failure

    def _call_helpers_off(self) -> None:
        if self._process != os.getpid():
            if self._unattended and (self._pipeline or self._turn.locked()):
                raise ValueError("the parent process is still writing this stream")
            self._turn, self._process = threading.Lock(), os.getpid()
        self._unattended = False
        with self._turn:
            pass

    def _emit_unattended(self) -> None:
        while self._unattended and self._pipeline.has_result and self._turn.acquire(blocking=False):
            try:
                if self._unattended:
                    self.emit(self._pipeline.ready())
            except Exception as failure:
                self._failure, self._unattended = failure, False
            finally:
                self._turn.release()
