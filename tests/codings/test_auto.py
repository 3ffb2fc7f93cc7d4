import gzip
import io
import wave

import ml_dtypes
import numpy as np
import pytest
from scipy.stats import entropy

import entcoder
from corpora.sources import SOURCES

COUNT = 400_000


def random():
    return np.random.RandomState(0)


def coded(data, method="auto", **options):
    blob, report = entcoder.compress_with_report(data, method, **options)
    assert entcoder.decompress(blob) == (data if isinstance(data, bytes) else data.tobytes())
    assert report.bound is None or report.bound <= report.payload_bits_per_symbol
    return report


@pytest.mark.parametrize("header", [b"", b"12345"])
@pytest.mark.parametrize(("dtype", "noise_bits"), [(ml_dtypes.bfloat16, 8), (np.float32, 24)])
def test_weights_cost_their_exponents_and_their_noise(dtype, noise_bits, header):
    weights = random().normal(0, 0.02, COUNT).astype(dtype)
    exponents = np.frexp(weights.astype(float))[1]
    ideal = entropy(np.unique(exponents, return_counts=True)[1], base=2) + noise_bits
    report = coded(header + weights.tobytes())
    assert report.blocks == {"numeric": 1}
    assert 8 * report.output_bytes / COUNT == pytest.approx(ideal, rel=0.006)


@pytest.mark.parametrize(("width", "channels"), [(1, 1), (2, 1), (2, 2), (3, 2), (4, 1)])
def test_sound_is_found_with_no_flags(width, channels):
    spread = 4 ** (width - 1) * 3
    time = np.arange(COUNT // channels)[:, None] + 999 * np.arange(channels)
    tone = 2 ** (8 * width - 3) * np.sin(time / 10 ** (width + 1))
    samples = (tone + random().normal(0, spread, tone.shape).cumsum(axis=0)).astype("<i4")
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((channels, width, 8000, 0, "NONE", ""))
        sound.writeframes(samples.reshape(-1, 1).view(np.uint8)[:, :width].tobytes())
    report = coded(file.getvalue())
    assert 8 * report.output_bytes / COUNT < np.log2(spread * np.sqrt(2 * np.pi * np.e)) + 0.7


def test_sparse_integers_reach_their_entropy_only_with_ans():
    values = random().choice(np.int16([0, 1, -1]), 4_000_000, p=[0.984, 0.008, 0.008])
    report = coded(values, "ans", dtype="int16")
    assert report.symbols == len(values)
    assert report.bits_per_symbol < 1.03 * report.entropy < 0.14
    assert len(entcoder.compress_array(values)) < 1.04 * report.entropy * len(values) / 8
    floor = coded(values[:200_000], "huffman", dtype="int16").payload_bits_per_symbol
    assert floor == pytest.approx(1.016, abs=0.002)


def test_a_few_scattered_values_are_coded_as_symbols():
    values = random().choice(random().randint(0, 2**62, 16), COUNT)
    assert coded(values, "ans", dtype="int64").bits_per_symbol == pytest.approx(4, abs=0.02)
    assert coded(values, dtype="int64").bits_per_symbol == pytest.approx(4, abs=0.02)


def test_whole_seconds_stored_as_nanoseconds():
    times = (1_700_000_000 + random().randint(0, 8, COUNT).cumsum()) * 10**9
    assert coded(times, dtype="int64").bits_per_symbol == pytest.approx(3, abs=0.03)


@pytest.mark.parametrize(
    ("source", "coding"), [("uniform", "stored"), ("dyadic", "huffman"), ("skewed", "ans")]
)
def test_sources_without_structure_get_the_quickest_coding_that_suits(source, coding):
    assert coded(SOURCES[source].sample(COUNT)).blocks == {coding: 1}


def test_repeats_are_found_in_noise_and_in_weights():
    for part in SOURCES["uniform"].sample(COUNT), random().normal(size=COUNT // 8).tobytes():
        assert coded(part * 3).output_bytes < 1.02 * len(part)


def test_wide_characters_are_text_and_not_numbers(english):
    words = random().choice(english.decode().split(), 60_000)
    assert coded(" ".join(words).encode("utf-16")).blocks == {"sort": 1}


def test_each_part_of_a_mixed_file_gets_its_own_coding(english):
    weights = random().normal(size=3 << 17).astype(np.float32).tobytes()
    data = weights + SOURCES["uniform"].sample(3 << 19) + english * 200
    assert coded(data).blocks == {"numeric": 1, "stored": 1, "sort": 1}
    assert entcoder.compress(data, "auto", 1) == entcoder.compress(data, "auto", 3)


def test_no_real_file_is_larger_than_with_gzip(real_files):
    for name, data in real_files.items():
        assert coded(data[:700_000]).output_bytes <= 1.005 * len(
            gzip.compress(data[:700_000], 6)
        ), name


def test_records_of_counters_beat_gzip():
    steps = np.arange(200_000)
    data = np.stack([steps, random().randint(0, 5, len(steps)), 7 * steps], axis=1).tobytes()
    assert coded(data).output_bytes < len(gzip.compress(data, 1)) / 2


@pytest.mark.parametrize("dtype", ["uint16", "int32", "int64"])
def test_tokens_with_arbitrary_ids_come_close_to_their_entropy(dtype):
    ids = random().randint(0, np.iinfo(dtype).max, 2000).astype(dtype)
    report = coded(ids[random().zipf(1.2, COUNT) % len(ids)], "ans", dtype=dtype)
    assert report.bits_per_symbol < 1.06 * report.entropy


def test_quantised_weights_are_not_sorted(monkeypatch):
    monkeypatch.delattr("entcoder.codings.sort.encode")
    weights = random().normal(0, 20, COUNT).astype(np.int8)
    assert len(entcoder.compress_array(weights)) < 0.81 * COUNT


def test_the_quick_levels_tell_tables_of_many_widths_from_an_array(monkeypatch):
    def table(width):
        rows = random().randint(0, 256, (40, width), np.uint8)[random().randint(0, 40, 9000)]
        rows[:, ::3] = 0
        rows[:, 1] = np.arange(9000)
        return rows.tobytes()[:60_000]

    walk = (10**12 + random().randint(-9, 10, 50_000).cumsum()).tobytes()
    assert coded(walk, None, level=3).blocks == {"numeric": 1}
    monkeypatch.delattr("entcoder.planning.numeric.choose")
    assert coded(b"".join(map(table, (24, 10, 7, 32))), None, level=3).blocks == {"lz": 1}
