"""Whatever state the cache is in, a run gets the right code."""

import fcntl
import os
import time

import pytest

from entcoder import native
from entcoder.native import build, cache, cpu

MODULE = "entcoder.kernels.code_lengths"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def compiles(monkeypatch, folder):
    """Fetches a module through an empty cache, and says whether the compiler was needed.

    To save seconds, the compiler's answer is replayed. test_loading.py runs the real one.
    """
    code, runs = build.object_code(MODULE, cpu.chosen()), []
    monkeypatch.setattr(build, "compile_module", lambda *job: runs.append(job) or code)
    monkeypatch.setenv("ENTCODER_CACHE_DIR", str(folder))

    def fetch(target=None):
        runs.clear()
        assert build.object_code(MODULE, target or cpu.chosen()) == code
        return bool(runs)

    return fetch


@pytest.fixture
def entry(compiles, folder):
    assert compiles()
    (path,) = folder.iterdir()
    return path


@pytest.fixture
def notes():
    heard = []
    native.listeners.append(heard.append)
    yield heard
    native.listeners.remove(heard.append)


def test_a_missing_cache_is_made_private_and_then_used(compiles, folder, notes):
    assert [compiles(), compiles()] == [True, False]
    assert [path.stat().st_mode & 0o777 for path in (folder, *folder.iterdir())] == [0o700, 0o600]
    assert len(notes) == 1
    assert "first run" in notes[0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:],
        lambda data: bytes(len(data)),
    ],
    ids=["empty", "cut", "flipped", "zeroed"],
)
def test_a_damaged_entry_is_replaced(compiles, entry, damage):
    entry.write_bytes(damage(entry.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path)])
def test_an_entry_that_is_not_a_file(compiles, entry, make):
    entry.unlink()
    make(entry)
    assert compiles()
    assert list(entry.parent.iterdir()) == [entry]


def test_an_entry_under_another_name_is_refused(compiles, entry, folder):
    other = cpu.Target("other", "other")
    assert compiles(other)
    (set(folder.iterdir()) - {entry}).pop().replace(entry)
    assert compiles()


def test_an_edit_to_any_kernel_source_is_noticed(compiles, monkeypatch, tmp_path):
    source = tmp_path / "entcoder" / "kernels" / "base" / "shared.py"
    source.parent.mkdir(parents=True)
    monkeypatch.setattr(build, "_PACKAGE", tmp_path / "entcoder")
    monkeypatch.setattr(build, "_fingerprint", build._fingerprint.__wrapped__)
    for text in ("GAP = 1", "GAP = 2"):
        source.write_text(text)
        assert [compiles(), compiles()] == [True, False]
    monkeypatch.setattr("llvmlite.__version__", "99")
    assert compiles()


def test_old_entries_are_cleared_out_but_a_users_files_are_not(compiles, entry, folder):
    theirs = folder / "linux.kernel"
    theirs.touch()
    for path in (entry, theirs):
        os.utime(path, (0, 0))
    assert compiles(cpu.Target("other", "other"))
    assert (entry.exists(), theirs.exists()) == (False, True)


def test_a_folder_that_cannot_be_made(compiles, folder, notes):
    folder.write_text("a file is in the way")
    assert [compiles(), compiles()] == [True, True]
    assert "on every run" in notes[0]


@pytest.mark.parametrize("mode", [0o770, 0o707, 0o1777], ids=oct)
def test_nothing_is_loaded_from_a_folder_that_others_can_write(compiles, entry, notes, mode):
    entry.parent.chmod(mode)
    assert [compiles(), compiles()] == [True, True]
    assert "other users can write" in notes[-1]


@pytest.mark.parametrize("mode", [0o660, 0o606], ids=oct)
def test_nothing_is_loaded_from_a_file_that_others_can_write(compiles, entry, mode):
    entry.chmod(mode)
    assert [compiles(), compiles()] == [True, False]


@needs_root
@pytest.mark.parametrize("owned", ["entry", "folder"])
def test_nothing_is_loaded_that_another_user_owns(compiles, entry, request, owned):
    os.chown(request.getfixturevalue(owned), 12345, -1)
    assert compiles()


def test_a_stopped_process_that_holds_the_lock_only_delays_a_run(compiles, entry, monkeypatch):
    monkeypatch.setattr(cache, "_PATIENCE_SECONDS", 0.2)
    entry.unlink()
    with entry.with_name(f"lock-{entry.name}").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        start = time.monotonic()
        assert [compiles(), compiles()] == [True, False]
        assert time.monotonic() - start >= 0.2


@pytest.fixture
def home(compiles, monkeypatch, tmp_path):
    monkeypatch.delenv("ENTCODER_CACHE_DIR")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.mark.parametrize(
    ("caches", "used"), [("", "home/.cache"), ("relative", "home/.cache"), ("{}/xdg", "xdg")]
)
def test_the_default_folder(compiles, home, monkeypatch, tmp_path, caches, used):
    home.mkdir()
    monkeypatch.setenv("XDG_CACHE_HOME", caches.format(tmp_path))
    assert [compiles(), compiles()] == [True, False]
    assert any((tmp_path / used / "entcoder").iterdir())


def test_a_missing_home_folder_is_not_made(compiles, home, notes):
    assert [compiles(), compiles()] == [True, True]
    assert not home.exists()
    assert "no home folder" in notes[0]


@needs_root
def test_sudo_leaves_nothing_in_the_callers_home(compiles, home):
    home.mkdir()
    os.chown(home, 12345, -1)
    assert compiles()
    assert not any(home.iterdir())
