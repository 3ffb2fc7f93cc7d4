"""Gives a new file the access rights of the file that it is made from, and never wider ones."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_ACL = "system.posix_acl_access"
# What file systems without owners, modes or access lists answer, as do others to a plain user.
_REFUSALS = (errno.EPERM, errno.EACCES, errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.ENODATA)


class Original(NamedTuple):
    """A file as it was when it was opened."""

    status: os.stat_result
    acl: bytes | None

    @classmethod
    def of(cls, file: int | str) -> "Original":
        status, acl = os.stat(file), None
        if sys.platform == "linux":
            with _unless_refused():
                acl = os.getxattr(file, _ACL)
        return cls(status, acl)


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _REFUSALS:
            raise


def copy_access(original: Original, descriptor: int) -> None:
    """Where the file system refuses, the file stays private."""
    if sys.platform == "win32":  # where a file takes its rights from its folder
        return
    wanted, actual = original.status, os.fstat(descriptor)
    if (actual.st_uid, actual.st_gid) != (wanted.st_uid, wanted.st_gid):
        with _unless_refused():
            os.fchown(descriptor, -1, wanted.st_gid)
            os.fchown(descriptor, wanted.st_uid, -1)
        actual = os.fstat(descriptor)
    mode = stat.S_IMODE(wanted.st_mode)
    if actual.st_uid != wanted.st_uid:
        mode &= ~stat.S_ISUID
    if actual.st_gid != wanted.st_gid:
        # Anyone may now be in the group or out of it, so each gets only what both had.
        shared = 0 if original.acl else mode & (mode >> 3) & stat.S_IRWXO
        mode = (mode & (stat.S_ISUID | stat.S_IRWXU)) | (shared << 3) | shared
    with _unless_refused():
        if sys.platform == "linux" and mode & (stat.S_IRWXG | stat.S_IRWXO):
            # With an access list, the group's bits are a cap on all whom it names.
            if original.acl:
                os.setxattr(descriptor, _ACL, original.acl)
            else:
                with _unless_refused():
                    os.removexattr(descriptor, _ACL)  # one that the folder has handed down
        os.fchmod(descriptor, mode)


def copy_times(original: Original, descriptor: int) -> None:
    if sys.platform != "win32":
        with _unless_refused():
            os.utime(descriptor, ns=(original.status.st_atime_ns, original.status.st_mtime_ns))


def give_default_mode(descriptor: int, unused_path: str) -> None:
    """Give the mode that any new file would get. Asking for the umask is not safe in threads."""
    if sys.platform == "win32":
        return
    probe = os.open(unused_path, os.O_CREAT | os.O_EXCL, 0o666)
    try:
        os.unlink(unused_path)
        with _unless_refused():
            os.fchmod(descriptor, stat.S_IMODE(os.fstat(probe).st_mode))
    finally:
        os.close(probe)
