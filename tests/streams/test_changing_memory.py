"""Memory that changes during a call. `tests/soak` changes it from another thread."""

import gc
import mmap
from types import SimpleNamespace

import numpy as np
import pytest

import entcoder
from entcoder import native
from entcoder.planning.settings import METHODS
from tests.soak.cases import WAYS
from tests.specimens import CONTENTS

#: These read the caller's memory where it lies, and trust nothing in it.
ONE_PASS = {
    "memory.copy",
    "numeric.byte_period",
    "numeric.plane_bits",
    "numeric.rough_bits",
    "numeric.surveyed_bits",
    "survey.repeated_share",
    "text.last_run",
}


@pytest.fixture
def readers_of(monkeypatch):
    """Given an array, a set that grows by the name of each kernel that is handed any of it."""
    watched, names = [], set()

    def spy(name, kernel):
        def call(*arguments):
            buffers = [each for each in arguments if isinstance(each, memoryview | np.ndarray)]
            if watched and any(np.may_share_memory(each, watched[0]) for each in buffers):
                names.add(name)
            return kernel(*arguments)

        return call

    for group, members in vars(native).items():
        for name, member in vars(members).items() if type(members) is SimpleNamespace else ():
            if callable(member):
                monkeypatch.setattr(members, name, spy(f"{group}.{name}", member))
    return lambda array: watched.append(array) or names


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("size", [8000, 2_200_000])
@pytest.mark.parametrize("options", [{}, {"symbols": "word"}, {"dtype": "u4"}], ids=str)
def test_no_coding_reads_the_callers_memory(readers_of, way, size, options):
    array = np.frombuffer(bytearray(CONTENTS["counter"](size, 1)), np.uint8)
    readers = readers_of(array)
    way(array.data.toreadonly(), {"method": "huffman", "threads": 2, **options})
    assert readers <= ONE_PASS


@pytest.mark.parametrize("content", ["counter", "revisions", "uniform"])
def test_planning_reads_the_callers_memory_only_with_wary_kernels(readers_of, content):
    array = np.frombuffer(bytearray(CONTENTS[content](2_000_000, 1)), np.uint8)
    readers = readers_of(array)
    entcoder.compress(array, "auto")
    entcoder.compress_array(array.view("f8").reshape(500, -1))
    assert readers <= ONE_PASS


def test_bytes_are_not_copied(readers_of):
    data = CONTENTS["zipf"](1 << 20, 1)
    readers = readers_of(np.frombuffer(data, np.uint8))
    entcoder.compress(data)
    assert readers == {"huffman.encode"}


@pytest.mark.parametrize("method", METHODS)
def test_no_decoder_reads_the_callers_blob(readers_of, method):
    content = CONTENTS["markov"](20_000, 1)
    blob = np.frombuffer(bytearray(entcoder.compress(content, method)), np.uint8)
    readers = readers_of(blob)
    assert (entcoder.decompress(blob), readers) == (content, set())


def test_the_inverse_transform_does_not_work_in_the_callers_buffer(readers_of):
    content = CONTENTS["skewed"](99_999, 1).hex().encode()
    blob, out = entcoder.compress(content, "sort"), np.zeros(len(content), np.uint8)
    readers = readers_of(out)
    entcoder.decompress_into(blob, out)
    assert out.tobytes() == content
    assert "burrows_wheeler.inverse" not in readers


@pytest.mark.parametrize("size", [999, 3_000_000])
@pytest.mark.parametrize("place", [-1, 200])
def test_neither_a_call_nor_its_kept_error_holds_a_buffer(size, place):
    blob = entcoder.compress_array(np.frombuffer(CONTENTS["zipf"](size, 1), np.uint8), "huffman")
    calls = [
        lambda blob, out: entcoder.decompress(blob),
        lambda blob, out: entcoder.decompress_array(blob),
        entcoder.decompress_into,
    ]
    kept = []
    for call in calls:
        with mmap.mmap(-1, len(blob)) as mapped, mmap.mmap(-1, size) as out:
            mapped.write(blob)
            call(mapped, out)
            mapped[place] ^= 1
            with pytest.raises(entcoder.DamagedError) as caught:
                call(mapped, out)
            kept += [caught.value, kept]
    del kept, caught
    gc.collect()


@pytest.mark.parametrize("way", WAYS)
def test_compressing_holds_no_buffer(way):
    """Closing the map raises BufferError if a view of it is left."""
    with mmap.mmap(-1, 3_000_000) as mapped:
        way(mapped, {"method": "huffman", "threads": 2})
