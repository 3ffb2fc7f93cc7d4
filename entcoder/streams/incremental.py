"""Data pushed in a piece at a time, shaped like `lzma`'s compressor and decompressor."""

import io
import operator
import threading
from collections import deque
from collections.abc import Iterator
from pickle import PickleBuffer
from typing import TYPE_CHECKING, NoReturn, Unpack

from entcoder.buffers import Buffer, byte_view
from entcoder.container.reader import Parser
from entcoder.container.records import Record
from entcoder.errors import EntcoderError
from entcoder.planning.settings import Options
from entcoder.streams.decoder import contents
from entcoder.streams.encoder import StreamEncoder
from entcoder.streams.options import settings_from
from entcoder.streams.pool import thread_count

if TYPE_CHECKING:
    from entcoder.models import Model


class Writer:
    """An encoder for callers who write little at a time, or carry on after an error.

    If it `waits`, each write returns only when the blocks that it completes have gone out.
    """

    def __init__(self, encoder: StreamEncoder, block_size: int, *, waits: bool = False) -> None:
        self._encoder, self._block_size, self._waits = encoder, block_size, waits
        #: Writes are gathered into whole blocks, which the encoder need not copy again.
        self.gathered, self._gathered_from = io.BytesIO(), 0
        #: The bytes that would fill the block. It is 0 while the encoder is at work, and stays so
        #: once the stream has ended, or a failed write has left a hole in it.
        self.room = block_size

    @property
    def size(self) -> int:
        return self._gathered_from + self.gathered.tell()

    def write(self, data: Buffer) -> int:
        view = data if type(data) is bytes else _bytes_of(data)
        if (count := len(view)) < self.room:
            self.room -= count
            return self.gathered.write(view)
        room = self._take_room()
        # A write shorter than a block is gathered whole. Of a longer one, only as much is gathered
        # as completes the block, and the rest goes straight to the encoder.
        head = count if count < self._block_size else room % self._block_size
        self.gathered.write(memoryview(view)[:head])
        self._hand_over(memoryview(self.gathered.getvalue()))
        if head < count:
            self._hand_over(memoryview(view)[head:])
        if self._waits:
            self._encoder.flush()
        self.room = self._block_size - self.gathered.tell()
        return count

    def flush(self) -> None:
        """Wait until every complete block has been written."""
        room, self.room = self.room, 0
        if room:
            self._encoder.flush()
            self.room = room

    def finish(self) -> None:
        self._take_room()
        self._encoder.finish(memoryview(self.gathered.getvalue()))

    def _take_room(self) -> int:
        room, self.room = self.room, 0
        if not room:
            raise ValueError("the stream has ended, or an earlier write to it failed")
        return room

    def _hand_over(self, data: memoryview) -> None:
        """Give whole blocks to the encoder, and begin to gather anew with what is left."""
        whole = len(data) - len(data) % self._block_size
        self._encoder.write(data[:whole])
        gathered = io.BytesIO()
        gathered.write(data[whole:])
        self.gathered, self._gathered_from = gathered, self._encoder.taken_bytes


def _bytes_of(data: Buffer) -> memoryview:
    return data.raw() if isinstance(data, PickleBuffer) else byte_view(data)


class _Unpicklable:
    def __reduce__(self) -> NoReturn:
        raise TypeError(f"cannot pickle {type(self).__name__} objects")


class Compressor(_Unpicklable):
    """Compresses one stream. The pieces that it returns, joined, are what `compress` gives."""

    def __init__(
        self,
        method: str | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        settings = settings_from(method, options)
        self._output: list[bytes | memoryview] = []
        self._writer = Writer(
            StreamEncoder(self._output.append, settings, thread_count(threads)), settings.block_size
        )
        self._lock = threading.RLock()

    def compress(self, data: Buffer) -> bytes:
        """Take more data, and return the output that is ready, which may be none.

        With no data, it waits for every block that is complete.
        """
        with self._lock:
            if not self._writer.write(data):
                self._writer.flush()
            return self._ready()

    def flush(self) -> bytes:
        """End the stream, and return the rest of it."""
        with self._lock:
            self._writer.finish()
            return self._ready()

    def _ready(self) -> bytes:
        output = b"".join(self._output)
        del self._output[:]  # not a call, after which an interrupt could drop the output
        return output


class Decompressor(_Unpicklable):
    """Decompresses one stream. Whatever follows it is left in `unused_data`."""

    #: `lzma.CHECK_UNKNOWN`, since lzma has no number for XXH3, which checks every block.
    check = 16

    def __init__(self, threads: int | None = None, *, model: "Model | None" = None) -> None:
        self._threads, self._model = thread_count(threads), model
        self._parser, self._lock = Parser(), threading.RLock()
        self._unparsed = bytearray()  # too few to feed to the parser, or after the end
        self._blocks: deque[Record] = deque()
        self._obstacle: BaseException | None = None  # raised when the blocks before it are out
        self._output: deque[memoryview] = deque()
        self._output_size = 0

    @property
    def eof(self) -> bool:
        """Whether the stream has ended, and all its content has been returned."""
        return not self._parser.wanted and not self._has_more()

    @property
    def needs_input(self) -> bool:
        """False if `decompress` can give more without more input, or the stream has ended."""
        return bool(self._parser.wanted) and not self._has_more()

    @property
    def unused_data(self) -> bytes:
        return bytes(self._unparsed) if self.eof else b""

    def decompress(self, data: Buffer, max_length: int = -1) -> bytes:
        """Take more data, and return content: at most `max_length` bytes, if it is not negative."""
        limit = operator.index(max_length)
        view = memoryview(data if type(data) is bytes else bytes(byte_view(data)))
        with self._lock:
            if self.eof:
                raise EOFError("the stream has already ended")
            try:
                if not self._obstacle:
                    self._parse(view)
                self._decode(limit)
                if not self._obstacle or self._blocks or 0 < limit <= self._output_size:
                    return b"".join(self._released(self._output_size if limit < 0 else limit))
            except BaseException as failure:  # no later content may follow the gap
                self._obstacle, self._output_size = failure, 0
                self._blocks.clear()
                self._output.clear()
                raise
            raise self._obstacle

    def _has_more(self) -> bool:
        return bool(self._output or self._blocks or self._obstacle)

    def _parse(self, data: memoryview) -> None:
        parser = self._parser
        try:
            while parser.wanted and len(data) >= (lacking := parser.wanted - len(self._unparsed)):
                piece, data = data[:lacking], data[lacking:]
                if self._unparsed:
                    self._unparsed += piece
                    piece, self._unparsed = memoryview(self._unparsed), bytearray()
                self._blocks.extend(record for record in parser.feed(piece) if record.header.size)
            self._unparsed += data
        except EntcoderError as error:
            self._obstacle = error

    def _decode(self, limit: int) -> None:
        """Decode no more blocks than it takes to have `limit` bytes of output."""
        due, size = [], self._output_size
        while self._blocks and not 0 <= limit <= size:
            due.append(self._blocks.popleft())
            size += due[-1].header.size
        for content in contents(due, self._threads, self._model) if due else ():
            self._output.append(content)
            self._output_size += len(content)

    def _released(self, size: int) -> Iterator[memoryview]:
        while size and self._output:
            content = self._output.popleft()
            if len(content) > size:
                self._output.appendleft(content[size:])
                content = content[:size]
            size -= len(content)
            self._output_size -= len(content)
            yield content
