"""What a file's record headers say about it."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from entcoder.codings import Coding, numeric
from entcoder.container.array_header import parse_header
from entcoder.container.blocks import CODING_NAMES, unknown_type
from entcoder.container.reader import Records
from entcoder.container.records import ARRAY_HEADER
from entcoder.errors import DamagedError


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
    #: If the file is one array.
    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    #: If the first block is numeric: the chain of each of its fields.
    chains: list[str] | None = None


def overview_of(records: Records) -> Overview:
    types: Counter[int] = Counter()
    size, chains, note = 0, None, b""
    for record in records:
        header = record.header
        if header.type == Coding.NUMERIC and not types and record.is_intact():
            chains = numeric.chains_of(record.payload, header.size)
        elif header.type == ARRAY_HEADER:
            note = bytes(record.payload)
        if header.size and header.type not in CODING_NAMES:
            raise unknown_type(header.type)
        if header.payload_size:  # the block of an empty short frame is not counted
            types[header.type] += 1
        size += header.size
    dtype = shape = None
    if note and records.streams == 1:
        with suppress(DamagedError, ImportError):  # the rest is still worth showing
            parsed, shape, _ = parse_header(note, size)
            dtype = str(parsed)
    return Overview(
        format_version=records.version,
        compressed_bytes=records.size,
        content_bytes=size,
        streams=records.streams,
        blocks={name: types[type_] for type_, name in CODING_NAMES.items() if type_ in types},
        array_header=ARRAY_HEADER in types,
        dtype=dtype,
        shape=shape,
        chains=chains,
    )
