"""A Dask client as a way to apply a function to many items, with few in flight."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from entcoder.errors import EntcoderError

if TYPE_CHECKING:
    from distributed import Client, Future

Item = TypeVar("Item")
Result = TypeVar("Result")

#: What can go wrong with one file, as opposed to the cluster.
FILE_FAILURES = (EntcoderError, MemoryError, OSError, ValueError)
PATIENCE_SECONDS = 60
_LEAST_TASK_BYTES, _MOST_TASK_BYTES = 1 << 20, 256 << 20
_TASKS_A_THREAD = 16  # a job has so many, so that its last few leave threads idle only briefly
_QUEUED_A_THREAD = 4


class ClusterError(RuntimeError):
    """The scheduler or its workers have failed."""


class Cluster:
    def __init__(self, client: "Client") -> None:
        self._client = client
        self._threads = self._count_threads()
        #: How far the latest `map` over a sequence has come, from 0 to 1.
        self.share_done = 0.0

    def task_bytes(self, job_bytes: int) -> int:
        even_share = job_bytes // (_TASKS_A_THREAD * self._threads)
        return min(max(even_share, _LEAST_TASK_BYTES), _MOST_TASK_BYTES)

    def submit(self, call: Callable[..., object], *futures: "Future[Any]") -> "Future[Any]":
        """Bind any other arguments into `call`, or Dask may take them for a task graph."""
        with _blaming_cluster():
            future: Future[Any] = self._client.submit(call, *futures, pure=False)
        return future

    def run(self, call: Callable[..., Result], *futures: "Future[Any]") -> Result:
        result: Result = self._result(self.submit(call, *futures))
        return result

    def map(
        self, function: Callable[..., Result], items: Iterable[Item], *futures: "Future[Any]"
    ) -> Iterator[Result]:
        """`function(item, *values of the futures)` for each item, in order.

        Dask repeats a task whose worker is lost, so it must do no harm to run one twice.
        """
        queued: deque[Future[Any]] = deque()
        step = 0.0
        if isinstance(items, Sequence) and items:
            self.share_done, step = 0.0, 1 / len(items)

        def oldest() -> Any:
            result = self._result(queued.popleft())
            self.share_done += step
            return result

        try:
            for item in items:
                queued.append(self.submit(partial(function, item), *futures))
                if len(queued) > _QUEUED_A_THREAD * self._threads:
                    yield oldest()
            while queued:
                yield oldest()
        finally:
            for future in queued:
                future.release()

    def _result(self, future: "Future[Any]") -> Any:
        while not future.done():
            try:
                with _blaming_cluster(unless=(TimeoutError,)):
                    future.exception(PATIENCE_SECONDS)
            except TimeoutError:
                self._threads = self._count_threads()  # which raises if no worker is left
        with _blaming_cluster(unless=FILE_FAILURES if future.status == "error" else ()):
            return future.result()

    def _count_threads(self) -> int:
        with _blaming_cluster():
            try:
                self._client.wait_for_workers(1, PATIENCE_SECONDS)
            except TimeoutError:
                raise RuntimeError(f"no worker has joined in {PATIENCE_SECONDS} seconds") from None
            return sum(self._client.nthreads().values()) or 1


@contextmanager
def _blaming_cluster(unless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    try:
        yield
    except unless:
        raise
    except Exception as error:
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ClusterError(f"the cluster failed: {cause}") from error
