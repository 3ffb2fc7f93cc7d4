"""Measures of a joint distribution and of a Markov chain."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import linalg, stats

from entcoder import measures
from entcoder.measures import Joint

PAIR_MEASURES = (
    measures.joint_entropy,
    measures.conditional_entropy,
    measures.mutual_information,
    measures.normalized_mutual_information,
)
TEXTBOOK = [[4, 2, 2, 8], [2, 4, 2, 0], [1, 1, 2, 0], [1, 1, 2, 0]]


@pytest.mark.parametrize("scale", [1, Fraction(1, 32), 1e-300, 1e300, 10**400], ids=range(5))
def test_a_textbook_table_at_any_scale(scale):
    joint = Joint([[cell * scale for cell in row] for row in TEXTBOOK])
    found = [measure(joint) for measure in PAIR_MEASURES]
    assert found == pytest.approx([27 / 8, 11 / 8, 3 / 8, 3 / 14])
    assert measures.conditional_entropy(joint.T) == pytest.approx(13 / 8)


@given(arrays(int, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 9)).filter(np.any))
def test_a_table_scores_as_the_samples_that_it_counts(table):
    x, y = (np.repeat(index.ravel(), table.ravel()) for index in np.indices(table.shape))
    for measure in PAIR_MEASURES:
        assert measure(Joint(table)) == pytest.approx(measure(x, y), abs=1e-12)


@pytest.mark.parametrize("options", [{}, {"margins": True}, {"margins": True, "normalize": True}])
def test_a_crosstab_keeps_its_labels_and_loses_its_margins(options):
    x, y = pd.Series(list("aaabbc")), pd.Series(list("uvuvvv"))
    joint = Joint(pd.crosstab(x, y, **options))
    assert measures.joint_entropy(joint) == pytest.approx(measures.joint_entropy(x, y))
    assert dict(joint.y) == pytest.approx({"u": 1 / 3, "v": 2 / 3})


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Joint([1, 2]), ValueError, "must be a table"),
        (lambda: Joint([[1, 2], [3]]), ValueError, "of one length"),
        (lambda: Joint([[1, -2]]), ValueError, "negative"),
        (lambda: Joint([[0, 0]]), ValueError, "above zero"),
        (lambda: Joint([[1, math.nan]]), ValueError, "missing"),
        (lambda: measures.mutual_information(TEXTBOOK), TypeError, r"Joint\(table\)"),
        (lambda: measures.mutual_information(Joint(TEXTBOOK), [1]), TypeError, "both variables"),
        (lambda: measures.entropy_rate([[0.5, 0.5]]), ValueError, "1 rows and 2 columns"),
        (lambda: measures.entropy_rate([[0.9, 0.3], [0.1, 0.7]]), ValueError, "transpose"),
        (lambda: measures.entropy_rate([[1, 0], [0.3, 0.6]]), ValueError, "state 1 sums to 0.9"),
    ],
)
def test_wrong_tables_are_refused(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize(
    ("chain", "rate"),
    [
        ([[0.9, 0.1], [0.3, 0.7]], 0.572069),
        ([[0, 1], [1, 0]], 0),
        ([[1]], 0),
        ([[0.5, 0.25, 0.25], [0, 0.5, 0.5], [0, 0.5, 0.5]], 1),
        ([[0.5, 0.5, 1e-30], [0.5, 0.5, 0], [1e-30, 0, 1]], 2 / 3),
        (pd.DataFrame({"y": [0.1, 0.7], "x": [0.9, 0.3]}, index=["x", "y"]), 0.572069),
    ],
)
def test_entropy_rates(chain, rate):
    assert measures.entropy_rate(chain) == pytest.approx(rate, abs=1e-6)


@given(st.integers(1, 6).flatmap(lambda n: arrays(int, (n, n), elements=st.integers(0, 2))))
def test_a_chain_has_a_rate_just_if_it_has_one_stationary_distribution(counts):
    counts = counts + np.diag(counts.sum(axis=1) == 0)
    chain = counts / counts.sum(axis=1, keepdims=True)
    fixed = linalg.null_space(chain.T - np.eye(len(chain)), 1e-9)
    if fixed.shape[1] > 1:
        with pytest.raises(ValueError, match="no single stationary distribution"):
            measures.entropy_rate(chain)
    else:
        rate = fixed[:, 0] @ stats.entropy(chain, base=2, axis=1) / fixed.sum()
        assert measures.entropy_rate(chain) == pytest.approx(rate, abs=1e-9)
