"""Turns the input into blocks to code, and codes one."""

from collections.abc import Iterable

from entcoder.codings import Coded, Encode, inner
from entcoder.planning.settings import Settings

#: A block, and how it is to be coded.
Job = tuple[memoryview, Encode]


def plan(piece: memoryview, settings: Settings) -> Iterable[Job]:
    """The blocks to make of up to `block_size` bytes: just one, unless codings are being chosen."""
    if settings.encode:
        return [(piece, settings.encode)]
    from entcoder.planning import auto  # which the default method should not wait for

    return auto.plan(piece, settings)


def run(job: Job, settings: Settings) -> Coded:
    # With a model, even a block of one repeated byte is measured against that model.
    return inner.encode(*job, settings.kind, may_repeat=settings.model is None)
