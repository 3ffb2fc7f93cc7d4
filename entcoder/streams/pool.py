"""Runs jobs on a shared pool of threads, and hands their results back in order.

The caller is one of the threads: rather than wait, it runs a job that no other has begun. So
`threads` cores are busy with few switches between them, and work goes on even where the pool's
threads are gone, as in a forked child or while Python exits.

A caller can be interrupted at any instant, so it holds no lock that anyone waits for.
"""

import operator
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from contextvars import copy_context
from functools import lru_cache, partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from entcoder import progress
from entcoder.buffers import keep_freed_memory
from entcoder.forks import at_fork

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_BY_DEFAULT = 16  # each thread holds blocks, and more would only wait for memory
_MOST = 256  # a slip of the finger must not use up the address space
_HELPER_NAME = "entcoder"


@lru_cache(typed=True)  # a short call would feel even this much
def thread_count(threads: int | None) -> int:
    """None and 0 mean the cores that this process may use."""
    if threads is not None and operator.index(threads) < 0:
        raise ValueError(f"threads is {threads}; it cannot be negative")
    if threads:
        return min(int(threads), _MOST)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


def is_helper() -> bool:
    """Whether this is one of the pool's threads."""
    return threading.current_thread().name == _HELPER_NAME


class _Task(Generic[Result]):
    """A call that is made by whichever thread comes to it first."""

    def __init__(self, call: Callable[[], Result], then: Callable[[], None] | None) -> None:
        self._call: Callable[[], Result] | None = call
        self._then, self._process = then, os.getpid()
        self._claim = threading.Lock()  # taken once, and never waited for
        # Re-entrant, since the garbage collector can cancel a task from within the task itself.
        self._helper_at_work = threading.RLock()
        self._results: list[Result] = []
        self._errors: list[Exception] = []

    @property
    def done(self) -> bool:
        return self._call is None

    def attempt(self) -> None:
        """Make the call, unless another thread has begun to."""
        if self._claim.acquire(blocking=False):
            self._run()

    def help(self) -> None:
        with self._helper_at_work:
            self.attempt()
            then, self._then = self._then, None
        if then:
            then()

    def result(self) -> Result:
        """Hands the outcome over, so that a task left in the queue keeps no buffer alive."""
        self._take_over()
        self._run()
        if self._errors:
            raise self._errors.pop()
        return self._results.pop()

    def cancel(self) -> None:
        self._take_over()
        self._call, self._results, self._errors = None, [], []

    def _take_over(self) -> None:
        """Wait for a helper that has begun, and let no other begin."""
        self._claim.acquire(blocking=False)
        self._then = None
        if self._process == os.getpid() and not sys.is_finalizing():  # else the helper is gone
            with self._helper_at_work:
                pass

    def _run(self) -> None:
        if (call := self._call) is not None:
            try:
                self._results.append(call())
            except Exception as error:
                self._errors.append(error)
            self._call = None


class _Pool:
    """Its threads end once nothing refers to it."""

    def __init__(self, helpers: int) -> None:
        self.tasks: SimpleQueue[_Task[Any] | None] = SimpleQueue()
        with suppress(RuntimeError):  # no thread can start, so callers do the work
            for _ in range(0 if sys.is_finalizing() else helpers):
                threading.Thread(None, _serve, _HELPER_NAME, [self.tasks], daemon=True).start()

    def __del__(self) -> None:
        self.tasks.put(None)


def _serve(tasks: SimpleQueue[_Task[Any] | None]) -> None:
    while task := tasks.get():
        task.help()
    tasks.put(None)


_pool = lru_cache(maxsize=4)(_Pool)  # one for each number of threads in use
at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads


class Pipeline(Generic[Item, Result]):
    """Applies `job` to items, with only a few in flight at once."""

    def __init__(self, job: Callable[[Item], Result], threads: int | None) -> None:
        self._job, self._threads = job, thread_count(threads)
        self._tasks: deque[_Task[Result]] = deque()
        self._progress = progress.Progress(within=progress.current.get())
        self._shared = False
        keep_freed_memory()

    def __len__(self) -> int:
        """The number of items whose results have not been given yet."""
        return len(self._tasks)

    @property
    def has_result(self) -> bool:
        """Whether the next result is ready. Any thread may ask."""
        try:
            return self._tasks[0].done
        except IndexError:
            return False

    def push(self, item: Item, then: Callable[[], None] | None = None) -> Iterator[Result]:
        """Take an item, and give the results that are due.

        With `then`, a helper starts at once, and calls it when the job is done.
        """
        if self._threads == 1:
            yield self._job(item)
            return
        tasks = self._tasks
        tasks.append(_Task(partial(self._run, item), then))
        if self._shared or then or len(tasks) > 1:  # a lone item is not worth a thread
            for task in (tasks[-1],) if self._shared else tasks:
                _pool(self._threads - 1).tasks.put(task)
            self._shared = True
        # A few more than the threads, so that none idles while a result is being written.
        while self.has_result or len(tasks) > self._threads + 2:
            yield self._next()

    def ready(self) -> Iterator[Result]:
        """The results that need no waiting for."""
        while self.has_result:
            yield self._next()

    def drain(self) -> Iterator[Result]:
        while self._tasks:
            yield self._next()

    def cancel(self) -> None:
        """Drop what has not started and stop what has, so that no job outlives its buffers."""
        self._progress.cancelled = True
        while self._tasks:
            self._tasks.pop().cancel()

    def _run(self, item: Item) -> Result:
        context = copy_context()  # so that not even an interrupt leaves the variable set
        context.run(progress.current.set, self._progress)
        return context.run(self._job, item)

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
