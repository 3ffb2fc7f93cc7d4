"""The short frame: a whole stream of one block, in as few as 15 bytes more than its payload.

One hash of the frame serves both of its checks. The frame check has 16 bits of it, and is verified
before anything is decoded, with no model. Another 32 bits are mixed into the content check, so
damage must get past 48 bits before any content is released.
"""

import struct

from xxhash import xxh3_64, xxh3_64_intdigest

from entcoder.container.records import (
    ARRAY_HEADER,
    EMPTY_CHECK,
    MAGIC,
    Header,
    Record,
    damaged,
    truncated,
)

VERSION = 2
OPENING = MAGIC + bytes([VERSION])
MAX_SIZE = (1 << 20) - 1
#: Longer content goes in records, which release 0.1.0 can read. Arrays are the exception: each
#: would need three records, and parsing those takes as long as decoding 100 KB of numbers.
MAX_PLAIN_SIZE = 1 << 14
MAX_ARRAY_HEADER = 255

# The descriptor is a type byte and the low 12 bits of both sizes. An extension has the high 8 bits
# of both, and the size of an array header.
_PLAIN = struct.Struct("<5sI")
_EXTENDED = struct.Struct("<5sIBBB")
_HAS_EXTENSION = 0x40
_CHECKS = struct.Struct("<IH")  # the frame check is last, so that it fails if the frame is cut
_PLAIN_SIZE, _CHECKS_SIZE = _PLAIN.size, _CHECKS.size
#: Every frame is longer than this, and says within it how long it is.
HEAD_SIZE = _EXTENDED.size
MAX_LENGTH = HEAD_SIZE + MAX_ARRAY_HEADER + MAX_SIZE + _CHECKS_SIZE


def holds(size: int, array_header: bytes) -> bool:
    """Whether a stream of one block is written as a short frame."""
    most = MAX_SIZE if array_header else MAX_PLAIN_SIZE
    return size <= most and len(array_header) <= MAX_ARRAY_HEADER


def frame(
    type_: int, size: int, content_check: int, payload: memoryview, array_header: bytes
) -> bytes:
    """The stream of one block, which may be empty."""
    payload_size = len(payload)
    descriptor = type_ | ((size & 0xFFF) << 8) | ((payload_size & 0xFFF) << 20)
    if size > 0xFFF or array_header:
        extension = size >> 12, payload_size >> 12, len(array_header)
        head = _EXTENDED.pack(OPENING, descriptor | _HAS_EXTENSION, *extension)
        head += array_header
        hasher = xxh3_64(head)  # in two parts, so that a long payload is copied only once
        hasher.update(payload)
        frame_hash = hasher.intdigest()
    else:
        head = _PLAIN.pack(OPENING, descriptor)
        frame_hash = xxh3_64_intdigest(head + payload)
    checks = _CHECKS.pack(content_check ^ (frame_hash >> 32), frame_hash & 0xFFFF)
    return b"".join((head, payload, checks))


def describe(data: bytes | memoryview, position: int) -> tuple[int, int, int, int]:
    """The type, size, payload size and whole length of the frame that `data` starts with."""
    if len(data) < HEAD_SIZE:
        raise truncated(position + len(data))
    _, descriptor, high, payload_high, array_header_size = _EXTENDED.unpack_from(data)
    type_, size, payload_size = descriptor & 0xFF, (descriptor >> 8) & 0xFFF, descriptor >> 20
    before = _PLAIN_SIZE
    if type_ & _HAS_EXTENSION:
        type_ ^= _HAS_EXTENSION
        size |= high << 12
        payload_size |= payload_high << 12
        before = HEAD_SIZE + array_header_size
    if not (0 < payload_size <= size and type_ != ARRAY_HEADER) and (type_ or size or payload_size):
        raise damaged(position, "its sizes are impossible")
    return type_, size, payload_size, before + payload_size + _CHECKS_SIZE


def unpack(data: memoryview, position: int) -> tuple[int, int, int, memoryview, int]:
    """The type, size, content check, payload and length of the frame that `data` starts with.

    The frame check is verified here. That of the content is left to whoever decodes it.
    """
    type_, size, payload_size, length = describe(data, position)
    if len(data) < length:
        raise truncated(position + len(data))
    end = length - _CHECKS_SIZE
    frame_hash = xxh3_64_intdigest(data[:end])
    mixed, frame_check = _CHECKS.unpack_from(data, end)
    content_check = mixed ^ (frame_hash >> 32)
    if frame_check != frame_hash & 0xFFFF or (not size and content_check != EMPTY_CHECK):
        raise damaged(position, "it fails its check")
    return type_, size, content_check, data[end - payload_size : end], length


def array_header_in(frame: memoryview, payload: memoryview) -> memoryview:
    """Empty if the frame has none."""
    return frame[HEAD_SIZE : -_CHECKS_SIZE - len(payload)]


def parse(data: memoryview, position: int) -> tuple[Record, ...]:
    """The frame as records: its block, then its array header if it has one."""
    type_, size, check, payload, length = unpack(data, position)
    header = Header(type_, size, len(payload), 0, 0, 0, check, check)
    block = Record(header, payload, position, length)
    if not (array_header := array_header_in(data[:length], payload)):
        return (block,)
    header = Header(ARRAY_HEADER, 0, len(array_header), size, 0, 0, EMPTY_CHECK, check)
    return block, Record(header, array_header, position, length)
