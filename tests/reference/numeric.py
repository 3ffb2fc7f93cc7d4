"""docs/format/numeric.md"""

import struct
from collections import deque
from itertools import accumulate

from tests.reference import ans, huffman
from tests.reference.reading import Bits, Bytes

TYPE = 11


def decode(payload, size, model=None):
    source = Bytes(payload)
    skip, fields = source.number(1), source.take(source.number(2))
    stride = sum(field % 16 for field in fields)
    count = (size - skip) // stride
    loose, body = source.take(size - count * stride), b""
    if count and payload[source.position] % 16 == 1:
        body, count = planes(source, stride, count), 0
    for first in range(0, count, 2**19):
        columns, previous = [], None
        for field in fields:
            values, previous = chain(source, min(count - first, 2**19), previous)
            width, order = field % 16, "big" if field & 32 else "little"
            columns.append([(value % 256**width).to_bytes(width, order) for value in values])
        body += b"".join(map(b"".join, zip(*columns, strict=True)))
    assert source.at_end()
    return loose[:skip] + body + loose[skip:]


def signed(value, bits=64):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def number(source):
    byte = source.number(1)
    return byte if byte < 128 else byte - 128 + 128 * number(source)


def unfolded(value):
    return -1 - value // 2 if value % 2 else value // 2


def step(source):
    count, tag = divmod(source.number(1), 16)
    parameters = [unfolded(number(source)) for _ in range(count)] + [0] * (3 - count)
    return tag, *parameters, Bytes(source.take(number(source)))


def stream(source, count):
    if source.data[source.position] == 3:
        return ans.decode(step(source)[-1].rest(), count)
    sizes = [min(2**17, count - first) for first in range(0, count, 2**17)]
    return b"".join(huffman.decode_segment(source, size) for size in sizes)


def chain(source, count, previous=None):
    """The column, and what the next field sees of it."""
    steps = [step(source)]
    while steps[-1][0]:
        steps.append(step(source))
    count -= sum(a for tag, a, *_ in steps if tag in (2, 11, 12))
    values, kept = bins(*steps.pop()[1:], count), None
    steps = [
        (tag, a, body.take(8 * b) if tag == 14 else b, sides(body)) for tag, a, b, _, body in steps
    ]
    holes = next((columns[:2] for tag, *_, columns in steps if tag == 2), ([], []))
    while steps:
        kept = kept or (values[:] if all(tag < 8 for tag, *_ in steps) else None)
        tag, a, b, columns = steps.pop()
        if tag == 10:
            values = predict(a, deque(values), [*zip(*columns[:2], strict=True)], *holes)
        elif tag == 14:
            values = add_low_bits(a, b, values, columns[0])
        else:
            values = [*map(signed, undo(tag, a, b, values, previous, *columns))]
    return values, kept or values


def sides(body):
    columns = [[] if body.at_end() else chain(body, number(body))[0] for _ in range(3)]
    assert body.at_end()
    return columns


def predict(shift, waiting, taps, gaps, lengths):
    values, grid = [], []
    for gap, length in zip([*gaps, len(waiting) - sum(gaps)], [*lengths, 0], strict=True):
        for _ in range(gap):
            total = 512 + sum(weight * grid[-lag] for lag, weight in taps if lag <= len(grid))
            values.append(signed(waiting.popleft() + ((signed(total, 32) >> 10) << shift)))
            grid.append(signed(values[-1] >> shift, 32))
        grid += [0] * length
    return values


def add_low_bits(centre, words, values, shifts):
    rows = range(0, len(words), 64)
    lanes = [b"".join(words[row + 8 * lane :][:8] for row in rows) for lane in range(8)]
    lanes = [Bits(Bytes(lane)) for lane in lanes]
    assert len(shifts) == len(values) // 32
    for index in range(32 * len(shifts)):
        shift = shifts[index // 32]
        values[index] = signed((values[index] << shift) + lanes[index % 8].number(shift) + centre)
    return values


def share(value, weight):
    return value if weight == 16 else signed(value * weight + 8) >> 4


def undo(tag, a, b, values, previous, first, second, third):
    if tag in (2, 11, 12):
        return insert(tag, a, deque(values), first, second, deque(third))
    if tag == 5:
        return [
            signed((value >> 1) % 2 ** (8 * a - 1) + (value << 8 * a - 1), 8 * a)
            for value in values
        ]
    if tag == 7:
        return [first[value] for value in values]
    if tag == 8:
        return [value + share(other, a) for value, other in zip(values, previous, strict=True)]
    if tag == 9:
        for index in range(a, len(values)):
            values[index] = signed(values[index] + share(values[index - a], 16 - b))
        return values
    values = [a * value + b if tag == 6 else float_bits(tag, a, b, value) for value in values]
    place = -1
    for gap, error in zip(first, second, strict=True):
        place += gap + 1
        values[place] += error
    return values


def float_bits(tag, a, b, value):
    value = signed(value, 52)
    result = (
        value / float(10**a if a >= 0 else -a)
        if tag == 3
        else value * struct.unpack("d", struct.pack("q", a))[0]
    )
    if b == 1:
        return struct.unpack("i", struct.pack("f", result))[0]
    if b == 2:
        (result,) = struct.unpack("f", struct.pack("f", result))
    return struct.unpack("q", struct.pack("d", result))[0]


def insert(tag, a, waiting, gaps, lengths, third):
    values, distance = [], 1
    for gap, length in zip(gaps, lengths, strict=True):
        values += [waiting.popleft() for _ in range(gap)]
        if tag == 11:
            distance = third.popleft() or distance
        for _ in range(length):
            values.append(values[-distance] if tag == 11 else third.popleft())
            if a == 0:
                waiting.popleft()
    return [*values, *waiting]


def bins(centre, above, below, body, count):
    table, found, bits = Bits(body), [], 0
    for is_above, many in ((True, above), (False, below)):
        end = 0
        for _ in range(many):
            bits += unfolded(table.gamma() - 1)
            start = (-(-end // 2**bits) + table.gamma() - 1) * 2**bits
            end = start + 2**bits
            found.append((centre + start if is_above else centre - end, bits))
    found = found[above:][::-1] + found[:above]
    numbers, offsets = tokens(body, count) if len(found) > 1 else [0] * count, Bits(body)
    values = [signed(found[each][0] + offsets.number(found[each][1])) for each in numbers]
    assert body.at_end()
    return values


def tokens(source, count):
    if source.data[source.position] % 16 != 13:
        return stream(source, count)
    _, are_changes, *_, body = step(source)
    classes = stream(body, -(-count // 16))
    classes = [each % 8 for each in (accumulate(classes) if are_changes else classes)]
    owners = [classes[index // 16] for index in range(count)]
    members = {own: iter(stream(body, owners.count(own))) for own in sorted({*classes})}
    assert body.at_end()
    return [next(members[own]) for own in owners]


def planes(source, width, count):
    _, rotation, stored, _, body = step(source)
    length, content = -(-count // -(-count // 2**17)), []
    for first in range(0, count, length):
        size = min(length, count - first)
        found = {k: body.take(size) for k in range(width) if (stored >> k) & 1}
        found |= {k: stream(body, size) for k in range(width) if k not in found}
        for digits in zip(*map(found.get, range(width)), strict=True):
            value = int.from_bytes(bytes(digits), "little")
            value = (value >> rotation) | (value << (8 * width - rotation))
            content.append((value % 256**width).to_bytes(width, "little"))
    assert body.at_end()
    return b"".join(content)
