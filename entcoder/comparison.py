"""Round trips of one input through our methods and the standard library's, measured."""

import bz2
import gzip
import lzma
import math
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Unpack

from entcoder.errors import EntcoderError
from entcoder.planning.settings import LEVELS, METHODS, Options, settings_for
from entcoder.streams.oneshot import decompress, encode_all

_ENOUGH_SECONDS, _MOST_RUNS = 0.05, 5


class Codec(NamedTuple):
    compress: Callable[[bytes], bytes]
    decompress: Callable[[bytes], bytes]


class Trial(NamedTuple):
    method: str
    output_bytes: int
    compress_seconds: float
    decompress_seconds: float


# Each at the level that its own command uses by default.
PEERS = {
    "gzip": Codec(partial(gzip.compress, compresslevel=6), gzip.decompress),
    "bzip2": Codec(partial(bz2.compress, compresslevel=9), bz2.decompress),
    "xz": Codec(partial(lzma.compress, preset=6), lzma.decompress),
}
#: What each level goes by: its method's name, if it is no more than that method.
LEVEL_NAMES = {
    level: method if method in METHODS else f"level {level}" for level, method in LEVELS.items()
}
NAMES = tuple(dict.fromkeys([*METHODS, *LEVEL_NAMES.values(), *PEERS]))


def level_of(name: str) -> int | None:
    """The lowest level that goes by this name."""
    return next((level for level, each in LEVEL_NAMES.items() if each == name), None)


def codec_for(method: str, threads: int, **options: Unpack[Options]) -> Codec:
    if method in PEERS:
        return PEERS[method]
    options["level"] = None if method in METHODS else level_of(method)
    settings = settings_for(method if method in METHODS else None, **options)
    return Codec(
        lambda data: encode_all(memoryview(data), settings, threads),
        lambda blob: decompress(blob, threads, None),
    )


def trial(method: str, codec: Codec, data: bytes) -> Trial:
    """Raises unless the data comes back exactly."""
    blob, compress_seconds = _timed(codec.compress, data)
    restored, decompress_seconds = _timed(codec.decompress, blob)
    if restored != data:
        raise EntcoderError(f"{method} did not restore the input")
    return Trial(method, len(blob), compress_seconds, decompress_seconds)


def _timed(job: Callable[[bytes], bytes], data: bytes) -> tuple[bytes, float]:
    """The result and the best time. A quick job runs several times, as one run is mostly noise."""
    best = math.inf
    for runs in range(1, _MOST_RUNS + 1):
        start = time.perf_counter()
        result = job(data)
        best = min(best, time.perf_counter() - start)
        if runs * best > _ENOUGH_SECONDS:
            break
    return result, best
