"""What a file's record headers say about it."""

from collections import Counter
from dataclasses import dataclass

from entcoder.container.blocks import CODING_NAMES, unknown_type
from entcoder.container.reader import Records
from entcoder.container.records import ARRAY_HEADER


@dataclass(frozen=True, kw_only=True)
class Overview:
    #: The highest version among the file's streams.
    format_version: int
    compressed_bytes: int
    content_bytes: int
    streams: int
    #: How many blocks each coding took.
    blocks: dict[str, int]
    array_header: bool


def overview_of(records: Records) -> Overview:
    types: Counter[int] = Counter()
    size = 0
    for header, *_ in records:
        if header.size and header.type not in CODING_NAMES:
            raise unknown_type(header.type)
        if header.payload_size:  # the block of an empty short frame is not counted
            types[header.type] += 1
        size += header.size
    return Overview(
        format_version=records.version,
        compressed_bytes=records.size,
        content_bytes=size,
        streams=records.streams,
        blocks={name: types[type_] for type_, name in CODING_NAMES.items() if type_ in types},
        array_header=ARRAY_HEADER in types,
    )
