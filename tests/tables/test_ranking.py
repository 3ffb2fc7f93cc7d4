import itertools

import numpy as np
import pytest
from sklearn.metrics import adjusted_mutual_info_score, normalized_mutual_info_score

from entcoder.measures import mic
from entcoder.tables.columns import Column
from entcoder.tables.information import shared_information
from entcoder.tables.ranking import dependence, mic_of_noise


def column(type, values):
    return Column(type, type, np.asarray(values, float))


@pytest.mark.parametrize("rows", [30, 300, 2000])
def test_unrelated_columns_score_nothing(rows):
    random = np.random.default_rng(rows)
    columns = [
        column("number", random.normal(size=rows)),
        column("number", random.pareto(1, rows)),
        column("number", range(rows)),
        column("text", range(rows)),
        *(
            column("text", random.integers(0, size, rows))
            for size in (4, rows // 3, rows, 9 * rows)
        ),
        column("number", np.ones(rows)),
    ]
    for x, y in itertools.combinations(columns, 2):
        found = dependence(x, y)
        assert (found.mutual_information, found.nmi, found.mic or 0) == (0, 0, 0)


@pytest.mark.parametrize("rows", [23, 100, 500])
def test_the_ceiling_lies_just_above_the_mic_of_noise(rows):
    random = np.random.default_rng(1)
    highest = max(mic(*random.random((2, rows))).value for _ in range(50))
    assert highest < mic_of_noise(rows) < 1.6 * highest


def test_nmi_is_adjusted_as_in_scikit_learn():
    random = np.random.default_rng(2)
    x = random.integers(0, 40, 800)
    y = np.where(random.random(800) < 0.5, x % 15, random.integers(0, 15, 800))
    pair = column("text", x), column("text", y)
    adjusted = adjusted_mutual_info_score(x, y, average_method="min")
    plain = normalized_mutual_info_score(x, y, average_method="min")
    assert dependence(*pair).nmi == pytest.approx(adjusted, abs=0.005)
    assert dependence(*pair, raw=True).nmi == pytest.approx(plain)
    assert plain > adjusted + 0.05


def test_a_function_of_many_categories_is_found():
    town = np.arange(600) % 200
    found = dependence(column("text", town), column("text", town % 4))
    assert (found.mutual_information, found.nmi) == pytest.approx((2, 1))


def test_missing_rows_are_dropped_pair_by_pair():
    x = np.linspace(-1, 1, 400)
    y = x**2
    y[[0, -1]] = np.nan
    found = dependence(column("number", x), column("number", y))
    assert (found.rows, found.dropped_rows) == (398, 2)
    assert found.mic == mic(x[1:-1], y[1:-1]).value > 0.99
    assert found.correlation == pytest.approx(0, abs=1e-9)


def shared(x, y):
    return shared_information(column("number", x), column("number", y), None, False)


@pytest.mark.parametrize("r", [0.1, 0.8])
def test_gaussian_pairs_are_found_with_their_true_information(r):
    pairs = np.random.default_rng(3).multivariate_normal([0, 0], [[1, r], [r, 1]], (100, 5000))
    bits = [shared(*pair.T).bits for pair in pairs]
    assert min(bits) > 0
    assert np.mean(bits) == pytest.approx(-np.log2(1 - r * r) / 2, rel=0.2)


@pytest.mark.parametrize("dry", [-9, 2.3])
def test_under_one_in_a_hundred_unrelated_pairs_pass(dry):
    random = np.random.default_rng(4)
    x, y = random.normal(size=(2, 500)).clip(dry)
    assert sum(shared(x, random.permutation(y)).bits > 0 for _ in range(600)) < 6


@pytest.mark.parametrize("sign", [1, -1])
def test_a_nearly_constant_column_keeps_its_few_other_values(sign):
    cloud = np.random.default_rng(5).normal(size=2000)
    rain = sign * (cloud - 2.3).clip(0)
    assert shared(rain, 2 * rain).share == pytest.approx(1)
    assert shared(cloud, rain).share > 0.4


def test_a_short_straight_line_is_found():
    assert shared(range(8), range(8)).share == pytest.approx(1)
