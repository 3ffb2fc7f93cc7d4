import lzma
import math
import os
import zlib

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import entcoder
from entcoder import native
from entcoder.codings import sort
from entcoder.planning.settings import LARGEST_BLOCK
from entcoder.transforms import burrows_wheeler, calls, matches
from tests import reference
from tests.codings.samples import damaged, machine_code, noise, repetitive


def payload_in(form, data):
    """The encoder would pick one form; any of them can hold any content."""
    block = memoryview(data)
    if form == sort.Form.IN_PLACE:
        return sort._in_place(matches.all_repeats(block))
    split = matches.long_repeats(block, 32)
    return (sort._sorted if form == sort.Form.SORTED else sort._stored)(split, split.literals())


def decoded(payload, size):
    """With a guard after the output, which a stray store would mark."""
    room = bytearray(size) + b"guard" * 20
    try:
        sort.decode(memoryview(payload), memoryview(room)[:size])
    finally:
        assert room[size:] == b"guard" * 20
    return room[:size]


def round_trip(data):
    blob = entcoder.compress(data, method="sort")
    assert entcoder.decompress(blob) == data
    return blob


@pytest.mark.parametrize("form", sort.Form)
@given(data=repetitive)
def test_each_form_round_trips_and_follows_the_specification(form, data):
    data += bytes(50)
    payload = payload_in(form, data)
    assume(len(payload) < len(data))  # else its stream is cut off
    assert decoded(payload, len(data)) == reference.DECODERS[8](payload, len(data), None) == data


@given(st.binary(min_size=1, max_size=200))
def test_any_short_input_round_trips(data):
    assert reference.decode(round_trip(data)) == data


def test_several_stretches_and_every_rank_follow_the_specification(english):
    data = noise(3000) + b" ".join(np.random.default_rng(0).choice(english.split(), 4000))
    payload = payload_in(sort.Form.SORTED, data)
    assert payload[4] == 255
    assert payload[5] > 1
    assert decoded(payload, len(data)) == reference.DECODERS[8](payload, len(data), None) == data


@given(st.lists(st.sampled_from(b"ab\0"), min_size=1, max_size=200).map(bytes))
def test_the_transform_is_that_of_plainly_sorted_suffixes(text):
    suffixes = sorted(range(len(text)), key=lambda start: text[start:])
    column, starts = burrows_wheeler.forward(memoryview(text))
    assert (column, starts) == (bytes(text[start - 1] for start in suffixes), [suffixes.index(0)])
    assert burrows_wheeler.invert(column, starts)
    assert column == text


def test_start_rows_are_checked():
    column, starts = burrows_wheeler.forward(memoryview(noise(30_000)))
    for wrong in ([], [0] * 33, [*starts[:-1], 30_000], [*starts[:-1], starts[-1] ^ 1]):
        assert not burrows_wheeler.invert(memoryview(bytearray(column)), wrong)


@given(st.lists(st.sampled_from(b"\xe8\xe8\0\xff\x01"), max_size=300).map(bytearray))
def test_the_call_filter_is_undone_where_calls_overlap(data):
    code = memoryview(data.copy())
    native.calls.make_absolute(code)
    calls.restore(code)
    assert code == data


def test_only_machine_code_is_filtered(english):
    code = machine_code(800)
    assert sort.encode(memoryview(code)).payload[0] & 4
    assert reference.decode(round_trip(code)) == code
    for other in (english, noise(100_000), b"\xe8\0\0\0\0 unlinked" * 500):
        assert not calls.filtered(memoryview(other))[1]


def test_a_distant_repeat_of_noise_is_found_and_nothing_is_sorted(monkeypatch):
    monkeypatch.delattr(burrows_wheeler, "forward")
    once = noise(700_001)
    assert matches.long_repeats(memoryview(once * 2)).matches.tolist() == [[700_001] * 3]
    assert len(round_trip(once * 2)) < len(once) + 100


@pytest.mark.parametrize("period", [2, 3, 64, 257, 5000])
def test_a_period_costs_only_its_first_turn(period):
    assert len(round_trip(noise(period) * (3_000_000 // period))) < period + 120


@pytest.mark.parametrize("form", [sort.Form.SORTED, sort.Form.IN_PLACE])
def test_content_of_several_slices(form):
    data = np.random.default_rng(0).geometric(0.6, 2_200_000).astype(np.uint8).tobytes()
    assert decoded(payload_in(form, data), len(data)) == data


def test_the_largest_block_with_the_longest_run():
    assert len(round_trip(bytes(LARGEST_BLOCK - 1) + b"!")) < 100


@pytest.mark.parametrize(
    "data",
    [
        b"".join(b"%d\n" % number for number in range(30_000)),
        np.sort(np.random.default_rng(0).integers(0, 10**7, 20_000)).tobytes(),
        b"".join(b"member %d" % seed + bytes(20) + noise(900, seed) for seed in range(100)),
    ],
    ids=["counter", "sorted", "archive"],
)
def test_what_sorting_does_badly_still_beats_gzip(data):
    assert len(round_trip(data)) < len(zlib.compress(data, 6))


@pytest.mark.parametrize("form", sort.Form)
def test_damage_is_refused_or_stays_within_the_output(form, english):
    data = english[:700] * 2 + english[700:900]
    payload, refused = payload_in(form, data), 0
    for wrong in damaged(payload):
        try:
            decoded(wrong, len(data))
        except entcoder.EntcoderError:
            refused += 1
        else:
            assert len(wrong) == len(payload)
    assert refused > len(payload)


def test_the_report_has_no_bound(english):
    _, report = entcoder.compress_with_report(english * 3, method="sort")
    assert report.bound is None
    assert report.payload_bits_per_symbol < report.bits_per_symbol < report.entropy


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="counts threads in /proc")
def test_sorting_starts_no_threads(python):
    script = """if True:
        import os
        import numpy  # which starts threads of its own for BLAS
        from entcoder.transforms import burrows_wheeler
        before = os.listdir("/proc/self/task")
        burrows_wheeler.forward(memoryview(os.urandom(100_000)))
        assert os.listdir("/proc/self/task") == before
    """
    assert python("-c", script, env={"OMP_NUM_THREADS": "4"}).returncode == 0


def test_real_files_against_gzip_and_xz(real_files):
    ratios = []
    for name, data in real_files.items():
        ratios.append(len(round_trip(data[:500_000])) / len(zlib.compress(data[:500_000], 6)))
        assert ratios[-1] < 1.005, name
    assert math.prod(ratios) ** (1 / len(ratios)) < 0.85
    prose = real_files["prose"]
    assert len(round_trip(prose)) < 0.97 * len(lzma.compress(prose))


def test_a_counter_in_text_costs_under_a_third_of_a_bit_a_line():
    data = b"".join(b"%d\n" % number for number in range(300_000))
    assert 8 * len(entcoder.compress(data, "sort")) < 100_000
