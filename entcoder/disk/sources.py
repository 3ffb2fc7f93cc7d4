"""What must hold for a source to be safe: no output is it, and nothing changes it."""

import os
import signal
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress

CHANGED = "changed while it was being read"
NOT_VERIFIED = "the output does not read back right, so the source is kept"
#: These refuse a lease whenever their server has not granted one, so a refusal tells nothing.
_NETWORK_FILE_SYSTEMS = (b"nfs4", b"cifs", b"smb3")


class Inputs:
    """Files that must not be written to, under any of their names."""

    def __init__(self, files: Iterable[str | int]) -> None:
        statuses = filter(None, map(status_of, files))
        # Terminals, /dev/null and sockets can be read and written at once.
        self._identities = {
            (status.st_dev, status.st_ino)
            for status in statuses
            if not (stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode))
            and status.st_ino  # which Windows leaves at 0 for a pipe
        }

    def __contains__(self, status: os.stat_result | None) -> bool:
        return status is not None and (status.st_dev, status.st_ino) in self._identities


def status_of(file: str | int) -> os.stat_result | None:
    try:
        return os.stat(file)
    except OSError:
        return None


def is_same_file(first: str | int, second: str | int) -> bool:
    """False if either does not exist."""
    one, other = status_of(first), status_of(second)
    return bool(one and other and os.path.samestat(one, other))


def version_of(status: os.stat_result) -> tuple[int, int]:
    """What any ordinary write changes. It is the same on every machine that shares the file."""
    return status.st_size, status.st_mtime_ns


def is_untouched(before: os.stat_result, descriptor: int, path: str) -> bool:
    """Whether `path` still names the open file, and nothing at all has been done to that file."""
    # Times come only from the descriptor, since on Windows a path's `st_ctime` means another time.
    now = os.fstat(descriptor)
    same = (version_of(now), now.st_ctime_ns) == (version_of(before), before.st_ctime_ns)
    return same and os.path.samestat(now, os.lstat(path))


def has_writer(descriptor: int) -> bool:
    """Whether some process is known to have this file open for writing.

    Linux then refuses a read lease, but it answers only the file's owner and root.
    """
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        # The signal for a broken lease is SIGIO, which would kill. SIGURG is ignored.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        refused = isinstance(error, BlockingIOError)
        return refused and _file_system_of(descriptor) not in _NETWORK_FILE_SYSTEMS
    return False


def _file_system_of(descriptor: int) -> bytes | None:
    device = os.fstat(descriptor).st_dev
    with suppress(OSError), open("/proc/self/mountinfo", "rb") as mounts:
        for fields in map(bytes.split, mounts):
            if fields[2] == b"%d:%d" % (os.major(device), os.minor(device)):
                return fields[fields.index(b"-") + 1]
    return None
