"""Reads records in order, and checks that each belongs where it stands."""

from collections.abc import Callable, Generator, Iterator

from entcoder.container import short
from entcoder.container.blocks import unknown_type
from entcoder.container.records import (
    ARRAY_HEADER,
    EMPTY_CHECK,
    END,
    END_MARKER,
    HEADER_SIZE,
    INDEX,
    INDEX_ENTRY,
    MAGIC,
    MAX_ARRAY_HEADER_SIZE,
    STREAM_HEADER,
    VERSION,
    Header,
    Record,
    damaged,
    parse_header,
    truncated,
)
from entcoder.errors import DamagedError, FormatError

#: Yields how many bytes it wants next, with the records that it is now sure of.
_Steps = Generator[tuple[int, tuple[Record, ...]], memoryview, None]


class Parser:
    """Parses one stream. Hand `feed` exactly `wanted` bytes, until `wanted` is 0.

    A record is held back until the header or end record after it names its check: nothing
    earlier tells it from the block of another file that begins with the same content.
    A block's payload is checked later, by `decode_block`, so that threads share that work.
    """

    def __init__(self, position: int = 0) -> None:
        self.wanted = len(STREAM_HEADER)
        self.may_skip = False
        self.version = VERSION
        self.position = self._start = position
        self._steps = self._parse()
        next(self._steps)

    def feed(self, piece: memoryview) -> tuple[Record, ...]:
        """The blocks and array headers that `piece` vouches for."""
        if len(piece) < self.wanted:
            raise self.cut_short(piece)
        self.position += self.wanted
        self.wanted, records = self._steps.send(piece)
        return records

    def skip(self, size: int) -> None:
        """Pass over a block's payload, of which the input has `size` bytes."""
        if size < self.wanted:
            raise truncated(self.position + size)
        self.position += size
        self.wanted, _ = self._steps.send(memoryview(b""))

    def close(self) -> None:
        """Let go of the input now: a parser is in a cycle with its steps."""
        self._steps.close()

    def cut_short(self, rest: memoryview) -> Exception:
        """The error for input that ends with `rest`, short of what is wanted."""
        if self.position == self._start and not MAGIC.startswith(rest):
            return self._foreign()
        return truncated(self.position + len(rest))

    def _foreign(self) -> Exception:
        if self._start:
            return DamagedError(f"junk follows the end of the data, at byte {self._start}")
        return FormatError("not .entc data")

    def _parse(self) -> _Steps:
        piece = yield self.wanted, ()
        if piece == STREAM_HEADER:
            yield from self._parse_records()
        elif piece == short.OPENING:
            yield from self._parse_short_frame()
        else:
            raise _unknown_version(piece[-1]) if piece[:-1] == MAGIC else self._foreign()

    def _parse_short_frame(self) -> _Steps:
        self.version = short.VERSION
        head = short.OPENING + (yield short.HEAD_SIZE - len(short.OPENING), ())
        *_, length = short.describe(head, self._start)
        frame = head + (yield length - len(head), ())
        yield 0, short.parse(memoryview(frame), self._start)

    def _parse_records(self) -> _Steps:
        index = bytearray()
        held: tuple[Record, ...] = ()
        last = _NO_RECORD
        while True:
            position = self.position
            piece = yield END.size, ()
            if piece[:2] == END_MARKER:
                break
            piece = memoryview(bytes(piece) + (yield HEADER_SIZE - END.size, ()))
            last = _successor(last, parse_header(piece), len(index), position)
            # A skipped block's size is confirmed by the next record's offset. A stream's first
            # block may have no record after it, so it is always read.
            self.may_skip = last.size > 0 and bool(index)
            record = Record(last, (yield last.payload_size, held), position)
            self.may_skip = False
            if not last.size:
                _check_note(record, index)
            held = () if last.type == INDEX else (record,)
            index += INDEX_ENTRY.pack(last.size, last.payload_size, last.check)
        lacks_index = len(index) > INDEX_ENTRY.size and last.type != INDEX
        length = last.length if index else 0
        if lacks_index or piece != END.pack(END_MARKER, length, last.check):
            raise DamagedError(f"the end record at byte {position} does not match the blocks")
        yield 0, held


_NO_RECORD = Header(0, 0, 0, 0, 0, 0, 0, 0)


def _successor(last: Header, header: Header | None, index_size: int, position: int) -> Header:
    """Check a header before its payload is read, or any room is made for it."""
    if header is None or last.type == INDEX:
        raise DamagedError(f"damaged at byte {position}: expected a record")
    most = header.size or (index_size if header.type == INDEX else MAX_ARRAY_HEADER_SIZE)
    if not 0 < header.payload_size <= most or (header.size and header.type in _NOTES):
        raise damaged(position, "its sizes are impossible")
    if (
        header.offset != last.offset + last.size
        or header.link != last.check
        or (index_size and header.stream != last.stream)
    ):
        raise misplaced(position)
    return header


_NOTES = (ARRAY_HEADER, INDEX)


def _check_note(record: Record, index: bytearray) -> None:
    if not record.is_intact() or (record.header.type == INDEX and record.payload != index):
        raise damaged(record.position, "it fails its check")
    if record.header.type not in _NOTES:
        raise unknown_type(record.header.type)


def misplaced(position: int) -> DamagedError:
    return DamagedError(f"the record at byte {position} is damaged or out of place")


def _unknown_version(version: int) -> FormatError:
    known = f"{VERSION} and {short.VERSION}"
    return FormatError(f"format version {version} is unknown; this entcoder reads {known}")


#: Stands among the records where the input has paused. It is an empty short frame, so whoever
#: decodes it first gives up the blocks that were read ahead.
PAUSE = Record(_NO_RECORD._replace(content_check=EMPTY_CHECK), memoryview(b""), 0, frame_length=1)


class Records:
    """The blocks and array headers of one or more joined streams, pulled in order.

    `take(n)` gives the next n bytes, or fewer at the end. With `skip(n)`, which passes over
    them and says how many there were, all blocks but a stream's first come without payloads.
    With `arrives(n)`, which says whether they come promptly, a `PAUSE` precedes any long wait.
    """

    def __init__(
        self,
        take: Callable[[int], memoryview],
        skip: Callable[[int], int] | None = None,
        arrives: Callable[[int], bool] | None = None,
    ) -> None:
        self._take, self._skip, self._arrives = take, skip, arrives
        self.streams = self.size = 0  # of the streams that have ended
        self.version = VERSION  # the highest among them

    def __iter__(self) -> Iterator[Record]:
        take, skip, arrives = self._take, self._skip, self._arrives
        while (opening := take(len(STREAM_HEADER))) or not self.streams:
            parser = Parser(self.size)
            parser.feed(opening)
            while wanted := parser.wanted:
                if skip and parser.may_skip:
                    parser.skip(skip(wanted))
                else:
                    yield from parser.feed(take(wanted))
                if arrives and parser.version == VERSION and not arrives(parser.wanted or 1):
                    yield PAUSE
            self.streams, self.size = self.streams + 1, parser.position
            self.version = max(self.version, parser.version)


def records_in(data: memoryview) -> Iterator[Record]:
    """The records of streams that lie in memory. Their payloads are views of it."""
    position = 0
    while True:
        if data[: len(short.OPENING)] == short.OPENING:
            records = short.parse(data, position)
            yield from records
            length = records[0].frame_length
        else:
            parser, length = Parser(position), 0
            try:
                while wanted := parser.wanted:
                    yield from parser.feed(data[length : length + wanted])
                    length += wanted
            finally:
                parser.close()
        if length == len(data):
            return
        data, position = data[length:], position + length
