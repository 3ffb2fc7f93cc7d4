"""Worked examples whose values are known by hand."""

import math

import pytest

from entcoder import measures
from entcoder.measures import Distribution


def close(value):
    return pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(
    ("probabilities", "base", "expected"),
    [
        ([1 / 4] * 4, 2, 2),
        ([1 / 4] * 4, 4, 1),
        ([1 / 2, 1 / 4, 1 / 8, 1 / 8], 4, 0.875),
        ([1 / 2, 1 / 2], 2, 1),
        ([1 / 4, 3 / 4], 2, 0.811278),
        ([1 / 6] * 6, 2, 2.584963),
    ],
)
def test_entropy_of_known_sources(probabilities, base, expected):
    source = Distribution.from_probabilities(probabilities)
    assert measures.entropy(source, base=base) == close(expected)


def test_diversity_of_a_sample():
    samples = [1, 1, 1, 2, 2, 3]
    assert measures.entropy(samples) == close(1.459148)
    assert measures.simpson_index(samples) == close(0.388889)
    assert measures.gini_impurity(samples) == close(0.611111)


def test_samples_are_not_counts():
    assert repr(measures.entropy([1, 1, 1, 1])) == "0.0"
    assert measures.entropy(Distribution.from_counts([1, 1, 1, 1])) == 2
    assert measures.entropy({"a": 2, "b": 1}) == measures.entropy("aab")


def test_symbols_are_matched_by_value():
    assert measures.kl_divergence("aaab", "abbb") == close(0.792481)
    assert measures.kl_divergence({"a": 3, "b": 1}, {"b": 1, "a": 3}) == 0


def test_cross_entropy_of_a_one_hot_label():
    truth, model = map(Distribution.from_probabilities, ([1, 0, 0], [0.7, 0.2, 0.1]))
    assert measures.cross_entropy(truth, model) == close(0.514573)


def test_a_symbol_that_the_model_lacks_costs_infinity():
    assert measures.kl_divergence("abc", "ab") == math.inf
    assert measures.information("c", "ab") == math.inf
    assert measures.kl_divergence({"a": 1, "c": 0}, "ab") == 1


def test_mutual_information():
    assert measures.mutual_information([0, 0, 1], [0, 1, 1]) == close(0.251629)
    assert measures.normalized_mutual_information("aabb", "wxyz") == 1
    assert measures.mutual_information([7] * 5, "abcab") == 0
    assert measures.normalized_mutual_information([7] * 5, "abcab") == 0


def test_gini_coefficient():
    assert measures.gini_coefficient([1, 1, 1, 1]) == 0
    assert measures.gini_coefficient([0, 0, 0, 1]) == 0.75
    assert measures.gini_coefficient({"a": 0, "b": 5}) == 0.5


def test_a_cycle_of_bytes_is_uniform_yet_predictable():
    data = bytes(range(256)) * 300
    assert measures.entropy(data) == 8
    assert measures.conditional_entropy(data[1:], data[:-1]) == 0


def test_information():
    assert measures.information(0.25) == 2
    assert measures.information([[1, 0.5], [0, 0.25]], base=4).tolist() == [[0, 0.5], [math.inf, 1]]
    assert measures.information("b", {"a": 7, "b": 1}) == 3


def test_fitting_and_smoothing():
    assert dict(Distribution.from_samples("aaab")) == {"a": 0.75, "b": 0.25}
    smoothed = Distribution.from_samples("aaaab", smoothing=1, alphabet="abc")
    assert dict(smoothed) == {"a": 5 / 8, "b": 2 / 8, "c": 1 / 8}
    assert measures.negative_log_likelihood("bcc", smoothed) == close(8)
    assert dict(Distribution.from_samples([0.0, 3.0], bins=3)) == {0: 0.5, 1: 0, 2: 0.5}


def test_miller_madow():
    for data in "aabb", {"a": 2, "b": 2, "c": 0}:
        corrected = measures.entropy(data, correction="miller-madow", base=math.e)
        assert corrected == close(math.log(2) + 1 / 8)


def test_binary_cross_entropy_at_the_extremes():
    loss = measures.binary_cross_entropy
    assert loss([1, 0], [1, 0]) == 0
    assert loss([1], [0]) == math.inf
    assert loss([0], [1e-20], base=math.e) == pytest.approx(1e-20, abs=0)
    assert loss([0, 1], [1000, math.inf], logits=True, base=math.e) == close(500)
