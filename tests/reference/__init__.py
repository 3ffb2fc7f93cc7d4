"""A slow, plain decoder that follows docs/format.md. It shares no code with entcoder.

Each type of block has a module here, with its `TYPE` and `decode(payload, size, model)`.
"""

import pkgutil
from importlib import import_module

from xxhash import xxh3_64_intdigest

from tests.reference.reading import Bytes

_MODULES = [import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
DECODERS = {module.TYPE: module.decode for module in _MODULES if hasattr(module, "TYPE")}
DECODERS[0] = lambda payload, size, model: payload
DECODERS[1] = lambda payload, size, model: payload * size


def check(data, seed=0):
    return xxh3_64_intdigest(data, seed) % 2**32


def decode(blob, model=None):
    """`model` is the content of a model's file, for the streams that need one."""
    file = Bytes(blob)
    content = decode_stream(file, model)
    while not file.at_end():
        content += decode_stream(file, model)
    return content


def decode_stream(file, model):
    assert file.take(4) == b"\x89ENT"
    return {1: decode_records, 2: decode_short_frame}[file.number(1)](file, model)


def decode_short_frame(file, model):
    start = file.position - 5
    extended, kind = divmod(file.number(1), 64)
    payload_size, size = divmod(file.number(3), 4096)
    assert extended <= 1
    if extended:
        more, more_payload = file.take(2)
        size, payload_size = size + 4096 * more, payload_size + 4096 * more_payload
        file.take(file.number(1))  # the array header
    assert 1 <= payload_size <= size or kind == size == payload_size == 0
    content = bytes(DECODERS[kind](file.take(payload_size), size, model))
    frame_hash = xxh3_64_intdigest(file.data[start : file.position])
    assert (len(content), file.number(4)) == (size, check(content) ^ (frame_hash >> 32))
    assert file.number(2) == frame_hash % 2**16
    return content


def decode_records(file, model):
    content, entries, ids = b"", [], set()
    kind, length, last_check = None, 0, 0
    while (marker := file.take(2)) == b"\xe7R":
        assert kind != 63
        sealed = marker + file.take(26)
        fields = Bytes(sealed[2:])
        kind, size, payload_size, offset, stream, link, content_check = map(
            fields.number, (1, 3, 4, 6, 4, 4, 4)
        )
        assert (offset, link) == (len(content), last_check)
        last_check, payload = file.number(4), file.take(payload_size)
        assert last_check == check(sealed, xxh3_64_intdigest(payload))
        if kind == 63:
            assert payload == b"".join(entries)
        block = b"" if kind in (62, 63) else bytes(DECODERS[kind](payload, size, model))
        assert (len(block), check(block)) == (size, content_check)
        content, length = content + block, 32 + payload_size
        entries.append(b"".join(n.to_bytes(4, "little") for n in (size, payload_size, last_check)))
        ids.add(stream)
    assert (marker, file.number(4), file.number(4)) == (b"\xe7E", length, last_check)
    assert len(ids) <= 1
    assert len(entries) <= 1 or kind == 63
    return content
