"""Keeps an exception from holding on to the caller's memory."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from types import FrameType
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def releases_buffers(call: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The frames of a traceback hold views, and no one can close or resize a buffer that has any.

    So `with mmap(...)` would raise `BufferError` in place of the real error.
    """

    @wraps(call)
    def releasing(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        callers_own = sys.exception()
        try:
            return call(*arguments, **options)
        except BaseException as error:
            clear_frames(error, until=callers_own)
            raise

    return releasing


def clear_frames(error: BaseException | None, until: BaseException | None) -> None:
    """`until` is the caller's own exception, with which the chain of contexts goes on."""
    while error is not None and error is not until:
        step = error.__traceback__
        while step:
            frame: FrameType | None = step.tb_frame
            with suppress(RuntimeError):  # it has come to a frame that is still running
                while frame:  # a job's error also holds the frames from which the job was begun
                    frame.clear()
                    frame = frame.f_back
            step = step.tb_next
        error = error.__context__
