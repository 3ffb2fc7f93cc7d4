"""The theorems of the source-coding chapter, on every construction."""

import math
from fractions import Fraction
from itertools import combinations_with_replacement, permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from entcoder import ArithmeticCode, Code, Ensemble, HuffmanCode, compare_codes

CONSTRUCTIONS = "huffman", "fano", "shannon", "elias"
weights = st.integers(1, 5) | st.integers(1, 10**6) | st.integers(0, 90).map(lambda n: 2**n)
sources = st.lists(weights, min_size=2, max_size=30)
small_sources = st.lists(weights, min_size=2, max_size=6)
radixes = st.just(2) | st.integers(2, 10)
word_lists = st.lists(st.text("01", min_size=1, max_size=4), min_size=1, max_size=5)


def entropy(counts, radix):
    return stats.entropy([count / sum(counts) for count in counts], base=radix)


def is_prefix_free(words):
    return not any(one.startswith(other) for one, other in permutations(words, 2))


def kraft_sum(lengths, radix):
    return sum(Fraction(1, radix**length) for length in lengths)


def mean(counts, lengths):
    return Fraction(sum(c * n for c, n in zip(counts, lengths, strict=True)), sum(counts))


@pytest.mark.parametrize("construction", CONSTRUCTIONS)
@given(sources, radixes, st.data())
def test_each_builds_a_prefix_code_within_its_bounds(construction, counts, radix, data):
    code = Code.build(counts, construction, radix=radix)
    words = list(code.codewords.values())
    assert is_prefix_free(words)
    assert set("".join(words)) <= set("0123456789"[:radix])
    assert [words[number] for number in code.dictionary_order] == sorted(words)
    assert code.kraft_sum == kraft_sum(map(len, words), radix) <= 1
    assert code.mean_length == mean(counts, map(len, words))
    excess = code.mean_length - entropy(counts, radix)
    assert excess >= -1e-9
    if construction != "fano" or radix == 2:
        assert excess < (2 if construction == "elias" else 1) + 1e-9
    assert Code.build(counts, radix=radix).mean_length <= code.mean_length
    message = data.draw(st.lists(st.sampled_from(range(len(counts)))))
    assert code.decode(code.encode(message)) == message


@given(small_sources, st.integers(2, 5))
def test_huffman_matches_an_exhaustive_search(counts, radix):
    candidates = combinations_with_replacement(range(1, len(counts)), len(counts))
    ranked = sorted(counts, reverse=True)
    best = min(mean(ranked, each) for each in candidates if kraft_sum(each, radix) <= 1)
    assert Code.build(counts, radix=radix).mean_length == best


@given(sources, radixes)
def test_the_merges_build_a_code_with_the_same_lengths(counts, radix):
    code = Code.build(counts, radix=radix)
    assert code.as_merged().lengths == code.lengths
    assert is_prefix_free(code.as_merged().codewords.values())


@given(sources, radixes)
def test_shannon_and_elias_follow_their_definitions(counts, radix):
    def digits(point, share, extra):
        length = extra + next(n for n in range(999) if share * radix**n >= 1)
        return "".join(str(int(point * radix**n) % radix) for n in range(1, length + 1))

    shares = [Fraction(count, sum(counts)) for count in counts]
    assert list(Code.build(counts, "elias", radix=radix).codewords.values()) == [
        digits(sum(shares[:n]) + share / 2, share, 1) for n, share in enumerate(shares)
    ]
    shares.sort(reverse=True)
    assert list(Code.build(shares, "shannon", radix=radix).codewords.values()) == [
        digits(sum(shares[:n]), share, 0) for n, share in enumerate(shares)
    ]


@given(sources)
def test_fano_follows_its_definition(counts):
    def words(part):
        if len(part) == 1:
            return [""]
        cut = min(range(1, len(part)), key=lambda n: abs(sum(part[:n]) - sum(part[n:])))
        return ["0" + word for word in words(part[:cut])] + ["1" + w for w in words(part[cut:])]

    counts.sort(reverse=True)
    assert list(Code.build(counts, "fano").codewords.values()) == words(counts)


@given(st.lists(weights, min_size=2, max_size=3), st.integers(2, 3))
def test_blocks_close_in_on_the_entropy(counts, radix):
    found = compare_codes(counts, radix=radix, block=4)
    assert found.lower_bound == pytest.approx(entropy(counts, radix))
    for size, construction in product(found.blocks, CONSTRUCTIONS):
        products = list(map(math.prod, product(counts, repeat=size)))
        length = Code.build(products, construction, radix=radix).mean_length / size
        assert found.mean_lengths[construction][size] == length
        assert Code.build(counts, construction, radix=radix, block=size).mean_length == length
        assert -1e-9 <= found.mean_lengths["huffman"][size] - found.lower_bound < 1 / size + 1e-9


def has_two_readings(words, longest):
    readings = [{""}] + [set() for _ in range(longest)]
    for size, word in product(range(1, longest + 1), words):
        texts = {text + word for text in readings[size - len(word)]} if size >= len(word) else set()
        if texts & readings[size]:
            return True
        readings[size] |= texts
    return False


@given(word_lists)
def test_decodability_matches_an_exhaustive_search(words):
    code = Code.from_codewords(words)
    assert code.prefix_free == is_prefix_free(words)
    assert code.uniquely_decodable != has_two_readings(words, 16)
    if code.uniquely_decodable:
        assert code.kraft_sum <= 1  # McMillan's theorem
        message = [*range(len(words)), *range(len(words))][::-1]
        assert code.decode(code.encode(message)) == message
    else:
        digits, one, other = code.ambiguity
        assert one != other
        assert code.encode(one) == code.encode(other) == digits
        with pytest.raises(ValueError, match="more than one reading"):
            code.decode(digits)


@given(st.lists(st.integers(1, 5), min_size=1, max_size=12), st.integers(2, 3))
def test_lengths_have_a_prefix_code_just_if_kraft_allows_it(lengths, radix):
    code = Code.from_lengths(lengths, radix=radix)
    assert code.exists == code.prefix_free == (kraft_sum(lengths, radix) <= 1)
    if code.exists:
        assert list(map(len, code.codewords.values())) == lengths
        assert is_prefix_free(code.codewords.values())
    else:
        with pytest.raises(ValueError, match="Kraft sum is above 1"):
            code.encode([0])


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(0, 99)), max_size=8), radixes)
def test_a_mean_length_is_entropy_divergence_and_unused_space(rows, radix):
    lengths, counts = zip((2, 1), *rows, strict=True)
    code = Code.from_lengths(lengths, counts, radix=radix)
    implied = [radix**-length for length in lengths]
    divergence = stats.entropy(counts, implied, base=radix)
    parts = entropy(counts, radix), divergence, -math.log(sum(implied), radix)
    assert code.length_parts == pytest.approx(parts, abs=1e-9)
    assert sum(parts) == pytest.approx(float(code.mean_length))


@given(small_sources, radixes, st.data())
def test_arithmetic_coding_is_within_two_digits_of_the_ideal(counts, radix, data):
    message = data.draw(st.lists(st.sampled_from(range(len(counts))), max_size=20))
    code, source = ArithmeticCode(counts, radix=radix), Ensemble(counts)
    (low, high), digits = code.interval(message), code.encode(message)
    assert high - low == math.prod(source[symbol] for symbol in message)
    cell = Fraction(1, radix ** len(digits))
    assert low <= int(digits or "0", radix) * cell <= high - cell
    assert cell * radix**2 > high - low
    wider = cell * radix
    assert math.ceil(low / wider) * wider + wider > high  # one digit fewer would not do
    assert code.decode(digits, len(message)) == code.decode(digits + "1", len(message)) == message


@given(st.lists(st.integers(1, 5), min_size=2, max_size=4), st.text("01", max_size=12))
def test_with_no_length_decoding_gives_just_what_the_digits_settle(counts, digits):
    code, start = ArithmeticCode(counts), Fraction(int(digits or "0", 2), 2 ** len(digits))

    def is_settled(message):
        low, high = code.interval(message)
        return low <= start <= high - Fraction(1, 2 ** len(digits))

    message = code.decode(digits)
    assert is_settled(message)
    assert not any(is_settled([*message, symbol]) for symbol in range(len(counts)))


@given(sources)
def test_a_huffman_code_is_a_code(counts):
    fast, plain = HuffmanCode.from_counts(counts), Code.build(counts)
    assert (fast.mean_length, fast.lengths) == (plain.mean_length, plain.lengths)
    assert fast == Code.from_codewords(fast.codewords)
    assert fast.as_merged() == plain.as_merged()
    assert fast.under(counts[::-1]).mean_length == mean(counts[::-1], fast.lengths.values())
