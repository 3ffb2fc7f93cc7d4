"""Whole buffers in, whole buffers out."""

import sys
from typing import TYPE_CHECKING, Unpack

from entcoder.buffers import Buffer, Reserved, as_bytes, byte_view, scratch, writable_view
from entcoder.container import short
from entcoder.container.blocks import decode_block, decode_payload
from entcoder.container.reader import records_in
from entcoder.container.records import Record
from entcoder.container.writer import most_framing
from entcoder.errors import SizeLimitError
from entcoder.planning.settings import Options, Settings
from entcoder.results import Report
from entcoder.streams.encoder import StreamEncoder
from entcoder.streams.ledger import Ledger
from entcoder.streams.options import settings_from
from entcoder.streams.pool import in_order, thread_count
from entcoder.streams.tracebacks import clear_frames, releases_buffers
from entcoder.streams.whole import encode_whole, is_one_piece

if TYPE_CHECKING:
    from entcoder.models import Model

DEFAULT_MAX_SIZE = 2**32
_SLACK = 1 << 16  # a coding asks for more room than its block has


# `compress` and `decompress` spell out `releases_buffers`, whose call a short message would feel.
def compress(
    data: Buffer,
    method: str | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> bytes:
    """Compress any buffer to an .entc stream. The result does not depend on `threads`."""
    settings = settings_from(method, options)
    callers_own = sys.exception()
    try:
        return encode_all(byte_view(data), settings, threads)
    except BaseException as error:
        clear_frames(error, until=callers_own)
        raise


@releases_buffers
def compress_with_report(
    data: Buffer,
    method: str | None = None,
    threads: int | None = None,
    **options: Unpack[Options],
) -> tuple[bytes, Report]:
    """What `compress` returns, and an account of its bits."""
    settings = settings_from(method, options)
    ledger = Ledger(settings)
    blob = encode_all(byte_view(data), settings, threads, ledger)
    return blob, ledger.report(len(blob))


def decompress(
    blob: Buffer,
    threads: int | None = None,
    max_size: int | None = DEFAULT_MAX_SIZE,
    *,
    model: "Model | None" = None,
) -> bytes:
    """The content of one or more joined streams, unless it is over `max_size` bytes."""
    if threads:
        thread_count(threads)
    if type(blob) is bytes and blob.startswith(short.OPENING):
        # A lone short frame needs no list of records, which takes as long to make as to decode it.
        type_, size, check, payload, length = short.unpack(memoryview(blob), 0)
        if length == len(blob) and (max_size is None or size <= max_size):
            out = memoryview(bytearray(size))
            decode_payload(type_, payload, out, check, 0, model)
            return out.tobytes()
    callers_own = sys.exception()
    try:
        records, size = read_records(blob, max_size)
        out = scratch(size)
        decode_all(records, out, threads, model)
    except BaseException as error:
        records = []  # this frame is still running, so it cannot be cleared
        clear_frames(error, until=callers_own)
        raise
    return as_bytes(out)


@releases_buffers
def decompress_into(
    blob: Buffer, buffer: Buffer, threads: int | None = None, *, model: "Model | None" = None
) -> int:
    """Decompress to the start of `buffer`, and return the number of bytes written."""
    out = writable_view(buffer)
    records, size = read_records(blob, None)
    if size > len(out):
        raise ValueError(f"the buffer holds {len(out)} bytes, but the content has {size}")
    decode_all(records, out[:size], threads, model)
    return size


def encode_all(
    data: memoryview,
    settings: Settings,
    threads: int | None,
    ledger: Ledger | None = None,
    array_header: bytes = b"",
) -> bytes:
    if threads:  # checked at once, but the cores are counted only if they are needed
        thread_count(threads)
    if is_one_piece(len(data), settings):
        return encode_whole(data, settings, ledger, array_header)
    threads = thread_count(threads)
    blocks = len(data) // settings.block_size + 2
    output = Reserved(len(data) + most_framing(blocks) + len(array_header) + _SLACK)
    encoder = StreamEncoder(
        output.write, settings, threads, ledger, output.rest if threads == 1 else None
    )
    try:
        encoder.finish(data, array_header)
    except BaseException:
        encoder.cancel()
        raise
    return output.take()


def read_records(blob: Buffer, max_size: int | None) -> tuple[list[Record], int]:
    """The blocks and array headers, and the size of the content. Stops once past `max_size`."""
    if max_size is not None and max_size < 0:
        raise ValueError(f"max_size is {max_size}; it cannot be negative")
    records, size = [], 0
    for record in records_in(byte_view(blob)):
        size += record.header.size
        if max_size is not None and size > max_size:
            raise SizeLimitError(
                f"the content has at least {size} bytes, over the limit of {max_size}; "
                "pass a larger max_size, or max_size=None"
            )
        if record.payload:  # an empty stream takes no memory
            records.append(record)
    return records, size


def decode_all(
    records: list[Record], out: memoryview, threads: int | None, model: "Model | None"
) -> None:
    """`out` is as long as the content."""
    threads = thread_count(threads)
    jobs, start = [], 0
    for record in records:
        if size := record.header.size:
            if threads == 1 or record.frame_length or size == len(out):  # not worth a thread
                decode_block(record, out[start : start + size], model)
            else:
                jobs.append((record, out[start : start + size], model))
            start += size
    if jobs:
        for _ in in_order(lambda job: decode_block(*job), jobs, threads):
            pass
