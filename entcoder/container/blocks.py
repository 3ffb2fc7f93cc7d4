"""The heavy work on one block, which needs no other block: any thread or machine can do it."""

from typing import TYPE_CHECKING, NamedTuple

from xxhash import xxh3_64_intdigest

from entcoder.buffers import is_stable, scratch, snapshot
from entcoder.codings import Coding
from entcoder.codings.table import DECODERS
from entcoder.container.records import LOW_WORD, RESERVED_TYPE_BITS, Record, content_check
from entcoder.errors import DamagedError, FormatError

if TYPE_CHECKING:
    from entcoder.models import Model

CODING_NAMES = {coding.value: coding.name.lower() for coding in Coding}


class Summary(NamedTuple):
    """All that a record's header needs to know of its block."""

    type: int
    size: int
    payload_size: int
    content_check: int
    payload_hash: int


def summarize(type_: int, content: memoryview, payload: memoryview) -> Summary:
    payload_hash = xxh3_64_intdigest(payload)
    check = payload_hash & LOW_WORD if payload is content else content_check(content)
    return Summary(type_, len(content), len(payload), check, payload_hash)


def decode_block(record: Record, out: memoryview, model: "Model | None" = None) -> None:
    """Check the record, fill `out` with its content, and check that too."""
    header, payload = record.header, record.payload
    if not is_stable(payload) and header.type != Coding.STORED:
        payload = snapshot(payload)  # decoders trust what they have checked, so it must not change
        record = record._replace(payload=payload)
    if not record.is_intact():
        raise _damaged_block(record.position, "it fails its check")
    decode_payload(header.type, payload, out, header.content_check, record.position, model)


def decode_payload(
    type_: int,
    payload: memoryview,
    out: memoryview,
    check: int,
    position: int,
    model: "Model | None",
) -> None:
    """Fill `out` from a payload that is intact and cannot change, and check the content."""
    if type_ not in DECODERS:
        raise unknown_type(type_)
    try:
        if out is not payload:
            DECODERS[type_](payload, out, model)
    except DamagedError as error:
        raise _damaged_block(position, str(error)) from None
    if xxh3_64_intdigest(out) & LOW_WORD != check:
        raise _damaged_block(position, "it decodes to the wrong bytes")


def _damaged_block(position: int, reason: str) -> DamagedError:
    return DamagedError(f"the block at byte {position} is damaged: {reason}")


def content_of(record: Record, model: "Model | None" = None) -> memoryview:
    """The checked content of a block. That of a stored block is its payload, not a copy."""
    size = record.header.size
    as_it_is = record.header.type == Coding.STORED and len(record.payload) == size
    out = record.payload if as_it_is else scratch(size)
    decode_block(record, out, model)
    return out


def unknown_type(type_: int) -> FormatError:
    what = "reserved bits" if type_ & RESERVED_TYPE_BITS else "an unknown method"
    return FormatError(f"a block uses {what} (type {type_}); a newer entcoder may read it")
