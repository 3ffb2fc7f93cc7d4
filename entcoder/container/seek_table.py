"""Finds the block that holds any offset, from the indexes at the ends of a file's streams."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import accumulate, chain, islice
from typing import NamedTuple

from entcoder.container import short
from entcoder.container.reader import misplaced
from entcoder.container.records import (
    END,
    END_MARKER,
    HEADER_SIZE,
    INDEX,
    INDEX_ENTRY,
    MAX_BLOCK_SIZE,
    STREAM_HEADER,
    ReadAt,
    Record,
    parse_header,
)
from entcoder.errors import EntcoderError

_SHORT = -1
_MOST_FALSE_FRAMES = 16  # a forged file could have thousands, each of which takes a long hash
_UNREAD = memoryview(b"")


class Row(NamedTuple):
    """What is known of a record without reading it."""

    size: int
    payload_size: int  # or the whole length of a short frame
    check: int
    offset: int  # in its stream; `_SHORT` for a short frame
    position: int  # in the file


class SeekTable:
    """Where a file's blocks lie. `error` is what hides the rest, if it does not reach the end."""

    def __init__(self, rows: Iterable[Row], error: EntcoderError | None = None) -> None:
        self._blocks = [row for row in rows if row.size]
        self._starts = [*accumulate((row.size for row in self._blocks), initial=0)]
        self.size, self.error = self._starts[-1], error

    def locate(self, offset: int) -> tuple[int, int]:
        """The number of the block that holds this offset of the content, and where it starts."""
        number = bisect(self._starts, offset) - 1
        return number, self._starts[number]

    def records(self, read_at: ReadAt, first: int) -> Iterator[Record]:
        for number in range(first, len(self._blocks)):
            _, length, _, offset, position = expected = self._blocks[number]
            if offset == _SHORT:
                record = short.parse(read_at(position, length), position)[0]
            else:
                data = read_at(position, HEADER_SIZE + length)
                if not (header := parse_header(data)):
                    raise misplaced(position)
                record = Record(header, data[HEADER_SIZE:], position)
            if _row(record) != expected:
                raise misplaced(position)
            yield record
        if self.error:
            raise self.error


def seek_table_from_indexes(read_at: ReadAt, size: int, last: int = 0) -> SeekTable | None:
    """None unless whole streams lead from the end of the file right back to its start.

    Nothing less will do: a file that is cut may end with an .entc file that it stores.
    With `last`, only so many streams at the end are read and listed.
    """
    tables: list[list[Row]] = []
    while size or not tables:
        stream = _stream_before(read_at, size) or _short_frame_before(read_at, size)
        if stream is None:
            return None
        size, table = stream
        tables.append(table)
        if len(tables) == last:
            break
    return SeekTable(chain.from_iterable(reversed(tables)))


def seek_table_from_records(records: Iterable[Record]) -> SeekTable:
    """The seek table of a file that has to be walked from its start, as far as that goes."""
    rows, error = [], None
    try:
        for record in records:
            if record.payload and not record.is_intact():
                raise misplaced(record.position)
            rows.append(_row(record))
    except EntcoderError as obstacle:
        error = obstacle
    return SeekTable(rows, error)


def listed_by(index: Record) -> list[Row] | None:
    """The records of an intact index, as they would lie before it. None if it is malformed."""
    if len(index.payload) % INDEX_ENTRY.size or not index.payload:
        return None
    rows, offset, position = [], index.header.offset, index.position
    for size, payload_size, check in reversed([*INDEX_ENTRY.iter_unpack(index.payload)]):
        if size > MAX_BLOCK_SIZE or payload_size > size > 0:
            return None
        offset, position = offset - size, position - HEADER_SIZE - payload_size
        rows.append(Row(size, payload_size, check, offset, position))
    return rows[::-1] if offset == 0 and rows[0].check == index.header.link else None


def _stream_before(read_at: ReadAt, end: int) -> tuple[int, list[Row]] | None:
    """The start and the records of the stream that ends at `end`."""
    table = _listed_before(read_at, end - END.size)
    if table is None:
        return None
    first = table[0].position if table else end - END.size
    start = first - len(STREAM_HEADER)
    if start < 0 or read_at(start, len(STREAM_HEADER)) != STREAM_HEADER:
        return None
    if table:
        header = parse_header(read_at(first, HEADER_SIZE))
        if not header or header.offset or _row(Record(header, _UNREAD, first)) != table[0]:
            return None
    return start, table


def _short_frame_before(read_at: ReadAt, end: int) -> tuple[int, list[Row]] | None:
    """A short frame does not end with its length, so its start is searched for."""
    for position, frame in islice(_frames_that_end_at(read_at, end), _MOST_FALSE_FRAMES):
        with suppress(EntcoderError):
            return position, [_row(short.parse(frame, position)[0])]
    return None


def _frames_that_end_at(read_at: ReadAt, end: int) -> Iterator[tuple[int, memoryview]]:
    """Whatever claims to be such a short frame, and its position. The nearest comes first."""
    for reach in (short.MAX_LENGTH >> shift for shift in (12, 9, 6, 3, 0)):
        first = max(end - reach, 0)
        data = bytes(read_at(first, end - first))
        start = len(data)
        while (start := data.rfind(short.OPENING, 0, start)) >= 0:
            frame = memoryview(data)[start:]
            with suppress(EntcoderError):
                if short.describe(frame, first + start)[-1] == len(frame):
                    yield first + start, frame


def _listed_before(read_at: ReadAt, position: int) -> list[Row] | None:
    """The records that an end record leads to."""
    if position < 0 or len(ending := read_at(position, END.size)) < END.size:
        return None
    marker, length, check = END.unpack(ending)
    if marker != END_MARKER or length > position:
        return None
    if not length:
        return None if check else []
    position -= length
    last = parse_header(read_at(position, HEADER_SIZE))
    if not last or (last.length, last.check) != (length, check):
        return None
    if last.payload_size > (last.size or position + MAX_BLOCK_SIZE):
        return None
    # A lone block has no index to confirm its size, on which every later offset depends.
    record = Record(last, read_at(position + HEADER_SIZE, last.payload_size), position)
    if not record.is_intact():
        return None
    return listed_by(record) if last.type == INDEX else [_row(record)]


def _row(record: Record) -> Row:
    header, _, position, frame_length = record
    if frame_length:
        return Row(header.size, frame_length, header.check, _SHORT, position)
    return Row(header.size, header.payload_size, header.check, header.offset, position)
