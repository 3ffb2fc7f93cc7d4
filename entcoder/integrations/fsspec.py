"""Makes entcoder one of fsspec's compressions."""

import sys
from functools import partial
from opcode import opname
from typing import IO, Any

from entcoder.extras import import_extra
from entcoder.planning.settings import settings_for
from entcoder.streams.files import UnderText
from entcoder.streams.pool import thread_count


def register(threads: int | None = None, **options: Any) -> None:
    """Teach fsspec `compression="entcoder"` and the .entc suffix, in this process.

    The options are those of `entcoder.open`. A later call replaces them.
    """
    settings_for(**options)  # a wrong one is refused now, and not once fsspec has emptied a file
    opener = partial(_OwningFile, threads=thread_count(threads), **options)
    import_extra("fsspec.compression", "fsspec").register_compression(
        "entcoder", opener, "entc", force=True
    )


class _OwningFile(UnderText):
    """Closes the file under it, which an object store uploads only then.

    pandas and `filesystem.open` close just the outermost file.
    """

    _thread_safe = True

    def __init__(self, file: IO[bytes], mode: str = "r", **options: Any) -> None:
        self._earlier_error = sys.exception()
        super().__init__(file, mode, **options)
        self._owned = file

    def close(self) -> None:
        """fsspec, pandas and text wrappers call this as a `with` ends, but pass no exception."""
        error = _leaving_a_with_block()
        self._leave(None if error is self._earlier_error else error)


def _leaving_a_with_block() -> BaseException | None:
    """The exception that is ending a `with` block, as opposed to one that `except` has caught."""
    if (error := sys.exception()) is None or error.__traceback__ is None:
        return None
    handler = error.__traceback__.tb_frame
    in_exit = opname[handler.f_code.co_code[handler.f_lasti]] == "WITH_EXCEPT_START"
    return error if in_exit else None
