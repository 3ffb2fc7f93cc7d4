"""The short frame: its size, its checks, and files that mix it with streams of records."""

import gc
import io
import random
import tracemalloc
from unittest.mock import Mock

import ml_dtypes
import numpy as np
import pytest

import entcoder
from entcoder.codings import Coding
from entcoder.container import short
from entcoder.container.overview import overview_of
from entcoder.container.records import content_check
from entcoder.streams.source import Source
from tests import reference
from tests.container.building import TEXT, Stream, noise
from tests.container.test_recover import recover, wiped
from tests.container.test_seek_table import indexed, read_at

#: Stored and coded lines, whose frames are often of equal lengths.
LINES = [b"line %012d\n" % n if n % 3 else TEXT[n : 3 * n + 99] for n in range(12)]
FRAMES = [entcoder.compress(line) for line in LINES]


@pytest.mark.parametrize(
    ("size", "framing"), [(0, 15), (1, 15), (4095, 15), (4096, 18), (16_384, 18), (16_385, 47)]
)
def test_every_way_to_compress_writes_the_same_few_bytes(size, framing):
    data = noise(size)
    blob = entcoder.compress(data)
    assert len(blob) == size + framing
    assert reference.decode(blob) == entcoder.decompress(blob) == data
    compressor, file = entcoder.Compressor(), io.BytesIO()
    pieces = [compressor.compress(bytearray(data[at : at + 999])) for at in range(0, size, 999)]
    with entcoder.open(file, "wb") as writer:
        writer.write(data)
    assert b"".join(pieces) + compressor.flush() == file.getvalue() == blob
    assert entcoder.compress_with_report(data)[0] == blob


def test_the_command_line_writes_them_too(cli):
    assert cli("compress", "-c", input=TEXT).stdout == entcoder.compress(TEXT)


@pytest.mark.parametrize(
    "dtype", ["?", ">f8", "M8[ns]", "U3", ml_dtypes.bfloat16, ml_dtypes.float8_e4m3b11fnuz]
)
@pytest.mark.parametrize("length", [0, 1, 1000])
def test_a_row_of_a_plain_dtype_costs_at_most_32_bytes(dtype, length):
    array = np.frombuffer(noise(length * np.dtype(dtype).itemsize), dtype)
    blob = entcoder.compress_array(array)
    back = entcoder.decompress_array(blob)
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.shape, array.tobytes())
    assert len(blob) <= array.nbytes + 32


def test_the_longest_frame_can_be_read_in_every_way(tmp_path):
    content = noise(short.MAX_SIZE)
    blob = entcoder.compress_array(np.frombuffer(content, np.uint8))
    assert blob.startswith(short.OPENING)
    (path := tmp_path / "array.entc").write_bytes(blob)
    with entcoder.open(path, "ab") as file:
        file.write(b"more")
    joined = path.read_bytes()
    assert entcoder.decompress(joined) == reference.decode(joined) == content + b"more"
    assert recover(joined) == (content + b"more", [])
    assert indexed(joined).size == len(content) + 4


def test_an_array_header_that_is_too_long_gets_a_record():
    array = np.zeros(2, [(f"field {n}", "u1") for n in range(40)])
    assert entcoder.decompress_array(entcoder.compress_array(array)).dtype == array.dtype


def forged(payload, type_=Coding.STORED, size=None, content=None, array_header=b""):
    check = content_check(payload if content is None else content)
    return short.frame(type_, len(payload) if size is None else size, check, payload, array_header)


@pytest.mark.parametrize(
    ("blob", "error", "message"),
    [
        (forged(b"abc", content=b"abd"), entcoder.DamagedError, "wrong bytes"),
        (forged(b"", content=b"abc"), entcoder.DamagedError, "fails its check"),
        (forged(b"abc", size=2), entcoder.DamagedError, "impossible"),
        (forged(b"", size=2), entcoder.DamagedError, "impossible"),
        (forged(b"", Coding.HUFFMAN), entcoder.DamagedError, "impossible"),
        (forged(b"<u1", 62), entcoder.DamagedError, "impossible"),
        (forged(b"abc", 40), entcoder.FormatError, "unknown method"),
        (forged(b"abc", 128), entcoder.FormatError, "reserved bits"),
    ],
)
def test_a_frame_that_no_encoder_wrote_is_refused(blob, error, message):
    for data in blob, FRAMES[0] + blob:
        with pytest.raises(error, match=message):
            entcoder.decompress(data)


@pytest.mark.parametrize("header", [b"<", b"<f8", b"|O8", b"|S0", b"<finfo", b"<\xff"])
def test_a_forged_dtype_is_refused(header):
    with pytest.raises(entcoder.DamagedError, match="array header"):
        entcoder.decompress_array(forged(b"abc", array_header=header))


def test_damage_to_a_models_id_is_not_blamed_on_the_model():
    model = entcoder.Model.train([TEXT])
    blob = entcoder.compress(TEXT[:99], model=model)
    with pytest.raises(entcoder.DamagedError):
        entcoder.decompress(blob.replace(bytes.fromhex(model.id), b"else"), model=model)
    with pytest.raises(entcoder.ModelError):
        entcoder.decompress(blob, model=entcoder.Model.train([TEXT.upper()]))


@pytest.mark.parametrize("stream", [FRAMES[1], Stream(LINES[1]).blob], ids=["short", "records"])
def test_a_million_streams_are_refused_as_soon_as_they_pass_the_limit(stream):
    blob = stream * 1_000_000
    tracemalloc.start()
    try:
        for decompress in entcoder.decompress, entcoder.decompress_array:
            with pytest.raises(entcoder.SizeLimitError):
                decompress(blob, max_size=10)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1000, 1_000_000])
def test_a_failure_that_is_kept_in_a_cycle_is_collected_quietly(size):
    blob = bytearray(entcoder.compress(noise(size)) + forged(b"abc", content=b""))
    with pytest.raises(entcoder.DamagedError) as caught:
        entcoder.decompress(blob)
    caught.value.cycle = caught.value
    del caught
    gc.collect()
    blob.clear()  # which fails while any view of it is left


PARTS = [b"one", TEXT, b"", noise(9000), FRAMES[0], TEXT[:300], b"last"]
MIXED = b"".join(
    Stream(part).blob if number in (1, 5) else entcoder.compress(part)
    for number, part in enumerate(PARTS)
)


def test_both_frames_in_one_file():
    content = b"".join(PARTS)
    assert entcoder.decompress(MIXED) == reference.decode(MIXED) == content
    assert recover(MIXED) == (content, [])
    overview = overview_of(Source(io.BytesIO(MIXED)).records(payloads=False))
    assert (overview.streams, overview.content_bytes) == (len(PARTS), len(content))
    assert (overview.format_version, sum(overview.blocks.values())) == (2, 16)


def test_a_seek_crosses_both_frames_from_either_end():
    content = b"".join(PARTS)
    assert indexed(MIXED).size == len(content)
    assert indexed(MIXED[:-1]) is None
    for offset in [2, 3, *range(2000, len(content) - 60, 97)]:
        for blob in MIXED, MIXED[:-1]:
            assert read_at(blob, offset, 50) == content[offset : offset + 50]


def test_a_seek_does_not_hash_every_false_frame_within_a_long_one(monkeypatch):
    content = bytes(100)
    for _ in range(300):  # each claims to end where the true frame does
        content = short.frame(0, len(content), 0, memoryview(content), b"|u1")[:-6]
    blob = short.frame(0, len(content), content_check(content), memoryview(content), b"|u1")
    monkeypatch.setattr(short, "unpack", hashed := Mock(wraps=short.unpack))
    assert read_at(blob, 50, 50) == content[50:100]
    assert 0 < hashed.call_count < 30


def test_no_flipped_bit_moves_a_seek():
    blob, outcomes = b"".join(FRAMES[:3]), set()
    for bit in range(8 * len(blob)):
        damaged = (int.from_bytes(blob) ^ (1 << bit)).to_bytes(len(blob))
        try:
            outcomes.add(read_at(damaged, len(LINES[0]) + 2, 5))
        except entcoder.EntcoderError:
            outcomes.add(None)
    assert outcomes == {LINES[1][2:7], None}


def surviving(blob):
    return recover(blob)[0].replace(b"\0", b"")


def test_a_flip_costs_only_the_frame_that_it_hits():
    for hit in (0, 3, 4, 11):
        before, after = b"".join(FRAMES[:hit]), b"".join(FRAMES[hit + 1 :])
        for bit in range(8 * len(FRAMES[hit])):
            frame = (int.from_bytes(FRAMES[hit]) ^ (1 << bit)).to_bytes(len(FRAMES[hit]))
            output, losses = recover(before + frame + after)
            assert output.replace(b"\0", b"") == b"".join(LINES[:hit] + LINES[hit + 1 :]), bit
            assert [start for start, _ in losses] == [len(b"".join(LINES[:hit]))]


def test_a_flip_in_either_kind_of_stream_spares_the_others():
    streams = [Stream(line, 70).blob if n % 2 else FRAMES[n] for n, line in enumerate(LINES[:7])]
    for hit, stream in enumerate(streams):
        before, after = b"".join(streams[:hit]), b"".join(streams[hit + 1 :])
        for at in range(len(stream)):
            damaged = bytearray(stream)
            damaged[at] ^= 1 << (at % 8)
            output = surviving(before + damaged + after)
            assert output.startswith(b"".join(LINES[:hit])), (hit, at)
            assert output.endswith(b"".join(LINES[hit + 1 : 7])), (hit, at)


@pytest.mark.parametrize("frame", [FRAMES[3], entcoder.compress(noise(150))], ids=len)
def test_frames_appended_after_one_that_was_cut(frame):
    for size in range(1, len(frame)):
        assert surviving(FRAMES[0] + frame[:size] + b"".join(FRAMES[1:])) == b"".join(LINES), size


def test_frames_appended_after_a_stream_with_no_end():
    stream = Stream(TEXT)
    for size in stream.position(3), stream.position(3) + 40:
        assert surviving(stream.blob[:size] + b"".join(FRAMES)) == TEXT[:600] + b"".join(LINES)


def test_a_log_with_several_bad_spots_keeps_the_frames_between_them():
    log, lines = b"".join(FRAMES * 5), LINES * 5
    ends = np.cumsum([len(frame) for frame in FRAMES * 5])
    for seed in range(100):
        spots = [at + random.Random(seed + at).randrange(300) for at in (-99, 800, 1600)]
        blob, kept = log, np.ones(len(lines), bool)
        for spot in (max(spot, 0) for spot in spots):
            blob = wiped(blob, spot, spot + 99)
        for number, (frame, end) in enumerate(zip(FRAMES * 5, ends, strict=True)):
            kept[number] = blob[end - len(frame) : end] == frame
        assert surviving(blob) == b"".join(np.array(lines, object)[kept]), seed


def test_frames_that_are_only_stored_stay_hidden():
    content = noise(300) + FRAMES[0] + FRAMES[3] + noise(300, 1) + FRAMES[6]
    holder = entcoder.compress(content)
    assert content in holder
    assert surviving(FRAMES[1] + wiped(holder, 20, 30) + FRAMES[2]) == LINES[1] + LINES[2]
    assert surviving(FRAMES[1] + holder[:-6]) == LINES[1]
    stream = Stream(content * 3, len(content))
    stream.blocks[1] = wiped(stream.blocks[1], 0, 60)
    assert recover(stream.blob)[0] == content + bytes(len(content)) + content
