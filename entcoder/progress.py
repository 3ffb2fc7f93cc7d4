"""How far the slow codings of a run are into their blocks, and whether they should go on."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Progress:
    """The state that a run shares with the threads that work for it.

    Its work also counts towards the run that it is `within`, such as one that draws a bar.
    """

    def __init__(self, within: "Progress | None" = None) -> None:
        self.cancelled = False
        #: The bytes of content done so far, for each block that is being coded.
        self.blocks: dict[object, int] = within.blocks if within else {}

    @property
    def bytes_under_way(self) -> int:
        return sum(self.blocks.copy().values())


#: The progress of the run for which this thread is working.
current: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def watching() -> Iterator[Progress]:
    """The progress of all the work that this thread begins within the block."""
    progress = Progress()
    before = current.set(progress)
    try:
        yield progress
    finally:
        current.reset(before)
