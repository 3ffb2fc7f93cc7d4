import errno
import json
import os
import pickle
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

import entcoder
from entcoder import Model, ModelError
from tests import reference

KINDS = [{}, {"symbols": "char"}, {"symbols": "word"}, {"dtype": ">i2"}]


@pytest.fixture(scope="module")
def words(english):
    return Model.train(english, symbols="word")


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_saved_model_codes_unseen_symbols(kind, english, korean, tmp_path):
    model, data = (
        Model.train([english[:2000], english[2000:]], **kind),
        english + korean[:40] + b"\xff",
    )
    model.save(tmp_path / "model")
    blob, report = entcoder.compress_with_report(data, model=model)
    assert report.blocks == {"trained": 1}
    assert entcoder.decompress(blob, model=Model.load(tmp_path / "model")) == data
    assert entcoder.decompress(blob, model=pickle.loads(pickle.dumps(model))) == data
    assert reference.decode(blob, (tmp_path / "model").read_text()) == data


@given(st.binary(max_size=600))
def test_any_bytes_round_trip(words, english, data):
    data = english[:1500] + data
    assert entcoder.decompress(entcoder.compress(data, model=words), model=words) == data


def test_a_small_input_needs_no_table(words, english):
    assert len(entcoder.compress(english[:300], model=words)) < 0.7 * len(
        entcoder.compress(english[:300])
    )


def test_the_cross_entropy_is_the_mean_length_with_escapes():
    model, data = Model.train("aaaaaaaabbbbcc"), b"abbc" * 50 + b"z"
    saved = json.loads(model.to_json())
    assert (saved["alphabet"], saved["lengths"]) == (["a", "b", "c"], [1, 2, 3, 3])
    escaped = 3 + saved["letter_lengths"][ord("z")] + saved["letter_lengths"][256]
    _, report = entcoder.compress_with_report(data, model=model)
    assert report.cross_entropy == pytest.approx((50 * 8 + escaped) / 201)
    assert report.entropy == pytest.approx(entropy(list(Counter(data).values()), base=2))
    parts = report.entropy + report.kl_divergence + report.overhead_bits_per_symbol
    assert parts == pytest.approx(report.bits_per_symbol)


def test_a_block_that_would_grow_is_stored_and_the_parts_still_add_up(english):
    data = np.random.default_rng(0).bytes(5000)
    _, report = entcoder.compress_with_report(data, model=Model.train(english))
    assert (report.blocks, report.cross_entropy) == ({"stored": 1}, 8)
    assert report.entropy + report.kl_divergence == pytest.approx(8)


def test_the_divergence_is_not_negative_when_a_stored_block_helps():
    data = b"a" * 2**20 + np.random.default_rng(0).bytes(2**20)
    _, report = entcoder.compress_with_report(data, model=Model.train(b"aaa"))
    assert report.cross_entropy == 4.5 < report.entropy
    assert report.kl_divergence == pytest.approx(0.5, abs=1e-3)
    assert report.bound + report.kl_divergence == pytest.approx(report.cross_entropy)


def test_a_missing_or_different_model_is_named(words, english):
    blob = entcoder.compress(english, model=words)
    with pytest.raises(ModelError, match=f"{words.id}; give it with --model"):
        entcoder.decompress(blob)
    with pytest.raises(ModelError, match=f"{words.id}, but"):
        entcoder.decompress(blob, model=Model.train(english + b"more", symbols="word"))


@given(st.binary(min_size=1, max_size=60), st.integers(1, 200))
def test_any_payload_stays_within_its_output(words, bits, size):
    out = memoryview(bytearray(b"\xa5" * (size + 32)))
    with suppress(entcoder.DamagedError):
        words.decode(memoryview(bits), out[:size])
    assert out[size:] == b"\xa5" * 32


def test_a_payload_of_the_wrong_size_is_damage(words, english):
    payload = bytes(words.encode(memoryview(english)).payload)[4:]
    for wrong in payload[:-1], payload + b"\0", b"":
        with pytest.raises(entcoder.DamagedError):
            words.decode(memoryview(wrong), memoryview(bytearray(len(english))))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"alphabet": ["a", "c"]}, "does not match its id"),
        ({"alphabet": ["a", "a"]}, "twice"),
        ({"alphabet": ["a", 5]}, "damaged"),
        ({"lengths": [1, 1, 1]}, "complete"),
        ({"lengths": [1, 1]}, "3 code lengths"),
        ({"method": "mix"}, "can be trained for"),
        ({"symbols": "line"}, "damaged"),
    ],
)
def test_a_damaged_model_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        Model.from_json(json.dumps(json.loads(Model.train("ab").to_json()) | change))


def test_a_model_survives_an_editor(words, tmp_path):
    text = json.dumps(json.loads(words.to_json()), indent=1).replace("\n", "\r\n")
    (tmp_path / "model").write_text(text, "utf-8-sig")
    assert Model.load(tmp_path / "model") == words


def test_training_needs_data():
    with pytest.raises(ValueError, match="nothing to train on"):
        Model.train([b"", ""])


def test_a_model_is_replaced_whole_or_not_at_all(words, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "model").touch(0o600)
    words.save(path)
    assert (path.stat().st_mode & 0o777) == 0o600
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="space"):
        Model.train("ab").save(path)
    assert (list(tmp_path.iterdir()), Model.load(path)) == ([path], words)


@pytest.mark.parametrize("kind", ["byte", "char", "word"])
def test_runs_of_short_codewords_give_way_to_escapes_and_long_symbols(kind):
    common = "a é " + "w" * 15 + " " + "x" * 16 + " "
    model = entcoder.Model.train([(common * 50).encode()], symbols=kind)
    data = (common * 9 + "한 new " + "a " * 70).encode() * 5
    blob, report = entcoder.compress_with_report(data, model=model)
    assert report.blocks == {"trained": 1}
    assert entcoder.decompress(blob, model=model) == data
