import gzip
import io
import json
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import entcoder
from entcoder.codings import lz
from tests import reference
from tests.codings.samples import damaged, noise, repetitive
from tests.reference import lz as specification

EFFORTS = range(2, 7)
efforts = pytest.mark.parametrize("effort", EFFORTS)


def decoded(payload, size):
    lz.decode(memoryview(payload), out := memoryview(bytearray(size)))
    return bytes(out)


def round_trip(data, effort):
    payload = lz.encode(memoryview(data), effort).payload
    assert decoded(payload, len(data)) == data
    return payload


@pytest.fixture(scope="module")
def source_code(real_files):
    return real_files["source"]


@given(repetitive, st.sampled_from(EFFORTS))
def test_any_content_round_trips_and_follows_the_specification(data, effort):
    data *= 2
    assert specification.decode(round_trip(data, effort), len(data)) == data


@efforts
def test_runs_and_lengths_on_both_sides_of_each_escape(effort):
    edges = [*range(5, 9), *range(14, 19), *range(31, 38), *range(260, 265), *range(288, 293), 999]
    random, data = np.random.default_rng(0), noise(1000)
    for run in edges:
        for length in random.choice(edges, 4):
            data += random.bytes(run) + data[random.integers(1000 - length + 1) :][:length]
    assert specification.decode(round_trip(data, effort), len(data)) == data


@efforts
@pytest.mark.parametrize("period", [1, 2, 3, 15, 16, 17, 31, 32, 33, 63, 64, 65, 1000])
def test_a_short_period_costs_its_first_turn(effort, period):
    assert len(round_trip(noise(period) * (300_000 // period), effort)) < period + 130


@pytest.mark.parametrize(
    "distance", [256, 257, 32768, 32769, 98304, 98305, 7_307_264, 7_307_265, 7_372_801, 16_000_000]
)
def test_distances_at_the_edges_of_the_buckets(distance):
    once = noise(250)
    data = once + bytes(distance - 250) + once + bytes(200)
    assert len(round_trip(data, 6)) < 450


def test_very_regular_fields_cost_less_than_a_bit_a_sequence():
    data = b"".join(
        b"row %d;" % (number % 7 + (number % 501 == 0)) + noise(1, number) for number in range(9000)
    )
    payload = round_trip(data, 6)
    assert specification.decode(payload, len(data)) == data
    assert lz.encode(memoryview(data), 6).account().parts[1].bits < 0.9 * 9000


@efforts
@pytest.mark.parametrize("line", [b"%d\n", b"id-%08x\n"])
def test_a_counter_costs_under_two_bits_a_line_since_its_fields_repeat(effort, line):
    data = b"".join(line % number for number in range(10**6, 10**6 + 20_000))
    payload = round_trip(data, effort)
    assert specification.decode(payload, len(data)) == data
    assert 8 * len(payload) < 2 * 20_000


def stored_part(content):
    return bytes([4 * len(content)]) + content


def nested_literals(payload, size):
    return bytes([128, 4 * size + 2, len(payload)]) + payload


def test_parts_nest_only_once():
    once = nested_literals(b"\x80" + stored_part(b"abc"), 3)
    assert decoded(once, 3) == specification.decode(once, 3) == b"abc"
    with pytest.raises(entcoder.DamagedError):
        decoded(nested_literals(once, 3), 3)


@pytest.mark.parametrize("size", [65535, 65536, 65537, 131072])
def test_literals_that_just_fill_their_parts(size):
    assert specification.decode(round_trip(noise(size), 3), size) == noise(size)


@efforts
def test_chance_matches_among_cheap_literals_are_passed_over(effort):
    data = noise(150_000).hex().encode()
    assert len(round_trip(data, effort)) < 1.015 * 150_000


@pytest.mark.parametrize("options", [{"level": 3}, {"level": 6}, {"method": "auto"}])
def test_repeats_that_no_sample_shows_are_found(options, source_code):
    sparse = bytearray(3 << 20)
    for number in range(6):
        sparse[500_000 * number + 9000 : 500_000 * number + 13_000] = source_code[4000 * number :][
            :4000
        ]
    counter = b"".join(b"%d\n" % number for number in range(300_000))
    for data in bytes(sparse), noise(1_400_000) * 2, counter:
        alone = lz.encode(memoryview(data), options.get("level", 3)).payload
        assert len(entcoder.compress(data, **options)) <= 1.02 * len(alone) + 100
    assert len(entcoder.compress(counter, **options)) < len(gzip.compress(counter, 6)) / 2


def test_a_level_of_two_digits_is_refused(cli):
    done = cli("-19", input=b"abc")
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"no level 19" in done.stderr


def test_a_repeat_is_found_in_noise_that_is_mostly_skipped():
    once = noise(700_001)
    assert len(round_trip(once * 2, 3)) < len(once) + 200


def test_a_damaged_payload_is_refused_or_gives_what_the_specification_says(english):
    data = english[:700] + english[:400]
    for payload in damaged(bytes(round_trip(data, 3))):
        with suppress(entcoder.DamagedError):
            assert decoded(payload, len(data)) == specification.decode(payload, len(data))


def test_each_level_is_smaller_than_the_last_and_the_fourth_beats_gzip(source_code):
    blobs = [entcoder.compress(source_code, level=level) for level in range(1, 8)]
    assert all(len(larger) > len(smaller) for larger, smaller in pairwise(blobs))
    assert all(entcoder.decompress(blob) == source_code for blob in blobs)
    assert len(blobs[3]) < len(gzip.compress(source_code, 6))


@pytest.mark.parametrize("level", EFFORTS)
@pytest.mark.parametrize("size", [100, 2000, 8192])
def test_no_level_loses_to_huffman_on_short_data_without_repeats(size, level):
    data = np.random.default_rng(0).geometric(0.3, size).astype("u1").tobytes()
    assert len(entcoder.compress(data, level=level)) <= len(entcoder.compress(data))


def test_a_block_of_several_segments_follows_the_specification(source_code):
    assert reference.decode(entcoder.compress(source_code[:400_000], "lz")) == source_code[:400_000]


def test_the_report_accounts_for_each_field(source_code):
    _, report = entcoder.compress_with_report(source_code, level=3)
    assert (report.level, report.blocks) == (3, {"lz": 1})
    assert list(report.parts) == ["literals", "lengths", "distances"]
    costs, entropies = zip(*(part.values() for part in report.parts.values()), strict=True)
    assert sum(costs) == pytest.approx(report.payload_bits_per_symbol)
    assert sum(entropies) == pytest.approx(report.bound)
    assert all(
        0.97 * cost < entropy <= cost for cost, entropy in zip(costs, entropies, strict=True)
    )


@pytest.mark.parametrize("level", range(1, 10))
def test_every_interface_takes_a_level(level, english):
    blob = entcoder.compress(english, level=level)
    with entcoder.open(file := io.BytesIO(), "wb", level=level) as writer:
        writer.write(english)
    compressor = entcoder.Compressor(level=level)
    assert file.getvalue() == compressor.compress(english) + compressor.flush() == blob
    if method := {1: "huffman", 7: "auto", 8: "auto", 9: "mix"}.get(level):
        assert blob == entcoder.compress(english, method)


@pytest.mark.parametrize(
    "options", [{"level": 0}, {"level": 10}, {"level": 1, "method": "huffman"}]
)
def test_a_wrong_level_is_refused(options):
    with pytest.raises(ValueError, match="level"):
        entcoder.compress(b"", **options)


@pytest.mark.parametrize("level", EFFORTS)
def test_the_quick_levels_find_numbers_and_noise_and_never_sort(level, source_code):
    weights = np.random.default_rng(0).normal(size=3 << 17).astype(np.float32).tobytes()
    parts = (weights, "numeric"), (noise(1 << 20), "stored"), (source_code[:300_000], "lz")
    for data, coding in parts:
        (found,) = entcoder.compress_with_report(data, level=level)[1].blocks
        assert found[:3] == coding[:3]


def test_with_no_command_the_level_is_3_unless_symbols_are_named(cli, english):
    assert cli(input=english * 3).stdout == entcoder.compress(english * 3, level=3)
    assert json.loads(cli("--symbols=word", "--json", input=english).stderr)["method"] == "huffman"
