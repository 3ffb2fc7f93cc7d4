"""Arrays of numbers: floats as planes of bytes, integers as differences."""

import struct
from collections.abc import Callable

import numpy as np

from entcoder import native
from entcoder.codings import Account, Coded, Coding, Encode, inner, require
from entcoder.codings.inner import Fields, label
from entcoder.transforms.layouts import SCALE_SIZE, Layout, swapped

_LAYOUT = struct.Struct("<5B")
#: Given a stream, and the other bits that the block has for each of its bytes.
ChooseCoder = Callable[[memoryview, float], Encode]


def encode(block: memoryview, layout: Layout, coder_for: ChooseCoder) -> Coded:
    count = layout.count(len(block))
    loose = bytes(block[: layout.skip]) + block[layout.skip + count * layout.width :]
    start = _LAYOUT.size + 4 * layout.streams + len(loose) + SCALE_SIZE * bool(layout.channels)
    room = np.empty(start + layout.room(len(block)), np.uint8)
    noise_bits, scale = layout.spread(block, room[start:])

    # Each stream is coded over its own place, so planes of noise are never copied.
    payload, end, header = room.data, start, _LAYOUT.pack(*layout)
    parts: list[Callable[[], Account]] = []
    other_bits = noise_bits / count + 4 * (layout.streams - 1)
    for place in range(start, start + layout.streams * count, count):
        stream = payload[place : place + count]
        part = inner.encode(stream, coder_for(stream, other_bits))
        size = len(part.payload)
        header += label(part)
        if part.coding != Coding.STORED or end != place:
            payload[end : end + size] = part.payload
        if part.coding == Coding.STORED:
            parts.append(lambda: Account(8 * count, 8 * count))  # taken for noise
        else:
            parts.append(part.account)
        end += size
    noise = payload[start + count :][: (noise_bits + 7) >> 3]
    payload[end : end + len(noise)] = noise
    payload[:start] = header + scale + loose

    def account() -> Account:
        accounts = [part() for part in parts]
        return Account(
            noise_bits + sum(each.payload_bits for each in accounts),
            noise_bits + sum(each.bound_bits or 0 for each in accounts),
        )

    return Coded(Coding.NUMBERS, payload[: end + len(noise)], account)


def decode(payload: memoryview, out: memoryview) -> None:
    source = Fields(payload, "numbers")
    layout = Layout(*_LAYOUT.unpack(source.take(_LAYOUT.size)))
    require(layout.is_valid(len(out)) and layout.big_endian <= 1, "numbers")
    count = layout.count(len(out))
    numbers = out[layout.skip :][: count * layout.width]
    labels = [source.label(inner.DECODERS) for _ in range(layout.streams)]
    scale = bytes(source.take(SCALE_SIZE * bool(layout.channels))).ljust(24, b"\0")
    for loose in out[: layout.skip], out[layout.skip + len(numbers) :]:
        loose[:] = source.take(len(loose))

    # A stored stream is read where it lies, and any other at ~place in `decoded`.
    decoded, places, used = np.empty(layout.streams * count, np.uint8).data, [], 0
    for coding, size in labels:
        if coding == Coding.STORED and size == count:
            places.append(len(payload) - len(source.rest))
            source.take(size)
        else:
            source.decode(coding, size, decoded[used : used + count])
            places.append(~used)
            used += count

    noise, noise_bits = source.rest, 0
    if layout.channels:
        tokens = decoded if used else payload[places[0] :]
        require(1 <= scale[16] <= 6, "numbers")
        shape = layout.width, layout.channels, layout.order
        noise_bits = native.numbers.restore(
            tokens, noise, *shape, memoryview(scale).cast("q"), numbers
        )
    else:
        native.numbers.join(payload, decoded, np.array(places, np.int64), layout.order, numbers)
    require(((noise_bits + 7) >> 3) == len(noise), "numbers")
    if layout.big_endian:
        numbers[:] = swapped(numbers, layout.width).data
