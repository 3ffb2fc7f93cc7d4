"""Ends the process on a signal as if it had not been caught, but with nothing left behind."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from entcoder.disk.publishing import remove_temporaries

_FATAL = [signal.SIGINT, signal.SIGTERM]
if sys.platform != "win32":
    _FATAL += [signal.SIGHUP, signal.SIGXCPU]
_GRACE_SECONDS = 1.5
_SHOW_CURSOR = b"\x1b[?25h"


class _Stopped(BaseException):
    pass


@contextmanager
def clean_exit_on_signals() -> Iterator[None]:
    # One that is ignored, as under nohup, stays so.
    caught = [number for number in _FATAL if signal.getsignal(number) != signal.SIG_IGN]
    received: list[int] = []

    def stop(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a second one must not cut the cleaning short
            raise _Stopped

    if sys.platform != "win32":
        wakeups, notifier = os.pipe()
        os.set_blocking(notifier, False)
        signal.set_wakeup_fd(notifier)
        threading.Thread(target=_watch, args=(wakeups,), daemon=True).start()
    try:
        for number in caught:
            signal.signal(number, stop)
        yield
    finally:
        for number in caught:
            signal.signal(number, lambda number, _frame: _die(number))
        if received:
            _die(received[0])


def _watch(wakeups: int) -> None:
    """Python cannot unwind while a slow block is in a kernel, and no one should wait for that."""
    while (number := os.read(wakeups, 1)[0]) not in _FATAL:
        pass
    time.sleep(_GRACE_SECONDS)
    if os.isatty(2):
        with suppress(OSError):
            os.write(2, _SHOW_CURSOR + b"\n")  # a progress bar may have hidden it
    _die(number)


def _die(number: int) -> NoReturn:
    """By the signal itself, so that a shell stops its loop too."""
    remove_temporaries()
    ctypes.pythonapi.PyOS_setsig(number, None)  # signal.signal is for the main thread only
    signal.raise_signal(number)
    os._exit(128 + number)
