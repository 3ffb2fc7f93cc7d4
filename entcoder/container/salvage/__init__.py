"""Works out what is left of a damaged file, in three steps that decode nothing.

`scan` finds candidate records, `partial_streams` groups them into streams, and `ownership` drops
the streams that are only stored in the file or have strayed into it. Where the evidence is even, a
block is lost rather than guessed.
"""

from collections.abc import Iterator
from typing import NamedTuple

from entcoder.container.records import ReadAt
from entcoder.container.salvage.ownership import own_streams
from entcoder.container.salvage.partial_streams import streams_among
from entcoder.container.salvage.scan import Candidate, scan


class Salvage(NamedTuple):
    """One stream, or a stretch of the file that may have held some."""

    blocks: list[Candidate]  # intact, and in the order of their offsets
    size: int | None  # of the whole content, if that is known


def salvage(read_at: ReadAt, size: int) -> Iterator[Salvage]:
    candidates, endings = scan(read_at, size)
    explained = 0
    for stream in own_streams(streams_among(candidates, endings, read_at), read_at, size):
        if stream.start > explained:
            yield Salvage([], None)
        yield Salvage(stream.blocks, stream.size)
        explained = stream.end
    if size > explained:
        yield Salvage([], None)
