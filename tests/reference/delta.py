"""docs/format/delta.md"""

from tests import reference
from tests.reference.reading import Bits, Bytes

TYPE = 13


def base_id(base):
    start = 8 + int.from_bytes(base[:8], "little")
    places = [start + (len(base) - start) * k // 64 for k in range(64)]
    return reference.check(base[:start] + b"".join(base[place:][:256] for place in places))


def decode(payload, size, model):
    source = Bytes(payload)
    assert source.number(4) == base_id(model)
    check, (width, shift, exponent_bits), count = source.number(4), source.take(3), source.number(3)
    extents = [(source.number(6), source.number(3)) for _ in range(count)]
    base = b"".join(model[start : start + length] for start, length in extents)
    assert (len(base), reference.check(base)) == (size, check)
    tail, labels = source.take(size % 64), [(source.number(1), source.number(3)) for _ in range(2)]
    noise = Bytes(source.take(len(payload) - source.position - labels[0][1] - labels[1][1]))

    def part(label, length):
        return reference.DECODERS[label[0]](source.take(label[1]), length, None)

    bitmap = int.from_bytes(part(labels[0], (size // 64 + 7) // 8), "little")
    tokens, bits = iter(part(labels[1], 64 // width * bitmap.bit_count())), Bits(noise)
    content = bytearray(base[: size - len(tail)] + tail)
    for place in range(0, size, width):
        if (bitmap >> (place // 64)) & 1:
            number = int.from_bytes(base[place : place + width], "little")
            exponent = (number >> (8 * width - 1 - exponent_bits)) % 2 ** min(exponent_bits, 7)
            length = min(max(next(tokens) - exponent, 0), 8 * width)
            value = 2 ** (length - 1) + bits.number(length - 1) if length else 0
            number += (-(value + 1) // 2 if value % 2 else value // 2) << shift
            content[place : place + width] = (number % 256**width).to_bytes(width, "little")
    assert noise.at_end()
    return content
