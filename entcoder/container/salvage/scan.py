"""Finds whatever looks like a record, in one pass over a file."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from entcoder.container import short
from entcoder.container.records import (
    END,
    END_MARKER,
    HEADER_SIZE,
    INDEX,
    MAGIC,
    MAX_BLOCK_SIZE,
    RECORD_MARKER,
    STREAM_HEADER,
    Header,
    ReadAt,
    Record,
    parse_header,
)
from entcoder.errors import EntcoderError

# A marker and the high bytes of a length that a real record could have, or a short frame's start.
_MARKER = re.compile(
    rb"\xe7R[\0-\x3f].{6}[\0-\3]|\xe7E...[\0\1].{4}|" + short.OPENING + b".{5}", re.DOTALL
)
_MARKER_SIZE = 10
_WINDOW = 1 << 16


@dataclass(slots=True)
class Candidate:
    """A candidate record: either intact, or shown by its neighbours to have been a record."""

    position: int
    header: Header
    end: int  # as far as it surely reaches
    intact: bool
    opens: bool  # a stream header comes before it
    closes: bool  # an end record comes after it

    @property
    def length(self) -> int:
        return self.header.length

    def record(self, read_at: ReadAt) -> Record:
        payload = read_at(self.position + HEADER_SIZE, self.header.payload_size)
        return Record(self.header, payload, self.position)


@dataclass(slots=True)
class ShortFrame(Candidate):
    """A candidate that is a whole stream. It `closes` if it surely ends where it claims to."""

    claimed_length: int

    @property
    def length(self) -> int:
        return self.claimed_length

    def record(self, read_at: ReadAt) -> Record:
        return short.parse(read_at(self.position, self.length), self.position)[0]

    def leave_open(self, *, may_store: bool) -> None:
        """Give up on where it ends. Unless it `may_store` other frames, it covers none either."""
        self.end, self.closes = self.position + len(short.OPENING), False
        if not may_store:
            self.claimed_length = len(short.OPENING)


class Ending(NamedTuple):
    """An end record that has lost the record before it."""

    position: int
    last_length: int  # of that record


def scan(read_at: ReadAt, size: int) -> tuple[list[Candidate], list[Ending]]:
    """The records and short frames, and the end records that close none of them.

    The payload of a record whose extent is sure is passed over, with any .entc data inside it.
    """
    scanner, position = _Scanner(read_at, size), 0
    while (found := scanner.next_marker(position)) is not None:
        position = scanner.examine(found)
    return scanner.candidates, scanner.endings


class _Scanner:
    def __init__(self, read_at: ReadAt, size: int) -> None:
        self._read_at, self._size = read_at, size
        self._window, self._window_start = memoryview(b""), 0
        self._by_check: dict[int, Candidate] = {}
        # The bytes hashed for records that failed their check. A cap keeps the scan linear however
        # many false headers claim long payloads. Small frames, and records that a neighbour leads
        # us to expect, are counted apart, so that false headers cannot use up their share.
        self._wasted = {True: 0, False: 0}
        self._damaged_frame: ShortFrame | None = None  # the latest
        self.candidates: list[Candidate] = []
        self.endings: list[Ending] = []

    def next_marker(self, position: int) -> int | None:
        while not (match := _MARKER.search(self._window, position - self._window_start)):
            if position + _MARKER_SIZE > self._size:
                return None
            searched = self._window_start + len(self._window) - _MARKER_SIZE + 1
            position = self._window_start = max(position, searched)
            self._window = self._read_at(position, _WINDOW)
            if len(self._window) < _MARKER_SIZE:
                return None
        return self._window_start + match.start()

    def examine(self, position: int) -> int:
        """Note what lies at a marker, and return where to go on from."""
        data = self._read_at(position, HEADER_SIZE)
        if data[: len(short.OPENING)] == short.OPENING:
            if frame := self._short_frame(position, data):
                self.candidates.append(frame)
                # A frame that was cut by a byte or two may be made whole by the next one's magic.
                return frame.end - len(MAGIC) if frame.intact else position + 1
        elif data[: len(END_MARKER)] == END_MARKER and len(data) >= END.size:
            self._ending(position, *END.unpack_from(data)[1:])
        elif (header := parse_header(data)) and (candidate := self._record(position, header)):
            self.candidates.append(candidate)
            self._by_check[header.check] = candidate
            return candidate.end + END.size * candidate.closes
        return position + 1

    def _short_frame(self, position: int, head: memoryview) -> ShortFrame | None:
        try:
            type_, size, payload_size, length = short.describe(head, position)
        except EntcoderError:
            return None
        header, end = Header(type_, size, payload_size, 0, 0, 0, 0, 0), position + length
        frame = ShortFrame(position, header, end, True, True, True, length)
        closes = end <= self._size and MAGIC.startswith(self._read_at(end, len(MAGIC)))
        if not self._is_intact(frame, expected=closes or length <= 2 * short.MAX_PLAIN_SIZE):
            frame.intact, self._damaged_frame = False, frame
            if not closes:
                frame.leave_open(may_store=payload_size == size)
            return frame
        # A frame that is stored in another ends before it. One that does not has come after it, so
        # the other was cut short, or its length is what is damaged.
        earlier = self._damaged_frame
        if earlier and position < earlier.position + earlier.length <= end:
            earlier.leave_open(may_store=False)
        return frame

    def _is_intact(self, candidate: Candidate, *, expected: bool) -> bool:
        cap = 4 * (candidate.position + MAX_BLOCK_SIZE)
        if candidate.end > self._size or self._wasted[expected] > cap:
            return False
        with suppress(EntcoderError):
            if candidate.record(self._read_at).is_intact():
                return True
        self._wasted[expected] += candidate.header.payload_size
        return False

    def _ending(self, position: int, length: int, check: int) -> None:
        last = self._by_check.get(check)
        if last and last.length == length and not last.closes:  # bytes were inserted or deleted
            last.end, last.closes = position, True
        else:
            self.endings.append(Ending(position, length))

    def _record(self, position: int, header: Header) -> Candidate | None:
        most = header.size or 4 * MAX_BLOCK_SIZE
        if not 0 < header.payload_size <= most or (header.size and header.type == INDEX):
            return None
        end = position + header.length
        after = self._read_at(end, HEADER_SIZE)
        closes = _is_ending_of(header, after)
        vouched = closes or _follows(header, parse_header(after))
        start = position - len(STREAM_HEADER)
        opens = start >= 0 and self._read_at(start, len(STREAM_HEADER)) == STREAM_HEADER
        previous = self._by_check.get(header.link) if header.link else None
        expected = vouched or opens or previous is not None

        candidate = Candidate(position, header, end, True, opens, closes)
        if self._is_intact(candidate, expected=expected):
            return candidate
        if not expected:
            return None
        # The damage may be in the header, so its place comes from its neighbours.
        if opens:
            header = header._replace(offset=0, link=0)
        elif previous:
            before = previous.header
            header = header._replace(offset=before.offset + before.size, stream=before.stream)
        sure_end = end if vouched else position + len(RECORD_MARKER)
        return Candidate(position, header, sure_end, False, opens, closes)


def _is_ending_of(header: Header, data: memoryview) -> bool:
    """Whether `data` is the end record after `header`. One of its fields may be damaged."""
    if len(data) < END.size:
        return False
    marker, length, check = END.unpack_from(data)
    agreed = (
        marker == END_MARKER,
        length == header.length,
        check == header.check,
    )
    return sum(agreed) >= 2 and (header.type == INDEX or not (header.link and header.offset))


def _follows(header: Header, successor: Header | None) -> bool:
    return successor is not None and (
        successor.link == header.check
        or (successor.stream, successor.offset) == (header.stream, header.offset + header.size)
    )
