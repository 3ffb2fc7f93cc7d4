import errno
import fcntl
import os
import stat
import struct
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entcoder.disk.permissions import Original
from entcoder.disk.publishing import is_temporary, publish


def write(path, data=b"new", **options):
    with publish(str(path), **{"force": False, **options}) as file:
        file.write(data)


def mode_of(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_the_temporary_is_private_and_the_result_follows_the_umask(tmp_path):
    umask = os.umask(0o027)
    try:
        with publish(str(tmp_path / "out"), force=False) as file:
            assert list(map(is_temporary, os.listdir(tmp_path))) == [True]
            assert mode_of(file.name) == 0o600
            Path(file.name).write_bytes(b"from another process")
    finally:
        os.umask(umask)
    assert os.listdir(tmp_path) == ["out"]
    assert (tmp_path / "out").read_bytes() == b"from another process"
    assert mode_of(tmp_path / "out") == 0o640


@pytest.mark.parametrize("refusal", [None, errno.EPERM, errno.EINVAL])
def test_a_file_that_appears_meanwhile_is_not_replaced(tmp_path, monkeypatch, refusal):
    if refusal:  # from a file system that has no hard links
        monkeypatch.setattr(os, "link", failing(refusal))
    with pytest.raises(FileExistsError), publish(str(tmp_path / "out"), force=False):
        (tmp_path / "out").write_bytes(b"theirs")
    write(tmp_path / "free")
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        "out": b"theirs",
        "free": b"new",
    }


def test_a_link_is_replaced_rather_than_written_through(tmp_path):
    (tmp_path / "victim").write_bytes(b"old")
    (tmp_path / "victim").chmod(0o600)
    (tmp_path / "out").symlink_to("victim")
    (tmp_path / "dangling").symlink_to("nowhere")
    for name in ("out", "dangling"):
        with pytest.raises(FileExistsError):
            write(tmp_path / name)
        write(tmp_path / name, force=True)
        assert not (tmp_path / name).is_symlink()
    assert (tmp_path / "victim").read_bytes() == b"old"
    assert mode_of(tmp_path / "out") == 0o600


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([1, 4095, 4096, 4097, 70_000, 131_072]))))
def test_holes_change_no_content(tmp_path_factory, runs):
    path = tmp_path_factory.mktemp("holes") / "out"
    parts = [bytes([byte]) * size for byte, size in runs]
    with publish(str(path), force=False) as file:
        for first in range(0, len(parts), 4):
            file.write(b"".join(parts[first : first + 4]))
    assert path.read_bytes() == b"".join(parts)


def test_macos_is_told_to_empty_the_drives_cache(tmp_path, monkeypatch):
    """Only the request is tested by this: Linux has no such call."""
    synced = []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda file, what: synced.append((os.fstat(file), what)))
    write(tmp_path / "out", verify=id)
    expected = [((tmp_path / "out").stat().st_ino, 51), (tmp_path.stat().st_ino, 51)]
    assert [(status.st_ino, what) for status, what in synced[-2:]] == expected


def test_the_longest_name(tmp_path):
    name = "n" * os.pathconf(tmp_path, "PC_NAME_MAX")
    write(tmp_path / name)
    with pytest.raises(OSError, match="too long"):
        write(tmp_path / (name + "n"))
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize(("mode", "expected"), [(0o2664, 0o644), (0o640, 0o600), (0o604, 0o600)])
def test_a_group_that_cannot_be_kept_gains_nothing(tmp_path, monkeypatch, mode, expected):
    status = os.stat(tmp_path)
    fields = (stat.S_IFREG | mode, *status[1:5], status.st_gid + 1, *status[6:])
    like = Original(os.stat_result(fields, {"st_atime_ns": 0, "st_mtime_ns": 0}), None)
    monkeypatch.setattr(os, "fchown", failing(errno.EPERM))
    write(tmp_path / "out", like=like)
    assert mode_of(tmp_path / "out") == expected


def test_access_lists_are_copied_and_never_inherited(tmp_path):
    nobody = 2**32 - 1  # entries: owner rw, user 4242 r, group none, mask r, others none
    entries = [(1, 6, nobody), (2, 4, 4242), (4, 0, nobody), (16, 4, nobody), (32, 0, nobody)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    for name in ("listed", "plain"):
        (tmp_path / name).touch(0o640)
    try:
        os.setxattr(tmp_path / "listed", "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("no access lists here")
    os.setxattr(tmp_path, "system.posix_acl_default", acl)
    for name, expected in (("listed", acl), ("plain", None)):
        write(tmp_path / f"{name}.out", like=Original.of(str(tmp_path / name)))
        assert Original.of(str(tmp_path / f"{name}.out")).acl == expected
