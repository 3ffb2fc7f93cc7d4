import lzma
import pickle
from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import entcoder
from corpora.sources import SOURCES
from tests.container.building import TEXT, Stream
from tests.streams.outcomes import recovered


@pytest.mark.parametrize("size", [0, 1, 3_500_000])
def test_the_compressor_gives_what_one_call_gives(size):
    data, compressor, pieces = SOURCES["zipf"].sample(size), entcoder.Compressor(threads=2), []
    for start in range(0, size, 1_200_000):
        buffer = bytearray(data[start : start + 1_200_000])
        pieces.append(compressor.compress(buffer))
        buffer.clear()  # fails if a view of it is kept
    assert b"".join(pieces) + compressor.flush() == entcoder.compress(data)
    with pytest.raises(ValueError, match="ended"):
        compressor.compress(b"more")
    with pytest.raises(ValueError, match="ended"):
        compressor.flush()


def test_a_wrong_argument_does_not_spoil_the_stream():
    compressor = entcoder.Compressor()
    with pytest.raises(TypeError):
        compressor.compress("text")
    assert entcoder.decompress(compressor.compress(TEXT) + compressor.flush()) == TEXT


@given(st.integers(1, 3000), st.integers(-1, 500).filter(bool), st.binary(max_size=20))
def test_any_pieces_and_any_max_length(step, limit, extra):
    blob, decompressor, content, fed = Stream(TEXT).blob + extra, entcoder.Decompressor(), b"", 0
    while not decompressor.eof:
        assert decompressor.unused_data == b""
        piece = bytearray(blob[fed : fed + step] if decompressor.needs_input else b"")
        fed += len(piece)
        output = decompressor.decompress(piece, max_length=limit)
        piece.clear()
        assert limit < 0 or len(output) <= limit
        assert output or decompressor.needs_input or decompressor.eof
        content += output
    assert (content, decompressor.unused_data + blob[fed:]) == (TEXT, extra)
    assert not decompressor.needs_input
    with pytest.raises(EOFError):
        decompressor.decompress(b"")


def test_a_max_length_of_zero_only_takes_input():
    decompressor, blob = entcoder.Decompressor(), Stream(TEXT).blob
    assert decompressor.decompress(blob, 0) == decompressor.decompress(blob, 0) == b""
    assert (decompressor.eof, decompressor.needs_input) == (False, False)
    assert (decompressor.decompress(b""), decompressor.unused_data) == (TEXT, blob)


def test_a_cut_stream_never_ends():
    decompressor = entcoder.Decompressor()
    assert TEXT.startswith(decompressor.decompress(Stream(TEXT).blob[:-1]))
    assert (decompressor.eof, decompressor.needs_input) == (False, True)


@pytest.mark.parametrize(("place", "good"), [(0, 400), (-1, 600)], ids=["header", "payload"])
def test_an_error_comes_after_the_blocks_before_it_and_stays(place, good):
    stream, decompressor = Stream(TEXT), entcoder.Decompressor()
    stream.blocks[3] = bytearray(stream.blocks[3])
    stream.blocks[3][place] ^= 1
    assert decompressor.decompress(stream.blob, good) == TEXT[:good]
    for limit in (1, -1):
        with pytest.raises(entcoder.DamagedError):
            decompressor.decompress(b"", limit)
    assert not decompressor.eof


def test_small_pieces_keep_their_order_among_large_ones():
    data, compressor, pieces = SOURCES["zipf"].sample(1_300_000), entcoder.Compressor(), []
    start, forms = 0, cycle([(100, bytes)] * 400 + [(7, bytearray), (50_000, bytes), (1, bytes)])
    while start < len(data):
        size, form = next(forms)
        pieces.append(compressor.compress(form(data[start : start + size])))
        start += size
    assert b"".join(pieces) + compressor.flush() == entcoder.compress(data)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_like_lzmas_they_cannot_be_pickled(protocol):
    for coder in entcoder.Compressor(), entcoder.Decompressor():
        with pytest.raises(TypeError, match="pickle"):
            pickle.dumps(coder, protocol)


def test_the_check_is_none_that_lzma_knows():
    assert entcoder.Decompressor().check == lzma.CHECK_UNKNOWN


def test_compressing_nothing_collects_the_finished_blocks():
    data, compressor = b"abracadabra" * 200_000, entcoder.Compressor(threads=4)
    assert recovered(compressor.compress(data) + compressor.compress(b"")) == data[: 2 << 20]
