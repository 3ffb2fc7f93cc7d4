"""Runs jobs on a shared pool of threads, and hands their results back in order.

The caller is one of the threads: rather than wait, it runs a job that no other has begun. So
`threads` cores are busy with few switches between them, and work goes on even where the pool's
threads are gone, as in a forked child or while Python exits.
"""

import operator
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from entcoder import progress

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_BY_DEFAULT = 16  # each thread holds blocks, and more would only wait for memory
_MOST = 256  # a slip of the finger must not use up the address space


def thread_count(threads: int | None) -> int:
    """None and 0 mean the cores that this process may use."""
    if threads is not None and operator.index(threads) < 0:
        raise ValueError(f"threads is {threads}; it cannot be negative")
    return min(int(threads), _MOST) if threads else _cores()


@cache
def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


class _Task(Generic[Result]):
    """A call that is made by whichever thread comes to it first."""

    def __init__(self, call: Callable[[], Result]) -> None:
        self._call: Callable[[], Result] | None = call
        self._running, self._process = threading.Lock(), os.getpid()
        self._results: list[Result] = []
        self._errors: list[Exception] = []

    @property
    def done(self) -> bool:
        return self._call is None

    def attempt(self) -> None:
        """Make the call, unless another thread is making it."""
        if self._running.acquire(blocking=False):
            try:
                self._run()
            finally:
                self._running.release()

    def result(self) -> Result:
        """Hands the outcome over, so that a task left in the queue keeps no buffer alive."""
        with self._turn():
            self._run()
        if self._errors:
            raise self._errors.pop()
        return self._results.pop()

    def cancel(self) -> None:
        with self._turn():
            self._call, self._results, self._errors = None, [], []

    def _turn(self) -> threading.Lock:
        if self._process != os.getpid() or sys.is_finalizing():  # its holder will never wake
            self._running, self._process = threading.Lock(), os.getpid()
        return self._running

    def _run(self) -> None:
        if self._call is not None:
            try:
                self._results.append(self._call())
            except Exception as error:
                self._errors.append(error)
            self._call = None


class _Pool:
    """Its threads end once nothing refers to it."""

    def __init__(self, helpers: int) -> None:
        self.tasks: SimpleQueue[_Task[Any] | None] = SimpleQueue()
        with suppress(RuntimeError):  # no thread can start, so callers do the work
            for _ in range(0 if sys.is_finalizing() else helpers):
                threading.Thread(None, _serve, "entcoder", [self.tasks], daemon=True).start()

    def __del__(self) -> None:
        self.tasks.put(None)


def _serve(tasks: SimpleQueue[_Task[Any] | None]) -> None:
    while task := tasks.get():
        task.attempt()
    tasks.put(None)


_pool = lru_cache(maxsize=4)(_Pool)  # one for each number of threads in use
if hasattr(os, "register_at_fork"):  # a child has none of its parent's threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


@cache
def _recycle_blocks() -> None:
    """Once glibc has freed a large buffer, it keeps smaller ones for reuse (see mallopt(3)).

    Otherwise each block would fault in fresh pages, which takes longer than coding it.
    """
    bytes(8 << 20)


class Pipeline(Generic[Item, Result]):
    """Applies `job` to items, with only a few in flight at once."""

    def __init__(self, job: Callable[[Item], Result], threads: int | None) -> None:
        self._job, self._threads = job, thread_count(threads)
        self._tasks: deque[_Task[Result]] = deque()
        self._shared = self._cancelled = False
        _recycle_blocks()

    def push(self, item: Item, *, last: bool = False) -> Iterator[Result]:
        """Take an item, and give the results that are due."""
        if self._threads == 1 or (last and not self._tasks):
            yield self._job(item)
            return
        tasks = self._tasks
        tasks.append(_Task(partial(self._while_wanted, item)))
        if self._shared or len(tasks) > 1:  # a lone item starts no thread
            for task in (tasks[-1],) if self._shared else tasks:
                _pool(self._threads - 1).tasks.put(task)
            self._shared = True
        # A few more than the threads, so that none idles while a result is being written.
        while tasks and (tasks[0].done or len(tasks) > self._threads + 2):
            yield self._next()

    def drain(self) -> Iterator[Result]:
        while self._tasks:
            yield self._next()

    def cancel(self) -> None:
        """Drop what has not started and stop what has, so that no job outlives its buffers."""
        self._cancelled = True
        while self._tasks:
            self._tasks.pop().cancel()

    def _while_wanted(self, item: Item) -> Result:
        before = progress.wanted.set(lambda: not self._cancelled)
        try:
            return self._job(item)
        finally:
            progress.wanted.reset(before)

    def _next(self) -> Result:
        for task in self._tasks:
            if self._tasks[0].done:
                break
            task.attempt()
        result = self._tasks[0].result()  # if the wait is interrupted, `cancel` must find the task
        self._tasks.popleft()
        return result


def in_order(
    job: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Generator[Result, None, None]:
    """`map`, on threads. An error from `items` comes after the results of the items before it."""
    pipeline, remaining = Pipeline(job, threads), iter(items)
    try:
        while True:
            try:
                item = next(remaining)
            except StopIteration:
                break
            except Exception:
                yield from pipeline.drain()
                raise
            yield from pipeline.push(item)
        yield from pipeline.drain()
    finally:
        pipeline.cancel()
