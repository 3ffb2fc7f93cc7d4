"""Agreement with SciPy and scikit-learn."""

import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics

from entcoder import measures
from entcoder.measures import Distribution

pytestmark = pytest.mark.filterwarnings("ignore:The number of unique classes")


def close(value):
    return pytest.approx(value, abs=1e-9)


def entropy_of_rows(*columns):
    return stats.entropy(np.unique(np.c_[columns], axis=0, return_counts=True)[1], base=2)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@given(st.lists(st.tuples(st.floats(0, 1e6), st.floats(1e-6, 1e6)), max_size=30))
def test_entropy_and_divergence(pairs):
    p, q = zip((1.0, 1.0), *pairs, strict=True)
    truth, model = Distribution.from_counts(p), Distribution.from_counts(q)
    assert measures.entropy(truth, base=10) == close(stats.entropy(p, base=10))
    assert measures.kl_divergence(truth, model) == close(stats.entropy(p, q, base=2))
    assert measures.cross_entropy(truth, model, base=math.e) == close(
        stats.entropy(p) + stats.entropy(p, q)
    )


@pytest.mark.parametrize(
    ("size", "low", "high", "dtype"),
    [
        (70_000, 0, 256, np.uint8),
        (20_000, -128, 128, np.int8),
        (3000, -5, 5, ">i4"),
        (3000, 0, 2000, np.int64),
        (300, -(2**63), -(2**63) + 9, np.int64),
        (300, 2**63 - 5, 2**63 + 5, np.uint64),
        (300, 0, 2, bool),
    ],
)
def test_paired_measures(random, size, low, high, dtype):
    x, noise, z = random.integers(low, high, (3, size), np.dtype(dtype).type).astype(dtype)
    y = np.where(random.random(size) < 0.5, x, noise)[::-1].copy()[::-1]
    assert measures.entropy(x) == close(entropy_of_rows(x))
    assert measures.joint_entropy(x, y) == close(entropy_of_rows(x, y))
    assert measures.joint_entropy(x, y, z) == close(entropy_of_rows(x, y, z))
    assert measures.conditional_entropy(x, y) == close(entropy_of_rows(x, y) - entropy_of_rows(y))
    assert measures.mutual_information(x, y, base=math.e) == close(metrics.mutual_info_score(x, y))
    for average in "min", "geometric", "arithmetic", "max":
        assert measures.normalized_mutual_information(x, y, average=average) == close(
            metrics.normalized_mutual_info_score(x, y, average_method=average)
        )


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abc")), min_size=1))
def test_normalized_mutual_information_stays_in_range(pairs):
    assert 0 <= measures.normalized_mutual_information(*zip(*pairs, strict=True)) <= 1


@pytest.mark.parametrize("bins", [7, (3, 9), [3, 9], [-9, -1, 0, 0.5, 9]])
def test_bins_are_numpys(random, bins):
    x = random.normal(size=2000).round(1)
    y = (x + random.normal(size=2000)).round(1)
    table = np.histogram2d(x, y, bins)[0]
    expected = metrics.mutual_info_score(None, None, contingency=table)
    assert measures.mutual_information(x, y, bins=bins, base=math.e) == close(expected)


def test_divergence_bins_both_samples_alike(random):
    p, q = random.random(500), random.uniform(-1, 2, 500)
    edges = np.histogram_bin_edges(np.r_[p, q], 6)
    expected = stats.entropy(np.histogram(p, edges)[0], np.histogram(q, edges)[0], base=2)
    assert measures.kl_divergence(p, q, bins=6) == close(expected)


def test_memory_follows_the_pairs_that_occur():
    x = np.arange(100_000)
    tracemalloc.start()
    try:
        assert measures.mutual_information(x, x[::-1] * 10**9) == close(math.log2(len(x)))
        assert tracemalloc.get_traced_memory()[1] < 200 * len(x)
    finally:
        tracemalloc.stop()


def test_binary_cross_entropy(random):
    labels, logits = random.integers(0, 2, 500), random.normal(0, 3, 500)
    chances = special.expit(logits)
    expected = close(metrics.log_loss(labels, chances) / math.log(2))
    assert measures.binary_cross_entropy(labels, chances) == expected
    assert measures.binary_cross_entropy(labels, logits, logits=True) == expected


@pytest.mark.parametrize("size", [5, 10, 11, 1000, 1001])
@pytest.mark.parametrize("method", ["auto", "van es", "ebrahimi", "vasicek"])
def test_differential_entropy(random, size, method):
    x = random.normal(size=size)
    expected = stats.differential_entropy(x, base=2, method=method)
    assert measures.differential_entropy(x, method=method) == close(expected)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e300, 0), (1e-300, 0), (1, 1e15)])
def test_correlation_at_any_scale(random, scale, offset):
    x = random.integers(0, 50, 400)
    y = random.normal(size=400) - x / 20
    assert measures.correlation(x * scale + offset, y) == close(stats.pearsonr(x, y).statistic)


def test_gini_coefficient_is_half_the_relative_mean_difference(random):
    x = random.pareto(2, 300)
    assert measures.gini_coefficient(x) == close(np.abs(x[:, None] - x).mean() / x.mean() / 2)


def test_reference_entropies_of_real_files(corpus_files):
    for name, content, reference in corpus_files:
        assert measures.entropy(content) == close(reference["h0"]), name
        if len(content) > 2:
            data = np.frombuffer(content, np.uint8)
            contexts = (data[:-2].astype(np.uint16) << 8) | data[1:-1]
            assert measures.conditional_entropy(data[1:], data[:-1]) == close(reference["h1"]), name
            assert measures.conditional_entropy(data[2:], contexts) == close(reference["h2"]), name
