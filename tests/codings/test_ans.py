from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import entcoder
from corpora.sources import SOURCES, independent
from tests import reference


@pytest.mark.parametrize("method", ["ans", "context"])
@given(st.integers(1, 4000), st.integers(1, 256), st.floats(0, 4), st.integers(0, 99))
def test_round_trips_and_follows_the_specification(method, size, distinct, skew, seed):
    steps = independent(np.arange(1, distinct + 1) ** -skew).sample(size, seed)
    data = np.frombuffer(steps, np.uint8).cumsum(dtype=np.uint8) % 23 if seed % 2 else steps
    blob, report = entcoder.compress_with_report(data, method)
    assert entcoder.decompress(blob) == reference.decode(blob) == bytes(data)
    assert report.bound <= report.payload_bits_per_symbol


@pytest.mark.parametrize("method", ["ans", "context"])
def test_many_lanes_and_a_change_of_table(method):
    data = SOURCES["markov"].sample(2**18) + SOURCES["zipf"].sample(100_003)
    blob, report = entcoder.compress_with_report(data, method)
    assert report.blocks == {method: 1}
    assert entcoder.decompress(blob) == reference.decode(blob) == data


def test_many_rare_symbols_beside_a_flat_many():
    data = bytes(range(128)) * 4000 + bytes(range(128, 256))
    assert entcoder.decompress(entcoder.compress(data, "ans")) == data


def test_ans_goes_below_a_bit_a_symbol():
    data = independent([98.4, 0.8, 0.8]).sample(4_000_000)
    blob, report = entcoder.compress_with_report(data, "ans")
    assert report.entropy == pytest.approx(0.134, abs=0.002)
    assert report.entropy < report.bits_per_symbol < 1.02 * report.entropy
    assert entcoder.decompress(blob) == data


def test_context_reaches_the_entropy_rate_of_a_markov_chain():
    _, report = entcoder.compress_with_report(SOURCES["markov"].sample(2_000_000), "context")
    assert report.entropy == pytest.approx(4, abs=0.001)
    assert report.bits_per_symbol == pytest.approx(SOURCES["markov"].entropy_rate, rel=0.01)


def test_the_bound_of_context_is_the_conditional_entropy(english):
    pairs, firsts = Counter(pairwise(english)), Counter(english[:-1])
    expected = entropy([*pairs.values()], base=2) - entropy([*firsts.values()], base=2)
    _, report = entcoder.compress_with_report(english, "context")
    assert report.bound * len(english) == pytest.approx(expected * (len(english) - 1))


def test_context_is_no_larger_than_ans_where_contexts_tell_nothing():
    data = SOURCES["zipf"].sample(50_000)
    assert len(entcoder.compress(data, "context")) <= len(entcoder.compress(data, "ans"))


def test_corpus_sizes_are_close_to_the_entropy(corpus_files):
    for name, data, values in corpus_files:
        blob = entcoder.compress(data, "ans")
        assert len(blob) <= 1.003 * values["h0"] * len(data) / 8 + 512, name
        assert entcoder.decompress(blob) == data, name
        assert entcoder.decompress(entcoder.compress(data, "context")) == data, name


@pytest.mark.parametrize("commonest", [0.2, 0.45, 0.55, 0.99])
@pytest.mark.parametrize("rare", [20, 200])
def test_every_kind_of_table_decodes(commonest, rare):
    """Rare symbols raise the precision. With a common one too, a slot no longer fits one word."""
    weights = [commonest, *[(1 - commonest) / 4] * 4, *[2e-5] * rare]
    data = independent(weights).sample(200_003)
    assert entcoder.decompress(entcoder.compress(data, "ans")) == data
