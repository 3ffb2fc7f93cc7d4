import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

import entcoder
from entcoder.display.report import in_full

rng = np.random.default_rng(0)
SPARSE = (rng.random(200_000) < 0.016).astype(np.int16)
NOISE = rng.bytes(3000)


def explained(report):
    """The report's text, once its terms are seen to add up."""
    text = in_full(report, "in", "out")
    rows = [
        line
        for line in text.partition("\n  in detail:")[0].splitlines()[1:]
        if not line.startswith(("  It could", "   "))
    ]
    *terms, total = (Decimal(re.search(r"[-+]?\d+\.\d{4}", row)[0]) for row in rows)
    assert sum(terms) == total == Decimal(f"{report.bits_per_symbol:.4f}")
    assert max(map(len, text.splitlines())) <= 80
    return text


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (None, {}, "whole number of bits"),
        (None, {"method": "context"}, "conditional entropy"),
        (None, {"symbols": "word"}, "alphabet, tables"),
        (None, {"dtype": "S300"}, "as bytes"),
        (SPARSE, {"dtype": "int16"}, "floor is 1 bit a symbol; -m ans"),
        (SPARSE, {"dtype": "int16", "method": "ans"}, "with ans"),
        (NOISE, {}, "stored, since"),
        (b"x" * 99, {}, "overhead"),
    ],
    ids=range(8),
)
def test_the_terms_add_up_and_name_their_cause(data, options, reason, english):
    _, report = entcoder.compress_with_report(english * 9 if data is None else data, **options)
    assert reason in explained(report)


def test_a_model_splits_the_rate_into_entropy_divergence_and_framing(english):
    model = entcoder.Model.train(english)
    for data, reason in (english[:500], "other frequencies"), (NOISE, "stored"):
        text = explained(entcoder.compress_with_report(data, model=model)[1])
        assert re.findall(r"\n  (\S.+?)  ", text) == [
            "entropy",
            "KL divergence",
            "framing",
            "achieved",
        ]
        assert reason in text


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"bound": None, "entropy": 6.0}, "predicted from those before"),
        ({"bound": None, "entropy": 1.0}, "cost more than it saved"),
        ({"entropy": None}, "too many"),
        ({"entropy": None, "bound": None}, "too many"),
        ({"entropy": 9.0, "blocks": {"numeric": 1}}, "transforms"),
    ],
)
def test_other_bounds_are_explained(change, reason, english):
    assert reason in explained(replace(entcoder.compress_with_report(english)[1], **change))


def test_empty_input_has_only_a_headline():
    assert in_full(entcoder.compress_with_report(b"")[1], "a", "b") == "a -> b: 0 -> 15 bytes"


def test_the_default_report_points_to_auto_only_where_context_would_save(english):
    def hints(data, method="huffman"):
        return "try -3, -m auto" in explained(entcoder.compress_with_report(data, method)[1])

    assert hints(english * 9)
    assert not hints(english * 9, "auto")
    assert not hints(rng.permutation(bytearray(english * 9)))
    assert not hints(NOISE)
    assert hints(rng.normal(0, 0.02, 50_000).astype(np.float32))


def test_auto_says_what_it_chose(english):
    assert "chose 1 sort block" in explained(entcoder.compress_with_report(english, "auto")[1])


def test_context_never_tried_an_alphabet():
    sparse = (np.random.default_rng(0).random(50_000) > 0.98).astype("i2")
    _, report = entcoder.compress_with_report(sparse, "context", dtype="int16")
    assert "alphabet" not in in_full(report, "a", "b")
