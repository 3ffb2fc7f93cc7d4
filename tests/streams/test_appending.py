import os
import random
import re
from pathlib import Path

import pytest

import entcoder
from tests.container.building import TEXT, noise
from tests.streams.outcomes import recovered

LONG = noise(2_500_000)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log.entc"


def append(path, data):
    with entcoder.open(path, "ab") as file:
        file.write(data)


APPENDERS = """
import os, random, entcoder

entcoder.open
for number in range(3):
    if not os.fork():
        for line in range(60):
            with entcoder.open("log.entc", "ab") as file:
                file.write(b"%d %d " % (number, line))
                file.write(random.Random(line).randbytes(700_000 * (line % 20 == 7)).hex().encode())
                file.write(b"\\n")
        os._exit(0)
for number in range(3):
    assert os.wait()[1] == 0
"""


def test_processes_append_records_of_any_size(python, path):
    assert python("-c", APPENDERS).returncode == 0
    tails = [random.Random(line).randbytes(700_000 * (line % 20 == 7)).hex() for line in range(60)]
    expected = [f"{number} {line} {tails[line]}" for number in range(3) for line in range(60)]
    assert sorted(entcoder.decompress(path.read_bytes()).decode().splitlines()) == sorted(expected)
    assert os.listdir(path.parent) == [path.name]


def test_an_open_appender_holds_up_no_other_and_takes_back_only_its_own(path):
    with entcoder.open(path, "ab") as first:
        first.write(LONG)
        failing = entcoder.open(path, "ab")
        failing.write(LONG)
        append(path, b"between")
        failing.abort()
    assert entcoder.decompress(path.read_bytes()) == b"between" + LONG
    assert os.listdir(path.parent) == [path.name]


def test_a_killed_appender_spoils_nothing_and_its_blocks_can_be_recovered(python, path):
    append(path, b"one ")
    script = (
        "import entcoder, os, random; file = entcoder.open('log.entc', 'ab');"
        "file.write(random.Random(0).randbytes(2_500_000)); file.flush(); os.kill(os.getpid(), 9)"
    )
    assert python("-c", script).returncode == -9
    append(path, b"two")
    assert entcoder.decompress(path.read_bytes()) == b"one two"
    (part,) = path.parent.glob("log.entc.*.part")
    assert recovered(part.read_bytes()) == LONG[: 2 << 20]


@pytest.mark.parametrize("data", [TEXT, LONG], ids=len)
def test_an_interrupted_append_is_kept_beside_the_file(path, data):
    def interrupted():
        with entcoder.open(path, "ab") as file:
            file.write(data)
            raise KeyboardInterrupt

    append(path, b"one")
    with pytest.raises(KeyboardInterrupt) as caught:
        interrupted()
    (part,) = path.parent.glob("log.entc.*.part")
    assert str(part) in caught.value.__notes__[0]
    assert (entcoder.decompress(path.read_bytes()), recovered(part.read_bytes())) == (b"one", data)


SHORT_FRAME, RECORDS = entcoder.compress(b"line\n"), entcoder.compress(TEXT * 20)


@pytest.mark.parametrize(
    "content",
    [
        b"plain text",
        RECORDS + SHORT_FRAME[:-1],
        SHORT_FRAME + RECORDS[:-10],
        RECORDS[:99] + SHORT_FRAME + RECORDS,
    ],
    ids=["foreign", "cut frame", "no end", "cut earlier"],
)
def test_an_append_that_no_reader_would_reach_is_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(entcoder.DamagedError, match="entcoder recover"):
        entcoder.open(path, "ab")
    with path.open("ab") as raw, pytest.raises(entcoder.DamagedError):
        entcoder.open(raw, "ab")
    assert path.read_bytes() == content


def test_both_kinds_of_stream_mix(path):
    parts = [b"a", TEXT * 20, b"", LONG, b"b"] * 2
    for part in parts:
        append(path, part)
    assert entcoder.decompress(path.read_bytes()) == recovered(path.read_bytes()) == b"".join(parts)


def test_what_is_refused_on_closing_is_kept(path):
    file = entcoder.open(path, "ab")
    file.write(TEXT)
    path.write_bytes(RECORDS[:-1])
    with pytest.raises(entcoder.DamagedError) as caught:
        file.close()
    kept = Path(re.search("kept in (.*)", caught.value.__notes__[0])[1])
    assert (entcoder.decompress(kept.read_bytes()), path.read_bytes()) == (TEXT, RECORDS[:-1])


def test_an_append_that_does_not_fit_is_taken_back(python, path):
    append(path, LONG)
    before = path.read_bytes()
    script = (
        "import entcoder, os, resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20,) * 2)\n"
        "with entcoder.open('log.entc', 'ab') as file: file.write(os.urandom(1 << 20))"
    )
    assert re.search(b"File too large\n.* is kept in ", python("-c", script).stderr)
    assert path.read_bytes() == before


def test_a_pipe_is_written_straight_away():
    reading, writing = os.pipe()
    with open(reading, "rb") as source:
        with open(writing, "wb") as pipe, entcoder.open(pipe, "ab") as file:
            file.write(bytes(1 << 20))
            assert source.read(4) == b"\x89ENT"
        assert entcoder.decompress(b"\x89ENT" + source.read()) == bytes(1 << 20)
