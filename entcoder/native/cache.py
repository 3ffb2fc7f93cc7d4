"""Compiled kernels on disk. Any trouble here is a miss: the cache never breaks a run."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path

import xxhash

_SUFFIX = ".kernel"
_STALE_SECONDS = 30 * 24 * 3600


def read(name: str) -> bytes | None:
    with suppress(OSError, RuntimeError):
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

    with suppress(OSError, RuntimeError):
        folder = _folder()
        descriptor, temporary = tempfile.mkstemp(_SUFFIX, "partial-", folder)
        with open(descriptor, "wb") as file:
            file.write(_seal(name, code) + code)
        os.replace(temporary, folder / (name + _SUFFIX))
        for other in folder.glob("*" + _SUFFIX):
            if other.stat().st_mtime < time.time() - _STALE_SECONDS:
                other.unlink()


def _folder() -> Path:
    """Raises RuntimeError if there is no home folder, and OSError if it cannot be used."""
    if moved := os.environ.get("ENTCODER_CACHE_DIR"):
        folder = Path(moved)
    else:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "entcoder")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_private(folder.stat())
    return folder


def _require_private(status: os.stat_result) -> None:
    """What we load is run, so nobody else may have been able to write it."""
    if hasattr(os, "geteuid") and (
        status.st_uid not in (os.geteuid(), 0) or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    ):
        raise PermissionError("other users can write here")


def _seal(name: str, code: bytes) -> bytes:
    return xxhash.xxh3_128_digest(name.encode() + code)
