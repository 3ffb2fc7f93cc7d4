"""Numbers as integer differences from those of a base, which both sides hold."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_digest

from entcoder import native
from entcoder.codings import Account, Coded, Coding, ans, huffman, inner, numbers, require
from entcoder.errors import ModelError
from entcoder.transforms.layouts import Layout

MOST_EXTENTS = 4096  # each takes a read of the base
_GROUP = native.delta.GROUP
_CHECK_BYTES, _START_BYTES = 4, 6
#: The codings that the differences can have.
_DECODERS = {**inner.DECODERS, Coding.NUMBERS: numbers.decode}


class Extent(NamedTuple):
    """A range of the base's bytes."""

    start: int
    size: int


#: Fills a buffer with these extents of the base, end to end.
ReadBase = Callable[[list[Extent], memoryview], None]


def encode(
    block: memoryview, model_id: str, extents: list[Extent], base: memoryview, width: int
) -> Coded:
    """`base` is what the extents hold. The block has whole numbers, and at least one group."""
    bitmap, room = _bitmap_for(block), np.empty(len(block) + _GROUP, np.uint8).data
    differences = room[: native.delta.subtract(block, base, width, bitmap, room)]
    parts = inner.encode(bitmap, huffman.encode), _encode_differences(differences, width)
    fields: list[bytes | memoryview] = [
        bytes.fromhex(model_id) + _check(base) + bytes([width]) + inner.triples([len(extents)]),
        *(start.to_bytes(_START_BYTES, "little") + inner.triples([n]) for start, n in extents),
        *map(inner.label, parts),
        *(part.payload for part in parts),
    ]
    payload = b"".join(fields)

    def account() -> Account:
        accounts = [part.account() for part in parts]
        return Account(
            sum(each.payload_bits for each in accounts),
            sum(each.bound_bits or 0 for each in accounts),
            saved_bits=native.delta.bits_alone(block, width) - 8 * len(payload),
        )

    return Coded(Coding.DELTA, memoryview(payload), account)


def decode(data: memoryview, out: memoryview, model_id: str, read_base: ReadBase) -> None:
    """`data` is what follows the model's id."""
    fields = inner.Fields(data, "delta")
    check, width, count = fields.take(_CHECK_BYTES), fields.number(1), fields.number(3)
    require(width in (1, 2, 4, 8) and len(out) % width == 0 and len(out) >= _GROUP, "delta")
    require(count <= MOST_EXTENTS, "delta")
    extents = [Extent(fields.number(_START_BYTES), fields.number(3)) for _ in range(count)]
    require(sum(extent.size for extent in extents) == len(out), "delta")
    bitmap_label, (coding, size) = fields.label(inner.DECODERS), fields.label(_DECODERS)
    fields.decode(*bitmap_label, bitmap := _bitmap_for(out))
    changed = int.from_bytes(bitmap, "little")
    require(changed.bit_length() <= _groups(out) and size == len(fields.rest), "delta")
    require(changed or coding == Coding.STORED, "delta")
    differences = np.empty(_GROUP * changed.bit_count(), np.uint8).data
    _DECODERS[coding](fields.rest, differences)

    read_base(extents, out)
    if _check(out) != check:  # an id is made from samples, so it can miss a change
        raise ModelError(
            f"it needs the base checkpoint with id {model_id}, and this one is an altered copy"
        )
    native.delta.add(differences, bitmap, width, out)


def _encode_differences(differences: memoryview, width: int) -> Coded:
    layout = Layout(width, channels=1)
    if not layout.is_valid(len(differences)):
        return inner.encode(differences, huffman.encode)

    def coder_for(tokens, other_bits):  # type: ignore
        sample = bytes(tokens[len(tokens) // 2 :][:4096])
        loss = native.survey.huffman_loss(sample)
        whole = native.survey.ideal_bits(sample, 1) + other_bits * len(sample)
        return ans.encode if loss > 0.02 * whole else huffman.encode

    return inner.encode(differences, lambda data: numbers.encode(data, layout, coder_for))


def _groups(block: memoryview) -> int:
    return -(-len(block) // _GROUP)


def _bitmap_for(block: memoryview) -> memoryview:
    return np.empty((_groups(block) + 7) // 8, np.uint8).data


def _check(base: memoryview) -> bytes:
    return xxh3_64_digest(base)[::-1][:_CHECK_BYTES]
