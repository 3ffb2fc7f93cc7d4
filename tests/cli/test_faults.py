"""Whatever fails, and whenever, no data is lost and no partial file is left."""

import errno
import fcntl
import itertools
import os
import random
import resource
import select
import signal
import stat
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest

import entcoder
from tests.cli.running import everything, put, run, start
from tests.container.building import TEXT

pytestmark = pytest.mark.usefixtures("in_scratch_folder")
LONG = TEXT * 1200
MIB = 1 << 20


@pytest.fixture(params=["compress", "decompress"])
def job(request):
    """A command, its input and the output that it should give. The input is the file `in`."""
    source, result = (LONG, entcoder.compress(LONG))[:: 1 if request.param == "compress" else -1]
    put(**{"in": source})
    return [request.param, "in", "-o", "out"], source, result


def intercept(monkeypatch, name, nth, action):
    """Have `action(real, *arguments)` stand in for the nth call of an os function."""
    real, calls = getattr(os, name), itertools.count()
    monkeypatch.setattr(os, name, lambda *a: action(real, *a) if next(calls) == nth else real(*a))


def fail(real, *arguments):
    if real.__name__ == "close":  # a descriptor is gone even when closing it fails
        real(*arguments)
    raise OSError(errno.EIO, os.strerror(errno.EIO))


@pytest.mark.parametrize("replacing", [False, True])
@pytest.mark.parametrize("call", ["write", "fsync", "close", "rename"])
def test_every_failing_call_loses_nothing(job, monkeypatch, call, replacing):
    command, source, result = job
    name = call if call != "rename" else "replace" if replacing else "link"
    for nth in itertools.count():
        Path("out").unlink(missing_ok=True)
        put(**({"out": b"old"} if replacing else {}))
        before = everything()
        with monkeypatch.context() as patch:
            intercept(patch, name, nth, fail)
            outcome = run(*command, "--rm", "-f")
        if outcome.exit_code == 0:
            break
        assert (outcome.exit_code, outcome.stderr) == (1, "entcoder: out: Input/output error\n")
        assert everything() in (before, {"in": source, "out": result})
    assert nth > 0
    assert everything() == {"out": result}


def test_a_write_that_lies_is_caught_before_the_source_goes(job, monkeypatch):
    command, source, _ = job
    intercept(monkeypatch, "write", 1, lambda write, file, data: write(file, bytes(len(data))))
    assert "does not read back" in run(*command, "--rm").stderr
    assert everything() == {"in": source}


def test_the_output_and_its_name_are_synced_only_when_it_matters(job, monkeypatch):
    command, events, fsync = job[0], [], os.fsync

    def note(descriptor):
        events.append(
            (stat.S_ISDIR(os.fstat(descriptor).st_mode), *map(os.path.exists, ["in", "out"]))
        )
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", note)
    assert (run(*command).exit_code, events) == (0, [])
    os.unlink("out")
    assert run(*command, "--rm").exit_code == 0
    assert events[-2:] == [(False, True, False), (True, True, True)]


def append():
    with open("in", "ab") as file:
        file.write(b"more")


def edit_unseen():
    status = os.stat("in")
    with open("in", "r+b") as file:
        file.write(b"EDIT")
    os.utime("in", ns=(status.st_atime_ns, status.st_mtime_ns))


def swap():
    put(other=b"another file")
    os.rename("other", "in")


@pytest.mark.parametrize("change", [append, edit_unseen, swap])
@pytest.mark.parametrize("moment", ["write", "link"])
def test_a_source_that_changes_is_kept(job, monkeypatch, change, moment):
    changed = []

    def meddle(real, *arguments):
        time.sleep(0.02)  # past a tick of the file system's clock
        change()
        changed.append(Path("in").read_bytes())
        return real(*arguments)

    intercept(monkeypatch, moment, 0, meddle)
    assert run(*job[0], "--rm").exit_code == 1
    assert [everything()["in"]] == changed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_source_that_is_open_for_writing_is_kept(cli, job):
    command, source, result = job
    with open("in", "ab"):
        done = cli(*command, "--rm")
    assert done.stderr == b"entcoder: in: is kept in spite of --rm, since it is open for writing\n"
    assert (done.returncode, everything()) == (0, {"in": source, "out": result})
    with open("in", "rb"):
        assert cli(*command, "--rm", "-f").stderr == b""
    assert everything() == {"out": result}


def test_a_full_disk(cli, job):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    result = cli(*job[0], "--rm", preexec_fn=limit)
    assert (result.returncode, result.stderr) == (1, b"entcoder: out: File too large\n")
    assert everything() == {"in": job[1]}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
@pytest.mark.parametrize("flags", [["-c", "--rm", "-q"], []], ids=["data", "report"])
def test_standard_output_that_is_full(flags):
    put(f=TEXT)
    with open("/dev/full", "wb") as full:
        process = start("compress", "f", *flags, stdout=full)
    assert process.communicate()[1] == b"entcoder: /dev/stdout: No space left on device\n"
    assert (process.returncode, everything()["f"]) == (1, TEXT)


def test_a_closed_pipe_ends_the_command_by_its_signal(job):
    process = start(job[0][0], "-c", "in", "in", stdout=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


@pytest.mark.parametrize("arguments", [["--help"], ["analyze", "f"], ["compress", "f"]], ids=str)
def test_so_does_a_report_that_no_one_reads(arguments):
    put(f=TEXT)
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe, start(*arguments, stdout=pipe) as process:
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)
    assert set(everything()) <= {"f", "f.entc"}


def wait_for_temporary(process):
    while not (temporaries := list(Path().glob(".entcoder-*"))):
        assert process.poll() is None
        time.sleep(0.01)
    return temporaries[0]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_trace(number):
    put(out=b"old")
    options = {"preexec_fn": lambda: signal.signal(number, signal.SIG_DFL)}
    with start("compress", "-fo", "out", stdin=subprocess.PIPE, **options) as process:
        process.stdin.write(LONG)
        assert stat.S_IMODE(wait_for_temporary(process).stat().st_mode) == 0o600
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (-number, b"")
    assert everything() == {"out": b"old"}


def feed(process, data):
    """Returns once the process has read all of it."""
    process.stdin.write(data)
    process.stdin.flush()
    while any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))):
        time.sleep(0.01)


def recovered(blob):
    put(cut=blob)
    assert run("test", "cut").exit_code == 1  # there is no end record
    run("recover", "cut", "-o", "saved")
    return Path("saved").read_bytes()


@pytest.mark.parametrize(
    ("number", "flags", "size"),
    [
        (signal.SIGTERM, ["-m", "auto"], 300_000),
        (signal.SIGINT, ["-m", "huffman"], 3 * MIB - 50),
        (signal.SIGHUP, ["-m", "ans", "-T1"], 2 * MIB + 50),
    ],
)
def test_all_that_was_read_before_a_signal_can_be_recovered(number, flags, size):
    data = (LONG * 9)[:size]
    options = {
        "stdin": subprocess.PIPE,
        "preexec_fn": lambda: signal.signal(number, signal.SIG_DFL),
    }
    with open("out", "wb") as out, start(*flags, stdout=out, **options) as process:
        feed(process, data[:-100])
        feed(process, data[-100:])  # a small piece that straddles two blocks
        process.send_signal(number)
        process.send_signal(number)  # as `timeout` does
        assert (process.wait(), process.stderr.read()) == (-number, b"")
    assert recovered(Path("out").read_bytes()) == data


def test_a_finished_block_does_not_wait_for_more_input():
    with start("-m", "huffman", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        feed(process, bytes(MIB + 1))
        assert select.select([process.stdout], [], [], 60)[0]


@pytest.mark.parametrize("again", [False, True])
def test_a_slow_reader_is_awaited_until_a_second_signal(again):
    noise = random.Random(0).randbytes(3 * MIB)  # more than a pipe holds
    with start("-m", "sort", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        feed(process, noise)
        process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5 if again else 2)
        if again:
            process.terminate()
        else:
            assert recovered(process.stdout.read()) == noise
        assert process.wait(60) == -signal.SIGTERM


def test_nohup_is_respected():
    options = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}
    process = start("compress", "-qo", "out", stdin=subprocess.PIPE, **options)
    wait_for_temporary(process)
    process.send_signal(signal.SIGHUP)
    process.communicate(TEXT)
    assert everything() == {"out": entcoder.compress(TEXT)}


STUCK = """
import hashlib, os, signal, threading
from entcoder.cli.signals import clean_exit_on_signals
from entcoder.disk.publishing import publish

with clean_exit_on_signals(), publish("out", force=False):
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGTERM)).start()
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)  # native code that runs for many minutes
"""


def test_a_signal_does_not_wait_for_a_slow_kernel(python):
    assert (python("-c", STUCK, timeout=60).returncode, everything()) == (-signal.SIGTERM, {})


@pytest.mark.parametrize("arguments", [["-o", "out"], ["-c", "f"]], ids=["input", "output"])
def test_closed_standard_streams_are_errors(arguments):
    put(f=TEXT)
    process = start("compress", *arguments, preexec_fn=lambda: os.closerange(0, 2))
    assert process.communicate()[1].startswith(b"entcoder: ")
    assert (process.returncode, everything()) == (1, {"f": TEXT})
