"""docs/format/lz.md"""

from tests.reference import ans
from tests.reference.huffman import decode_segment
from tests.reference.reading import Bytes

TYPE = 10


def decode(payload, size, model=None, history=b""):
    source, content, distances = Bytes(payload), bytearray(history), [1] * 16
    while len(content) < len(history) + size:
        before = len(content)
        expand([read_field(source) for _ in range(8)], content, distances)
        assert len(content) > before
    assert source.at_end()
    return content[len(history) :]


def read_number(source):
    digits = [source.number(1)]
    while digits[-1] >= 128:
        digits.append(source.number(1))
    return sum(digit % 128 * 128**place for place, digit in enumerate(digits))


def read_field(source):
    size, form = divmod(read_number(source), 4)
    if form == 0:
        return source.take(size)
    if form == 2:
        return ans.decode(source.take(read_number(source)), size)
    assert form == 1
    field = b""
    while len(field) < size:
        step, end = 2 ** source.number(1), min(len(field) + 65536, size)
        while len(field) < end:
            field += decode_segment(source, min(step, end - len(field)))
    return field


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
