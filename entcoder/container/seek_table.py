"""Finds the block that holds any offset, from the indexes at the ends of a file's streams."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from entcoder.aliases import Integers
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
from entcoder.deferred import np
from entcoder.errors import EntcoderError

#: A row for each record: size, payload size, check, offset in its stream, position in the file.
#: A short frame's row has its whole length for the payload size, and `_SHORT` for the offset.
Rows = Integers
_SIZE, POSITION, _COLUMNS = 0, 4, 5
_SHORT = -1
_UNREAD = memoryview(b"")


class SeekTable:
    """Where a file's blocks lie. `error` is what hides the rest, if it does not reach the end."""

    def __init__(self, table: Rows, error: EntcoderError | None = None) -> None:
        self._blocks = table[table[:, _SIZE] > 0]
        self._ends = np.cumsum(self._blocks[:, _SIZE])
        self.size = int(self._ends[-1]) if len(self._ends) else 0
        self.error = error

    def locate(self, offset: int) -> tuple[int, int]:
        """The number of the block that holds this offset of the content, and where it starts."""
        number = int(np.searchsorted(self._ends, offset, "right"))
        return number, int(self._ends[number - 1]) if number else 0

    def records(self, read_at: ReadAt, first: int) -> Iterator[Record]:
        for row in self._blocks[first:]:
            _, length, _, offset, position = expected = row.tolist()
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
    tables: list[Rows] = []
    while size or not tables:
        stream = _stream_before(read_at, size) or _short_frame_before(read_at, size)
        if stream is None:
            return None
        size, table = stream
        tables.append(table)
        if len(tables) == last:
            break
    return SeekTable(np.concatenate(tables[::-1]))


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
    return SeekTable(_rows(rows), error)


def listed_by(index: Record) -> Rows | None:
    """The records of an intact index, as they would lie before it. None if it is malformed."""
    if len(index.payload) % INDEX_ENTRY.size or not index.payload:
        return None
    entries = np.frombuffer(index.payload, "<u4").reshape(-1, 3).astype(np.int64)
    sizes, payload_sizes, checks = entries.T
    if (
        (sizes.sum(), checks[-1]) != (index.header.offset, index.header.link)
        or sizes.max() > MAX_BLOCK_SIZE
        or (payload_sizes > sizes)[sizes > 0].any()
    ):
        return None
    positions = index.position - np.cumsum(HEADER_SIZE + payload_sizes[::-1])[::-1]
    return np.column_stack([entries, np.cumsum(sizes) - sizes, positions])


def _stream_before(read_at: ReadAt, end: int) -> tuple[int, Rows] | None:
    """The start and the records of the stream that ends at `end`."""
    table = _listed_before(read_at, end - END.size)
    if table is None:
        return None
    first = int(table[0, POSITION]) if len(table) else end - END.size
    start = first - len(STREAM_HEADER)
    if start < 0 or read_at(start, len(STREAM_HEADER)) != STREAM_HEADER:
        return None
    if len(table):
        header = parse_header(read_at(first, HEADER_SIZE))
        if not header or header.offset or _row(Record(header, _UNREAD, first)) != table[0].tolist():
            return None
    return start, table


def _short_frame_before(read_at: ReadAt, end: int) -> tuple[int, Rows] | None:
    """A short frame does not end with its length, so its start is searched for."""
    for reach in (short.MAX_LENGTH >> 6, short.MAX_LENGTH >> 3, short.MAX_LENGTH):
        first = max(end - reach, 0)
        data = bytes(read_at(first, end - first))
        start = len(data)
        while (start := data.rfind(short.OPENING, 0, start)) >= 0:
            with suppress(EntcoderError):
                block = short.parse(memoryview(data)[start:], first + start)[0]
                if block.position + block.frame_length == end:
                    return block.position, _rows([_row(block)])
    return None


def _listed_before(read_at: ReadAt, position: int) -> Rows | None:
    """The records that an end record leads to."""
    if position < 0 or len(ending := read_at(position, END.size)) < END.size:
        return None
    marker, length, check = END.unpack(ending)
    if marker != END_MARKER or length > position:
        return None
    if not length:
        return None if check else _rows([])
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
    return listed_by(record) if last.type == INDEX else _rows([_row(record)])


def _row(record: Record) -> list[int]:
    header, _, position, frame_length = record
    if frame_length:
        return [header.size, frame_length, header.check, _SHORT, position]
    return [header.size, header.payload_size, header.check, header.offset, position]


def _rows(rows: list[list[int]]) -> Rows:
    return np.array(rows, np.int64).reshape(-1, _COLUMNS)
