import array
import json
import math
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from bitarray import bitarray
from bitarray.util import huffman_code
from hypothesis import given
from hypothesis import strategies as st

from entcoder import EntcoderError, HuffmanCode

INTEGER_TYPES = ["i1", "u1", "i2", "u2", ">i2", "i4", "u4", "i8", ">i8", "u8"]
rng = np.random.default_rng(0)


def fibonacci(count):
    numbers = [1, 1]
    while len(numbers) < count:
        numbers.append(numbers[-1] + numbers[-2])
    return numbers


def agrees_with_bitarray(code, symbols):
    plain, expected = (
        np.asarray(symbols).tolist() if hasattr(symbols, "dtype") else symbols,
        bitarray(),
    )
    expected.encode(code.codewords, plain)
    return code.encode(symbols) == expected and list(code.decode(expected)) == list(plain)


def test_dyadic_probabilities_reach_the_entropy():
    code = HuffmanCode.from_probabilities({"a": 1 / 2, "b": 1 / 4, "c": 1 / 8, "d": 1 / 8})
    assert [word.to01() for word in code.codewords.values()] == ["0", "10", "110", "111"]
    assert (code.expected_length, code.entropy, code.efficiency, code.kraft_sum) == (
        1.75,
        1.75,
        1,
        1,
    )


def test_there_is_no_hidden_end_symbol():
    assert HuffmanCode.from_counts({"a": 50, "b": 50}).lengths == {"a": 1, "b": 1}


def test_a_length_limit_is_met_or_the_least_is_named():
    assert list(HuffmanCode.from_counts([1, 1, 2, 4, 8], 3).lengths.values()) == [3, 3, 3, 3, 1]
    with pytest.raises(ValueError, match="3 is the least"):
        HuffmanCode.from_counts([1, 1, 2, 4, 8], max_length=2)
    with pytest.raises(ValueError, match="1 is the least"):
        HuffmanCode.from_samples("xxx", max_length=0)


@pytest.mark.parametrize("count", [40, 57, 58, 70, 113, 114, 200])
def test_fibonacci_counts_make_long_codewords(count):
    code = HuffmanCode.from_counts(fibonacci(count))
    assert max(code.lengths.values()) == count - 1
    assert agrees_with_bitarray(code, rng.integers(0, count, 1000))


def test_probabilities_of_any_range_get_their_ideal_lengths():
    code = HuffmanCode.from_probabilities([0.5**n for n in [*range(1, 1070), 1069]])
    assert list(code.lengths.values()) == [*range(1, 1070), 1069]
    assert code.entropy == pytest.approx(2) == code.expected_length


@pytest.mark.parametrize(("text", "bits"), [("", 0), ("xxx", 3), ("ab", 2), (b"", 0), ([], 0)])
def test_tiny_inputs_round_trip_without_padding(text, bits):
    code = HuffmanCode.from_json(HuffmanCode.from_samples(text).to_json())
    assert len(code.encode(text)) == bits
    assert code.decode(code.encode(text)) == text
    assert repr(code).startswith("HuffmanCode of")


@given(st.lists(st.integers(1, 10**9) | st.integers(1, 4), min_size=2, max_size=200))
def test_the_code_is_optimal_and_within_a_bit_of_the_entropy(counts):
    code, peer = HuffmanCode.from_counts(counts), huffman_code(dict(enumerate(counts)))
    assert np.dot(counts, list(code.lengths.values())) == sum(
        counts[symbol] * len(word) for symbol, word in peer.items()
    )
    assert code.entropy - 1e-9 <= code.expected_length < code.entropy + 1
    assert code.kraft_sum == 1


@pytest.mark.parametrize("dtype", INTEGER_TYPES)
@pytest.mark.parametrize("spread", ["dense", "sparse"])
def test_integers_of_any_dtype_are_coded_as_they_are(dtype, spread):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    alphabet = np.array([low, high, 0, 1, 100] if spread == "sparse" else [high, high - 9], dtype)
    values = rng.choice(alphabet, 2000)
    code = HuffmanCode.from_samples(values)
    assert agrees_with_bitarray(code, values)
    assert code.encode(values[::-1]) == code.encode(values.tolist()[::-1])
    assert code.decode(code.encode(values)).dtype == values.dtype.newbyteorder("=")


@pytest.mark.parametrize(
    "samples",
    [
        [100, 100, 300, 200],
        np.arange(512),
        array.array("h", [-1, 5, 5]),
        pd.Series([7, 8, 7], index=[5, 6, 7]),
        pd.Series(["to", "be", "to"]),
        np.array(["to", "be", "to"]),
        "naïve café " * 50,
        "한국어 中文 " * 50,
        "😀\ud83d\ude00\0" * 50,
        bytes(range(256)) * 3 + b"a" * 900,
        [None, (1, "a"), 2.5, b"x", "word", 10**30, None],
    ],
    ids=lambda samples: type(samples).__name__,
)
def test_any_symbols_agree_with_bitarray(samples):
    assert agrees_with_bitarray(HuffmanCode.from_samples(samples), samples)


@pytest.mark.parametrize("exponent", [1.05, 1.3, 2.5])
def test_bitarrays_own_codes_are_read_and_written(exponent):
    values = (rng.zipf(exponent, 100_000) % 2**31).astype(np.int32)
    for code in (
        HuffmanCode.from_codewords(huffman_code(Counter(values.tolist()))),
        HuffmanCode.from_samples(values),
    ):
        assert agrees_with_bitarray(code, values)


def test_a_million_symbols():
    code = HuffmanCode.from_counts(rng.integers(1, 1000, 1_000_000))
    values = rng.integers(0, 1_000_000, 300_000)
    assert np.array_equal(code.decode(code.encode(values)), values)
    assert "999,992 more" in repr(code)


def test_input_unlike_the_counts_outgrows_the_first_guess_at_its_size():
    code = HuffmanCode.from_counts({"a": 100, **dict.fromkeys(map(chr, range(999, 1999)), 0.1)})
    assert code.decode(code.encode("a" * 50_000)) == "a" * 50_000


@st.composite
def prefix_codes(draw):
    """Complete or not, and with codewords of any length."""
    words = draw(st.lists(st.text("01", min_size=1, max_size=18), min_size=1, max_size=40))
    stem = draw(st.sampled_from(["", "01" * 25, "1" * 111]))
    words = {stem * (index % 2) + word for index, word in enumerate(words)}
    return sorted(w for w in words if not any(v != w and v.startswith(w) for v in words))


@given(prefix_codes(), st.randoms(), st.text("01", max_size=200))
def test_any_bits_decode_or_fail_where_a_plain_reader_does(words, random, tail):
    code = HuffmanCode.from_codewords(dict(enumerate(words)))
    symbols = random.choices(range(len(words)), k=80)
    assert agrees_with_bitarray(code, symbols)
    text, position, expected = code.encode(symbols).to01() + tail, 0, []
    while found := [n for n, word in enumerate(words) if text.startswith(word, position)]:
        position, expected = position + len(words[found[0]]), expected + found
    if position == len(text):
        assert code.decode(bitarray(text, endian="little")).tolist() == expected
    else:
        with pytest.raises(EntcoderError, match=f"position {position}$") as caught:
            code.decode(text)
        unfinished = any(word.startswith(text[position:]) for word in words)
        assert isinstance(caught.value, EOFError) == unfinished


def test_an_incomplete_code_names_the_bits_that_it_lacks():
    code = HuffmanCode.from_codewords({1: "0", 2: "100", 3: "101"})
    assert (code.kraft_sum, code.entropy, list(code.decode("0101"))) == (0.75, None, [1, 3])
    with pytest.raises(ValueError, match="bits 11, at position 4"):
        code.decode(bitarray("0100110"))


@pytest.mark.parametrize(
    ("known", "symbols", "name"),
    [
        ("ab", "abz", "'z'"),
        ("ab", "a€", "'€'"),
        ("a€", "€a😀", "'😀'"),
        (b"ab", b"ac", "99"),
        (["to", "be"], iter(["to", "or"]), "'or'"),
        ([(1, 2)], [(1, 3)], r"\(1, 3\)"),
        ([5, 6], np.array([5, -(2**63)]), str(-(2**63))),
        ([5, 2**40], np.array([5, 0], np.int32), "0"),
        ([-1, 5], np.array([2**64 - 1], np.uint64), str(2**64 - 1)),
        ([2**64 - 1], np.array([-1], np.int8), "-1"),
        ([1, 2], np.array([1.5]), "1.5"),
        ("", "a", "'a'"),
    ],
)
def test_a_symbol_that_the_code_lacks_is_named(known, symbols, name):
    with pytest.raises(ValueError, match=f"symbol {name}$"):
        HuffmanCode.from_samples(known).encode(symbols)


@pytest.mark.parametrize(
    ("build", "argument", "error", "cause"),
    [
        ("codewords", {"a": "1", "b": "10"}, ValueError, "'b', 10, starts with that of 'a'"),
        ("codewords", {"a": "1", "b": "1"}, ValueError, "no prefix code"),
        ("codewords", {"a": ""}, ValueError, "0s and 1s"),
        ("codewords", {"a": "0_1"}, ValueError, "0s and 1s"),
        ("codewords", {"a": 10}, TypeError, "str or a bitarray"),
        ("counts", {"a": -1}, ValueError, "not negative"),
        ("counts", [1, math.nan], ValueError, "finite"),
        ("counts", [1.0, math.inf], ValueError, "finite"),
        ("counts", ["1"], TypeError, "real number"),
        ("counts", "abc", TypeError, "from_samples"),
        ("counts", np.ones((2, 2)), ValueError, "dimensions"),
        ("probabilities", [0.5, 0.2], ValueError, "sum to 0.7"),
        ("samples", np.array([1, math.nan]), ValueError, "compress_array"),
    ],
)
def test_wrong_arguments_are_refused(build, argument, error, cause):
    with pytest.raises(error, match=cause):
        getattr(HuffmanCode, f"from_{build}")(argument)


@pytest.mark.parametrize(
    "weights",
    [
        {0: 4, 1: 0, 2: 1, 3: 2},
        np.array([4, 0, 1, 2], np.uint8),
        np.array([4 << 61, 0, 1 << 61, 2 << 61], np.uint64),
        [1.6e308, 0, 0.4e308, 0.8e308],
        [Fraction(4, 7), 0, Fraction(1, 7), Fraction(2, 7)],
        pd.Series([0, 0, 0, 0, 2, 3, 3]).value_counts(),
    ],
)
def test_weights_of_any_scale_and_type(weights):
    code = HuffmanCode.from_counts(weights)
    assert code.lengths == {0: 1, 2: 2, 3: 2}
    assert code.expected_length == pytest.approx(10 / 7)


def test_json_keeps_the_symbols_types():
    symbols = [
        1,
        "1",
        b"1",
        (1, (b"", None)),
        2.0,
        False,
        -math.inf,
        1j,
        frozenset([3]),
        "\ud83d\ude00",
    ]
    code = HuffmanCode.from_samples(symbols)
    for copy in HuffmanCode.from_json(code.to_json()), pickle.loads(pickle.dumps(code)):
        assert (copy, copy.entropy) == (code, code.entropy)
        assert repr(copy.decode(code.encode(symbols))) == repr(symbols)
    with pytest.raises(TypeError, match="cannot be saved"):
        HuffmanCode.from_samples([range(3)]).to_json()


def test_a_saved_code_works_in_a_new_process(python):
    code = HuffmanCode.from_samples(b"abracadabra")
    script = (
        "import sys, entcoder; print(entcoder.HuffmanCode.from_json(input()).decode(sys.argv[1]))"
    )
    done = python("-c", script, code.encode(b"cab").to01(), input=code.to_json().encode())
    assert done.stdout.strip() == b"b'cab'"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"format": "other"}, "not an entcoder code"),
        ({"codewords": ["0", "01"]}, "no prefix code"),
        ({"codewords": ["0"]}, "damaged"),
        ({"symbols": ["a", "a"]}, "twice"),
        ({"symbols": ["a", {"pickle": ""}]}, "unknown type"),
        ({"sequence": "object"}, "damaged"),
        ({"weights": [1]}, "one positive weight"),
    ],
)
def test_damaged_json_is_refused(change, cause):
    fields = json.loads(HuffmanCode.from_samples("ab").to_json())
    with pytest.raises(ValueError, match=cause):
        HuffmanCode.from_json(json.dumps(fields | change))


def test_the_tables_show_symbols_as_text():
    code = HuffmanCode.from_counts({"<b>": 2, "\x1b[2J": 1, " ": 1})
    assert repr(code).splitlines()[2:4] == [
        "0              1     0.500000  '<b>'",
        "10             2     0.250000  '\\x1b[2J'",
    ]
    assert "&lt;b&gt;" in code._repr_html_()
    assert "<b>" not in code._repr_html_()


def test_tokens_of_one_character_come_back_as_tokens():
    tokens = ["x", "=", "x", "+", "1"]
    code = HuffmanCode.from_samples(tokens)
    assert code.decode(code.encode(tokens)) == tokens


def test_codewords_need_their_symbols():
    with pytest.raises(TypeError, match="mapping"):
        HuffmanCode.from_codewords(["0", "1"])


def test_a_weight_too_small_for_a_float_is_saved_and_loaded():
    code = HuffmanCode.from_counts([Fraction(1, 2), Fraction(1, 4), Fraction(1, 2**2000)])
    loaded = HuffmanCode.from_json(code.to_json())
    assert (loaded, loaded.entropy) == (code, pytest.approx(code.entropy))


def test_a_saved_sequence_type_that_numpy_cannot_parse_is_damage():
    text = HuffmanCode.from_samples([1, 2]).to_json().replace("uint8", "i4,(")
    with pytest.raises(ValueError, match="damaged"):
        HuffmanCode.from_json(text)


def test_a_table_is_not_read_as_the_names_of_its_columns():
    with pytest.raises(TypeError, match="one column"):
        HuffmanCode.from_samples(pd.DataFrame({"token": ["x", "y", "x"]}))
