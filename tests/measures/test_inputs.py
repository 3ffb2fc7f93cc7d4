"""What the measures accept, and what they refuse."""

import array
import math

import numpy as np
import pandas as pd
import pytest

from entcoder import measures
from entcoder.measures import Distribution


@pytest.mark.parametrize(
    "samples",
    [
        "가가나😀",
        b"aabc",
        bytearray(b"aabc"),
        memoryview(b"a-a-b-c-")[::2],
        array.array("h", [256, 256, 1, 2]),
        [1, 1, "1", (1,)],
        [2**70, 2**70, 0, 1],
        np.array([[5, 5], [6, 7]]),
        np.array(["x", "x", "y", "z"]),
        np.array([1, 1, 2, 3], "datetime64[ns]"),
        pd.Series(["x", "x", "y", "z"], index=[9, 3, 1, 2]),
        pd.Series([1, 1, 2, 3], dtype="Int64"),
        pd.Series([0.5, 0.5, 1.5, 2.5], dtype="category"),
        pd.DataFrame({"count": [4, 4, 5, 6]})["count"],
    ],
    ids=lambda samples: type(samples).__name__,
)
def test_every_container_holds_samples(samples):
    assert measures.entropy(samples) == 1.5
    assert measures.mutual_information(samples, iter("ppqq")) == 1
    assert sorted(Distribution.from_samples(samples).values()) == [0.25, 0.25, 0.5]


def test_symbols_match_across_containers():
    assert measures.kl_divergence("aab", ["a", "b", "a"]) == 0
    assert measures.kl_divergence(b"aab", {98: 1, 97: 2}) == 0
    assert measures.kl_divergence(np.array([-3, 900]), pd.Series([900, -3])) == 0
    counts = Distribution.from_counts(pd.Series(list("abb")).value_counts())
    assert measures.kl_divergence("bab", counts) == 0


def test_bins_leave_text_alone():
    assert measures.mutual_information(list("aabb"), [0.1, 0.2, 0.8, 0.9], bins=2) == 1


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ([0.5, 0.5], "bins=.*Distribution.from_probabilities"),
        ([1, 0.5], "bins="),
        (np.ones(3, np.float32), "bins="),
        (pd.Series([1, 1, 2]).value_counts(), "Distribution.from_counts"),
        (pd.Series([0, 0, 1]).value_counts(normalize=True), "Distribution.from_counts"),
        (np.array([1, math.nan]), "NaN"),
        (["a", math.nan], "NaN"),
        (["a", None], "missing"),
        (["a", pd.NA], "missing"),
        (pd.Series([1, None], dtype="Int64"), "missing"),
        (np.ma.array([1, 2], mask=[0, 1]), "missing"),
        ("", "empty"),
        (b"", "empty"),
        ({}, "empty"),
        ({"a": -1, "b": 2}, "negative"),
        ({"a": 0}, "sum to 0"),
        ({"a": math.inf}, "finite"),
    ],
)
def test_samples_that_are_refused(samples, cause):
    with pytest.raises(ValueError, match=cause):
        measures.entropy(samples)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: measures.entropy("ab", base=1), "base"),
        (lambda: measures.entropy([0.5], bins=0), "bins is 0"),
        (lambda: measures.entropy([0.5, 3], bins=[0, 1, 2]), "outside bins"),
        (lambda: measures.entropy([0.5, math.nan], bins=2), "NaN"),
        (lambda: measures.entropy({"a": 0.5}, correction="miller-madow"), "sample size"),
        (lambda: measures.mutual_information("abc", "ab"), "3 and 2"),
        (lambda: measures.mutual_information({"a": 1}, "a"), "mapping"),
        (lambda: measures.entropy([[1], [2]]), "hashable"),
        (lambda: measures.entropy(pd.DataFrame({"a": [1]})), "one column"),
        (lambda: measures.entropy(0.5), "sequence"),
        (lambda: measures.information(1.5), "between 0 and 1"),
        (lambda: measures.binary_cross_entropy([1], [2.0]), "logits=True"),
        (lambda: measures.correlation([1, 1], [1, 2]), "x is constant"),
        (lambda: measures.correlation(["1", "2"], [1, 2]), "real numbers"),
        (lambda: measures.differential_entropy([1] * 50), "equal"),
        (lambda: measures.gini_coefficient([-1, 2]), "negative"),
        (lambda: Distribution.from_probabilities([0.5, 0.4]), "sum to 0.9"),
        (lambda: Distribution.from_samples("a", smoothing=-1), "smoothing"),
    ],
)
def test_arguments_that_are_refused(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_the_compressor_imports_no_measure(python):
    script = "import sys, entcoder; entcoder.compress_with_report(b'abc' * 99); print(*sys.modules)"
    assert b"entcoder.measures" not in python("-c", script).stdout


def test_bins_do_not_let_value_counts_pass_for_samples():
    counts = pd.Series(list("aab")).value_counts()
    for p, q in (counts, [1.0, 2.0]), ([1.0, 2.0], counts):
        with pytest.raises(ValueError, match="value_counts"):
            measures.kl_divergence(p, q, bins=2)


def test_options_may_be_narrow_numpy_integers():
    x = np.arange(510.0)
    assert measures.entropy(x, bins=np.uint8(255)) == pytest.approx(math.log2(255))
    assert measures.mic(x, np.sin(x), c=np.uint8(15)) == measures.mic(x, np.sin(x))
