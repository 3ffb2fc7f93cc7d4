"""Gives a new file the times, attributes and access rights of its source, and no wider rights."""

import errno
import os
import stat
import sys
from contextlib import suppress
from typing import NamedTuple

_ACL = "system.posix_acl_access"
#: What a file system answers when it lacks a feature, or keeps it from a plain user.
REFUSALS = (
    *(errno.EPERM, errno.EACCES, errno.EINVAL, errno.ENOSYS),
    *(errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.ENODATA),
)


class Original(NamedTuple):
    """A file as it was when it was opened."""

    status: os.stat_result
    acl: bytes | None
    #: The extended attributes that are users' own. The others describe one file's very bytes or
    #: grant privileges.
    attributes: tuple[tuple[str, bytes], ...] = ()

    @classmethod
    def of(cls, file: int | str) -> "Original":
        status, found = os.stat(file), dict[str, bytes]()
        if sys.platform == "linux":
            with unless_refused:
                for name in os.listxattr(file):
                    if name == _ACL or name.startswith("user."):
                        with unless_refused:
                            found[name] = os.getxattr(file, name)
        return cls(status, found.pop(_ACL, None), tuple(found.items()))


class _UnlessRefused:
    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        return isinstance(error, OSError) and error.errno in REFUSALS


#: Ends a `with` block quietly if the file system refuses.
unless_refused = _UnlessRefused()


def copy_access(original: Original, descriptor: int) -> None:
    """Where the file system refuses, the file stays private."""
    if sys.platform == "win32":  # where a file takes its rights from its folder
        return
    wanted, actual = original.status, os.fstat(descriptor)
    if (actual.st_uid, actual.st_gid) != (wanted.st_uid, wanted.st_gid):
        with unless_refused:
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
    with unless_refused:
        if sys.platform == "linux" and mode & (stat.S_IRWXG | stat.S_IRWXO):
            # With an access list, the group's bits are a cap on all whom it names.
            if original.acl:
                os.setxattr(descriptor, _ACL, original.acl)
            else:
                with unless_refused:
                    os.removexattr(descriptor, _ACL)  # one that the folder has handed down
        os.fchmod(descriptor, mode)


def copy_times(original: Original, file: int | str) -> None:
    with unless_refused:
        os.utime(file, ns=(original.status.st_atime_ns, original.status.st_mtime_ns))


def copy_attributes(original: Original, descriptor: int) -> None:
    """Those that the file system has no room for are left out: see `has_attributes`."""
    if sys.platform == "linux":
        for name, value in original.attributes:
            with suppress(OSError):
                os.setxattr(descriptor, name, value)


def has_attributes(original: Original, path: str) -> bool:
    return not original.attributes or {*original.attributes} <= {*Original.of(path).attributes}


def give_default_mode(descriptor: int, unused_path: str) -> None:
    """Give the mode that any new file would get. Asking for the umask is not safe in threads."""
    if sys.platform == "win32":
        return
    probe = os.open(unused_path, os.O_CREAT | os.O_EXCL, 0o666)
    try:
        os.unlink(unused_path)
        with unless_refused:
            os.fchmod(descriptor, stat.S_IMODE(os.fstat(probe).st_mode))
    finally:
        os.close(probe)
