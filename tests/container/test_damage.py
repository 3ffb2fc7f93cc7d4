"""Damage gives a typed error from every reader, and none lets a wrong byte out before it."""

import io
import itertools
import tracemalloc

import pytest

import entcoder
from entcoder import DamagedError, EntcoderError, FormatError, SizeLimitError, TruncatedError
from entcoder.codings import Coding
from entcoder.container.blocks import summarize
from entcoder.container.reader import records_in
from entcoder.container.records import ARRAY_HEADER, HEADER_SIZE, INDEX, MAX_BLOCK_SIZE
from entcoder.container.writer import Framer
from tests import golden
from tests.specimens import FRAMINGS, SMALL, Recipe


def at_once(blob, model=None):
    yield entcoder.decompress(blob, model=model)


def in_pieces(blob, model=None):
    """Like lzma's, a Decompressor reads one stream, and leaves noticing a cut to its caller."""
    while True:
        decompressor = entcoder.Decompressor(model=model)
        while not decompressor.eof:
            if not blob:
                raise TruncatedError
            piece, blob = blob[:61], blob[61:]
            yield decompressor.decompress(piece)
        if not (blob := decompressor.unused_data + blob):
            return


def as_a_file(blob, model=None):
    with entcoder.open(io.BytesIO(blob), model=model) as file:
        yield from iter(lambda: file.read(50), b"")


def as_an_array(blob, model=None):
    yield entcoder.decompress_array(blob).tobytes()


READERS = [at_once, in_pieces, as_a_file]
every_reader = pytest.mark.parametrize("reader", READERS)
# All readers share the code that checks a block, so only the framings go through each.
SWEEPS = [(name, at_once) for name in SMALL] + list(itertools.product(FRAMINGS, READERS[1:]))
SWEEPS += [("array", as_an_array)]
BLOCKS = FRAMINGS["blocks"]


def refusal(reader, blob, content=b"", model=None):
    """The error for `blob`. What comes out before it must be the start of `content`."""
    released = b""
    try:
        for piece in reader(blob, model):
            released += piece
    except EntcoderError as error:
        assert content.startswith(released)
        return error
    pytest.fail(f"accepted {blob.hex()}")


@pytest.mark.parametrize(("name", "reader"), SWEEPS)
def test_every_flipped_bit(name, reader):
    recipe = SMALL[name]
    blob, content, model = recipe.blob(), recipe.content(), recipe.model()
    assert b"".join(reader(blob, model)) == content
    number = int.from_bytes(blob)
    for bit in range(8 * len(blob)):
        refusal(reader, (number ^ (1 << bit)).to_bytes(len(blob)), content, model)


@pytest.mark.parametrize(("name", "reader"), SWEEPS)
def test_every_cut(name, reader):
    recipe = SMALL[name]
    blob, content, model = recipe.blob(), recipe.content(), recipe.model()
    for size in range(len(blob)):
        if size == 0 or size % (len(blob) // recipe.streams):  # whole streams are a whole file
            assert isinstance(refusal(reader, blob[:size], content, model), TruncatedError), size


@every_reader
@pytest.mark.parametrize("name", ["empty", "stored", "array"])
def test_every_flip_and_cut_of_a_small_stream_as_first_released(reader, name):
    blob, content = golden.stream_path(name).read_bytes(), FRAMINGS[name].content()
    for bit in range(8 * len(blob)):
        refusal(reader, (int.from_bytes(blob) ^ (1 << bit)).to_bytes(len(blob)), content)
        assert isinstance(refusal(reader, blob[: bit // 8], content), TruncatedError)


def take_apart(blob):
    """What precedes the blocks, the blocks, and what follows them."""
    records = list(records_in(memoryview(blob)))
    ends = [record.position + HEADER_SIZE + len(record.payload) for record in records]
    blocks = [blob[record.position : end] for record, end in zip(records, ends, strict=True)]
    return blob[: records[0].position], blocks, blob[ends[-1] :]


@every_reader
@pytest.mark.parametrize("recipe", [BLOCKS, Recipe("zeros", 256, block_size=64)], ids=["", "alike"])
def test_swapped_repeated_and_dropped_blocks(reader, recipe):
    opening, blocks, ending = take_apart(recipe.blob())
    assert len(blocks) == 4
    for count in range(6):
        for order in itertools.product(blocks, repeat=count):
            if list(order) != blocks:
                error = refusal(reader, opening + b"".join(order) + ending, recipe.content())
                assert isinstance(error, DamagedError)


def stream(*blocks, **claims):
    """Stored blocks, rightly sealed whatever their headers claim."""
    framer = Framer()
    summaries = [summarize(0, memoryview(block), memoryview(block)) for block in blocks]
    frames = [framer.frame(summary._replace(**claims)) for summary in summaries]
    return b"".join(map(bytes.__add__, frames, blocks)) + framer.finish()


@every_reader
@pytest.mark.parametrize("place", [1, 2])
def test_a_block_of_another_stream(reader, place):
    opening, blocks, ending = take_apart(stream(b"a", b"b", b"c"))
    blocks[place] = take_apart(stream(b"x", b"y", b"z"))[1][place]
    assert isinstance(refusal(reader, opening + b"".join(blocks) + ending, b"abc"), DamagedError)


@every_reader
@pytest.mark.parametrize("place", [1, 2])
def test_a_block_of_a_stream_that_begins_alike(reader, place):
    """Up to the intruder the bytes are a true start of the other stream; the next link tells."""
    other = [b"a", b"b", b"c"]
    other[place] = b"x"
    opening, blocks, ending = take_apart(stream(b"a", b"b", b"c"))
    blocks[place] = take_apart(stream(*other))[1][place]
    error = refusal(reader, opening + b"".join(blocks) + ending, b"".join(other[: place + 1]))
    assert isinstance(error, DamagedError)


@every_reader
@pytest.mark.parametrize("junk", [b"\0", b"\n", bytes(512), b"\x89ENX\x01", b"\xe7E" + bytes(8)])
def test_junk_before_between_and_after(reader, junk):
    blob = BLOCKS.blob()
    assert isinstance(refusal(reader, junk + blob), FormatError)
    for damaged in (blob + junk, blob + junk + blob):
        error = refusal(reader, damaged, BLOCKS.content())
        assert (
            reader is in_pieces
            or f"junk follows the end of the data, at byte {len(blob)}" in str(error)
        )


@every_reader
@pytest.mark.parametrize("version", [0, 3, 255])
def test_an_unknown_version_is_named(reader, version):
    blob = BLOCKS.blob()
    error = refusal(reader, blob[:4] + bytes([version]) + blob[5:])
    assert isinstance(error, FormatError)
    assert f"version {version} " in str(error)


@every_reader
def test_unknown_methods_and_reserved_bits_are_named(reader):
    for type_ in set(range(256)) - {*Coding, ARRAY_HEADER, INDEX}:
        for claims in ({}, {"size": 0}):
            error = refusal(reader, stream(b"abc", type=type_, **claims))
            assert isinstance(error, FormatError)
            assert ("reserved bits" if type_ >= 64 else "unknown method") in str(error)
            assert f"type {type_}" in str(error)


@every_reader
@pytest.mark.parametrize(
    "claims",
    [
        {"payload_size": 2**32 - 99},
        {"payload_size": 2**24, "size": MAX_BLOCK_SIZE},
        {"payload_size": 2**32 - 99, "size": 0, "type": ARRAY_HEADER},
        {"payload_size": 2**32 - 99, "size": 0, "type": INDEX},
        {"payload_size": 0},
        {"type": INDEX},
    ],
)
def test_impossible_sizes_are_refused_before_room_is_made(reader, claims):
    blob = stream(b"abc", **claims)
    refusal(reader, blob)  # so that imports are not counted
    tracemalloc.start()
    try:
        assert "sizes are impossible" in str(refusal(reader, blob))
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


def test_a_small_file_that_claims_gigabytes_stops_at_the_limit():
    blob = stream(*[b"x"] * 300, type=Coding.REPEAT, size=MAX_BLOCK_SIZE)
    assert isinstance(refusal(at_once, blob), SizeLimitError)


@every_reader
def test_content_that_fails_its_own_check_is_withheld(reader):
    assert "wrong bytes" in str(refusal(reader, stream(b"abc", content_check=0)))
