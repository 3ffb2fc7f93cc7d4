"""The descriptors that a process inherits, and the paths that stand for them."""

import os
import posixpath
import re
import sys
from contextlib import suppress

STDOUT = "/dev/stdout"
_STANDARD = {"/dev/stdin": 0, STDOUT: 1, "/dev/stderr": 2}
_NUMBERED = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")


def descriptor_named(path: str) -> int | None:
    """Such a name is a link, which must not be replaced even if it leads to a regular file."""
    if "dev" not in path and "proc" not in path:
        return None
    path = posixpath.normpath(path)  # these names stand for the descriptors on Windows too
    return int(match[1]) if (match := _NUMBERED.fullmatch(path)) else _STANDARD.get(path)


def prepare_stream(descriptor: int) -> None:
    """Make an inherited descriptor wait, or a pause in its data would pass for the end."""
    if sys.platform != "win32":
        os.set_blocking(descriptor, True)
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # if it is a pipe, let it hold a block
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)
