import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import entcoder
from entcoder.container.blocks import summarize
from entcoder.container.records import STREAM_HEADER, seal
from entcoder.streams.recovery import Recovery
from entcoder.streams.source import Source
from tests.container.building import TEXT, Stream, noise

OTHER = TEXT[::-1].upper()
TWIN = TEXT[:200] + OTHER[200:]


def recover(blob):
    output, recovery = io.BytesIO(), Recovery(Source(io.BytesIO(blob)), 1)
    recovery.write(output.write)
    return output.getvalue(), [(loss.start, loss.end) for loss in recovery.losses]


def without(content, *losses):
    """What recovery should give."""
    for start, end in losses:
        content = content[:start] + (bytes(end - start) + content[end:] if end else b"")
    return content, list(losses)


def wiped(blob, start, end):
    return blob[:start] + bytes(len(blob[start:end])) + (blob[end:] if end else b"")


def test_sound_files_come_back_whole():
    parts = [b"", TEXT, TEXT, b"", b"x", b"x", Stream(noise(900)).blob, TWIN]
    assert recover(b"".join(Stream(part).blob for part in parts)) == (b"".join(parts), [])
    assert recover(Stream(b"").blob) == (b"", [])


@pytest.mark.parametrize("blob", [b"", noise(100_000)], ids=len)
def test_foreign_data_is_refused(blob):
    with pytest.raises(entcoder.FormatError, match="no intact"):
        recover(blob)


def test_a_flip_costs_only_the_block_that_it_hits():
    stream = Stream(TEXT[:240], 60)
    for position in range(len(stream.blob)):
        blob = bytearray(stream.blob + Stream(OTHER[:99]).blob)
        blob[position] ^= 1 << (position % 8)
        hit = [n for n in range(4) if stream.position(n) <= position < stream.position(n + 1)]
        output, losses = recover(blob)
        if position >= stream.position(4):  # without its index, a stream's end is in doubt
            losses = [loss for loss in losses if loss != (240, None)]
        expected = without(TEXT[:240] + OTHER[:99], *[(60 * n, 60 * n + 60) for n in hit])
        assert (output, losses) == expected, position


def test_a_cut_keeps_every_whole_block():
    stream = Stream(TEXT[:240], 60)
    for size in range(stream.position(1), len(stream.blob) - 10):
        whole = sum(stream.position(n + 1) <= size for n in range(4))
        output, losses = recover(stream.blob[:size])
        assert output == TEXT[: 60 * whole]
        assert losses == [(60 * whole, None)] or (whole, losses) == (4, [])


def test_destroyed_first_and_last_sectors():
    stream = Stream(TEXT)
    blob = wiped(stream.blob, 0, stream.position(1) + 9)
    assert recover(blob) == without(TEXT, (0, 400))
    assert recover(wiped(blob, stream.position(9) + 50, None)) == without(
        TEXT, (0, 400), (1800, None)
    )


@settings(max_examples=400)
@given(st.booleans(), st.integers(0, 9999), st.integers(0, 500), st.integers(0, 500))
def test_any_splice_spares_the_blocks_that_it_misses(nested, start, removed, inserted):
    inner = Stream(noise(150, 1)).blob + noise(70, 2) + Stream(noise(700, 3), 90).blob
    content, size = (noise(99) + inner + noise(500, 4) + inner, 600) if nested else (TEXT, 200)
    stream = Stream(content, size)
    count = len(stream.blocks)
    start %= stream.position(count)
    end = min(start + removed, stream.position(count))
    output, losses = recover(stream.blob[:start] + noise(inserted, 5) + stream.blob[end:])
    assert len(output) == len(content)
    for n in range(count):
        block = slice(n * size, (n + 1) * size)
        missed = end <= stream.position(n) or start >= stream.position(n + 1)
        if output[block] != content[block]:
            assert not missed
            assert not any(output[block])
            assert any(low <= block.start < (high or 0) for low, high in losses)


def test_blocks_out_of_order_or_repeated_go_back_to_their_offsets():
    stream = Stream(TEXT)
    stream.blocks = [stream.blocks[n] for n in (1, 0, 2, 2, 5, 4, 3, 6, 8, 9)]
    assert recover(stream.blob) == without(TEXT, (1400, 1600))


@pytest.mark.parametrize("donor", [OTHER, TWIN], ids=["unrelated", "begins alike"])
@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize("block", [0, 1, 4, 9])
def test_another_files_block_is_left_out(donor, indexed, block):
    stream = Stream(TEXT)
    stream.blocks[block] = Stream(donor).blocks[block]
    lost = [] if (donor, block) == (TWIN, 0) else [(200 * block, 200 * block + 200)]
    if not indexed:
        stream.ending = b""
        lost = [*lost, (2000, None)] if block < 9 else [(1800, None)]
    assert recover(stream.blob) == without(TEXT, *lost)


@pytest.mark.parametrize(("start", "stop"), [(1, 4), (3, 5), (2, 9), (7, 10)])
def test_a_run_of_a_twins_blocks_is_left_out_without_an_index(start, stop):
    stream = Stream(TEXT)
    stream.blocks[start:stop], stream.ending = Stream(TWIN).blocks[start:stop], b""
    lost = [(200 * start, 200 * stop), (2000, None)] if stop < 10 else [(200 * start, None)]
    assert recover(stream.blob) == without(TEXT, *lost)


@pytest.mark.parametrize("donor", [OTHER, TWIN], ids=["unrelated", "begins alike"])
@pytest.mark.parametrize("place", [0, 3, 10])
def test_inserted_blocks_cost_nothing(donor, place):
    stream = Stream(TEXT)
    stream.blocks[place:place] = Stream(donor).blocks[2:5]
    # Bytes before a stream's first block may be what is left of an earlier stream.
    assert recover(stream.blob) == (TEXT, [] if place else [(0, None)])


@pytest.mark.parametrize("second", [OTHER, TEXT], ids=["different", "same"])
def test_damage_where_two_streams_meet(second):
    first, last = Stream(TEXT), Stream(second)
    joined = wiped(first.blob + last.blob, first.position(9) + 50, len(first.blob) + 50)
    assert recover(joined) == (
        TEXT[:1800] + bytes(200) + second[200:],
        [(1800, None), (1800, 2000)],
    )


def test_a_stream_appended_after_a_crash():
    first = Stream(TEXT)
    blob = first.blob[: first.position(3) + 40] + Stream(OTHER[:50]).blob
    assert recover(blob) == (TEXT[:600] + OTHER[:50], [(600, None)])


def test_many_short_streams_with_several_bad_spots():
    lines = [b"line %03d of the log\n" % number for number in range(30)]
    blob = b"".join(Stream(line).blob for line in lines)
    size = len(blob) // 30
    output, _ = recover(
        wiped(wiped(blob, 5 * size + 9, 7 * size + 9), 20 * size + 9, 21 * size + 9)
    )
    assert output.replace(b"\0", b"") == b"".join(lines[:5] + lines[8:20] + lines[22:])


INNER = Stream(noise(700, 3), 150).blob
HOLDER = noise(300, 1) + INNER + noise(300, 2)


@pytest.mark.parametrize("block", range(3))
@pytest.mark.parametrize("indexed", [True, False])
def test_a_stored_file_stays_hidden_when_its_block_loses_its_header(block, indexed):
    content, size = HOLDER * 3, len(HOLDER)
    stream = Stream(content, size)
    assert INNER in stream.blocks[block]
    stream.blocks[block] = wiped(stream.blocks[block], 0, 60)
    lost = [(block * size, block * size + size)]
    if not indexed:
        stream.ending = bytes(len(stream.ending))
        lost = [*lost, (3 * size, None)] if block < 2 else [(2 * size, None)]
    assert recover(stream.blob) == without(content, *lost)


def test_a_stored_file_stays_hidden_at_a_cut():
    blob = Stream(HOLDER * 2, len(HOLDER)).blob
    assert recover(blob[: blob.rindex(INNER) + len(INNER)]) == (HOLDER, [(len(HOLDER), None)])


@pytest.mark.parametrize("content", [HOLDER, INNER], ids=["among other bytes", "alone"])
def test_a_stored_file_stays_hidden_when_nothing_else_is_left(content):
    blob = wiped(Stream(content, 9999).blob, 0, 37)
    for remains in (blob, blob[20:], wiped(blob, -10, None)):
        with pytest.raises(entcoder.FormatError, match="no intact"):
            recover(remains)


def stored(content, offset, link=0, payload=None):
    _, size, _, check, payload_hash = summarize(0, content, payload or content)
    return seal(0, size, size, offset, 7, link, check, payload_hash)[0] + (payload or content)


def test_a_forged_offset_is_not_filled():
    blob = STREAM_HEADER + stored(b"near", 0) + stored(b"far", 2**47)
    assert recover(blob) == (b"nearfar", [(4, 2**47), (2**47 + 3, None)])


def test_a_sealed_block_that_decodes_wrongly_is_lost():
    blob = STREAM_HEADER + stored(b"right", 0, payload=b"wrong") + stored(b"next", 9)
    assert recover(blob) == (bytes(9) + b"next", [(0, 9), (13, None)])


def test_false_headers_cannot_make_the_work_quadratic():
    class Counted(io.BytesIO):
        total = 0

        def read(self, size):
            self.total += len(data := super().read(size))
            return data

    stream, claim = Stream(TEXT), 1 << 20
    stream.blocks.insert(5, seal(0, claim, claim, 1, 2, 3, 4, 5)[0] * 4000 + bytes(claim))
    file, output = Counted(stream.blob), io.BytesIO()
    Recovery(Source(file), 1).write(output.write)
    assert output.getvalue() == TEXT
    assert file.total < 100 * claim


def test_a_stored_file_does_not_oust_one_that_has_lost_both_ends():
    content = noise(2000, 6) + Stream(noise(1500, 3), 90).blob
    stream = Stream(content, 700)
    blob = wiped(stream.blob, 0, 64)[: stream.position(3) + 600]
    assert recover(blob) == without(content, (0, 700), (2100, None))
