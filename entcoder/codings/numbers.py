"""Decodes the blocks of numbers that release 0.1.0 wrote: planes of bytes, or differences."""

from entcoder import native
from entcoder.codings import Coding, inner, require
from entcoder.deferred import np

_SCALE_SIZE = 17  # a base and a factor of eight bytes each, and the tokens' leading bits


def decode(payload: memoryview, out: memoryview) -> None:
    source = inner.Fields(payload, "numbers")
    width, skip, big_endian = source.take(3)
    require(width and big_endian <= 1, "numbers")
    count = (len(out) - skip) // width
    require(count >= native.numbers.FEWEST_NUMBERS, "numbers")
    end = skip + count * width
    numbers, loose = out[skip:end], [out[:skip], out[end:]]
    # The format marks planes by a 0 where differences have their number of channels.
    if channels := source.number(1):
        _sum_differences(source, width, channels, loose, numbers)
    else:
        _join_planes(source, width, loose, numbers)
    if big_endian:
        numbers[:] = np.frombuffer(numbers, np.uint8).reshape(-1, width)[:, ::-1].tobytes()


def _join_planes(
    source: inner.Fields, width: int, loose: list[memoryview], out: memoryview
) -> None:
    rotation, count = source.number(1), len(out) // width
    require(width in (2, 4, 8) and rotation <= 1, "numbers")
    labels = [source.label(inner.DECODERS) for _ in range(width)]
    _fill(loose, source)
    # A stored plane is read where it lies in `payloads`, and any other at ~place in `decoded`.
    payloads, decoded, places, used = source.rest, np.empty(len(out), np.uint8).data, [], 0
    for coding, size in labels:
        if coding == Coding.STORED and size == count:
            places.append(len(payloads) - len(source.rest))
            source.take(size)
        else:
            source.decode(coding, size, decoded[used : used + count])
            places.append(~used)
            used += count
    require(not source.rest, "numbers")
    native.numbers.join(payloads, decoded, np.array(places, np.int64), rotation, out)


def _sum_differences(
    source: inner.Fields, width: int, channels: int, loose: list[memoryview], out: memoryview
) -> None:
    order, label = source.number(1), source.label(inner.DECODERS)
    scale = np.frombuffer(bytes(source.take(_SCALE_SIZE)).ljust(24, b"\0"), np.int64)
    require(width in (1, 2, 3, 4, 8) and order <= native.numbers.MAX_ORDER, "numbers")
    require(1 <= scale[2] <= 6, "numbers")
    _fill(loose, source)
    source.decode(*label, tokens := np.empty(len(out) // width, np.uint8).data)
    noise_bits = native.numbers.restore(tokens, source.rest, width, channels, order, scale, out)
    require(((noise_bits + 7) >> 3) == len(source.rest), "numbers")


def _fill(loose: list[memoryview], source: inner.Fields) -> None:
    """The bytes before and after the whole numbers are stored as they are."""
    for part in loose:
        part[:] = source.take(len(part))
