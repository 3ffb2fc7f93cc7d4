"""Decodes the blocks of numbers that release 0.1.0 wrote: planes of bytes, or differences."""

import numpy as np

from entcoder import native
from entcoder.codings import Coding, inner, require

_PLANE_WIDTHS, _DIFFERENCE_WIDTHS = (2, 4, 8), (1, 2, 3, 4, 8)
_FEWEST_NUMBERS = 32
_SCALE_SIZE = 17  # of the three 8-byte numbers, the last fits one byte


def decode(payload: memoryview, out: memoryview) -> None:
    source = inner.Fields(payload, "numbers")
    # With no channels, the streams are planes, and `order` is the bits that they were rotated by.
    width, skip, big_endian, channels, order = source.take(5)
    widths, most = (
        (_DIFFERENCE_WIDTHS, native.numbers.MAX_ORDER) if channels else (_PLANE_WIDTHS, 1)
    )
    require(width in widths and order <= most and big_endian <= 1, "numbers")
    count, streams = (len(out) - skip) // width, 1 if channels else width
    require(count >= _FEWEST_NUMBERS, "numbers")
    numbers = out[skip:][: count * width]
    labels = [source.label(inner.DECODERS) for _ in range(streams)]
    scale = bytes(source.take(_SCALE_SIZE * bool(channels))).ljust(24, b"\0")
    for loose in out[:skip], out[skip + len(numbers) :]:
        loose[:] = source.take(len(loose))

    # A stored stream is read where it lies, and any other at ~place in `decoded`.
    decoded, places, used = np.empty(streams * count, np.uint8).data, [], 0
    for coding, size in labels:
        if coding == Coding.STORED and size == count:
            places.append(len(payload) - len(source.rest))
            source.take(size)
        else:
            source.decode(coding, size, decoded[used : used + count])
            places.append(~used)
            used += count

    noise, noise_bits = source.rest, 0
    if channels:
        tokens = decoded if used else payload[places[0] :]
        require(1 <= scale[16] <= 6, "numbers")
        shape = width, channels, order
        noise_bits = native.numbers.restore(
            tokens, noise, *shape, memoryview(scale).cast("q"), numbers
        )
    else:
        native.numbers.join(payload, decoded, np.array(places, np.int64), order, numbers)
    require(((noise_bits + 7) >> 3) == len(noise), "numbers")
    if big_endian:
        numbers[:] = np.frombuffer(numbers, np.uint8).reshape(-1, width)[:, ::-1].tobytes()
