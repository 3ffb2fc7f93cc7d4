"""The fixed structures of a stream, and the checks that seal them."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from entcoder.errors import DamagedError, TruncatedError

SUFFIX = ".entc"
MAGIC = b"\x89ENT"
VERSION = 1
STREAM_HEADER = MAGIC + bytes([VERSION])

RECORD_MARKER = b"\xe7R"
END_MARKER = b"\xe7E"
_FIELDS = struct.Struct("<2sIIIHIII")  # the type shares a word with the size; the offset takes two
_HEADER = struct.Struct(_FIELDS.format + "I")
HEADER_SIZE = _HEADER.size
END = struct.Struct("<2sII")  # marker, the last record's length, the last record's check
INDEX_ENTRY = struct.Struct("<III")  # a record's size, payload size and check

MAX_BLOCK_SIZE = (1 << 24) - 1
MAX_ARRAY_HEADER_SIZE = 1 << 20
# Record types below these are the ids of codings.
ARRAY_HEADER, INDEX = 62, 63
RESERVED_TYPE_BITS = 0xC0
LOW_WORD = 0xFFFFFFFF
EMPTY_CHECK = xxh3_64_intdigest(b"") & LOW_WORD

#: Given a position and a size, the bytes of a file that lie there: fewer only at its end.
ReadAt = Callable[[int, int], memoryview]


class Header(NamedTuple):
    type: int
    size: int  # of the content that the record decodes to
    payload_size: int
    offset: int  # of that content within its stream
    stream: int  # the same in all of a stream's records
    link: int  # the previous record's check
    content_check: int
    check: int  # of the fields above and the payload

    @property
    def length(self) -> int:
        """Of the whole record."""
        return HEADER_SIZE + self.payload_size


class Record(NamedTuple):
    header: Header
    payload: memoryview
    position: int  # in the file, of its header or its short frame
    frame_length: int = 0  # of its short frame, if it came in one

    def is_intact(self) -> bool:
        if self.frame_length:  # a short frame is checked as it is parsed
            return True
        header = self.header
        return seal(*header[:-1], xxh3_64_intdigest(self.payload))[1] == header.check


def truncated(size: int) -> TruncatedError:
    return TruncatedError(f"truncated after {size} bytes" if size else "empty, not .entc data")


def damaged(position: int, reason: str) -> DamagedError:
    return DamagedError(f"the record at byte {position} is damaged: {reason}")


def content_check(content: memoryview) -> int:
    return xxh3_64_intdigest(content) & LOW_WORD


def seal(
    type_: int,
    size: int,
    payload_size: int,
    offset: int,
    stream: int,
    link: int,
    content: int,
    payload_hash: int,
) -> tuple[bytes, int]:
    """A record's header, and the check that ends it."""
    low, high = offset & LOW_WORD, offset >> 32
    fields = _FIELDS.pack(
        RECORD_MARKER, type_ | (size << 8), payload_size, low, high, stream, link, content
    )
    check = xxh3_64_intdigest(fields, payload_hash) & LOW_WORD
    return fields + check.to_bytes(4, "little"), check


def parse_header(data: bytes | memoryview) -> Header | None:
    """None if the marker is wrong, or the bytes are too few."""
    if len(data) < HEADER_SIZE:
        return None
    marker, word, payload_size, low, high, stream, link, content, check = _HEADER.unpack_from(data)
    if marker != RECORD_MARKER:
        return None
    offset = (high << 32) | low
    return Header(word & 255, word >> 8, payload_size, offset, stream, link, content, check)
