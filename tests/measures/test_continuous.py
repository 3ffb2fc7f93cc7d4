import numpy as np
import pytest

from entcoder import measures

STEPS = np.random.default_rng(0).permutation(100)


@pytest.mark.parametrize(
    "huge",
    [
        STEPS + 2**60,
        STEPS + np.iinfo(np.int64).min,
        STEPS.astype(np.uint64) + np.uint64(2**63 - 50),
        (STEPS + 2**60).astype("datetime64[ns]"),
        [10**30 + step for step in STEPS.tolist()],
    ],
    ids=["int64", "negative", "uint64", "times", "python"],
)
def test_huge_integers_keep_their_differences(huge):
    other = np.sqrt(STEPS)
    assert measures.correlation(huge, other) == pytest.approx(np.corrcoef(STEPS, other)[0, 1])
    assert measures.differential_entropy(huge) == measures.differential_entropy(STEPS / 1)


def test_integers_may_span_their_whole_range():
    assert measures.correlation(np.array([2**63 - 1, 0, -(2**63)]), [1, 2, 3]) == pytest.approx(-1)
