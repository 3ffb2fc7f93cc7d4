"""Ends the process on a signal as if it had not been caught, but with nothing lost or left behind.

The first signal unwinds the command, which cleans up. A second ends the process at once.
"""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from select import select
from typing import NoReturn

from entcoder.disk.publishing import remove_temporaries

_FATAL = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGXCPU", "SIGBREAK")
    if hasattr(signal, name)
]
_GRACE_SECONDS = 1.5
_ECHO_SECONDS = 0.05  # `timeout` and a closing terminal each send their signal twice
_SHOW_CURSOR = b"\x1b[?25h"

_received: list[int] = []
_holding_only_copy = threading.Event()


class _Stopped(BaseException):
    pass


@contextmanager
def clean_exit_on_signals() -> Iterator[None]:
    # One that is ignored, as under nohup, stays so.
    caught = [number for number in _FATAL if signal.getsignal(number) != signal.SIG_IGN]
    if sys.platform != "win32":
        wakeups, notifier = os.pipe()
        os.set_blocking(notifier, False)
        signal.set_wakeup_fd(notifier)
        threading.Thread(target=_watch, args=(wakeups,), daemon=True).start()
    try:
        try:
            for number in caught:
                signal.signal(number, _stop)
            yield
        finally:
            for number in caught:
                signal.signal(number, lambda number, _frame: _die(number))
    finally:
        if _received:
            _die(_received[0])


@contextmanager
def broken_pipe_as_signal() -> Iterator[None]:
    """Python ignores SIGPIPE. It must go on doing so, or a lost connection to Dask would kill."""
    try:
        yield
    except BrokenPipeError:
        if sys.platform == "win32":
            raise
        _received.append(signal.SIGPIPE)
        raise _Stopped from None


@contextmanager
def holding_only_copy() -> Iterator[None]:
    """Within this the process has data that is nowhere else, so unwinding has no time limit."""
    _holding_only_copy.set()
    try:
        yield
    finally:
        _holding_only_copy.clear()


def _stop(number: int, _frame: object) -> None:
    _received.append(number)
    if len(_received) == 1:
        raise _Stopped
    if sys.platform == "win32":  # elsewhere `_watch` tells a second signal from an echo
        _die(number)


def _watch(wakeups: int) -> None:
    """Python cannot unwind while a slow block is in a kernel, and no one should wait for that."""
    while (number := os.read(wakeups, 1)[0]) not in _FATAL:
        pass
    if sys.platform != "win32":  # a signal that came just before a read has not interrupted it
        signal.pthread_kill(threading.main_thread().ident or 0, number)
        os.read(wakeups, 1)
    time.sleep(_ECHO_SECONDS)
    if select([wakeups], [], [], 0)[0]:
        os.read(wakeups, 1024)
    if not select([wakeups], [], [], _GRACE_SECONDS)[0] and _holding_only_copy.is_set():
        _tell_terminal(b"\nentcoder: writing out what was read; interrupt again to lose it")
        os.read(wakeups, 1)
    _tell_terminal(_SHOW_CURSOR)  # a progress bar may have hidden it
    _die(number)


def _tell_terminal(line: bytes) -> None:
    if os.isatty(2):
        with suppress(OSError):
            os.write(2, line + b"\n")


def _die(number: int) -> NoReturn:
    """By the signal itself, so that a shell stops its loop too."""
    remove_temporaries()
    ctypes.pythonapi.PyOS_setsig(number, None)  # signal.signal is for the main thread only
    signal.raise_signal(number)
    os._exit(128 + number)
