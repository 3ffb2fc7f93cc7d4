"""Makes entcoder one of fsspec's compressions."""

from functools import cache, partial
from typing import IO, Any

from entcoder.extras import import_extra
from entcoder.streams.files import EntcFile


def register(**options: Any) -> None:
    """Teach fsspec `compression="entcoder"` and the .entc suffix, in this process.

    The options are those of `entcoder.open`. A later call replaces them.
    """
    import_extra("fsspec.compression", "fsspec").register_compression(
        "entcoder", partial(_OwningFile, **options), "entc", force=True
    )
    _abort_on_exceptions()


@cache
def _abort_on_exceptions() -> None:
    """fsspec's `with` only closes its files, which would end a partial stream as if complete."""
    opener = import_extra("fsspec.core", "fsspec").OpenFile
    leave = opener.__exit__

    def abort_and_leave(self: Any, kind: object = None, *details: object) -> None:
        try:
            # The stump of an append cannot be taken back here, and would spoil later streams.
            if kind is not None and "a" not in self.mode:
                for file in self.fobjects:
                    if isinstance(file, _OwningFile):
                        file.abort()
        finally:
            leave(self, kind, *details)

    opener.__exit__ = abort_and_leave


class _OwningFile(EntcFile):
    """Closes the file under it, which an object store uploads only then.

    pandas and `filesystem.open` close just the outermost file.
    """

    def __init__(self, file: IO[bytes], mode: str = "r", **options: Any) -> None:
        super().__init__(file, mode, **options)
        self._owned.callback(file.close)
