"""Writes a file so that it appears complete or not at all."""

import errno
import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from entcoder.disk.permissions import Original, copy_access, copy_times, give_default_mode

# The length is fixed, so that any name that is legal can be published.
_TEMPORARY_NAME = re.compile(r"\.entcoder-[0-9a-f]{16}\.tmp")
_BUFFER_SIZE = 1 << 16
if sys.platform == "win32":
    _AS_DATA, _NO_LINK = os.O_BINARY, 0
else:
    _AS_DATA, _NO_LINK = os.O_NOCTTY, os.O_NOFOLLOW
_temporaries: set[str] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_temporaries.clear)


class Naming:
    """Makes any `OSError` within it name `path`, rather than a temporary file or none."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, OSError) and error.errno:
            error.filename = self._path
            del error.filename2


class _Output(io.FileIO):
    naming: Naming

    def write(self, data: Any) -> int:
        with self.naming:
            return os.write(self.fileno(), data)


@contextmanager
def writing_to(descriptor: int, path: str, name: str | None = None) -> Iterator[BinaryIO]:
    """A file over a descriptor, which stays open. Its errors name `path`."""
    with Naming(path):
        raw = _Output(descriptor, "w", closefd=False)
    raw.naming, raw.name = Naming(path), name or path
    file = io.BufferedWriter(raw, _BUFFER_SIZE)
    try:
        yield file
        file.close()
    except Exception:
        with suppress(OSError):  # the first error is the one to report
            file.close()
        raise
    finally:
        raw.close()


@contextmanager
def publish(
    path: str,
    *,
    force: bool,
    like: Original | None = None,
    private: bool = False,
    verify: Callable[[BinaryIO], object] | None = None,
    temporary: str | None = None,
) -> Iterator[BinaryIO]:
    """A private file that takes the name `path` if the block ends well, and is removed if not.

    Until then other processes can write to it by its `name`. It gets the rights and times of
    `like`, unless it is to stay `private`. With `verify`, which is given the file to read back and
    may raise, it is safely on the disk when the block ends. A device or FIFO is written directly.

    A `temporary` file from `reserved_temporary` is published as it is, instead of a new file.
    """
    existing = _existing(path)
    kind = stat.S_IFMT(existing.st_mode) if existing else None
    if kind == stat.S_IFDIR:
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if kind in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFBLK) and not force:
        raise _taken(path)
    if kind not in (None, stat.S_IFREG, stat.S_IFLNK):
        with _Descriptor(path, os.O_WRONLY, path) as device, writing_to(device, path) as file:
            yield file
        return

    folder = os.path.dirname(path)
    flags = os.O_RDWR | (_NO_LINK if temporary else os.O_CREAT | os.O_EXCL)
    temporary = temporary or _temporary_name(folder)
    _temporaries.add(temporary)  # before it exists, so that no signal can come in between
    try:
        with _Descriptor(temporary, flags, path) as descriptor:
            with writing_to(descriptor, path, temporary) as file:
                yield file
            if verify:
                with _read_back(descriptor, path) as written:
                    verify(written)
            with Naming(path):
                if not private:
                    _give_rights(descriptor, like, path if kind == stat.S_IFREG else None, folder)
                if existing or verify:  # or a crash could leave neither the old data nor the new
                    os.fsync(descriptor)
        with Naming(path):
            (os.replace if existing else _rename_unless_taken)(temporary, path)
            if verify:
                _sync_folder(folder)
    except BaseException:
        _remove(temporary)
        raise
    finally:
        _temporaries.discard(temporary)


@contextmanager
def reserved_temporary(path: str) -> Iterator[str]:
    """The name of an empty private file beside `path`. It is removed, unless it is published."""
    temporary = _temporary_name(os.path.dirname(path))
    _temporaries.add(temporary)
    try:
        with _Descriptor(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, path):
            pass
        yield temporary
    finally:
        _remove(temporary)
        _temporaries.discard(temporary)


@contextmanager
def filling(temporary: str, path: str, *, sync: bool) -> Iterator[BinaryIO]:
    """Another process's temporary file of `path`. One that has been removed is not made again."""
    with _Descriptor(temporary, os.O_WRONLY | _NO_LINK, path) as descriptor:
        with writing_to(descriptor, path) as file:
            yield file
        if sync:
            with Naming(path):
                _settle(descriptor)


def is_special(path: str) -> bool:
    """Whether `path` is a device or FIFO, which `publish` writes to without a temporary file."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def is_temporary(name: str) -> bool:
    return _TEMPORARY_NAME.fullmatch(name) is not None


def remove_temporaries() -> None:
    """For a process that is about to die without unwinding."""
    for temporary in list(_temporaries):
        _remove(temporary)


def _remove(temporary: str) -> None:
    with suppress(OSError):
        os.unlink(temporary)


def _temporary_name(folder: str) -> str:
    return os.path.join(folder, f".entcoder-{os.urandom(8).hex()}.tmp")


def _existing(path: str) -> os.stat_result | None:
    """What `path` leads to, or else the link that leads nowhere."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    with suppress(OSError):
        return os.stat(path)
    return status


def _taken(path: str) -> FileExistsError:
    return FileExistsError(errno.EEXIST, "already exists; use -f to replace it", path)


class _Descriptor:
    """Some file systems report a failed write only on closing, so that is checked too."""

    def __init__(self, opened: str, flags: int, path: str) -> None:
        self._naming = Naming(path)
        with self._naming:
            self._descriptor = os.open(opened, flags | _AS_DATA, 0o600)

    def __enter__(self) -> int:
        return self._descriptor

    def __exit__(self, kind: object, *_: object) -> None:
        with suppress(OSError) if kind else self._naming:
            os.close(self._descriptor)


def _settle(descriptor: int) -> None:
    """Sync, and have later reads come from the disk rather than the cache if the system allows."""
    os.fsync(descriptor)
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def _read_back(descriptor: int, path: str) -> BinaryIO:
    with Naming(path):
        _settle(descriptor)
        os.lseek(descriptor, 0, os.SEEK_SET)
        return open(descriptor, "rb", closefd=False)


def _give_rights(descriptor: int, like: Original | None, old: str | None, folder: str) -> None:
    if like and stat.S_ISREG(like.status.st_mode):
        copy_times(like, descriptor)
        copy_access(like, descriptor)
    elif like and not like.status.st_mode & stat.S_IROTH:
        return  # what came from a private FIFO or device stays private
    elif old:
        copy_access(Original.of(old), descriptor)
    else:
        give_default_mode(descriptor, _temporary_name(folder))


def _rename_unless_taken(temporary: str, path: str) -> None:
    """Unlike a rename, a link fails if another file has taken the name meanwhile."""
    try:
        try:
            os.link(temporary, path)
        except OSError as error:
            if error.errno not in (errno.EPERM, errno.ENOTSUP, errno.ENOSYS, errno.EMLINK):
                raise
            _reserve_and_rename(temporary, path)
        else:
            os.unlink(temporary)
    except FileExistsError:
        raise _taken(path) from None


def _reserve_and_rename(temporary: str, path: str) -> None:
    """For file systems without hard links."""
    os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    try:
        os.replace(temporary, path)
    except OSError:
        os.unlink(path)
        raise


def _sync_folder(folder: str) -> None:
    if sys.platform == "win32":  # where a folder cannot be opened
        return
    descriptor = os.open(folder or os.curdir, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # some file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)
