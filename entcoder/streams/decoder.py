"""The core of every way to decompress a block at a time."""

import io
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from entcoder.container.blocks import content_of
from entcoder.container.reader import PAUSE
from entcoder.container.records import Record
from entcoder.streams.pool import Result, in_order
from entcoder.streams.source import Source

if TYPE_CHECKING:
    from entcoder.models import Model

_NOTHING = memoryview(b"")


def contents(
    records: Iterable[Record], threads: int | None, model: "Model | None", on_demand: int = 0
) -> Generator[memoryview, None, None]:
    """The checked content of each block. Reading ahead begins after `on_demand` blocks."""
    blocks = (record for record in records if record.header.size or record is PAUSE)
    decode = partial(content_of, model=model)
    yield from filter(None, map(decode, islice(blocks, on_demand)))
    yield from filter(None, decode_each(decode, blocks, threads))


def decode_each(
    decode: Callable[[Record], Result], blocks: Iterable[Record], threads: int | None
) -> Iterator[Result]:
    """`map`, on threads. A short frame is quicker to decode than to hand to one."""
    for are_short, run in groupby(blocks, lambda block: block.frame_length > 0):
        if are_short:
            yield from map(decode, run)
        else:
            yield from in_order(decode, run, threads)


class Reader(io.RawIOBase):
    """The content of a source as a raw file, which holds one block and those read ahead."""

    closed = False  # every read asks, and the inherited property takes as long as a small one
    # Not set in `__init__`, since an object whose making is interrupted is still closed.
    _next_blocks: Generator[memoryview, None, None] | None = None

    def __init__(self, source: Source, threads: int | None, model: "Model | None") -> None:
        self._source, self._threads, self._model = source, threads, model
        self._position = 0
        self._block, self._block_start = _NOTHING, 0
        self._failure: BaseException | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._source.seekable

    def tell(self) -> int:
        return self._position

    def readinto(self, out: Any) -> int:
        """`out` is a memoryview of bytes, as `BufferedReader` gives."""
        # A small read may straddle two blocks. One that goes on to a third is a long one.
        data = self._rest_of_block(on_demand=2)[: len(out)]
        out[: len(data)] = data
        self._position += len(data)
        return len(data)

    def readall(self) -> bytes:
        gathered = io.BytesIO()
        while data := self._rest_of_block(on_demand=0):
            self._position += gathered.write(data)
        return gathered.getvalue()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """As lzma does, stop at either end of the content."""
        if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
            raise ValueError(f"whence is {whence}; it must be 0, 1 or 2")
        if whence == os.SEEK_CUR:
            offset += self._position
        elif whence == os.SEEK_END:
            if self._source.seek_table.error:
                raise self._source.seek_table.error
            offset += self._source.seek_table.size
        if self._failure or not 0 <= offset - self._block_start <= len(self._block):
            offset = self._within_content(offset)
            self._drop_blocks()
        self._position = offset
        return offset

    def close(self) -> None:
        self._drop_blocks()
        self.closed = True

    def _within_content(self, offset: int) -> int:
        if offset <= 0:
            return 0
        seek_table = self._source.seek_table
        if offset > seek_table.size and seek_table.error:
            raise seek_table.error
        return min(offset, seek_table.size)

    def _drop_blocks(self) -> None:
        if self._next_blocks:
            self._next_blocks.close()
        self._block, self._block_start, self._next_blocks, self._failure = _NOTHING, 0, None, None

    def _rest_of_block(self, on_demand: int) -> memoryview:
        """From the position to the end of its block. Empty only at the end of the content."""
        if self._failure:  # or the next read would pass for a clean end
            raise self._failure
        try:
            if self._next_blocks is None:
                self._next_blocks = contents(self._records(), self._threads, self._model, on_demand)
            while self._position >= (end := self._block_start + len(self._block)):
                if (block := next(self._next_blocks, None)) is None:
                    break
                self._block, self._block_start = block, end
        except BaseException as failure:
            self._failure = failure
            raise
        return self._block[self._position - self._block_start :]

    def _records(self) -> Iterable[Record]:
        if not self._position:
            return self._source.records()
        seek_table = self._source.seek_table
        number, self._block_start = seek_table.locate(self._position)
        return seek_table.records(self._source.read_at, number)
