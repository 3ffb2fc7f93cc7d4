import bz2
import lzma
import math

import numpy as np
import pytest
from hypothesis import given, settings

import entcoder
from corpora.sources import SOURCES
from entcoder import native, progress
from entcoder.codings import mix
from entcoder.planning.settings import LARGEST_BLOCK
from tests import reference
from tests.codings.samples import damaged, machine_code, noise, repetitive


def round_trip(data):
    blob = entcoder.compress(data, method="mix")
    assert entcoder.decompress(blob) == data
    return blob


def records(count, width):
    """Each column wanders by itself, so only the record above tells anything."""
    random = np.random.default_rng(0)
    steps = (random.random((count, width)) < 0.1).cumsum(axis=0)
    return (random.integers(0, 256, width) + 37 * steps).astype(np.uint8).tobytes()


@settings(max_examples=15)
@given(repetitive)
def test_small_inputs_follow_the_specification(data):
    assert reference.decode(round_trip(data[:200])) == data[:200]


def test_every_context_follows_the_specification(english, korean):
    table = b"".join(b"%d,Row\t%d\n" % (row, row * row) for row in range(30)) + b"," * 70
    data = english[:500] + korean[:90] + table + records(40, 13) + english[:400] + bytes(600)
    blob, report = entcoder.compress_with_report(data, method="mix")
    assert (report.blocks, report.bound) == ({"mix": 1}, None)
    assert entcoder.decompress(blob) == reference.decode(blob) == data


def test_filtered_machine_code_follows_the_specification():
    code = machine_code(60)
    assert mix.encode(memoryview(code)).payload[0] == 1
    assert reference.decode(round_trip(code)) == code


def test_no_rounding_error_can_change_the_table_of_chances():
    chances = 65536 / (1 + 2 ** (np.arange(-4096, 4097) / 256))
    assert np.abs(chances % 1 - 0.5).min() > 1e-6


def test_a_markov_chain_costs_its_entropy_rate():
    source = SOURCES["markov"]
    bits = 8 * len(round_trip(source.sample(300_000))) / 300_000
    assert 0.98 * source.entropy_rate < bits < 1.05 * source.entropy_rate


def test_the_record_width_is_found():
    data = records(600, 211)
    assert len(round_trip(data)) < 0.6 * len(lzma.compress(data))


def test_a_repeat_of_noise_is_nearly_free():
    assert len(round_trip(noise(50_000) * 3)) < 52_000


def test_noise_is_stored():
    assert len(round_trip(noise(100_000))) == 100_047


def test_a_long_run_is_cheap_and_soon_forgotten(english):
    assert len(round_trip(bytes(500_000) + english)) < len(round_trip(english)) + 150


def test_progress_is_shown_between_slices(monkeypatch):
    seen, encode = [], native.mix.encode

    def watched(*arguments):
        seen.append((run.bytes_under_way, other_run.bytes_under_way))
        return encode(*arguments)

    monkeypatch.setattr(native.mix, "encode", watched)
    with progress.watching() as other_run, progress.watching() as run:
        mix.encode(memoryview(b"ab" * 70_000))
    assert (seen, run.bytes_under_way) == ([(0, 0), (65536, 0), (131072, 0)], 0)


def test_memory_follows_the_block_up_to_its_bound():
    assert native.mix.memory_size(100) < 350_000
    assert native.mix.memory_size(LARGEST_BLOCK) < 81 << 20


def test_every_damaged_payload_is_refused(english):
    payload = bytes(mix.encode(memoryview(english[:300])).payload)
    for wrong in damaged(payload):
        if wrong[1:] != payload[1:] or wrong[0] > 1:  # the filter changes nothing in this text
            with pytest.raises(entcoder.EntcoderError):
                mix.decode(memoryview(wrong), memoryview(bytearray(300)))


def test_real_files_against_xz_and_bzip2(real_files):
    ratios = []
    for part in (data[-65536:] for data in real_files.values()):
        best = min(len(lzma.compress(part)), len(bz2.compress(part)))
        ratios.append(len(round_trip(part)) / best)
    assert math.prod(ratios) ** (1 / len(ratios)) < 0.9
