import csv
import io
import lzma
import os
import pickle
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import entcoder
from corpora.sources import SOURCES
from entcoder.streams import decoder
from tests.container.building import TEXT, Stream
from tests.streams.outcomes import recovered, wait_until

MIB = 1 << 20
LONG = SOURCES["zipf"].sample(7 * MIB + 12345)


@pytest.fixture(scope="module")
def packed():
    return entcoder.compress(LONG)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file.entc"


class Trickle(io.RawIOBase):
    """A raw pipe that moves seven bytes at a time."""

    def __init__(self, data=b""):
        self.data = io.BytesIO(data)

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[:7])

    def write(self, data):
        return self.data.write(data[:7])


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("step", [70_001, MIB, 3 * MIB + 1])
def test_writes_from_a_reused_buffer_equal_one_call(path, packed, step, threads):
    source, buffer = io.BytesIO(LONG), bytearray(step)
    with entcoder.open(path, "wb", threads=threads) as file:
        while count := source.readinto(buffer):
            assert file.write(memoryview(buffer)[:count]) == count
        assert file.tell() == len(LONG)
    assert path.read_bytes() == packed
    with entcoder.open(path, threads=threads) as file:
        assert b"".join(iter(lambda: file.read(step), b"")) == LONG


SIZES = st.integers(-1, 900)
CALLS = st.one_of(
    st.tuples(st.sampled_from(["read", "readline"]), SIZES),
    st.tuples(st.just("seek"), st.integers(-90_000, 90_000), st.sampled_from([0, 1, 2])),
    st.tuples(st.just("tell")),
)


@given(st.lists(CALLS, max_size=25))
def test_reads_and_seeks_match_lzma_across_joined_streams(calls):
    parts = [TEXT * 12, b"", TEXT[:150], TEXT * 9]
    ours = entcoder.open(io.BytesIO(b"".join(Stream(part, 1500).blob for part in parts)))
    theirs = lzma.LZMAFile(io.BytesIO(lzma.compress(b"".join(parts), preset=0)))  # noqa: SIM115
    for name, *arguments in calls:
        assert getattr(ours, name)(*arguments) == getattr(theirs, name)(*arguments)


@pytest.mark.parametrize(("offset", "blocks"), [(0, 1), (4 * MIB + 5, 1), (3 * MIB - 9, 2)])
def test_a_seek_reads_and_decodes_only_the_blocks_needed(packed, monkeypatch, offset, blocks):
    decoded, sizes, decode = [], [], decoder.content_of
    monkeypatch.setattr(decoder, "content_of", lambda r, model: decoded.append(r) or decode(r))

    class Counted(io.BytesIO):
        def read(self, size):
            sizes.append(size)
            return super().read(size)

    with entcoder.open(Counted(packed), threads=4) as file:
        file.seek(offset)
        assert file.read(4096) == LONG[offset : offset + 4096]
    assert len(decoded) == blocks
    assert sum(sizes) < sum(len(record.payload) for record in decoded) + 500


def test_a_file_object_is_read_from_where_it_stands_and_left_open():
    holder = io.BytesIO(b"preamble" + Stream(TEXT).blob)
    holder.seek(8)
    with entcoder.open(holder) as file:
        assert (file.seek(-50, os.SEEK_END), file.read()) == (len(TEXT) - 50, TEXT[-50:])
        assert (file.seek(0), file.read()) == (0, TEXT)
    assert not holder.closed


def test_raw_files_that_move_a_few_bytes_at_a_time():
    with entcoder.open(sink := Trickle(), "wb") as file:
        file.write(TEXT)
    with entcoder.open(Trickle(sink.data.getvalue())) as file:
        assert not file.seekable()
        assert file.read() == TEXT
        with pytest.raises(io.UnsupportedOperation):
            file.seek(0)


@pytest.mark.parametrize("threads", [1, 4])
def test_errors_come_in_stream_order_and_stay(threads):
    stream = Stream(TEXT)
    stream.blocks[5] = stream.blocks[5][:-1] + b"?"
    file, seen = entcoder.open(io.BytesIO(stream.blob[: stream.position(8)]), threads=threads), b""
    for _ in range(5):
        seen += file.read1()
    assert seen == TEXT[: 5 * 200]
    for _ in range(2):
        with pytest.raises(entcoder.DamagedError, match="fails its check"):
            file.read(1)
    assert (file.seek(6 * 200), file.read(200)) == (1200, TEXT[1200:1400])
    with pytest.raises(entcoder.TruncatedError):
        file.read()


def test_the_block_of_a_file_that_begins_alike_is_never_released():
    stream, twin = Stream(TEXT), Stream(TEXT[:200] + TEXT[200:].upper())
    stream.blocks[1] = twin.blocks[1]
    file = entcoder.open(io.BytesIO(stream.blob))
    assert file.read1() == TEXT[:200]
    with pytest.raises(entcoder.DamagedError):
        file.read1()


@pytest.mark.parametrize(
    ("blob", "error"),
    [
        (b"", EOFError),
        (b"plain text", entcoder.FormatError),
        (Stream(TEXT).blob[:-1], EOFError),
        (Stream(TEXT).blob + b"\0", entcoder.DamagedError),
    ],
    ids=["empty", "foreign", "cut", "junk"],
)
def test_bad_files_fail_when_read_or_measured(blob, error):
    with pytest.raises(error):
        entcoder.open(io.BytesIO(blob)).read()
    with pytest.raises(error):
        entcoder.open(io.BytesIO(blob)).seek(0, os.SEEK_END)


def test_a_failed_write_is_never_papered_over():
    class Flaky(io.BytesIO):
        failures = 1

        def write(self, data):
            if self.tell() > MIB // 4 and self.failures:
                self.failures -= 1
                raise OSError("full")
            return super().write(data)

    file = entcoder.open(sink := Flaky(), "wb")
    with pytest.raises(OSError, match="full"):
        file.write(LONG)
    with pytest.raises(ValueError, match="earlier write"):
        file.write(b"more")
    file.close()
    with pytest.raises(entcoder.TruncatedError):
        entcoder.decompress(sink.getvalue())


@pytest.mark.parametrize(
    ("mode", "options", "error"),
    [
        ("w+", {}, ValueError),
        ("wbt", {}, ValueError),
        ((3, "w"), {}, ValueError),
        ("wb", {"encoding": "ascii"}, ValueError),
        ("wt", {"encoding": "no-such"}, LookupError),
        ("wb", {"method": "zip"}, ValueError),
        ("wb", {"threads": -1}, ValueError),
        ("wb", {"preset": 3}, TypeError),
        ("xb", {}, FileExistsError),
    ],
)
def test_wrong_arguments_leave_the_file_alone(path, mode, options, error):
    path.write_bytes(b"precious")
    with pytest.raises(error):
        entcoder.open(path, mode, **options)
    assert path.read_bytes() == b"precious"


def test_misuse_is_refused_as_by_any_file(path):
    with entcoder.open(path, "w") as file, pytest.raises(io.UnsupportedOperation):
        file.read()
    with entcoder.open(path) as file, pytest.raises(io.UnsupportedOperation):
        file.write(b"")
    assert file.closed
    with pytest.raises(ValueError, match="closed"):
        file.read()
    with pytest.raises(TypeError, match="path or a binary file"):
        entcoder.open(3.5)


def test_csv_and_pandas(path):
    rows = [["name", "note"], ["등대", "two\r\nlines"]]
    with entcoder.open(path, "wt", encoding="cp949", newline="") as file:
        csv.writer(file).writerows(rows)
    with entcoder.open(path, "rt", encoding="cp949", newline="") as file:
        assert list(csv.reader(file)) == rows
    table = pd.DataFrame({"n": range(999), "word": ["é", "b", "c"] * 333})
    with entcoder.open(path, "wb") as file:
        table.to_csv(file, index=False)
    with entcoder.open(path) as file:
        assert pd.read_csv(file).equals(table)


def test_pickle_and_numpy(path):
    array = np.asfortranarray(np.arange(400_000).reshape(500, 800))
    with entcoder.open(path, "wb") as file:
        pickle.dump(array, file, protocol=5)
        np.save(file, array)
    with entcoder.open(path) as file:
        assert np.array_equal(pickle.load(file), array)
        assert np.array_equal(np.load(file), array)


def test_tarfile(path):
    members = {"long": LONG[: 3 * MIB], "short": TEXT}
    with entcoder.open(path, "wb") as file, tarfile.open(fileobj=file, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    with entcoder.open(path) as file, tarfile.open(fileobj=file) as archive:
        assert {name: archive.extractfile(name).read() for name in ("short", "long")} == members


def test_threads_may_share_a_writer(path):
    with entcoder.open(path, "wb") as file:
        lines = [bytes([letter]) * 30_000 + b"\n" for letter in b"abcd"]
        writers = [threading.Thread(target=file.writelines, args=([line] * 40,)) for line in lines]
        for step in (threading.Thread.start, threading.Thread.join):
            for writer in writers:
                step(writer)
    with entcoder.open(path) as file:
        assert sorted(file) == sorted(lines * 40)


def test_threads_lose_no_small_write_where_blocks_end(path):
    lines = [bytes([letter]) * 99 + b"\n" for letter in b"abcd"]
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with entcoder.open(path, "wb") as file, ThreadPoolExecutor(4) as pool:
            list(pool.map(file.writelines, [[line] * 20_000 for line in lines]))
    finally:
        sys.setswitchinterval(usual)
    assert sorted(entcoder.decompress(path.read_bytes()).splitlines(True)) == sorted(lines * 20_000)


def test_a_member_of_a_streamed_tar():
    blob, holder = entcoder.compress(TEXT), io.BytesIO()
    with tarfile.open(fileobj=holder, mode="w") as archive:
        member = tarfile.TarInfo("text.entc")
        member.size = len(blob)
        archive.addfile(member, io.BytesIO(blob))
    with tarfile.open(fileobj=io.BytesIO(holder.getvalue()), mode="r|") as archive:
        assert entcoder.open(archive.extractfile(archive.next())).read() == TEXT


@pytest.mark.parametrize("level", [1, 3, 9])
def test_a_level_means_what_it_does_in_one_call(path, level):
    with entcoder.open(path, "wt", level=level) as file:
        file.write(TEXT.decode() * 3)
    compressor = entcoder.Compressor(level=level)
    pieces = compressor.compress(TEXT * 3) + compressor.flush()
    assert path.read_bytes() == pieces == entcoder.compress(TEXT * 3, level=level)


def test_nothing_can_bypass_the_compression(path):
    with entcoder.open(path, "wb") as file, pytest.raises(OSError, match="descriptor"):
        np.arange(9).tofile(file)
    with entcoder.open(path) as file, pytest.raises(OSError, match="descriptor"):
        np.fromfile(file, np.uint8)


@pytest.mark.parametrize("step", [1024, 2 * MIB])
def test_finished_blocks_go_out_without_more_input(path, step):
    class OneThreadOnly:
        def write(self, data):
            assert threading.current_thread() is threading.main_thread()
            parts.append(bytes(data))

    parts, data = [], LONG[: 2 * MIB]
    for target, written in (path, path.read_bytes), (OneThreadOnly(), lambda: b"".join(parts)):
        with entcoder.open(target, "wb", threads=3) as file:
            file.writelines(data[start : start + step] for start in range(0, len(data), step))
            wait_until(lambda written=written: recovered(written()) == data)
        assert written() == entcoder.compress(data)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "utf-8-sig", "utf-8"])
@pytest.mark.parametrize("parts", [["가\n"], ["a", "b"], ["", "b"]])
@pytest.mark.parametrize("by_path", [True, False])
def test_text_has_one_byte_order_mark(tmp_path, encoding, parts, by_path):
    path = tmp_path / "text.entc"
    for part in parts:
        with (
            path.open("ab") as raw,
            entcoder.open(path if by_path else raw, "at", encoding=encoding) as file,
        ):
            assert not file.seekable()
            file.writelines(part)
    assert entcoder.decompress(path.read_bytes()) == "".join(parts).encode(encoding)
    with entcoder.open(path, "rt", encoding=encoding) as file:
        assert file.read() == "".join(parts)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot poll a pipe")
@pytest.mark.parametrize("buffering", [0, -1])
@pytest.mark.parametrize("cut", [-100_000, -200, None])
def test_blocks_that_were_read_ahead_do_not_wait_for_a_paused_pipe(cut, buffering):
    content = LONG[: 7 * MIB]
    blob, wanted = entcoder.compress(content), 6 * MIB if cut else len(content)
    source, sink = os.pipe()
    resumed, was_resumed = threading.Event(), []

    def send():
        with open(sink, "wb") as pipe:
            pipe.write(blob[:cut])
            pipe.flush()
            was_resumed.append(resumed.wait(30))
            pipe.write(blob[cut:] if cut else b"")

    (sender := threading.Thread(target=send)).start()
    with open(source, "rb", buffering) as pipe, entcoder.open(pipe, threads=4) as file:
        first = file.read(wanted)
        resumed.set()
        assert first + file.read() == content
    sender.join()
    assert was_resumed == [True]
