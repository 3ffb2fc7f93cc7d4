"""Turns the input into blocks to code, and codes one."""

from collections.abc import Iterable
from functools import partial

from entcoder import native
from entcoder.codings import Coded, Job, Plan, huffman, inner, lz
from entcoder.forks import importing
from entcoder.planning.settings import Settings
from entcoder.symbols import BYTES

_TOO_SHORT_TO_JUDGE = 1 << 13  # bytes, which `lz` codes in less time than a choice takes


def planner(settings: Settings) -> Plan:
    """The plan for one stream. It must be given every piece, in order."""
    if settings.model is not None and settings.rest:
        return settings.model.planner(planner(settings.rest))
    return partial(plan, settings=settings)


def plan(piece: memoryview, settings: Settings) -> Iterable[Job]:
    """The blocks to make of up to `block_size` bytes: just one, unless codings are being chosen."""
    if settings.encode:
        return [(piece, settings.encode)]
    if len(piece) <= _TOO_SHORT_TO_JUDGE and settings.method == "quick" and settings.kind is BYTES:
        assert settings.level
        return [(piece, partial(_encode_short, level=settings.level))]
    with importing():
        from entcoder.planning import auto  # which the default method should not wait for

    return auto.plan(piece, settings)


def _encode_short(block: memoryview, level: int) -> Coded:
    """With `lz`, unless its matches were only chance. Huffman cannot beat the entropy."""
    matched = lz.encode(block, level)
    if 8 * len(matched.payload) <= native.survey.ideal_bits(block):
        return matched
    plain = huffman.encode(block)
    return plain if len(plain.payload) < len(matched.payload) else matched


def run(job: Job, settings: Settings) -> Coded:
    # With a fixed code, even a block of one repeated byte is measured against that code.
    return inner.encode(job[0], job[1], settings.kind, may_repeat=not settings.fixed_code)
