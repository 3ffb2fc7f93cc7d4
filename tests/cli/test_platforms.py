import os

from tests.cli.running import run

AS_ON_WINDOWS = """
import os, signal, sys
import entcoder
entcoder.decompress(entcoder.compress_with_report(open("a", "rb").read())[0])  # loads the kernels
import click, ctypes, threading
sys.platform, sys.modules["fcntl"], os.O_BINARY = "win32", None, 0
for name in [name for name in sys.modules if name.startswith("entcoder.streams.p")]:
    del sys.modules[name]
del signal.SIGHUP, signal.SIGXCPU, os.O_NOCTTY, os.O_NOFOLLOW, os.fchown, os.fchmod, os.set_blocking
from entcoder.cli import main
main()
"""


def test_no_posix_call_is_needed(python, tmp_path, english):
    """Only the guards are tested by this: Linux still answers every call that is made."""
    (tmp_path / "a").write_bytes(english)
    done = python("-c", AS_ON_WINDOWS, "compress", "--rm", "-q", "a")
    assert (done.stderr, os.listdir(tmp_path)) == (b"", ["a.entc"])


def test_rm_bears_a_path_whose_ctime_is_not_its_descriptors(tmp_path, monkeypatch, english):
    """On Windows one is the time of creation, and the other of the last change."""
    (tmp_path / "a").write_bytes(english)
    real = os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: os.stat_result(real(path), {"st_ctime_ns": 1}))
    assert run("compress", "--rm", str(tmp_path / "a")).exit_code == 0
    assert os.listdir(tmp_path) == ["a.entc"]


def test_reports_survive_a_terminal_that_is_not_utf8(cli, tmp_path, korean):
    (tmp_path / "한").write_bytes(korean)
    done = cli("analyze", "--symbols", "char", "한", env={"PYTHONIOENCODING": "latin-1"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\ud55c" in done.stdout
