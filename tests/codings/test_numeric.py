import argparse
import ctypes
import ctypes.util
import platform
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import entcoder
from entcoder import measures
from entcoder.codings import Coding, numeric
from entcoder.codings.numeric import Layout
from entcoder.container.reader import records_in
from tests import reference
from tests.codings.arrays import ARRAYS


def random(seed=1):
    return np.random.default_rng(seed)


def size_of(array):
    blob = entcoder.compress_array(array)
    assert entcoder.decompress_array(blob).tobytes() == array.tobytes()
    return len(blob)


def chains_in(blob):
    blocks = [each for each in records_in(memoryview(blob)) if each.header.type == Coding.NUMERIC]
    return [chain for each in blocks for chain in numeric.chains_of(each.payload, each.header.size)]


def times(seed=1):
    return random(seed).integers(0, 100, 100_000).cumsum() * 10**6


fields = st.builds(
    numeric.field,
    st.sampled_from([1, 2, 3, 4, 4, 7, 8, 8]),
    signed=st.booleans(),
    is_float=st.booleans(),
    big_endian=st.booleans(),
)
layouts = st.builds(
    Layout,
    st.lists(fields, min_size=1, max_size=3).map(b"".join),
    st.sampled_from([0, 0, 3]),
    st.lists(st.integers(2, 60), max_size=4).map(tuple),
    st.none(),
) | st.builds(
    Layout,
    st.builds(numeric.field, st.sampled_from([2, 4, 8]), signed=st.booleans()),
    st.integers(0, 7),
    st.just(()),
    st.integers(0, 1),
)


@settings(max_examples=80)
@given(
    layouts,
    st.sampled_from([*ARRAYS]),
    st.integers(1, 4000),
    st.lists(st.tuples(st.integers(0, 4000), st.binary(max_size=16)), max_size=3),
    st.sampled_from([None, Coding.HUFFMAN, Coding.ANS]),
)
def test_any_layout_of_any_bytes_follows_the_specification(layout, name, size, changes, coder):
    data = bytearray(ARRAYS[name](np.random.RandomState(size), 4000).tobytes())
    for start, other in changes:
        data[start : start + len(other)] = other
    data, back = bytes(data[:size]), bytearray(size)
    coded = numeric.encode(memoryview(data), layout, coder)
    numeric.decode(coded.payload, memoryview(back))
    assert back == reference.DECODERS[11](bytes(coded.payload), size, None) == data


def test_the_specimens_take_every_step():
    arrays = [make(np.random.RandomState(0), 5000) for make in ARRAYS.values()]
    reports = [entcoder.compress_with_report(each, "auto", dtype=each.dtype)[1] for each in arrays]
    assert {name for report in reports for name in report.parts} == {*numeric.STEP_NAMES.values()}


@pytest.mark.parametrize("bits", range(0, 65, 4))
def test_noise_of_any_width_costs_its_bits(bits):
    values = random().integers(0, 2**bits, 20_000, np.uint64) + np.uint64(12345)
    # Huffman codes the bins unless rANS would save 1%.
    assert size_of(values) <= 20_000 * (1.005 * bits + 0.08) / 8 + 200


def test_a_block_of_several_pages():
    values = random().integers(0, 3, 2**19 + 5).cumsum().astype("u2")
    assert size_of(values) < 1.01 * len(values) * np.log2(3) / 8


@pytest.mark.parametrize(
    ("make", "most"),
    [  # what pcodec 1.1 takes, except for the ids (xz -1) and the grid (differences down it)
        (lambda r: r.uniform(-1, 1, 500_000).cumsum().round(3), 727_695),
        (lambda r: r.uniform(0, 1e4, 500_000).round(2), 1_285_873),
        (lambda r: r.lognormal(4, 1.2, 500_000).round(2), 959_000),
        (lambda r: times() + (np.arange(100_000) == 500), 84_236),
        (lambda r: np.where(np.arange(100_000) == 500, -(2**63), times()).view("M8[ns]"), 84_328),
        (
            lambda r: np.rec.fromarrays([times(), r.normal(0, 0.05, 100_000).cumsum().round(2)]),
            146_257,
        ),
        (lambda r: r.choice(r.integers(0, 2**32, 30_000, "u4"), 2**20), 2_275_504),
        (lambda r: waves(r), 106_811),
    ],
)
def test_the_cases_that_release_0_1_0_missed(make, most):
    array = make(random())
    assert size_of(array) <= most
    if not array.dtype.names:
        assert len(entcoder.compress(array.tobytes(), "auto")) <= 1.01 * most


def waves(r):
    y, x = np.mgrid[:700, :700]
    return (9000 * np.sin(x / 40) * np.cos(y / 55 + x / 90) + r.normal(0, 300, 700)).astype("i2")


def test_interleaved_channels_cost_no_more_than_planar_ones():
    tones = 8000 * np.sin(np.arange(30_000)[:, None] * np.linspace(0.01, 0.1, 8))
    samples = (tones + random().normal(0, 20, tones.shape)).astype("i2")
    planar = size_of(samples.T.ravel())
    assert max(size_of(samples), size_of(samples.ravel())) < 1.01 * planar
    assert len(entcoder.compress(b"RIFF" * 11 + samples.tobytes(), "auto")) < 1.01 * planar


def terrain(shape, seed=1):
    """Noise with the spectrum of a landscape, which no chain of differences makes white."""
    frequencies = np.hypot(*np.meshgrid(*map(np.fft.fftfreq, shape), indexing="ij"))
    spectrum = np.fft.fft2(random(seed).normal(size=shape)) / (0.02 + frequencies) ** 3
    return np.fft.ifft2(spectrum).real.round()


def entropy_bytes(values):
    return len(values) * measures.entropy(values) / 8


def test_a_prediction_beats_differences_along_every_axis():
    heights = terrain((300, 400)).astype("i4")
    both = np.diff(np.diff(heights, axis=0), axis=1).ravel()
    assert size_of(heights) < 0.95 * entropy_bytes(both)


@pytest.mark.parametrize("scale", [1, 2**35 + 1])
@pytest.mark.parametrize("width", [9, 21, 200])
def test_rows_stay_in_line_across_holes(width, scale):
    shape = 60_000 // width, width
    rows = random().integers(-999, 999, width) * scale + random(2).integers(0, 4, shape) * scale
    rows += random(3).integers(0, scale, shape)
    holed = np.where((land := terrain(shape, 4)) > np.quantile(land, 0.7), np.iinfo("i8").min, rows)
    blob = entcoder.compress_array(holed, "huffman")
    assert reference.decode(blob) == holed.tobytes()
    assert len(blob) < size_of(rows)


def test_frames_that_count_steps_from_origins_of_their_own():
    steps = np.stack([terrain((60, 90), seed) for seed in range(9)]) // 64
    frames = (steps / 256 + random().uniform(300, 400, (9, 1, 1))).astype("f4")
    assert size_of(frames) < 1.03 * size_of(steps.astype("i4"))


def test_channels_that_share_their_values_share_a_dictionary():
    corners = random().normal(size=3000)[random(2).integers(0, 3000, (9000, 3))]
    assert size_of(corners) < 1.01 * size_of(corners.ravel())


@pytest.mark.parametrize(
    ("make", "bits"),
    [
        (lambda r: r.integers(0, 2**20, 30_000) / 60, 20),
        (lambda r: (r.integers(-(2**13), 2**13, 30_000) / 32767).astype("f4"), 14),
        (lambda r: (r.integers(0, 2**10, 100_000) / 100).cumsum(), 14),  # roundings add up
        (lambda r: np.maximum(r.normal(size=30_000), 0).astype("f4"), 14.2),
        (lambda r: r.integers(2**20, 2**21, 30_000) * (r.random(30_000) > 0.15), 17.7),
        (lambda r: 1000 * r.integers(0, 2**16, 30_000) + (r.random(30_000) < 0.2), 17),
    ],
)
def test_the_right_steps_are_found_whatever_the_seed(make, bits):
    for array in map(make, map(random, range(12))):
        assert 8 * size_of(array) < 1.02 * bits * len(array)


@pytest.mark.parametrize("header", range(3))
def test_raw_pixels_are_found_after_any_header(header):
    light = terrain((200, 300)) / 200
    pixels = np.stack([light + terrain((200, 300), seed) / 9000 for seed in (2, 3, 4)], -1)
    pixels = (pixels + random().normal(128, 4, (200, 300, 1))).astype("u1")
    assert len(entcoder.compress(bytes(header) + pixels.tobytes(), "auto")) < 1.02 * size_of(pixels)


@pytest.mark.parametrize("width", [37, 150, 2001])
def test_the_rows_of_a_raw_grid_are_found_despite_a_mask(width):
    shape = 100_000 // width, width
    grid = np.where(terrain(shape, 2) > 0, np.nan, terrain(shape) / 100).astype("f4")
    assert len(entcoder.compress(grid.tobytes(), "auto")) < 1.03 * size_of(grid)


def test_records_of_like_fields_cost_what_the_fields_do_apart():
    columns = [random(seed).normal(0, 9.0**seed, 20_000).astype("f4") for seed in range(6)]
    assert size_of(np.rec.fromarrays(columns)) < 1.005 * sum(map(size_of, columns))


def test_widened_weights_cost_what_the_narrow_ones_do():
    narrow = random().normal(0, 0.02, 200_000).astype("f4").view("u4") >> 16
    blob = entcoder.compress((narrow << 16).tobytes(), "auto")
    assert chains_in(blob) == ["32-bit: planes"]
    assert len(blob) < 1.005 * size_of(narrow.astype("u2"))


@pytest.mark.parametrize("odd", [np.nan, -0.0, np.inf, -9999.0, 1e20, np.pi])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_exceptions_cost_only_their_own_bits(odd, dtype):
    clean = (100 + random().normal(0, 0.1, 50_000).cumsum()).round(2).astype(dtype)
    marred = clean.copy()
    marred[random(2).integers(0, len(clean), 50)] = odd
    assert size_of(marred) < size_of(clean) + 50 * 16


@pytest.mark.parametrize("name", ARRAYS)
def test_another_seed_gives_about_the_same_size(name):
    sizes = [size_of(ARRAYS[name](np.random.RandomState(seed), 30_000)) for seed in range(6)]
    assert max(sizes) < 1.3 * min(sizes)


@pytest.mark.parametrize(
    "make",
    [
        lambda r: np.tile(r.normal(size=100), 400),
        lambda r: np.tile(r.integers(-99, 99, 20_000, "i2"), 3),
        lambda r: np.tile(r.integers(-99, 99, 20_000).cumsum(), 4),
        lambda r: r.normal(size=30_000).repeat(2),
        lambda r: np.tile(r.integers(-999, 999, 240_000).cumsum(), 4),
        lambda r: r.normal(size=(300, 64)).astype("f4")[r.integers(0, 300, 2000)],
        lambda r: r.normal(size=(2000, 3))[r.integers(0, 2000, 20_000)],
        lambda r: np.frombuffer(Path(argparse.__file__).read_bytes()[:60_000], "u1").reshape(
            -1, 100
        ),
    ],
)
def test_a_dtype_does_not_hide_repeats(make):
    array = make(random())
    assert size_of(array) < 1.01 * len(entcoder.compress(array.tobytes(), "auto")) + 160
    assert size_of(array) < 1.03 * len(zlib.compress(array.tobytes())) + 160


def test_a_mask_that_every_frame_shares_is_paid_for_once():
    frames = random().normal(280, 0.5, (40, 3000)).round(4)
    mask = random(2).random(3000) < 0.3
    masked, unmasked = np.where(mask, np.nan, frames), frames[:, ~mask]
    assert size_of(masked.ravel()) < 1.03 * size_of(unmasked.ravel())


def test_weights_of_half_precision_take_planes():
    weights = random().normal(0, 0.05, 400_000).astype("f2").astype("f4")
    for options in ({}, {"dtype": "f4"}):
        assert chains_in(entcoder.compress(weights, "auto", **options)) == ["32-bit: planes"]


@pytest.mark.parametrize("factor", [np.nan, np.inf, 5e-324, 0.0])
def test_a_factor_whose_multiples_vary_with_the_cpu_is_refused(factor):
    def payload(factor):  # one float64 field: float multiples, then one bin that holds only 3
        folded = 2 * int(np.float64(factor).view("i8"))
        number = bytes((folded >> shift) & 127 | 128 * (shift < 63) for shift in range(0, 64, 7))
        return memoryview(b"\0\1\0\x58\x14" + number + b"\0\x20\6\2\1\3")

    out = np.zeros(4)
    numeric.decode(payload(0.5), out.data.cast("B"))
    assert out.tolist() == [1.5] * 4
    with pytest.raises(entcoder.DamagedError):
        numeric.decode(payload(factor), out.data.cast("B"))


def test_the_savings_in_a_report_add_up():
    prices = ARRAYS["prices"](np.random.RandomState(0), 50_000)
    _, report = entcoder.compress_with_report(prices, "auto", dtype="f8")
    saved = {name: -part["bits_per_symbol"] for name, part in report.parts.items()}
    assert 64 - sum(saved.values()) == pytest.approx(report.bits_per_symbol, abs=0.01)
    assert saved["decimals"] > 30 > saved["differences"] > 3


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the modes' numbers are x86's")
@pytest.mark.parametrize("mode", [0x400, 0x800, 0xC00])
def test_the_rounding_mode_changes_nothing_and_is_left_as_it_was(mode):
    arrays = [
        ARRAYS[name](np.random.RandomState(0), 3000) for name in ("prices", "knots", "widened")
    ]
    blobs, libm = (
        [*map(entcoder.compress_array, arrays)],
        ctypes.CDLL(ctypes.util.find_library("m")),
    )
    libm.fesetround(mode)
    try:
        again = [*map(entcoder.compress_array, arrays)]
        back = [entcoder.decompress_array(blob).tobytes() for blob in blobs]
        assert libm.fegetround() == mode
    finally:
        libm.fesetround(0)
    assert (again, back) == (blobs, [array.tobytes() for array in arrays])
