"""Where a command's data goes: to a file that is published whole, or to an open descriptor."""

import os
import posixpath
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import BinaryIO

from entcoder.cli.inputs import prepare_stream
from entcoder.container.records import SUFFIX
from entcoder.disk import publishing
from entcoder.disk.permissions import Original

STDOUT = "/dev/stdout"
_STANDARD = {"/dev/stdin": 0, STDOUT: 1, "/dev/stderr": 2}
_NUMBERED = re.compile(r"/(?:dev|proc/self)/fd/(\d{1,9})")


def descriptor_named(path: str) -> int | None:
    """Such a name is a link, which must not be replaced even if it leads to a regular file."""
    if "dev" not in path and "proc" not in path:
        return None
    path = posixpath.normpath(path)  # these names stand for the descriptors on Windows too
    return int(match[1]) if (match := _NUMBERED.fullmatch(path)) else _STANDARD.get(path)


def publish(
    path: str,
    *,
    force: bool,
    like: Original | None = None,
    private: bool = False,
    verify: Callable[[BinaryIO], object] | None = None,
    temporary: str | None = None,
) -> AbstractContextManager[BinaryIO]:
    """`publishing.publish`, for a path that may also be a name such as /dev/stdout."""
    descriptor = descriptor_named(path)
    if descriptor is None:
        return publishing.publish(
            path, force=force, like=like, private=private, verify=verify, temporary=temporary
        )
    with publishing.Naming(path):
        prepare_stream(descriptor)
    return publishing.streaming_to(descriptor, path)


def with_suffix(path: str) -> str:
    return path + SUFFIX


def without_suffix(path: str) -> str:
    if not path.endswith(SUFFIX) or os.path.basename(path) == SUFFIX:
        raise ValueError(f"the name is not of the form NAME{SUFFIX}; name the output with -o or -c")
    return path.removesuffix(SUFFIX)
