"""Turns the input into blocks to code, and codes one."""

from collections.abc import Iterable
from functools import partial

from entcoder.codings import Coded, Job, Plan, inner, lz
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
        return [(piece, partial(lz.encode, effort=settings.level))]
    with importing():
        from entcoder.planning import auto  # which the default method should not wait for

    return auto.plan(piece, settings)


def run(job: Job, settings: Settings) -> Coded:
    # With a fixed code, even a block of one repeated byte is measured against that code.
    return inner.encode(job[0], job[1], settings.kind, may_repeat=not settings.fixed_code)
