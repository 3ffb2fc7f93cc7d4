"""Weights that no float holds, very long codewords, and arrays that change during a call."""

import tracemalloc
from decimal import Decimal
from fractions import Fraction

import pytest

from entcoder import HuffmanCode, measures

HUGE = 10**400


@pytest.mark.parametrize(
    "weights",
    [
        [2 * HUGE, HUGE, HUGE, 1],
        [2 * HUGE, HUGE, HUGE, 0.5],
        [Fraction(2 * HUGE, 3), Fraction(HUGE, 3), Fraction(HUGE, 3), 1],
        [Decimal(2 * HUGE), HUGE, Fraction(HUGE), 0.5],
        [2 << 20_000, 1 << 20_000, 1 << 20_000, 1],
    ],
    ids=["integers", "with a float", "fractions", "mixed", "too long to print"],
)
def test_weights_past_the_range_of_floats(weights):
    code = HuffmanCode.from_counts(weights)
    assert code.lengths == {0: 1, 1: 2, 2: 3, 3: 3}
    for each in code, HuffmanCode.from_json(code.to_json()):
        assert (each.entropy, each.expected_length) == pytest.approx((1.5, 1.75))
    assert "mean length 1.7500" in str(code.steps())
    assert HuffmanCode.from_counts(weights, max_length=2).expected_length == pytest.approx(2)
    with pytest.raises(ValueError, match="sum to over"):
        HuffmanCode.from_probabilities(weights)


def test_measures_take_such_weights_or_say_why_not():
    assert measures.entropy({"a": HUGE, "b": HUGE, "c": 0.5}) == pytest.approx(1)
    assert measures.gini_coefficient([0, 0, 0, HUGE]) == 0.75
    with pytest.raises(ValueError, match="too large for a float"):
        measures.negative_log_likelihood({"a": HUGE}, "ab")


def test_long_codewords_decode_in_memory_in_proportion_to_the_code():
    code = HuffmanCode.from_counts([2**i for i in range(6000)])
    bits = "1" * 5999 + "0" + "1" * 3000 + "0"
    tracemalloc.start()
    try:
        symbols = code.decode(bits).tolist()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert symbols == [1, 5999, 2999]
    assert peak < 4 * sum(code.lengths.values()) // 8


RACE = """
import contextlib, threading
import numpy as np
from entcoder import HuffmanCode, measures

calm = np.arange(200_000) % 7
wild = np.random.default_rng(1).integers(-2**62, 2**62, len(calm))
ids, reals, done = calm.copy(), calm.astype(float), threading.Event()
code = HuffmanCode.from_samples(calm)

def scribble():
    while not done.is_set():
        for content in wild, calm:
            ids[:] = reals[:] = content

threading.Thread(target=scribble, daemon=True).start()
for _ in range(12):
    assert 0 <= measures.mutual_information(ids, calm) <= np.log2(7) + 1e-9
    assert 0 <= measures.entropy(ids) <= np.log2(len(ids)) + 1e-9
    assert 0 <= measures.mic(reals[:300], calm[:300]).value <= 1
    assert HuffmanCode.from_samples(ids).kraft_sum == 1
    with contextlib.suppress(ValueError):  # for a negative weight, or a symbol with no codeword
        assert HuffmanCode.from_counts(ids).kraft_sum == 1
    with contextlib.suppress(ValueError):
        assert len(code.decode(code.encode(ids))) == len(ids)
done.set()
"""


def test_an_array_that_another_thread_overwrites_harms_nothing(python):
    done = python("-c", RACE)
    assert (done.returncode, done.stderr) == (0, b"")
