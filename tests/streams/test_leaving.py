"""Every way out of a file that is being written."""

import gc
import io
import threading
from contextlib import suppress

import click
import pytest

import entcoder
from tests.container.building import TEXT
from tests.streams.interrupts import Interrupter
from tests.streams.outcomes import recovered, wait_until

LONG = TEXT * 1300
MODES = pytest.mark.parametrize("mode", ["wb", "wt"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.entc"


def write_and_raise(path, mode, error, **options):
    with entcoder.open(path, mode, **options) as file:
        for part in LONG, b"!":
            file.write(part.decode() if "t" in mode else part)
        raise error


@pytest.mark.parametrize("mode", ["wb", "wt", "at"])
@pytest.mark.parametrize(
    "error",
    [
        SystemExit(),
        SystemExit(0),
        GeneratorExit(),
        click.exceptions.Exit(),
        BaseExceptionGroup("", [SystemExit(0)]),
    ],
    ids=repr,
)
def test_leaving_without_a_failure_completes_the_file(path, mode, error):
    with pytest.raises(type(error)):
        write_and_raise(path, mode, error)
    assert entcoder.decompress(path.read_bytes()) == LONG + b"!"


@MODES
@pytest.mark.parametrize(
    "error",
    [KeyError(), KeyboardInterrupt(), SystemExit(1), SystemExit("no"), click.exceptions.Exit(2)],
    ids=repr,
)
@pytest.mark.parametrize("method", ["huffman", "mix"])
def test_a_failure_leaves_no_end_record_and_loses_nothing(path, mode, error, method):
    with pytest.raises(type(error)):
        write_and_raise(path, mode, error, method=method)
    with pytest.raises(entcoder.TruncatedError):
        entcoder.decompress(path.read_bytes())
    assert recovered(path.read_bytes()) == LONG + b"!"


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # from generators
@MODES
def test_an_interrupt_at_any_instant_loses_no_earlier_write(mode):
    parts = [TEXT[:99], LONG[:40_000], bytes(1_000_000), TEXT * 5, TEXT * 12]
    interrupter = Interrupter()

    def run(instant):
        holder, done = io.BytesIO(), 0
        with suppress(KeyboardInterrupt), entcoder.open(holder, mode, threads=1) as file:  # noqa: SIM117
            with interrupter.at(instant):
                for part in parts:
                    done += file.write(part.decode() if "t" in mode else part)
        return recovered(holder.getvalue()), done

    run(None)
    for instant in range(interrupter.instants):
        found, done = run(instant)
        assert b"".join(parts).startswith(found), instant
        assert len(found) >= done, instant


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("size", [99, 40_000])
def test_an_interrupt_at_any_instant_of_closing_loses_nothing(size):
    interrupter = Interrupter()

    def run(instant):
        with entcoder.open(holder := io.BytesIO(), "wb", threads=1) as file:
            file.writelines([LONG[:size], b"!"])
            with suppress(KeyboardInterrupt), interrupter.at(instant):
                file.close()
        return recovered(holder.getvalue())

    run(None)
    for instant in range(interrupter.instants):
        assert run(instant) == LONG[:size] + b"!", instant


@pytest.mark.parametrize("method", ["huffman", "sort"])  # the second imports NumPy only then
def test_a_file_left_open_is_finished_when_python_exits(python, tmp_path, method):
    script = (
        f"import entcoder; file = entcoder.open('left.entc', 'wt', threads=3, method='{method}');"
        "file.write('abcdefgh' * 700_000); file.write('!')"
    )
    assert python("-c", script).stderr == b""
    content = entcoder.decompress((tmp_path / "left.entc").read_bytes())
    assert content == b"abcdefgh" * 700_000 + b"!"


@pytest.mark.parametrize("mode", ["wb", "wt", "at"])
def test_a_file_in_a_cycle_is_finished_when_it_is_collected(path, mode):
    file = entcoder.open(path, mode)
    file.write("text" if "t" in mode else b"text")
    file.cycle = file
    del file
    gc.collect()
    assert entcoder.decompress(path.read_bytes()) == b"text"


def test_a_file_may_be_collected_while_a_helper_writes_its_block():
    dropped = threading.Event()

    class Collecting(io.BytesIO):
        def write(self, data):
            if threading.current_thread() is not threading.main_thread():
                assert dropped.wait(60)
                gc.collect()
            return super().write(data)

    holder = Collecting()
    file = entcoder.open(holder, "wb", threads=2, method="context")
    file.write(LONG[: 1 << 20])
    file.cycle = file
    del file
    if holder.getvalue():  # the block was done so soon that this thread wrote it
        gc.collect()
    dropped.set()
    whole = entcoder.compress(LONG[: 1 << 20], "context")
    wait_until(lambda: holder.getvalue() == whole)


FORKING = """
import os, sys, entcoder

with entcoder.open("f.entc", sys.argv[1], threads=2) as file:
    file.write("a" * 3_000_000)
    file.write("b")
    if child := os.fork():
        os.waitpid(child, 0)
    exec(sys.argv[2])
    file.write("c")
"""


@pytest.mark.parametrize("mode", ["wt", "at"])
@pytest.mark.parametrize(
    "then",
    [
        "if not child: sys.exit(0)",
        "if not child: sys.exit(1)",
        "if child: os._exit(0)\nfile.write('c'); sys.exit(0)",
    ],
    ids=["child exits", "child fails", "daemon"],
)
def test_after_a_fork_the_file_is_for_the_process_that_carries_on(python, tmp_path, mode, then):
    assert python("-W", "ignore", "-c", FORKING, mode, then).stderr == b""
    assert entcoder.decompress((tmp_path / "f.entc").read_bytes()) == b"a" * 3_000_000 + b"bc"
