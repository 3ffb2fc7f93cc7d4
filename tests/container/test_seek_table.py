import io

import pytest

import entcoder
from entcoder.container.seek_table import seek_table_from_indexes
from tests.container.building import TEXT, Stream, noise


def indexed(blob):
    return seek_table_from_indexes(lambda at, size: memoryview(blob)[at : at + size], len(blob))


def read_at(blob, offset, size):
    file = entcoder.open(io.BytesIO(blob))
    file.seek(offset)
    return file.read(size)


def test_the_indexes_of_joined_streams_locate_every_block():
    seek_table = indexed(b"".join(Stream(part).blob for part in (TEXT[:450], b"", b"lone", TEXT)))
    assert (seek_table.size, seek_table.error) == (2454, None)
    found = [seek_table.locate(offset) for offset in (0, 199, 200, 449, 450, 454, 2453)]
    assert found == [(0, 0), (0, 0), (1, 200), (2, 400), (3, 450), (4, 454), (13, 2254)]


@pytest.mark.parametrize("inner", [Stream(noise(900)).blob, Stream(noise(150)).blob], ids=len)
def test_a_cut_file_that_ends_with_a_stored_file_is_not_taken_for_it(inner):
    content = noise(6000, 1) + inner + noise(3000, 2)
    blob = Stream(content, 5000).blob
    cut = blob[: blob.index(inner) + len(inner)]
    assert indexed(cut) is None
    assert read_at(cut, 100, 50) == content[100:150]
    with pytest.raises(entcoder.TruncatedError):
        read_at(cut, 5001, 1)


def test_a_seek_refuses_the_block_of_a_file_that_begins_alike():
    stream, twin = Stream(noise(800)), Stream(noise(200) + noise(600, 1))
    stream.blocks[1:3] = twin.blocks[1:3]
    with pytest.raises(entcoder.DamagedError, match="out of place"):
        read_at(stream.blob, 210, 1)
    assert read_at(stream.blob, 600, 200) == noise(800)[600:]


def test_no_flipped_bit_moves_a_seek():
    blob = Stream(TEXT[:90]).blob + Stream(TEXT[90:300], 80).blob
    outcomes = set()
    for bit in range(8 * len(blob)):
        damaged = bytearray(blob)
        damaged[bit // 8] ^= 1 << (bit % 8)
        try:
            outcomes.add(read_at(damaged, 200, 20))
        except entcoder.EntcoderError:
            outcomes.add(None)
    assert outcomes == {TEXT[200:220], None}
