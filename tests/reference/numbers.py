"""docs/format/numbers.md"""

from itertools import accumulate

from tests import reference
from tests.reference.reading import Bits, Bytes

TYPE = 7


def decode(payload, size, model=None):
    source = Bytes(payload)
    width, skip, big_endian, channels, order = source.take(5)
    count = (size - skip) // width
    parts = [(source.number(1), source.number(3)) for _ in range(1 if channels else width)]
    base, factor, m = map(source.number, (8, 8, 1) if channels else (0, 0, 0))
    loose = source.take(size - count * width)
    streams = [reference.DECODERS[kind](source.take(n), count, None) for kind, n in parts]
    if channels:
        values = undo_differences(streams[0], Bits(source), width, m, channels, order)
        numbers = [base + factor * value for value in values]
    else:
        rotated = [int.from_bytes(bytes(column), "little") for column in zip(*streams, strict=True)]
        numbers = [(number >> order) | (number << (8 * width - order)) for number in rotated]
    assert source.at_end()
    byte_order = "big" if big_endian else "little"
    body = b"".join((number % 256**width).to_bytes(width, byte_order) for number in numbers)
    return loose[:skip] + body + loose[skip:]


def undo_differences(tokens, noise, width, m, channels, order):
    waiting, values = iter(tokens), [0] * len(tokens)

    def next_value():
        token = next(waiting)
        extra = min(max((token >> (m + 1)) - 1, 0), 8 * width - 3)
        magnitude = (((token >> 1) - (extra << m)) << extra) + noise.number(extra)
        return -1 - magnitude if token % 2 else magnitude

    for channel in range(channels):
        signal = [next_value() for _ in values[channel::channels]]
        for _ in range(order):
            signal = list(accumulate(signal))
        values[channel::channels] = signal
    return values
