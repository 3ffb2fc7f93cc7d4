"""docs/format/lz.md"""

from tests.reference.huffman import decode_segment
from tests.reference.reading import Bytes

TYPE = 10


def decode(payload, size, model=None, history=b"", may_nest=True):
    source, content, distances = Bytes(payload), bytearray(history), [1] * 16
    while len(content) < len(history) + size:
        before = len(content)
        present = source.number(1)
        fields = [read_field(source, may_nest) if present >> n & 1 else b"" for n in range(8)]
        expand(fields, content, distances)
        assert len(content) > before
    assert source.at_end()
    return content[len(history) :]


def read_number(source):
    digits = [source.number(1)]
    while digits[-1] >= 128:
        digits.append(source.number(1))
    return sum(digit % 128 * 128**place for place, digit in enumerate(digits))


def read_field(source, may_nest):
    part = read_part(source, may_nest)
    return part + read_field(source, may_nest) if len(part) == 65536 else part


def read_part(source, may_nest):
    size, form = divmod(read_number(source), 4)
    assert size <= 65536
    if form == 0:
        return bytes(source.take(size))
    assert size
    if form == 2 and may_nest:
        return bytes(decode(source.take(read_number(source)), size, may_nest=False))
    assert form == 1
    step, part = 2 ** source.number(1), b""
    while len(part) < size:
        part += decode_segment(source, min(step, size - len(part)))
    return part


def expand(fields, content, distances):
    tokens, buckets, more_run, more_length, low, middle, long, literals = map(Bytes, fields)
    assert len(fields[0]) <= 16384

    def extended(value, escape, more):
        extra = more.number(1) if value == escape else 0
        return value + extra + (long.number(3) if extra == 255 else 0)

    for token in tokens.rest():
        run, length = extended(token // 32, 7, more_run), extended(token % 32, 31, more_length) + 4
        bucket = buckets.number(1)
        if bucket < 16:
            distances.append(distances[-1 - bucket])
        elif bucket < 144:
            distances.append(1 + 256 * (bucket - 16) + low.number(1))
        else:
            within = 256 * middle.number(1) + low.number(1)
            bucket += long.number(3) if bucket == 255 else 0
            distances.append(32769 + 65536 * (bucket - 144) + within)
        content += literals.take(run)
        for _ in range(length):
            content.append(content[-distances[-1]])
    content += literals.rest()
    assert all(field.at_end() for field in (buckets, more_run, more_length, low, middle, long))
