"""What becomes of a file that is not closed by a call of `close`.

It may be left by `with`, be collected, still be open when Python exits, or be copied by a fork.
"""

import atexit
import threading
from collections.abc import Callable
from contextlib import ExitStack
from operator import methodcaller
from weakref import WeakKeyDictionary

from entcoder.forks import at_fork
from entcoder.streams.pool import is_helper


def is_failure(error: BaseException | None) -> bool:
    """Some exceptions are only a way to leave: `sys.exit(0)`, or closing a generator."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_failure, error.exceptions))
    if isinstance(error, SystemExit):
        return error.code not in (None, 0)
    status = getattr(error, "exit_code", None)  # as in Click's and Typer's `Exit`
    return not (error is None or isinstance(error, GeneratorExit) or status == 0)


class Leavable:
    """The part of a file that handles those cases."""

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._leave(error)

    def __del__(self) -> None:
        if not is_helper():
            self._abandon()
        else:  # the collector may have broken into work on this very file, which must end first
            threading.Thread(target=self._abandon, daemon=False).start()

    def _watch(self, needed: object) -> None:
        """`needed` is kept from the collector, which might otherwise close it before this file."""
        _writing[self] = needed

    def _unwatch(self) -> None:
        _writing.pop(self, None)

    def _abandon(self) -> None:
        self._leave(SystemExit())

    def _leave(self, error: BaseException | None) -> None:
        raise NotImplementedError

    def _before_fork(self) -> None:
        raise NotImplementedError

    def _after_fork(self) -> None:
        """In the child."""


_writing: WeakKeyDictionary[Leavable, object] = WeakKeyDictionary()  # in the order of opening


def _for_each_writer(method: str) -> Callable[[], None]:
    def call_last_first() -> None:
        with ExitStack() as calls:  # one that fails does not stop the rest
            for reference in _writing.keyrefs():
                if (file := reference()) is not None:
                    calls.callback(methodcaller(method), file)

    return call_last_first


# Files are ended before Python shuts down, since by then no coding could be imported.
atexit.register(_for_each_writer("_abandon"))
at_fork(before=_for_each_writer("_before_fork"), after_in_child=_for_each_writer("_after_fork"))
