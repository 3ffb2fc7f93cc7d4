"""Codes a stream whose content is all at hand, and too little to share among threads."""

from entcoder.buffers import snapshot
from entcoder.codings import stored
from entcoder.container import short
from entcoder.container.blocks import summarize
from entcoder.container.records import content_check
from entcoder.container.writer import Framer
from entcoder.planning.jobs import planner, run
from entcoder.planning.settings import MIB, Settings
from entcoder.streams.ledger import Ledger


def is_one_piece(size: int, settings: Settings) -> bool:
    return size < MIB and size < settings.block_size


def encode_whole(
    data: memoryview, settings: Settings, ledger: Ledger | None, array_header: bytes
) -> bytes:
    """Every way to compress one piece ends here, so they all choose the same frame."""
    data, size = snapshot(data), len(data)
    encode = settings.encode if size else stored.encode
    jobs = [(data, encode)] if encode else [*planner(settings)(data)]
    if len(jobs) == 1 and short.holds(size, array_header):
        coded = run(jobs[0], settings)
        if ledger and size:
            ledger.enter(data, coded)
        return short.frame(coded.coding, size, content_check(data), coded.payload, array_header)
    framer = Framer()
    parts: list[bytes | memoryview] = []
    for job in jobs if size else ():
        block, coded = job[0], run(job, settings)
        if ledger:
            ledger.enter(block, coded)
        parts += framer.frame(summarize(coded.coding, block, coded.payload)), coded.payload
    return b"".join([*parts, framer.finish(array_header)])
