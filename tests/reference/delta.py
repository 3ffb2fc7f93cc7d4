"""docs/format/delta.md"""

from tests import reference
from tests.reference.reading import Bytes

TYPE = 13


def base_id(base):
    start = 8 + int.from_bytes(base[:8], "little")
    places = [start + (len(base) - start) * k // 64 for k in range(64)]
    return reference.check(base[:start] + b"".join(base[place:][:256] for place in places))


def decode(payload, size, model):
    source = Bytes(payload)
    assert source.number(4) == base_id(model)
    check, width, count = source.number(4), source.number(1), source.number(3)
    extents = [(source.number(6), source.number(3)) for _ in range(count)]
    base = b"".join(model[start : start + length] for start, length in extents)
    assert (len(base), reference.check(base)) == (size, check)
    labels = [(source.number(1), source.number(3)) for _ in range(2)]

    def part(label, length):
        return reference.DECODERS[label[0]](source.take(label[1]), length, None)

    starts = [min(start, size - 64) for start in range(0, size, 64)]
    bitmap = int.from_bytes(part(labels[0], (len(starts) + 7) // 8), "little")
    differences = Bytes(part(labels[1], 64 * bitmap.bit_count()))
    content = bytearray(base)
    for group, start in enumerate(starts):
        for place in range(start, start + 64, width) if (bitmap >> group) & 1 else ():
            number = int.from_bytes(base[place : place + width], "little")
            number += differences.number(width)
            content[place : place + width] = (number % 256**width).to_bytes(width, "little")
    assert source.at_end()
    assert differences.at_end()
    return content
