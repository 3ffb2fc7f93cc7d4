"""Raises KeyboardInterrupt at a chosen one of the instants at which Python could."""

import sys
from contextlib import contextmanager


class Interrupter:
    """Python looks for signals as it enters a function, and after it has called one in C."""

    def __init__(self):
        self.instants = 0

    @contextmanager
    def at(self, instant):
        """With None, it only counts the instants."""
        self.instants = 0

        def watch(frame, event, _argument):
            if event in ("call", "c_return") and not _swallows_exceptions(frame):
                self.instants += 1
                if self.instants - 1 == instant:
                    raise KeyboardInterrupt

        sys.setprofile(watch)
        try:
            yield
        finally:
            sys.setprofile(None)


def _swallows_exceptions(frame):
    return frame.f_code.co_name == "__del__" or frame.f_code.co_filename == __file__
