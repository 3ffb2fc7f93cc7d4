import gzip
from contextlib import suppress

import numpy as np
import pytest
from bitarray.util import huffman_code
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import entcoder
from entcoder.codes.bundles import bundle_widths, classify
from entcoder.codings import alphabet
from entcoder.planning.settings import ORDER_0
from entcoder.symbols import kind_of, spelled
from tests import reference

rng = np.random.default_rng(0)
methods = pytest.mark.parametrize("method", ["huffman", "ans"])


def checked_report(data, method, **kind):
    blob, report = entcoder.compress_with_report(data, method, **kind)
    assert entcoder.decompress(blob) == bytes(data)
    assert report.bound - 1e-9 <= report.payload_bits_per_symbol < report.bits_per_symbol
    return blob, report


@methods
@pytest.mark.parametrize(
    "kind",
    [{"symbols": "char"}, {"symbols": "word"}, {"dtype": "u2"}, {"dtype": ">i4"}, {"dtype": "S7"}],
    ids=str,
)
def test_the_reference_decoder_reads_awkward_text(method, kind, korean):
    text = b"\xef\xbb\xbf" + korean[:1000] + b"a\r\nb\rc\n\xff\xed\xa0\x80\0\0 " + b"x" * 300
    data = text.ljust(28 * 48) * 12 + b"\xe4"
    checked_report(data, method, **kind)
    coded = alphabet.encode(memoryview(data), kind_of(**kind), ORDER_0[method])
    assert coded.coding == 5
    out = bytearray(len(data))
    alphabet.decode(coded.payload, memoryview(out))
    assert out == reference.alphabet.decode(bytes(coded.payload), len(data)) == data


@given(st.lists(st.binary(max_size=30)), st.sampled_from(["char", "word"]))
def test_any_bytes_round_trip(pieces, symbols):
    data = b" ".join(pieces) * 20
    assert entcoder.decompress(entcoder.compress(data, symbols=symbols)) == data


def test_huffman_is_exactly_optimal_and_ans_is_near_the_entropy():
    values = (rng.zipf(1.3, 100_000) % 50_000).astype(np.int32)
    counts = np.unique(values, return_counts=True)[1]
    code = huffman_code(dict(enumerate(counts.tolist())))
    optimum = sum(counts[symbol] * len(word) for symbol, word in code.items()) / len(values)
    _, report = checked_report(values, "huffman", dtype="V4")
    assert report.payload_bits_per_symbol == pytest.approx(optimum, abs=1e-12)
    assert report.bound == pytest.approx(entropy(counts, base=2)) == report.entropy
    _, report = checked_report(values, "ans", dtype="V4")
    assert report.payload_bits_per_symbol < 1.003 * report.entropy


def test_sparse_integers_meet_huffmans_floor_and_ans_goes_below_it():
    values = np.where(rng.random(200_000) < 0.984, 0, rng.choice([-1, 1], 200_000)).astype(np.int16)
    assert 1 < checked_report(values, "huffman", dtype="int16")[1].bits_per_symbol < 1.03
    assert checked_report(values, "ans", dtype="int16")[1].bits_per_symbol < 0.145


@methods
def test_the_bound_is_a_floor_when_the_symbols_drift(method):
    values = np.concatenate([rng.integers(0, 4, 2**17) + 1000 * part for part in range(4)])
    _, report = checked_report(values, method, dtype="V8")
    assert (report.entropy, report.bound) == pytest.approx((4, 2), abs=1e-3)


@methods
def test_bytes_are_coded_where_an_alphabet_would_not_pay(method, english):
    blob, report = checked_report(english, method, dtype="V8")
    assert (blob, report.symbols) == (entcoder.compress(english, method), -(-len(english) // 8))
    assert checked_report(english * 9, method, dtype="S300")[1].blocks == {method: 1}


def test_classes_grow_coarser_until_the_bundles_fit():
    counts = np.repeat(np.unique((2 ** np.arange(0, 13, 1 / 8)).astype(int)), 63)
    classes = classify(counts, whole_bits=False)
    assert len(bundle_widths(classes)) <= 256 < 6 * len(set(counts))
    assert all(
        counts[classes == each].max() < 2 * counts[classes == each].min() for each in classes[::63]
    )


def test_past_the_limit_on_distinct_symbols_only_the_entropy_is_lost(monkeypatch):
    monkeypatch.setattr(spelled, "MOST_DISTINCT", 100)
    _, report = checked_report(np.arange(1_100_000) % 512, "huffman", dtype="V8")
    assert (report.entropy, report.symbols) == (None, 1_100_000)
    assert report.bound == pytest.approx(9, abs=0.01)


@methods
def test_a_damaged_payload_is_refused_or_stays_within_its_output(method, english):
    data = english[:400] * 9
    coded = alphabet.encode(memoryview(data), kind_of("word"), ORDER_0[method])
    payload, out = bytes(coded.payload), memoryview(bytearray(len(data) + 64))
    assert coded.coding == 5
    for place in range(len(payload)):
        for flip in 1, 0x80, 0xFF:
            damaged = payload[:place] + bytes([payload[place] ^ flip]) + payload[place + 1 :]
            with suppress(entcoder.DamagedError):
                alphabet.decode(memoryview(damaged), out[:-64])
        with pytest.raises(entcoder.DamagedError):
            alphabet.decode(memoryview(payload[:place]), out[:-64])
    assert not any(out[-64:])


@pytest.mark.parametrize(
    ("name", "symbols"), [("calgary/book1", "word"), ("modern/xiyouji-zh.txt", "char")]
)
def test_books_beat_gzip(corpus, name, symbols):
    data = (corpus / name).read_bytes()
    assert len(checked_report(data, "huffman", symbols=symbols)[0]) < len(gzip.compress(data, 6))
