"""Writes every intact block of a damaged file at its own offset."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from entcoder.container.blocks import content_of
from entcoder.container.records import Record
from entcoder.container.salvage import Salvage, salvage
from entcoder.errors import DamagedError, FormatError
from entcoder.streams.decoder import decode_each
from entcoder.streams.source import Source

if TYPE_CHECKING:
    from entcoder.models import Model

# The zeros that may stand in for lost content. Anyone can forge an offset, so what a file may
# claim to have lost is tied to its size.
_FILL_ALLOWANCE, _FILL_PER_BYTE = 256 << 20, 64
_ZEROS = memoryview(bytes(1 << 20))


@dataclass
class Loss:
    """A range of the content. Where `end` is None, later offsets count on from `start`."""

    start: int
    end: int | None
    filled: bool  # whether zeros hold its place


class Recovery:
    def __init__(self, source: Source, threads: int | None, model: "Model | None" = None) -> None:
        self._source, self._threads, self._model = source, threads, model
        self._fill_left = _FILL_ALLOWANCE + _FILL_PER_BYTE * source.size
        self.offset = self.recovered_bytes = self.output_bytes = 0
        self.losses: list[Loss] = []

    def write(self, sink: Callable[[memoryview], object]) -> None:
        streams = list(salvage(self._source.read_at, self._source.size))
        if not any(stream.blocks or stream.size is not None for stream in streams):
            raise FormatError("no intact .entc blocks were found")
        for stream in streams:
            self._write_stream(stream, sink)

    def _write_stream(self, stream: Salvage, sink: Callable[[memoryview], object]) -> None:
        base = self.offset
        records = (block.record(self._source.read_at) for block in stream.blocks)
        decoded = decode_each(self._decode, records, self._threads)
        for block, content in zip(stream.blocks, decoded, strict=True):
            if content is not None and base + block.header.offset >= self.offset:
                self._lose_until(base + block.header.offset, sink)
                sink(content)
                self.offset += len(content)
                self.recovered_bytes += len(content)
                self.output_bytes += len(content)
        if stream.size is not None:
            self._lose_until(base + stream.size, sink)
        elif self.losses[-1:] != [unknown := Loss(self.offset, None, False)]:
            self.losses.append(unknown)

    def _decode(self, record: Record) -> memoryview | None:
        try:
            return content_of(record, self._model)
        except DamagedError:
            return None

    def _lose_until(self, end: int, sink: Callable[[memoryview], object]) -> None:
        size = end - self.offset
        if size <= 0:
            return
        filled = size <= self._fill_left
        self.losses.append(Loss(self.offset, end, filled))
        self.offset = end
        if filled:
            self._fill_left -= size
            self.output_bytes += size
            for start in range(0, size, len(_ZEROS)):
                sink(_ZEROS[: size - start])
