"""Compiled kernels on disk. Any trouble here is a miss: the cache never breaks a run."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import xxhash

_SUFFIX = ".entcoder-kernel"  # the folder may be a user's own, and only these files are cleared out
_STALE_SECONDS = 30 * 24 * 3600
_PATIENCE_SECONDS = 45  # longer than a compilation; a process that takes longer has been stopped


def read(name: str) -> bytes | None:
    with suppress(OSError):
        path = _folder() / (name + _SUFFIX)
        if path.is_file():
            with path.open("rb") as file:
                _require_private(os.fstat(file.fileno()))
                seal, code = file.read(16), file.read()
            if seal == _seal(name, code):
                return code
    return None


def write(name: str, code: bytes) -> None:
    import tempfile  # slow to import, and only a first run needs it

    with suppress(OSError):
        folder = _folder()
        descriptor, temporary = tempfile.mkstemp(_SUFFIX, "partial-", folder)
        try:
            with open(descriptor, "wb") as file:
                file.write(_seal(name, code) + code)
            os.replace(temporary, folder / (name + _SUFFIX))
        finally:
            _discard(Path(temporary))
        for other in folder.glob("*" + _SUFFIX):
            if other.stat().st_mtime < time.time() - _STALE_SECONDS:
                other.unlink()


@contextmanager
def turn(name: str) -> Iterator[None]:
    """Wait for any process that is making this entry, and have the others wait for us.

    This only saves work. Without the lock each process compiles, and the last one's entry stays.
    """
    with ExitStack() as held:
        with suppress(OSError, ImportError):
            import fcntl

            path = _folder() / f"lock-{name}{_SUFFIX}"
            lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            held.callback(os.close, lock)
            held.callback(_discard, path)
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while time.monotonic() < deadline:
                with suppress(BlockingIOError):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(0.05)
        yield


def obstacle() -> str | None:
    """Why nothing can be cached, if that is so."""
    try:
        writable = os.access(_folder(), os.W_OK)
    except OSError as error:
        return f"the cache folder is unusable ({error.strerror or error})"
    return None if writable else "the cache folder is read-only"


def _folder() -> Path:
    if moved := os.environ.get("ENTCODER_CACHE_DIR"):
        folder = Path(moved)
    elif os.path.isabs(caches := os.environ.get("XDG_CACHE_HOME", "")):
        folder = Path(caches, "entcoder")
    else:
        home = Path(os.path.expanduser("~"))
        # Under sudo the home may be someone else's, who would be locked out of a folder made there.
        if not (home.is_absolute() and home.is_dir() and _is_ours(home.stat())):
            raise FileNotFoundError("this user has no home folder")
        folder = home / ".cache" / "entcoder"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_private(folder.stat())
    return folder


def _is_ours(status: os.stat_result) -> bool:
    return os.name != "posix" or status.st_uid in (os.geteuid(), 0)


def _require_private(status: os.stat_result) -> None:
    """What we load is run, so nobody else may have been able to write it."""
    shared = os.name == "posix" and status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    if shared or not _is_ours(status):
        raise PermissionError("other users can write to it")


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _seal(name: str, code: bytes) -> bytes:
    return xxhash.xxh3_128_digest(name.encode() + code)
