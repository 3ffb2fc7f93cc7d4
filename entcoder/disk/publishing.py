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

from entcoder.disk.descriptors import descriptor_named, prepare_stream
from entcoder.disk.holes import holes
from entcoder.disk.permissions import (
    REFUSALS,
    Original,
    copy_access,
    copy_attributes,
    copy_times,
    give_default_mode,
    unless_refused,
)
from entcoder.forks import at_fork

# The length is fixed, so that any name that is legal can be published.
_TEMPORARY_NAME = re.compile(r"\.entcoder-[0-9a-f]{16}\.tmp")
_BUFFER_SIZE = 1 << 16
if sys.platform == "win32":
    _AS_DATA, _NO_LINK = os.O_BINARY, 0
else:
    _AS_DATA, _NO_LINK = os.O_NOCTTY, os.O_NOFOLLOW
_temporaries: set[str] = set()
at_fork(after_in_child=_temporaries.clear)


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
    """Takes all that it is given, and hands it to the system at once. Its errors name `path`."""

    def __init__(self, descriptor: int, path: str) -> None:
        self._naming = Naming(path)
        with self._naming:
            super().__init__(descriptor, "w", closefd=False)
        self.name = path

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        with self._naming:
            while rest:
                rest = rest[os.write(self.fileno(), rest) :]
        return len(data)


class _SparseOutput(_Output):
    """Leaves holes for pages of zeros, so the file must have nothing else there already."""

    _has_holes = False

    def write(self, data: Any) -> int:
        view, done = memoryview(data), 0
        for hole in holes(view, self.tell()):
            super().write(view[done : hole.start])
            self.seek(len(hole), os.SEEK_CUR)
            done, self._has_holes = hole.stop, True
        super().write(view[done:])
        return len(view)

    def reach_end(self) -> None:
        """Seeking makes no file longer, and truncating could cut off another process's part."""
        if self._has_holes and self.tell() > os.fstat(self.fileno()).st_size:
            self.seek(-1, os.SEEK_CUR)
            super().write(b"\0")


@contextmanager
def _writing_to(descriptor: int, path: str, temporary: str) -> Iterator[BinaryIO]:
    """After a failure the file is removed, so what is still in the buffer is dropped."""
    with _SparseOutput(descriptor, path) as raw:
        raw.name = temporary
        file = io.BufferedWriter(raw, _BUFFER_SIZE)
        yield file
        file.flush()
        raw.reach_end()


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

    Until then other processes can write to it by its `name`. It gets the rights, times and
    attributes of `like`, unless it is to stay `private`. With `verify`, which is given the file to
    read back and may raise, it is safely on the disk when the block ends. A device, a FIFO or a
    name such as /dev/stdout is written directly, with no buffer to keep a reader waiting.

    A `temporary` file from `reserved_temporary` is published as it is, instead of a new file.
    """
    if (inherited := descriptor_named(path)) is not None:
        with Naming(path):
            prepare_stream(inherited)
        with _Output(inherited, path) as stream:
            yield stream
        return
    existing = _existing(path)
    kind = stat.S_IFMT(existing.st_mode) if existing else None
    if kind == stat.S_IFDIR:
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if kind in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFBLK) and not force:
        raise _taken(path)
    if kind not in (None, stat.S_IFREG, stat.S_IFLNK):
        with _Descriptor(path, os.O_WRONLY, path) as device, _Output(device, path) as stream:
            yield stream
        return

    folder = os.path.dirname(path)
    flags = os.O_RDWR | (_NO_LINK if temporary else os.O_CREAT | os.O_EXCL)
    temporary = temporary or _temporary_name(folder)
    _temporaries.add(temporary)  # before it exists, so that no signal can come in between
    try:
        with _Descriptor(temporary, flags, path) as descriptor:
            with _writing_to(descriptor, path, temporary) as file:
                yield file
            if verify:
                with _read_back(descriptor, path) as written:
                    verify(written)
            with Naming(path):
                if not private:
                    _give_rights(descriptor, like, path if kind == stat.S_IFREG else None, folder)
                if existing or verify:  # or a crash could leave neither the old data nor the new
                    _sync(descriptor)
        with Naming(path):
            if sys.platform == "win32" and like and stat.S_ISREG(like.status.st_mode):
                copy_times(like, temporary)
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
        with _writing_to(descriptor, path, temporary) as file:
            yield file
        if sync:
            with Naming(path):
                _settle(descriptor)


def is_special(path: str) -> bool:
    """Whether `publish` writes to `path` directly, without a temporary file."""
    if descriptor_named(path) is not None:
        return True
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


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where that leaves the data in the drive's own cache
        import fcntl

        with unless_refused:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def _settle(descriptor: int) -> None:
    """Sync, and have later reads come from the disk rather than the cache if the system allows."""
    _sync(descriptor)
    if sys.platform == "linux":
        os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def _read_back(descriptor: int, path: str) -> BinaryIO:
    with Naming(path):
        _settle(descriptor)
        os.lseek(descriptor, 0, os.SEEK_SET)
        return open(descriptor, "rb", closefd=False)


def _give_rights(descriptor: int, like: Original | None, old: str | None, folder: str) -> None:
    if like and stat.S_ISREG(like.status.st_mode):
        copy_attributes(like, descriptor)  # while the file is still ours to write
        if sys.platform != "win32":  # where times are set by name, once the file is closed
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
            if error.errno not in (*REFUSALS, errno.EMLINK, errno.EXDEV):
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
        _sync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # some file systems cannot sync a folder
            raise
    finally:
        os.close(descriptor)
