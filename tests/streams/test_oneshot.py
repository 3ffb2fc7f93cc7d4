import array
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import entcoder
from corpora.sources import SOURCES
from tests import reference

LONG = SOURCES["zipf"].sample(5_300_000)


@given(st.binary(max_size=500) | st.text("ab c", max_size=500).map(str.encode))
def test_round_trip(data):
    blob = entcoder.compress(data)
    assert entcoder.decompress(blob) == reference.decode(blob) == data
    assert len(blob) <= len(data) + 15


@pytest.mark.parametrize(
    "buffer",
    [
        bytearray(b"abc" * 99),
        memoryview(b"abcdef" * 99)[::2],
        array.array("h", range(300)),
        np.arange(600.0).reshape(20, 30).T,
        np.arange(9).astype("datetime64[s]"),
        np.zeros((0, 3)),
    ],
    ids=lambda buffer: type(buffer).__name__,
)
def test_any_buffer_is_taken_as_its_bytes(buffer):
    expected = buffer.tobytes() if hasattr(buffer, "tobytes") else buffer
    assert entcoder.decompress(bytearray(entcoder.compress(buffer))) == expected


def test_threads_change_nothing():
    blob = entcoder.compress(LONG, threads=1)
    assert entcoder.compress(LONG, threads=3) == entcoder.compress_with_report(LONG)[0] == blob
    assert entcoder.decompress(blob, threads=1) == entcoder.decompress(blob, threads=3) == LONG


def peak_memory(call):
    call()  # so that imports and this thread's workspace are not counted
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_one_thread_codes_straight_into_the_result():
    blob, room = entcoder.compress(LONG), len(LONG) + 2**18
    assert peak_memory(lambda: entcoder.compress(LONG, threads=1)) < room
    assert peak_memory(lambda: entcoder.decompress(blob, threads=1)) < room


@pytest.mark.parametrize("options", [{}, {"method": "ans"}, {"dtype": "<u2"}, {"symbols": "word"}])
def test_blocks_that_outgrow_or_abandon_their_room_in_the_result(options):
    noise = SOURCES["uniform"].sample(1_100_000)
    data = noise + bytes(1_100_000) + LONG[:1_100_000] + noise
    blob = entcoder.compress(data, threads=1, **options)
    assert blob == entcoder.compress(data, threads=2, **options)
    assert entcoder.decompress(blob) == data


def test_decompress_into_fills_only_the_start(english):
    blob, room = entcoder.compress(english), bytearray(b"#" * (len(english) + 70))
    assert entcoder.decompress_into(blob, room) == len(english)
    assert room == english + b"#" * 70
    with pytest.raises(ValueError, match="holds 10 bytes"):
        entcoder.decompress_into(blob, bytearray(10))
    with pytest.raises(TypeError, match="writable"):
        entcoder.decompress_into(blob, bytes(9999))
    with pytest.raises(TypeError, match="contiguous"):
        entcoder.decompress_into(blob, np.zeros(9999)[::2])


def test_max_size_says_how_to_lift_it():
    blob = entcoder.compress(bytes(1000))
    with pytest.raises(entcoder.SizeLimitError, match="max_size=None"):
        entcoder.decompress(blob, max_size=999)
    assert entcoder.decompress(blob, max_size=1000) == bytes(1000)


def test_random_data_barely_grows():
    data = SOURCES["uniform"].sample(3_000_000)
    blob, report = entcoder.compress_with_report(data)
    assert report.blocks == {"stored": 3}
    assert len(blob) == len(data) + 47 + 44 * 3


def test_the_report_adds_up():
    blob, report = entcoder.compress_with_report(LONG)
    assert (report.input_bytes, report.symbols) == (len(LONG), len(LONG))
    assert report.bits_per_symbol == 8 * len(blob) / len(LONG)
    parts = report.payload_bits_per_symbol + report.overhead_bits_per_symbol
    assert parts == pytest.approx(report.bits_per_symbol)
    assert report.entropy == pytest.approx(entcoder.analyze(LONG).entropy, abs=1e-12)


def test_the_bound_is_the_mean_entropy_of_the_parts():
    _, report = entcoder.compress_with_report(b"ab" * 2**19 + b"cd" * 2**19)
    assert (report.entropy, report.bound, report.payload_bits_per_symbol) == (2, 1, 1)


def test_empty_input_has_no_rates_and_a_lone_symbol_costs_nothing():
    empty, lone = (entcoder.compress_with_report(data)[1] for data in (b"", b"xxx"))
    assert (empty.entropy, empty.bound, empty.bits_per_symbol) == (None, None, None)
    assert (lone.entropy, lone.bound, lone.payload_bits_per_symbol) == (0, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"data": "text"}, TypeError, "encode the text"),
        ({"data": 5}, TypeError, "bytes-like"),
        ({"data": np.array([None])}, TypeError, "objects"),
        ({"data": b"", "method": "zip"}, ValueError, "one of huffman"),
        ({"data": b"", "threads": -1}, ValueError, "negative"),
    ],
)
def test_wrong_arguments(arguments, error, message):
    with pytest.raises(error, match=message):
        entcoder.compress(**arguments)


def test_a_models_settings_are_not_mixed_up_with_other_options(english):
    first, second = entcoder.Model.train([english]), entcoder.Model.train([english.upper()])
    for model in first, second, first:
        blob = entcoder.compress(english, model=model)
        assert blob == entcoder.compress_with_report(english, model=model)[0]
    with pytest.raises(ValueError, match="goes with"):
        entcoder.compress(english, "ans", model=first)
    with pytest.raises(ValueError, match="symbols"):
        entcoder.compress(english, model=first, symbols="word")


def test_a_path_is_not_taken_for_a_model():
    blob = entcoder.compress(b"ab" * 50, model=entcoder.Model.train([b"ab"]))
    for call in entcoder.compress, entcoder.decompress:
        with pytest.raises(TypeError, match=r"Model\.load"):
            call(blob, model="model.json")


def test_mistakes_with_tokens_name_the_way_out():
    with pytest.raises(TypeError, match="compress_array"):
        entcoder.compress([1, 2, 300])
    with pytest.raises(TypeError, match="from_counts"):
        entcoder.HuffmanCode({"a": 1})
