import csv
import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from entcoder.measures import mic


def score(x_bins, y_bins):
    smaller = min(len(set(x_bins)), len(set(y_bins)))
    return mutual_info_score(x_bins, y_bins) / math.log(smaller) if smaller > 1 else 0


def rows_of(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("name", ["cases.json", "published.json"])
def test_agrees_with_reference_values(corpus, name):
    for case in json.loads((corpus / "mic" / name).read_text())["cases"]:
        for estimator in "approx", "e":
            found = mic(case["x"], case["y"], estimator=estimator).value
            assert found == pytest.approx(case[f"mic_{estimator}"], abs=1e-9), case["name"]


def test_agrees_with_the_original_program_on_spellman(corpus):
    series = {row[0]: np.array(row[1:], float) for row in rows_of(corpus / "mic/spellman.csv")}
    original = rows_of(corpus / "mic/spellman-mine-results.csv")[1:]
    assert len(original) == 4381
    for x, y, value, *_ in original:
        assert abs(mic(series[x], series[y]).value - float(value)) < 1e-5, y
    for gene, _, value in rows_of(corpus / "mic/spellman-minepy.csv")[1:]:
        assert abs(mic(series["time"], series[gene], estimator="e").value - float(value)) < 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_agrees_with_trying_every_cut(seed):
    """With 12 points and 8 cells, each equipartition is exact and every cut is a candidate."""
    x, y = np.arange(12), np.random.default_rng(seed).permutation(12)
    best = max(
        score(np.digitize(searched, cuts), fixed * rows // 12)
        for searched, fixed in [(x, y), (y, x)]
        for rows in (2, 3, 4)
        for columns in range(2, 8 // rows + 1)
        for cuts in itertools.combinations(range(1, 12), columns - 1)
    )
    assert mic(x, y, alpha=0.85).value == pytest.approx(best, abs=1e-12)


@given(
    st.integers(2, 600), st.sampled_from([2, 7, 10**6]), st.sampled_from(["approx", "e"]), st.data()
)
def test_the_grid_scores_the_value(points, levels, estimator, data):
    random = np.random.default_rng(data.draw(st.integers(0, 1000)))
    x = random.integers(0, levels, points)
    y = np.round(np.sin(9 * x / levels) + random.normal(0, 0.4, points), 1)
    found = mic(x, y, estimator=estimator)
    assert 0 <= found.value <= 1
    assert math.prod(found.shape) <= max(4, points**0.6)
    rescored = score(np.digitize(x, found.x_cuts), np.digitize(y, found.y_cuts))
    assert found.value == pytest.approx(rescored, abs=1e-9)
    if estimator == "approx":
        assert mic(y, x).value == pytest.approx(found.value, abs=1e-9)


def test_only_order_matters():
    random = np.random.default_rng(0)
    x = random.normal(size=300)
    y = x**2 + random.normal(size=300)
    shuffle = random.permutation(300)
    assert mic(np.exp(x)[shuffle], y[shuffle] ** 3).value == pytest.approx(mic(x, y).value)


def test_a_line_scores_one_on_the_coarsest_grid_and_a_constant_zero():
    line = mic(range(100), range(0, 200, 2))
    assert (float(line), line.x_cuts, line.y_cuts) == (pytest.approx(1), (49.5,), (99,))
    assert mic(range(100), [3] * 100).value == 0


@pytest.mark.parametrize(
    ("x", "y", "options", "cause"),
    [
        ([1, 2, math.nan, 4], [1, 2, 3, 4], {}, "NaN"),
        ([1, 2, 3], [1, 2], {}, "equal length"),
        ([], [], {}, "empty"),
        ([1, 2], [1, 2], {"alpha": 0}, "alpha"),
        ([1, 2], [1, 2], {"c": 0}, "c is 0"),
        ([1, 2], [1, 2], {"estimator": "exact"}, "estimator"),
        (np.zeros(1_000_001), np.zeros(1_000_001), {}, "1,000,000 points"),
        (np.zeros(5000), np.zeros(5000), {"alpha": 1}, "lower alpha"),
        (np.zeros(50_000), np.zeros(50_000), {"c": 1000}, "lower c"),
    ],
)
def test_refusals(x, y, options, cause):
    with pytest.raises(ValueError, match=cause):
        mic(x, y, **options)


def test_huge_integers_keep_their_order():
    steps = np.arange(100)
    assert mic(2**60 + steps, steps).value == pytest.approx(1)
