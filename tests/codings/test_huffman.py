import numpy as np
import pytest
from bitarray.util import huffman_code
from hypothesis import given
from hypothesis import strategies as st

import entcoder
from corpora.sources import SOURCES
from entcoder import native
from tests import reference


def optimal_bits(data):
    counts = {value: int(count) for value, count in enumerate(np.bincount(list(data))) if count}
    return sum(len(word) * counts[value] for value, word in huffman_code(counts).items())


@given(st.integers(1, 3000), st.integers(1, 256), st.floats(0, 3), st.integers(0, 99))
def test_any_shape_of_tree_round_trips_and_follows_the_specification(size, distinct, skew, seed):
    random = np.random.default_rng(seed)
    weights = np.arange(1, distinct + 1) ** -skew
    values = random.permutation(256).astype(np.uint8)[:distinct]
    data = random.choice(values, size, p=weights / weights.sum()).tobytes()
    blob = entcoder.compress(data)
    assert entcoder.decompress(blob) == reference.decode(blob) == data


@pytest.mark.parametrize("highest", [3, 50, 30_000])
def test_the_code_is_optimal_for_every_size_of_alphabet(highest):
    random = np.random.default_rng(highest)
    for distinct in range(2, 257):
        counts, (symbols, lengths) = np.zeros(256, np.int64), np.empty((2, 256), np.uint8)
        present = np.sort(random.permutation(256)[:distinct])
        counts[present] = weights = random.integers(1, highest, distinct)
        assert native.huffman.build_code(counts, symbols, lengths) == distinct
        assert symbols[:distinct].tolist() == present.tolist()
        best = huffman_code(dict(enumerate(weights.tolist())))
        assert weights @ lengths[:distinct] == sum(weights[n] * len(best[n]) for n in best)
        assert (np.diff(lengths[np.argsort(-weights, kind="stable")].astype(int)) >= 0).all()


@pytest.mark.parametrize("width", range(1, 8))
@pytest.mark.parametrize("size", [4095, 4096, 4097])
def test_a_tree_that_is_one_bundle(width, size):
    data = bytes(index % 2**width for index in range(size))
    blob, report = entcoder.compress_with_report(data)
    assert report.payload_bits_per_symbol == width
    assert entcoder.decompress(blob) == reference.decode(blob) == data


def test_the_deepest_tree_that_a_segment_can_have():
    counts = [1, 1]
    while sum(counts) + counts[-1] + counts[-2] <= 2**17:
        counts.append(counts[-1] + counts[-2])
    values = np.repeat(np.arange(len(counts), dtype=np.uint8), counts)
    data = np.random.default_rng(0).permutation(values).tobytes()
    blob, report = entcoder.compress_with_report(data)
    assert report.payload_bits_per_symbol * len(data) == pytest.approx(optimal_bits(data))
    assert entcoder.decompress(blob) == reference.decode(blob) == data


def test_coded_stored_and_lone_segments_share_a_block():
    parts = [SOURCES["uniform"].sample(2**17), bytes(2**17), SOURCES["dyadic"].sample(999)]
    blob, report = entcoder.compress_with_report(b"".join(parts))
    assert report.blocks == {"huffman": 1}
    assert report.payload_bits_per_symbol * report.symbols == 8 * 2**17 + optimal_bits(parts[2])
    assert entcoder.decompress(blob) == reference.decode(blob) == b"".join(parts)


@pytest.mark.parametrize("name", ["dyadic", "skewed", "zipf"])
def test_the_payload_is_within_a_bit_of_the_known_entropy(name):
    _, report = entcoder.compress_with_report(SOURCES[name].sample(1_500_000))
    assert report.entropy == pytest.approx(SOURCES[name].entropy, abs=0.01)
    assert report.bound <= report.entropy
    assert report.bound <= report.payload_bits_per_symbol < report.bound + 1


def test_corpus_sizes_are_close_to_the_optimal_code(corpus_files):
    for name, data, values in corpus_files:
        blob = entcoder.compress(data)
        assert len(blob) <= 1.005 * values["huffman_bits"] / 8 + 160, name
        assert entcoder.decompress(blob) == data, name
