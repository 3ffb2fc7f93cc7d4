import io
import os
import random
import signal
import subprocess
import sys
import threading

import pytest

import entcoder
from entcoder.planning.settings import MIB, settings_for
from entcoder.streams.encoder import EagerEncoder
from entcoder.streams.sink import Sink
from tests.conftest import ROOT
from tests.container.building import TEXT
from tests.streams.interrupts import Interrupter
from tests.streams.outcomes import recovered, wait_until


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # from generators
@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupt_at_any_instant_loses_nothing_that_was_read(threads):
    settings = settings_for(symbols="char")._replace(block_size=701)
    text, interrupter = "가é".encode() * 100 + TEXT[:1200], Interrupter()

    def run(instant):
        source, out = io.BytesIO(text), io.BytesIO()
        sink = Sink(out.write)
        encoder = EagerEncoder(sink.write, settings, threads)
        try:
            with interrupter.at(instant):
                encoder.finish_with(source)
        except KeyboardInterrupt:
            encoder.abort(sink.size)
        return text[: source.tell()], out.getvalue()

    for _ in range(2):  # the first run loads modules
        assert entcoder.decompress(run(None)[1]) == text
    for instant in range(interrupter.instants):
        read, written = run(instant)
        assert recovered(written) == read, instant


def test_blocks_go_out_while_the_input_pauses_and_the_bytes_are_the_same():
    data, out = TEXT * 1200, io.BytesIO()
    reading, writing = os.pipe()
    encoder = EagerEncoder(out.write, settings_for(), 2)
    with open(reading, "rb") as source:
        worker = threading.Thread(target=encoder.finish_with, args=[source])
        worker.start()
        with open(writing, "wb") as pipe:
            pipe.write(data)
            pipe.flush()
            wait_until(lambda: recovered(out.getvalue()) == data[: 2 * MIB])
        worker.join()
    assert out.getvalue() == entcoder.compress(data)


def test_a_failure_to_write_in_the_background_reaches_the_caller():
    refused = threading.Event()

    def sink(_data):
        refused.set()
        raise OSError("full")

    def write():
        encoder.write(memoryview(TEXT * 600))
        assert refused.wait(30)
        encoder.finish()

    encoder = EagerEncoder(sink, settings_for("sort")._replace(block_size=MIB), 2)
    with pytest.raises(OSError, match="full"):
        write()


@pytest.mark.parametrize(
    ("number", "method"), [(signal.SIGINT, "auto"), (signal.SIGTERM, "huffman")]
)
def test_a_signal_leaves_all_that_the_command_has_read(tmp_path, number, method):
    import fcntl
    import termios

    data = random.Random(1).randbytes(1 << 16) * 16 + b"past the block"
    with (
        open(tmp_path / "out", "wb") as out,
        subprocess.Popen(
            [sys.executable, "-m", "entcoder", "-m", method],
            stdin=subprocess.PIPE,
            stdout=out,
            cwd=ROOT,
        ) as process,
    ):
        for part in data[:-99], data[-99:]:
            process.stdin.write(part)
            process.stdin.flush()
            wait_until(lambda: not any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))))
        process.send_signal(number)
        assert process.wait(60) == -number
    with pytest.raises(entcoder.TruncatedError):
        entcoder.decompress((tmp_path / "out").read_bytes())
    assert recovered((tmp_path / "out").read_bytes()) == data
