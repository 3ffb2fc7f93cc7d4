"""Streams that pass every check that comes before decoding, but that no encoder wrote."""

from entcoder.codings import Coding
from entcoder.container import short
from entcoder.container.blocks import summarize
from entcoder.container.reader import records_in
from entcoder.container.writer import Framer

_EDGES = (0, 1, 2, 15, 16, 31, 32, 63, 64, 127, 128, 254, 255)


def resealed(blob, random):
    """The stream with one record changed, and all sealed again with their old content checks."""
    records = list(records_in(memoryview(blob)))
    victim, blocks = random.choice(records), []
    for record in records:
        type_, size, payload = record.header.type, record.header.size, record.payload
        if record is victim:
            payload = changed(payload, random)
            if size:
                type_, size = _new_claims(type_, size, random)
                del payload[size:]  # or else the parser refuses it, and no decoder is tested
        summary = summarize(type_, memoryview(b""), memoryview(payload))
        summary = summary._replace(size=size, content_check=record.header.content_check)
        blocks.append((summary, payload))
    (first, payload), array_header = blocks[0], b"".join(note for _, note in blocks[1:2])
    if victim.frame_length and short.holds(first.size, array_header):
        return short.frame(first.type, first.size, first.content_check, payload, array_header)
    framer = Framer()
    return b"".join(framer.frame(block) + payload for block, payload in blocks) + framer.finish()


def changed(data, random):
    data = bytearray(data)
    for _ in range(random.choice([1, 1, 1, 2, 3, 8])):
        _change(data, random)
    return data


def _change(payload, random):
    # Tables and counts lie at the start, and a coder's state often at the end.
    near = min(int(random.expovariate(1 / 16)), len(payload) - 1)
    at = random.choice([near, near, len(payload) - 1 - near, random.randrange(len(payload))])
    length = random.choice([1, 2, 4, 8, random.randint(1, len(payload))])
    match random.randrange(9):
        case 0 | 1:
            payload[at] ^= 1 << random.randrange(8)
        case 2:
            payload[at] = (payload[at] + random.choice([-1, 1])) & 255
        case 3:
            payload[at] = random.choice(_EDGES)
        case 4:
            payload[at : at + length] = random.choice([b"\0", b"\xff"]) * length
        case 5:
            payload[at : at + length] = random.randbytes(length)
        case 6:
            payload[at:at] = payload[random.randrange(len(payload)) :][:length]
        case 7:
            del payload[max(at, 1) : at + length]
        case 8:
            del payload[at + 1 :]


def _new_claims(type_, size, random):
    match random.randrange(16):
        case 0:
            return random.choice(list(Coding)), size
        case 1 | 2:
            return type_, max(size + random.choice([-64, -8, -1, 1, 8, 64]), 1)
        case 3:
            return type_, random.randint(1, 4 * size)
        case 4:
            return type_, 2 ** random.randint(0, 16)
    return type_, size
