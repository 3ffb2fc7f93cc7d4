import pickle
import re
from collections import Counter

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from entcoder.symbols import kind_of, spelled
from entcoder.symbols.blocks import Cutter, tally

ORACLES = {
    "byte": list,
    "char": lambda data: list(data.decode("utf-8", "surrogateescape")),
    "word": lambda data: [
        word.decode("utf-8", "surrogateescape")
        for word in re.findall(rb"[0-9A-Za-z\x80-\xff]{1,255}|[^0-9A-Za-z\x80-\xff]{1,255}", data)
    ],
}
EDGES = b"\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5"
texts = st.lists(
    st.one_of(
        st.text().map(str.encode),
        st.lists(st.sampled_from(EDGES)).map(bytes),
        st.builds(bytes.__mul__, st.sampled_from([b"a", b" ", b"\0"]), st.integers(1, 600)),
    )
).map(b"".join)


def read(kind, data):
    ids, tally = kind.read(memoryview(data))
    symbols = tally.symbols()
    return [symbols[number] for number in ids]


@pytest.mark.parametrize("name", ["char", "word"])
@given(texts, st.integers(256, 400))
def test_symbols_match_python_wherever_blocks_are_cut(name, data, block_size):
    kind = kind_of(name)
    blocks = Cutter(kind, block_size).cut(memoryview(data), last=True)
    assert [symbol for block in blocks for symbol in read(kind, block)] == ORACLES[name](data)


@pytest.mark.parametrize("name", ORACLES)
def test_a_tally_of_several_blocks_is_exact(name, english, korean):
    data = (english + korean) * 100 + np.random.default_rng(0).bytes(300_000)
    data = (data * 2)[:1_200_000]
    seen, size = tally([memoryview(data)], kind_of(name))
    assert size == len(data)
    assert dict(zip(seen.symbols(), seen.counts(), strict=True)) == Counter(ORACLES[name](data))


@pytest.mark.parametrize("dtype", ["int8", "uint16", ">i2", "int32", ">u4", "int64", "uint64"])
def test_integers_are_their_values_and_a_remainder_is_one_symbol(dtype):
    values = np.frombuffer(np.random.default_rng(1).bytes(800) * 2, dtype)
    remainder = b"x" * (values.itemsize - 1)
    expected = values.tolist() + [remainder] * bool(remainder)
    assert read(kind_of(dtype=dtype), values.tobytes() + remainder) == expected


def test_floats_compare_by_their_bits():
    bits = np.array([0, 1 << 31, 0x7FC00000, 0x7FC00001, 0x7FC00001], np.uint32)
    assert kind_of(dtype="float32").count(memoryview(bits.tobytes())).counts().tolist() == [
        1,
        1,
        1,
        2,
    ]


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [
        ("bfloat16", ("bfloat16", 2, "float", False)),
        (ml_dtypes.bfloat16, ("bfloat16", 2, "float", False)),
        (ml_dtypes.float8_e4m3fn, ("float8_e4m3fn", 1, "float", False)),
        (">f8", (">f8", 8, "float", True)),
        (np.complex64, ("complex64", 8, "complex", False)),
        ("M8[s]", ("datetime64[s]", 8, "signed", False)),
        ("U3", ("<U3", 12, "other", False)),
        ([("a", "i1"), ("b", "f4")], ("|V5", 5, "other", False)),
    ],
)
def test_a_dtype_is_described_and_its_name_leads_back_to_it(dtype, expected):
    kind = kind_of(dtype=dtype)
    assert (kind.name, kind.itemsize, kind.number, kind.big_endian) == expected
    assert kind_of(dtype=kind.name) == kind


@pytest.mark.parametrize(
    ("symbols", "dtype", "cause"),
    [
        ("line", None, "byte, char, word"),
        ("word", "int16", "cannot be 'word'"),
        ("byte", "int17", "NumPy type"),
        ("byte", object, "fixed number of bytes"),
        ("byte", "S", "fixed number of bytes"),
    ],
)
def test_a_wrong_kind_is_refused(symbols, dtype, cause):
    with pytest.raises(ValueError, match=cause):
        kind_of(symbols, dtype)


def test_a_tally_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(spelled, "MOST_DISTINCT", 99)
    with pytest.raises(spelled.TooManySymbolsError, match="limit is 99"):
        tally([memoryview(np.arange(100).tobytes())], kind_of(dtype="int64"))


@pytest.mark.parametrize("name", ORACLES)
def test_a_kind_is_itself_after_pickling(name):
    assert pickle.loads(pickle.dumps(kind_of(name))) is kind_of(name)


def test_a_name_means_the_same_whatever_has_been_imported():
    assert kind_of(dtype=ml_dtypes.int4).name == "|V1"
    with pytest.raises(ValueError, match="int4"):
        kind_of(dtype="int4")
