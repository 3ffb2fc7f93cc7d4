"""Keeps a forked child from waiting for a lock whose holder was left behind in the parent.

Python does not guard the lock of a module that is being imported. So the library makes each of its
late imports `with importing():` or under `@imports_late`, and a fork waits until those are done.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_PATIENCE_SECONDS = 20  # an import may itself be waiting for the thread that forks

# Each thread has a lock of its own, so that imports never wait for one another.
_import_locks: dict[int, threading.RLock] = {}
_newcomers = threading.RLock()
_held_for_fork: list[threading.RLock] = []


def importing() -> AbstractContextManager[object]:
    thread = threading.get_ident()
    if thread not in _import_locks:
        with _newcomers:
            _import_locks[thread] = threading.RLock()
    return _import_locks[thread]


def imports_late(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Guards the whole call, and so also the imports of the libraries that it uses."""

    @wraps(function)
    def guarded(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with importing():
            return function(*arguments, **options)

    return guarded


def at_fork(**hooks: Callable[[], object]) -> None:
    """`os.register_at_fork`, where processes can fork."""
    if sys.platform != "win32":
        os.register_at_fork(**hooks)


def _hold_imports() -> None:
    _hold(_newcomers)
    for lock in list(_import_locks.values()):
        _hold(lock)


def _hold(lock: threading.RLock) -> None:
    if lock.acquire(timeout=_PATIENCE_SECONDS):
        _held_for_fork.append(lock)


def _release_imports() -> None:
    while _held_for_fork:
        _held_for_fork.pop().release()


at_fork(before=_hold_imports, after_in_parent=_release_imports, after_in_child=_release_imports)

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property  # noqa: TID251
else:

    class cached_property:
        """That of Python 3.11 holds one lock for all instances while it computes a value."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance: Any, _owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = vars(instance)[self._compute.__name__] = self._compute(instance)
            return value
