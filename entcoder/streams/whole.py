"""Codes a stream whose content is all at hand, and too little to share among threads."""

from entcoder.buffers import snapshot
from entcoder.container.blocks import CODING_NAMES
from entcoder.container.writer import whole_stream
from entcoder.planning.jobs import planner, run
from entcoder.planning.settings import MIB, Settings
from entcoder.streams.ledger import Ledger, full_account


def is_one_piece(size: int, settings: Settings) -> bool:
    return size < MIB and size < settings.block_size


def encode_whole(
    data: memoryview, settings: Settings, ledger: Ledger | None, array_header: bytes
) -> bytes:
    """Every way to compress one piece ends here, so they all choose the same frame."""
    if not data:
        return whole_stream([], array_header)
    data, encode, blocks = snapshot(data), settings.encode, []
    for job in [(data, encode)] if encode else planner(settings)(data):
        block, coded = job[0], run(job, settings)
        blocks.append((block, coded))
        if ledger:
            ledger.add(CODING_NAMES[coded.coding], len(block), full_account(block, coded, settings))
    return whole_stream(blocks, array_header)
