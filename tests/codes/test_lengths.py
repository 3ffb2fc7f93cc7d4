from fractions import Fraction
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from bitarray.util import huffman_code
from hypothesis import given
from hypothesis import strategies as st

from entcoder.codes.codebook import Codebook
from entcoder.codes.lengths import code_lengths

many_counts = st.lists(st.integers(1, 10**12) | st.integers(1, 5), min_size=2, max_size=300)


def kraft_sum(lengths):
    return sum(Fraction(1, 2 ** int(length)) for length in lengths)


@pytest.mark.parametrize(
    ("counts", "limit", "lengths"),
    [
        ([4, 2, 1, 1], None, [1, 2, 3, 3]),
        ([50, 50], None, [1, 1]),
        ([1, 1, 2, 4, 8], 3, [3, 3, 3, 3, 1]),
        ([1, 1, 1], None, [1, 2, 2]),
        ([7], None, [0]),
        ([], None, []),
    ],
)
def test_worked_examples(counts, limit, lengths):
    assert code_lengths(np.array(counts, np.int64), limit).tolist() == lengths


def test_an_impossible_limit_names_the_least():
    with pytest.raises(ValueError, match="3 is the least"):
        code_lengths(np.array([1, 1, 2, 4, 8]), 2)


@given(many_counts)
def test_codes_are_complete_and_as_short_as_bitarrays(counts):
    lengths = code_lengths(np.array(counts))
    theirs = huffman_code(dict(enumerate(counts)))
    assert kraft_sum(lengths) == 1
    assert lengths @ counts == sum(counts[index] * len(word) for index, word in theirs.items())


@given(st.lists(st.integers(0, 12).map(lambda n: 2**n), min_size=2, max_size=8), st.integers(3, 5))
def test_limited_codes_match_an_exhaustive_search(counts, limit):
    lengths = code_lengths(np.array(counts), limit)
    candidates = combinations_with_replacement(range(1, limit + 1), len(counts))
    heaviest_first = sorted(counts, reverse=True)
    best = min(np.dot(each, heaviest_first) for each in candidates if kraft_sum(each) <= 1)
    assert max(lengths) <= limit
    assert (kraft_sum(lengths), lengths @ counts) == (1, best)


@given(many_counts)
def test_canonical_codewords_count_up_and_none_is_a_prefix(counts):
    lengths = code_lengths(np.array(counts))
    book = Codebook.canonical(lengths)
    words = {index: book.codeword(index) for index in np.argsort(lengths, kind="stable")}
    assert [len(words[index]) for index in range(len(counts))] == lengths.tolist()
    assert all(a < b and not b.startswith(a) for a, b in pairwise(words.values()))


@given(many_counts, st.none() | st.integers(9, 12))
def test_counts_past_64_bits_get_the_same_lengths(counts, limit):
    huge = np.array([count << 70 for count in counts], object)
    assert code_lengths(huge, limit).tolist() == code_lengths(np.array(counts), limit).tolist()


@pytest.mark.parametrize("limit", [np.uint8(3), np.int32(3), np.int64(3)])
def test_the_limit_may_be_a_numpy_integer(limit):
    assert code_lengths(np.array([1, 1, 2, 4, 8]) << 58, limit).tolist() == [3, 3, 3, 3, 1]
