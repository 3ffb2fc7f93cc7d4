"""Writes a file so that it appears complete or not at all."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

SUFFIX = ".entc"


@contextmanager
def publish(path: str, *, force: bool) -> Iterator[BinaryIO]:
    if not force and os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "already exists; use -f to replace it", path)
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path) or ".")
    try:
        with open(descriptor, "wb") as file:
            yield file
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
