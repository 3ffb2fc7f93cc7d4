"""Decompresses one file on many workers, which find their blocks through the index."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from entcoder.container.blocks import content_of
from entcoder.container.reader import Records
from entcoder.container.records import HEADER_SIZE
from entcoder.container.seek_table import SeekTable
from entcoder.errors import DamagedError
from entcoder.integrations.dask.cluster import Cluster
from entcoder.integrations.dask.shared import Input, Temporary
from entcoder.streams.decoder import contents
from entcoder.streams.source import Source

if TYPE_CHECKING:
    from entcoder.models import Model

#: A block's header, and where it lies in the file.
_PLACED_HEADER = np.dtype([("position", "<i8"), ("header", np.uint8, HEADER_SIZE)])


class Sizes(NamedTuple):
    input_bytes: int
    output_bytes: int


@dataclass(frozen=True)
class Expected:
    """Stands in for a temporary file, and compares with a file instead of writing."""

    content: Input

    @contextmanager
    def open(self, offset: int = 0) -> Iterator["_Comparer"]:
        with self.content.open(offset) as file:
            yield _Comparer(file)


class _Comparer(NamedTuple):
    file: BinaryIO

    def write(self, data: memoryview) -> None:
        if self.file.read(len(data)) != bytes(data):
            raise DamagedError("the content differs")


def decompress_here(source: Input, sink: Temporary | Expected, model: "Model | None") -> Sizes:
    size = 0
    with source.open() as file, sink.open() as out:
        for content in contents(Source(file).records(), 1, model):
            out.write(content)
            size += len(content)
    return Sizes(source.size, size)


def decompress_on(
    cluster: Cluster, source: Input, sink: Temporary | Expected, model: "Model | None"
) -> Sizes:
    seek_table = cluster.submit(partial(_seek_table, source))  # stays with the workers
    size: int = cluster.run(attrgetter("size"), seek_table)
    step = cluster.task_bytes(size)
    spans = [range(start, start + step) for start in range(0, size, step)]
    headers = b"".join(cluster.map(partial(_decode, source, sink, model), spans, seek_table))
    cluster.run(partial(_audit, source, headers))
    return Sizes(source.size, size)


def _seek_table(source: Input) -> SeekTable:
    with source.open() as file:
        seek_table = Source(file).seek_table
    if seek_table.error:
        raise seek_table.error
    return seek_table


def _decode(
    source: Input,
    sink: Temporary | Expected,
    model: "Model | None",
    span: range,
    seek_table: SeekTable,
) -> bytes:
    """Decode the blocks whose content ends within `span`, and return their placed headers."""
    (first, offset), (stop, _) = seek_table.locate(span.start), seek_table.locate(span.stop)
    headers = bytearray()

    def read_record(position: int, size: int) -> memoryview:
        file.seek(position)
        data = file.read(max(size, HEADER_SIZE))  # a short frame may be smaller than a header
        headers.extend(position.to_bytes(8, "little") + data[:HEADER_SIZE].ljust(HEADER_SIZE))
        return memoryview(data)[:size]

    with source.open() as file, sink.open(offset) as out:
        for record in islice(seek_table.records(read_record, first), stop - first):
            out.write(content_of(record, model))
    return bytes(headers)


def _audit(source: Input, headers: bytes) -> None:
    """Parse the file from its start, as the local reader does, since an index is only a claim.

    The headers that workers have read are not read again, which would take a seek for each block.
    """
    known, position = np.frombuffer(headers, _PLACED_HEADER), 0
    places = np.ascontiguousarray(known["position"])

    def skip(size: int) -> int:
        nonlocal position
        size = min(size, source.size - position)
        position += size
        return size

    def take(size: int) -> memoryview:
        start, size = position, skip(size)
        number = int(places.searchsorted(start, "right")) - 1
        if number >= 0 and (within := start - int(places[number])) + size <= HEADER_SIZE:
            return memoryview(known["header"][number, within : within + size].tobytes())
        file.seek(start)
        return memoryview(file.read(size))

    with source.open() as file:
        walked = (record.position for record in Records(take, skip) if record.header.size)
        if not np.array_equal(np.fromiter(walked, np.int64), places):
            raise DamagedError("the index does not match the blocks")
