"""The figures that are counted, against plain Python and the corpus's reference values."""

import math
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import entcoder
from entcoder.analysis import analyze_stream, pairs
from entcoder.symbols import BYTES


def counted_entropy(symbols, order):
    grams = Counter(zip(*(symbols[skip:] for skip in range(order + 1)), strict=False))
    contexts = Counter()
    for gram, count in grams.items():
        contexts[gram[:-1]] += count
    bits = sum(count * math.log2(contexts[gram[:-1]] / count) for gram, count in grams.items())
    return bits / grams.total() if grams else None


def orders(analysis):
    return [analysis.entropy, analysis.conditional_entropy, analysis.conditional_entropy_2]


def assert_counts(analysis, symbols):
    expected = [counted_entropy(symbols, order) for order in range(3)]
    assert orders(analysis) == pytest.approx(expected, abs=1e-9)
    counts = Counter(symbols)
    assert (analysis.symbols, analysis.distinct) == (len(symbols), len(counts))
    assert all(counts[symbol] == count for symbol, count in analysis.commonest)
    assert [n for _, n in analysis.commonest] == [n for _, n in counts.most_common(10)]


def test_the_corpus_matches_its_reference_values(corpus_files):
    for name, content, reference in corpus_files:
        analysis = entcoder.analyze(content)
        expected = [reference["h0"], reference["h1"], reference["h2"]]
        assert orders(analysis) == pytest.approx(expected, abs=1e-9), name
        assert analysis.huffman_bits == reference["huffman_bits"], name


@given(st.lists(st.tuples(st.integers(0, 255), st.sampled_from([1, 1, 2, 31, 32, 33, 70]))))
def test_bytes_and_their_runs(runs):
    data = b"".join(bytes([value]) * length for value, length in runs)
    assert_counts(entcoder.analyze(data), data)


@given(st.text("a한 \n", max_size=30))
def test_characters(text):
    assert_counts(entcoder.analyze(text.encode(), "char"), text)


def test_words_across_blocks(english):
    data = english * (2_200_000 // len(english))
    words = re.findall(r"[0-9A-Za-z\x80-\U0010ffff]+|[^0-9A-Za-z\x80-\U0010ffff]+", data.decode())
    assert_counts(entcoder.analyze(data, "word"), words)


@pytest.mark.parametrize("distinct", [50, 3000])  # keys of 32 and of 64 bits
def test_elements_across_blocks(distinct):
    values = np.random.default_rng(0).integers(-distinct, 0, 150_000, np.int64)
    assert_counts(entcoder.analyze(values, dtype="int64"), values.tolist())


def test_an_alphabet_too_large_for_three_symbols_in_a_key():
    tail = np.random.default_rng(0).integers(1, 4, 3000)
    distinct = np.arange(10, 10 + (1 << 21))
    analysis = entcoder.analyze(np.concatenate([distinct, tail]).astype("i4"), dtype="int32")
    # A context that occurs once leaves no doubt, so only the tail costs bits.
    bits = counted_entropy(tail.tolist(), 2) * (len(tail) - 2)
    assert analysis.conditional_entropy_2 == pytest.approx(bits / (analysis.symbols - 2), abs=1e-9)


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(pairs, "MOST_PAIRS", 100)
    with pytest.raises(ValueError, match="too many distinct pairs of int16"):
        entcoder.analyze(np.arange(200, dtype=np.int16), dtype="int16")


def test_a_long_stream_is_exact_to_order_1_however_it_is_cut():
    data = np.random.default_rng(0).integers(0, 7, 9_000_001, np.uint8)
    data[1::2] += data[:-1:2]
    whole = entcoder.analyze(data)
    pieces = (data[start : start + 777_777].data for start in range(0, len(data), 777_777))
    assert analyze_stream(pieces, BYTES) == whole

    table = np.bincount(data[:-1] * np.uint8(16) + data[1:], minlength=256).reshape(16, 16)
    first, second = np.nonzero(table)
    bits = table[first, second] @ np.log2(table.sum(axis=1)[first] / table[first, second])
    assert whole.conditional_entropy == pytest.approx(bits / (len(data) - 1), abs=1e-9)
    assert {"conditional_entropy_2", "entropy_profile", "lag_information"} < {*whole.estimated}
    assert "conditional_entropy" not in whole.estimated
    assert entcoder.analyze(data[:100_000]).estimated == ()
