"""Numbers as integer differences from those of a base, which both sides hold."""

from collections.abc import Callable
from typing import NamedTuple

from entcoder import native
from entcoder.buffers import payload_room, scratch
from entcoder.codings import Account, Coded, Coding, ans, huffman, inner, require, short_hash
from entcoder.errors import ModelError

MOST_EXTENTS = 4096  # in a block, since each takes a read of the base
_GROUP = native.delta.GROUP
_CHECK_BYTES, _START_BYTES, _LABEL_BYTES = 4, 6, 4
#: If Huffman's code spends fewer bits than this on a token, one token prevails and rANS is tried.
_FEW_BITS = 1.6


class Extent(NamedTuple):
    """A range of the base's bytes."""

    start: int
    size: int


#: Fills a buffer with these extents of the base, end to end.
ReadBase = Callable[[list[Extent], memoryview], None]


def encode(
    block: memoryview,
    model_id: str,
    extents: list[Extent],
    base: memoryview,
    width: int,
    exponent_bits: int,
) -> Coded:
    """`base` is what the extents hold. With `exponent_bits`, tokens allow for its exponents."""
    shift = native.delta.compare(block, base, width, bitmap := _bitmap_for(block))
    tokens = _tokens_for(bitmap, width)
    opening = b"".join(
        [
            bytes.fromhex(model_id) + short_hash(base) + bytes([width, shift, exponent_bits]),
            inner.triples([len(extents)]),
            *(start.to_bytes(_START_BYTES, "little") + inner.triples([n]) for start, n in extents),
            tail := _tail(block),
        ]
    )
    # The plain bits are much of the payload, so they are written in their place, and not copied.
    start = len(opening) + 2 * _LABEL_BYTES
    payload = payload_room(start + (width + 1) * len(tokens) + len(bitmap) + 8)
    form = width, shift, exponent_bits
    noise_bits = native.delta.subtract(block, base, bitmap, *form, tokens, payload[start:])
    parts = inner.encode(bitmap, huffman.encode), inner.encode(tokens, _encode_tokens)
    payload[:start] = b"".join([opening, *map(inner.label, parts)])
    end = start + (noise_bits + 7) // 8
    for part in parts:
        payload[end : end + len(part.payload)] = part.payload
        end += len(part.payload)

    def account() -> Account:
        accounts, plain_bits = [part.account() for part in parts], noise_bits + 8 * len(tail)
        return Account(
            plain_bits + sum(each.payload_bits for each in accounts),
            plain_bits + sum(each.bound_bits or 0 for each in accounts),
            saved_bits=native.delta.bits_alone(block, width) - 8 * end,
        )

    return Coded(Coding.DELTA, payload[:end], account)


def decode(data: memoryview, out: memoryview, model_id: str, read_base: ReadBase) -> None:
    """`data` is what follows the model's id."""
    fields = inner.Fields(data, "delta")
    check = fields.take(_CHECK_BYTES)
    (width, shift, exponent_bits), count = fields.take(3), fields.number(3)
    require(width in (1, 2, 4, 8) and max(shift, exponent_bits) < 8 * width, "delta")
    require(count <= MOST_EXTENTS, "delta")
    extents = [Extent(fields.number(_START_BYTES), fields.number(3)) for _ in range(count)]
    require(sum(extent.size for extent in extents) == len(out), "delta")
    tail = fields.take(len(out) % _GROUP)
    bitmap_label, tokens_label = fields.label(inner.DECODERS), fields.label(inner.DECODERS)
    noise_size = len(fields.rest) - bitmap_label[1] - tokens_label[1]
    require(noise_size >= 0, "delta")
    noise = fields.take(noise_size)
    fields.decode(*bitmap_label, bitmap := _bitmap_for(out))
    require(int.from_bytes(bitmap, "little").bit_length() <= len(out) // _GROUP, "delta")
    fields.decode(*tokens_label, tokens := _tokens_for(bitmap, width))

    read_base(extents, out)
    if short_hash(out) != check:  # an id is made from samples, so it can miss a change
        raise ModelError(
            f"it needs the base checkpoint with id {model_id}, and this one is an altered copy"
        )
    noise_bits = native.delta.add(tokens, noise, bitmap, width, shift, exponent_bits, out)
    require((noise_bits + 7) // 8 == noise_size, "delta")
    _tail(out)[:] = tail


def _encode_tokens(tokens: memoryview) -> Coded:
    quick = huffman.encode(tokens)
    if 8 * len(quick.payload) >= _FEW_BITS * len(tokens):
        return quick
    return min(quick, ans.encode(tokens), key=lambda coded: len(coded.payload))


def _bitmap_for(block: memoryview) -> memoryview:
    return scratch((len(block) // _GROUP + 7) // 8)


def _tokens_for(bitmap: memoryview, width: int) -> memoryview:
    return scratch(int.from_bytes(bitmap, "little").bit_count() * _GROUP // width)


def _tail(block: memoryview) -> memoryview:
    """What follows the last whole group."""
    return block[len(block) - len(block) % _GROUP :]
