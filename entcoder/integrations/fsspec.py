"""Makes entcoder one of fsspec's compressions."""

from functools import partial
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


class _OwningFile(EntcFile):
    """Closes the file under it, which an object store uploads only then.

    pandas and `filesystem.open` close just the outermost file.
    """

    def __init__(self, file: IO[bytes], mode: str = "r", **options: Any) -> None:
        super().__init__(file, mode, **options)
        self._owned.callback(file.close)
