"""The figures that are estimated, and the verdict, on sources whose truth is known."""

import numpy as np
import pytest

import entcoder
from corpora.sources import SOURCES
from entcoder.analysis import sample


def noise(size, seed=0):
    return np.random.default_rng(seed).bytes(size)


def held_out(analysis):
    return [
        analysis.held_out_entropy,
        analysis.held_out_conditional_entropy,
        analysis.held_out_conditional_entropy_2,
    ]


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("dyadic", "huffman"),
        ("zipf", "huffman"),
        ("skewed", "ans"),
        ("markov", "context"),
        ("uniform", None),
    ],
)
def test_known_sources(name, method):
    source = SOURCES[name]
    analysis = entcoder.analyze(source.sample(200_000))
    truth = [source.entropy, source.entropy_rate, source.entropy_rate]
    assert held_out(analysis) == pytest.approx(truth, abs=0.03)
    assert analysis.suggested_method == method
    assert analysis.width is None
    assert (f"-m {method}" if method else "will not compress") in analysis.verdict


@pytest.mark.parametrize("size", [3, 64, 65, 100, 300, 1000, 5000, 70_000])
def test_random_bytes_never_look_compressible(size):
    for seed in range(12):
        analysis = entcoder.analyze(noise(size, seed))
        assert analysis.suggested_method is None
        assert analysis.width is None
        assert min(*held_out(analysis), *analysis.entropy_profile) > (7.4 if size < 300 else 7.85)


@pytest.mark.parametrize("kind", [{"symbols": "word"}, {"symbols": "char"}, {"dtype": "float32"}])
def test_nor_do_they_as_other_symbols(kind):
    analysis = entcoder.analyze(noise(40_000), **kind)
    assert analysis.suggested_method is None
    assert min(held_out(analysis)) * analysis.symbols > 0.99 * 8 * 40_000


def test_a_ramp_has_full_entropy_and_still_compresses():
    analysis = entcoder.analyze(bytes(range(256)) * 100)
    assert (analysis.entropy, analysis.conditional_entropy) == (8, 0)
    assert "-m auto" in analysis.verdict


@pytest.mark.parametrize(("size", "times"), [(200, 3), (500_003, 2), (1_000_003, 20)])
def test_a_repeated_random_block_compresses(size, times):
    analysis = entcoder.analyze(noise(size) * times)
    assert analysis.suggested_method == "auto"
    assert "repeat" in analysis.verdict


def test_text_is_called_text(english):
    prose = b" ".join(np.random.default_rng(0).choice(english.split(), 5000))
    verdict = entcoder.analyze(prose).verdict
    assert "it is text" in verdict
    assert "-m auto, -3 for speed, or --best" in verdict


@pytest.mark.parametrize(
    ("data", "phrase"),
    [(b"", "empty"), (b"hello", "too short"), (b"x" * 1000, "one byte repeated")],
)
def test_trivial_inputs(data, phrase):
    assert phrase in entcoder.analyze(data).verdict


def low_bytes(values, width):
    return values.astype("<i8").view(np.uint8).reshape(-1, 8)[:, :width]


def test_widths_of_numbers():
    normal = np.random.default_rng(0).normal(size=60_000)
    wave = np.sin(np.arange(60_000) / 30) * 3e5 + 500 * normal
    bfloat16 = normal.astype("<f4").view("<u2")[1::2]
    arrays = [bfloat16, normal.astype("f2"), low_bytes(wave, 3), normal.astype("f4"), normal]
    analyses = [entcoder.analyze(array) for array in arrays]
    assert [analysis.width for analysis in analyses] == [2, 2, 3, 4, 8]
    assert all(analysis.suggested_method == "auto" for analysis in analyses)


def test_real_files(corpus):
    widths = {
        "canterbury/kennedy.xls": 13,
        "calgary/geo": 4,
        "silesia/mr.secondMiB": 2,
        "modern/morning-coffee.wav": 2,
    }
    for name, width in widths.items():
        analysis = entcoder.analyze((corpus / name).read_bytes())
        assert analysis.width == np.argmax(analysis.lag_information) + 1 == width, name
    photo = entcoder.analyze((corpus / "modern/raindrops.jpg").read_bytes())
    assert photo.suggested_method is None
    assert photo.conditional_entropy_2 < 4.4 < 7.8 < photo.held_out_conditional_entropy_2
    assert "text" in entcoder.analyze((corpus / "calgary/book1").read_bytes()).verdict


@pytest.mark.parametrize("quarter", [20_000, 5_000_000])  # whole, and sampled
def test_the_profile_shows_where_the_noise_is(quarter):
    profile = np.array(entcoder.analyze(bytes(3 * quarter) + noise(quarter)).entropy_profile)
    assert profile[:93].max() < 0.01
    assert profile[99:].min() > 7.9


@pytest.mark.parametrize("size", [0, 5, 64, 65, 129, 1000, 4097])
def test_the_sample_is_bounded_and_even(monkeypatch, size):
    monkeypatch.setattr(sample, "WINDOW", 4)
    monkeypatch.setattr(sample, "MOST_WINDOWS", 16)
    found = []
    for step in 1, 7, 10_000:
        sampler = sample.Sampler(np.uint32)
        for start in range(0, size, step):
            sampler.add(np.arange(start, min(start + step, size), dtype=np.uint32))
        found.append(sampler.sample().rows.tolist())
    rows = found[0]
    assert found == [rows] * 3
    assert rows == [list(row) for row in sample.sampled_rows(size)]
    if size <= 64:
        assert rows == [list(range(size))]
    else:
        stretch = 4 << ((size - 1) // 64).bit_length()
        assert 8 <= len(rows) <= 16
        assert [row[0] // stretch for row in rows] == list(range(len(rows)))
        assert all(row == list(range(row[0], row[0] + 4)) for row in rows)


def test_neither_half_a_number_nor_two_is_the_width():
    rng = np.random.default_rng(0)
    walk = np.cumsum(rng.integers(-300, 301, 100_000)).astype(">i4")
    rounded = rng.normal(size=9000).round(1).astype("f4")
    for array in walk, rounded, np.arange(100_000, dtype="i4"):
        assert entcoder.analyze(array).width == 4


def test_the_advice_is_no_worse_than_the_default(english):
    flags = (np.random.default_rng(0).random(300) > 0.9).tobytes()
    for data in english[:300], english[:400], flags, noise(50_000) + bytes(50_000):
        advised = entcoder.compress(data, entcoder.analyze(data).suggested_method)
        assert len(advised) <= 1.02 * len(entcoder.compress(data))
    assert "parts differ" in entcoder.analyze(data).verdict


def test_the_advice_is_among_the_best_methods(corpus_files):
    for name, data, _ in corpus_files:
        advice = entcoder.analyze(data).suggested_method
        if advice not in (None, "auto"):
            best = len(entcoder.compress(data, "auto"))
            assert len(entcoder.compress(data, advice)) <= 1.03 * best, name
