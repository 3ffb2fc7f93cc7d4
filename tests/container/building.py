"""Streams of small blocks, in parts that a test can damage one by one."""

import random

from entcoder.container.records import STREAM_HEADER
from entcoder.planning.settings import settings_for
from entcoder.streams.encoder import Encoder

TEXT = bytes(random.Random(0).choices(b"eeeeetttaaoinshr \n", k=2000))


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


class Stream:
    def __init__(self, content, block_size=200):
        parts = []
        settings = settings_for()._replace(block_size=block_size)
        Encoder(lambda part: parts.append(bytes(part)), settings, 1).finish(memoryview(content))
        parts[0] = parts[0].removeprefix(STREAM_HEADER)
        self.ending = parts.pop()  # the index and the end record
        self.blocks = [b"".join(parts[at : at + 2]) for at in range(0, len(parts), 2)]

    @property
    def blob(self):
        return STREAM_HEADER + b"".join(self.blocks) + self.ending

    def position(self, block):
        return len(STREAM_HEADER) + sum(map(len, self.blocks[:block]))
