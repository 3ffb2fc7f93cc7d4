"""Lists as people type them, or paste them from a book."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entcoder import Code, Ensemble

SHARES = [Fraction(1, 2), Fraction(3, 8), Fraction(1, 8)]


@pytest.mark.parametrize(
    "text",
    [
        "4 3 1",
        "4,3,1",
        "4, 3 and 1.",
        "[0.5, 0.375, 0.125]",
        ".5,.375, .125",
        "(1/2, 3/8, 1/8)",
        "p = (1/2, 3/8, 1/8).",
        "P={0.5;0.375;0.125}",
        "P(X) = [1 / 2, 3 / 8, 1 / 8]",
        "½, ⅜, ⅛",
        "1\u20442 3\u20448 1\u20448",
        r"$\left(\frac{1}{2}, \tfrac38,\ \dfrac{1}{8}\right)$",
        r"\{50\%, 37.5\,\%, 12.5\%\}",
        "50 %, 37.5\xa0%, 12.5%",
        "2^-1 3/2^3 2^{−3}",
        "2⁻¹ 3/2³ 2**(-3)",
        "5e-1 3.75E-1 0.125",
        "0·5 0·375 0·125",
        "0,5 0,375 0,125",
        "(0,5; 0,375; 0,125)",
        "\ufeff0.5\r\n0.375\r\n0.125\r\n",
        "probability\n0.5\n0.375\n0.125",
        "0.5, 0.375,\n0.125",
        "\uff14\uff0c\uff13\uff0c\uff11",
        "2 1.5 0.5",
    ],
)
def test_bare_numbers(text):
    assert list(Ensemble(text).items()) == list(enumerate(SHARES))


@pytest.mark.parametrize(
    "text",
    [
        "a=4 b=3 c=1",
        "a=4,b=3,c=1",
        "a = 4; b = 3; c = 1;",
        "a: 50%, b: 37.5%, and c: 12.5%.",
        "a:4\nb:3\nc:1",
        "{'a': 0.5, \"b\": 0.375, 'c': 0.125}",
        "counts = {“a”: 4, \u2018b\u2019: 3, 'c': 1}",
        "P(a) = 1/2, P(b) = 3/8 and P(c) = 1/8",
        "Pr(X = a) = .5, Pr{X=b} = .375, p[c]=.125",
        r"$p(a)=\frac12$, $p(b)=\frac38$, $p(c)=\frac18$",
        "a -> 4, b → 3, c => 1",
        "a=0,5 b=0,375 c=0,125",
        "a 4 b 3 c 1",
        "a 4, b 3, c 1",
        "a (0.5), b (0.375), c (0.125)",
        "[('a', 4), ('b', 3), ('c', 1)]",
        "(a, 4), (b, 3), (c, 1)",
        "a\t4\nb\t3\nc\t1\n",
        "symbol,count\na,4\nb,3\nc,1",
        "Source symbol  Probability p(x)\na  0.5\nb  0.375\nc  0.125",
        "| x | p(x) |\n|---|:---:|\n| a | 1/2 |\n| b | 3/8 |\n| c | 1/8 |",
        "a b c\n4 3 1",
        "\ta\tb\tc\nFrequency\t4\t3\t1",
        "a 4 b 3\nc 1",
        "symbol,count,\na,4,\nb,3,\nc,1,",
        "4 a\n3 b\n1 c",
        "AX = {a, b, c}, PX = {1/2, 3/8, 1/8}.",
        "Symbol a b c\nFrequency (in thousands) 4 3 1",
        "Symbol: a b c\nProbability: .5 .375 .125",
        "x & a & b & c \\\\ \\hline p(x) & 1/2 & 3/8 & 1/8 \\\\",
        "X = (a b c\n0.5 0.375 0.125)",
    ],
)
def test_named_numbers(text):
    assert list(Ensemble(text).items()) == list(zip("abc", SHARES, strict=True))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1=4,2=3,3=1", "123"),
        ("x 1 2 3\np(x) .5 .375 .125", "123"),
        ("i p\n1 .5\n2 .375\n3 .125", "123"),
        ("' '=4 ','=3 \"'\"=1", " ,'"),
        ("(=4 ==3 )=1", "(=)"),
        (".=4 ;=3 :=1", ".;:"),
        ("$=4 %=3 &=1", "$%&"),
        ("x₁=4 s_2=3 한=1", ["x₁", "s_2", "한"]),
        ("the=4 and=3 a.m.=1", ["the", "and", "a.m."]),
        ("00=4 01=3 1=1", ["00", "01", "1"]),
    ],
)
def test_names_may_be_anything(text, names):
    assert list(Ensemble(text).items()) == list(zip(names, SHARES, strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a=0.5 b=0.3 c=0.1", "sum to 0.9, not 1"),
        ("0.333 0.333 0.333", "sum to 0.999, not 1 .*rounded"),
        ("1/3 1/3 1/5", "sum to 13/15, not 1"),
        ("0.5 1", "sum to 1.5"),
        ("50% 30% 10%", "sum to 90%, not 100%"),
        ("50% 30 20", "not 100%"),
        ("1,5 2,5 6", "'1,5' is ambiguous: it could be 1.5 or two numbers"),
        ("a=1,5 b=2,5", "ambiguous"),
        ("a=1,500", "ambiguous"),
        ("45,000 13,000", "could be 45.000, 45000 or two"),
        ("45,000,13,000", "'000' starts with 0"),
        ("45 000 13 000", "'000' starts with 0"),
        ("12\u2009345 6", "one number or two"),
        ("1 .5\n2 .25\n3 .25", "table is ambiguous"),
        ("1 2 3\n.5 .25 .25", "table is ambiguous"),
        ("a 1 0\nb 2 10\nc 2 11", "nor do names and numbers alternate"),
        ("Symbol a b c\nCount 1 2", "cells go together"),
        ("A = {a, b, c} and P = {.5, .5}", "3 symbols, but 2 values"),
        ("a 1\nb 2\nTotal 3", "is 'Total' a symbol"),
        ("a 1\nb n/a\nc 3", "'n/a' is not a number"),
        ("a b c\n1 2", "cells go together"),
        ("a b\nc 1\nd 2 3", "cells go together"),
        ("1/2, 1/4, ..., 1/16", "'...' is not a number"),
        ("1½ 2", "'1½' is not a number"),
        ("a=1 b=−2", "'b' is negative"),
        ("a=1/0", "divides by zero"),
        ("a=1 a=2", "'a' is given twice"),
        ("a=1 2", "every symbol or none"),
        ("5 b=2", "every symbol or none"),
        ("a=1 b=", "cannot read"),
        ("a=x", "'x' is not a number"),
        ("a=nan", "not a number"),
        ("1e999999999 1", "not a number"),
        ("99999^99 1", "over 300 digits"),
        ("0 0", "above 0"),
        ("", "empty"),
    ],
)
def test_what_could_be_misread_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        Ensemble(text)


@given(st.text("ab01259 \n,.;:=/%()[]{}'\"$\\^-e|½²", max_size=14))
def test_any_text_is_a_distribution_or_is_refused(text):
    try:
        source = Ensemble(text)
    except ValueError:
        return
    assert sum(source.values()) == 1


def test_probabilities_are_rescaled_only_on_request():
    with pytest.raises(ValueError, match="normalize=True"):
        Ensemble([0.4, 0.3, 0.1])
    assert list(Ensemble([0.4, 0.3, 0.1], normalize=True).values()) == SHARES


@pytest.mark.parametrize(
    ("weights", "shares"),
    [
        ([0.1, 0.2, 0.7], "1/10 1/5 7/10"),
        ([1 / 3, 1 / 5, 7 / 15], "1/3 1/5 7/15"),
        (np.array([0.1, 0.9], np.float32), "1/10 9/10"),
        (pd.Series({"a": 1, "b": 2}), "1/3 2/3"),
        ({"a": "1/3", "b": Fraction(2, 3)}, "1/3 2/3"),
    ],
)
def test_a_float_stands_for_what_was_typed(weights, shares):
    assert " ".join(map(str, Ensemble(weights).values())) == shares


@pytest.mark.parametrize(
    "text", ["0 01 011", "{0,01,011}", "C = {0, 01, 011}", "['0', '01', '011']", "0\n01\n011"]
)
def test_codewords_keep_their_zeros(text):
    assert Code.from_codewords(text).codewords == {0: "0", 1: "01", 2: "011"}


@pytest.mark.parametrize(
    "text", ["C(a)=0, C(b)=01", "{'a': '0', 'b': '01'}", "a 0\nb 01", "a↦0 b↦01"]
)
def test_codewords_with_names(text):
    assert Code.from_codewords(text).codewords == {"a": "0", "b": "01"}
