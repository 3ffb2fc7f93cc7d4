"""Runs jobs on a shared pool of threads, and hands their results back in order."""

import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_BY_DEFAULT = 16  # each thread holds blocks, and more would only wait for memory


def thread_count(threads: int | None) -> int:
    """None and 0 mean the cores that this process may use."""
    if threads is not None and operator.index(threads) < 0:
        raise ValueError(f"threads is {threads}; it cannot be negative")
    return threads or _cores()


@cache
def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


@cache
def _pool(threads: int) -> "ThreadPoolExecutor":
    from concurrent.futures import ThreadPoolExecutor  # one block never needs it

    return ThreadPoolExecutor(threads, "entcoder")


if hasattr(os, "register_at_fork"):  # a child has none of its parent's threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


class Pipeline(Generic[Item, Result]):
    """Applies `job` to items, with only a few in flight at once."""

    def __init__(self, job: Callable[[Item], Result], threads: int | None) -> None:
        self._job, self._threads = job, thread_count(threads)
        self._running: deque[Future[Result]] = deque()
        self._held: list[Item] = []  # the first item waits: if it is the only one, no thread starts

    def push(self, item: Item) -> Iterator[Result]:
        """Take an item, and give the results that are due."""
        if self._threads == 1:
            yield self._job(item)
            return
        self._held.append(item)
        if self._running or len(self._held) > 1:
            try:
                while self._held:
                    self._running.append(_pool(self._threads).submit(self._job, self._held[0]))
                    del self._held[0]
            except RuntimeError:  # Python is shutting down, and starts no more work
                yield from self.drain()
        # A few more than the threads, so that none idles while a result is being written.
        while len(self._running) > self._threads + 2:
            yield self._running.popleft().result()

    def drain(self) -> Iterator[Result]:
        while self._running:
            yield self._running.popleft().result()
        while self._held:
            yield self._job(self._held.pop(0))

    def cancel(self) -> None:
        """Drop what has not started and wait for what has, so that no job outlives its buffers."""
        self._held.clear()
        while self._running:
            if not (future := self._running.pop()).cancel():
                future.exception()


def in_order(
    job: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Iterator[Result]:
    """`map`, on threads."""
    pipeline = Pipeline(job, threads)
    try:
        for item in items:
            yield from pipeline.push(item)
        yield from pipeline.drain()
    finally:
        pipeline.cancel()
