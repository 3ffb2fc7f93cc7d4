import json
import re

import ml_dtypes
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import entcoder
from entcoder.planning.settings import settings_for
from entcoder.streams.oneshot import encode_all
from tests import reference
from tests.cli.running import run

PADDED = np.dtype(
    [("flag", "u1"), (("a title", "x"), ">f8", (2,)), ("in", [("z", "S3")])], align=True
)
DTYPES = [
    *[
        "?",
        "i1",
        "u1",
        "i2",
        ">u2",
        "i4",
        ">i4",
        "u8",
        "i8",
        "f2",
        "f4",
        ">f4",
        "f8",
        "g",
        "c8",
        ">c16",
        "G",
        "M8[ns]",
        "m8[3D]",
        "S5",
        ">U3",
        "V7",
    ],
    PADDED,
    ml_dtypes.bfloat16,
    np.dtype(ml_dtypes.bfloat16).newbyteorder(),
    ml_dtypes.float8_e4m3fn,
    ml_dtypes.float8_e5m2,
    ml_dtypes.int4,
]


def bits(array):
    return array.view(f"V{array.itemsize}").tobytes() if array.itemsize else b""


def round_trip(array, **options):
    blob = entcoder.compress_array(array, **options)
    back = entcoder.decompress_array(blob)
    assert (back.dtype, back.shape, bits(back)) == (array.dtype, array.shape, bits(array))
    assert back.flags.writeable
    return blob, back


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("method", ["auto", "huffman", "ans"])
def test_any_bits_of_any_dtype(dtype, method):
    memory = np.random.default_rng(0).choice(
        bytearray(b"\0\1\x7f\x80\xff"), 600 * np.dtype(dtype).itemsize
    )
    round_trip(memory.view(dtype).reshape(20, 30)[:, ::-1], method=method)


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,), (2, 3, 4, 5)])
def test_any_shape(shape):
    round_trip(np.arange(np.prod(shape)).reshape(shape))


def test_fortran_order_nan_payloads_and_negative_zero():
    odd = np.array([0x7FC00001, 0xFFA12345, 0x80000000] * 400, np.uint32).view(np.float32)
    _, back = round_trip(np.asfortranarray(odd.reshape(30, 40)))
    assert back.flags.f_contiguous


def test_the_content_is_the_memory_of_the_array():
    array = np.arange(3000, dtype=np.int32) ** 2
    blob, _ = round_trip(array)
    assert entcoder.decompress(blob) == reference.decode(blob) == array.tobytes()


def test_what_would_be_lost_is_refused():
    with pytest.raises(TypeError, match="objects"):
        entcoder.compress_array(np.array([{}]))
    with pytest.raises(TypeError, match="mask"):
        entcoder.compress_array(np.ma.masked_equal([1, 2], 2))
    with pytest.raises(TypeError, match="come back"):
        entcoder.compress_array(np.zeros(2, [((("a", "title"), "x"), "i4")]))


@pytest.mark.parametrize(
    ("header", "dtype", "shape"),
    [
        ('[">f4",[2,3],"F"]', ">f4", (2, 3)),
        ('["<M8[ns]",[3],"C"]', "<M8[ns]", (3,)),
        ('["<ml_dtypes.bfloat16",[12],"C"]', ml_dtypes.bfloat16, (12,)),
        (
            '[{"names":["a","b"],"formats":["|u1",["<i4",[2]]],"offsets":[0,4],'
            '"titles":["A",null],"itemsize":12,"aligned":true},[2],"C"]',
            np.dtype([(("A", "a"), "u1"), ("b", "<i4", 2)], align=True),
            (2,),
        ),
    ],
)
def test_headers_as_released_still_open(header, dtype, shape):
    content = bytes(range(24))
    blob = encode_all(memoryview(content), settings_for(), 1, array_header=header.encode())
    array = entcoder.decompress_array(blob)
    assert (array.dtype, array.shape) == (dtype, shape)
    assert array.tobytes(json.loads(header)[2]) == content


def test_only_one_array_is_an_array():
    blob = entcoder.compress_array(np.zeros(100))
    with pytest.raises(entcoder.FormatError, match="not an array"):
        entcoder.decompress_array(entcoder.compress(b"bytes"))
    with pytest.raises(entcoder.FormatError, match="joined"):
        entcoder.decompress_array(blob + blob)
    with pytest.raises(entcoder.SizeLimitError):
        entcoder.decompress_array(blob, max_size=799)


@pytest.mark.parametrize(
    "header",
    [
        '["O",[1],"C"]',
        '["<i8",[2],"C"]',
        '["<i8",[-1,-1],"C"]',
        '["<i8",[1],"X"]',
        '["|u1",["a",9999999999999],"C"]',
        '[5,[1],"C"]',
        '[{},[1],"C"]',
        "[" * 99_999,
        '["|u1",[' + "9," * 524_000 + '9],"C"]',
    ],
    ids=lambda header: header[:20],
)
def test_a_forged_header_is_an_error(header):
    blob = encode_all(memoryview(bytes(8)), settings_for(), 1, array_header=header.encode())
    with pytest.raises(entcoder.DamagedError, match="array header"):
        entcoder.decompress_array(blob)


ZONED = pd.Series(pd.date_range("2020", periods=2, tz="UTC"))


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        (pd.Series([2**53 + 1, None], dtype="Int64"), "Int64 would not come back"),
        (pd.array([1.5, None]), "Float64 would not come back"),
        (pd.Series([1, 2], dtype="category"), "category would not come back"),
        (ZONED, "zone"),
        (pd.DataFrame({"a": [2**53 + 1], "b": [0.5]}), "to_records"),
        (scipy.sparse.eye_array(3), "sparse matrix"),
        ({"a": np.zeros(2)}, "a dict is not an array"),
        ([2**53 + 1, 0.5], "would change as float64"),
        ([1, "a"], "would change"),
        (np.array(["a"], "T"), "strings"),
        (np.zeros(2, np.dtype("f8", metadata={"unit": "m"})), "metadata"),
        (np.zeros(2, [("x", np.dtype("f8", metadata={"unit": "m"}), 2)]), "metadata"),
        (np.zeros(2).astype(np._core._multiarray_umath._get_sfloat_dtype()(2.0)), "neither NumPy"),
    ],
    ids=range(13),
)
def test_each_refusal_names_its_cause(given, reason):
    with pytest.raises(TypeError, match=reason):
        entcoder.compress_array(given)


@pytest.mark.parametrize(
    "given",
    [pd.Series([1, 2]), pd.DataFrame({"a": [1.0], "b": [2.0]}), [[1, np.nan], [2.5, 3]], ["a"], 7],
    ids=range(5),
)
def test_what_converts_exactly_is_accepted(given):
    back = entcoder.decompress_array(entcoder.compress_array(given))
    np.testing.assert_array_equal(back, np.asarray(given), strict=True)


@pytest.mark.parametrize("level", [1, 3, 7, 9])
def test_levels(level):
    array = np.arange(3000) ** 2
    assert len(round_trip(array, level=level)[0]) < array.nbytes / 4
    with pytest.raises(ValueError, match="not both"):
        entcoder.compress_array(array, "ans", level=level)


def test_info_and_the_report_show_the_dtype_the_shape_and_the_chain(tmp_path):
    grid = np.add.outer(*np.random.default_rng(0).integers(0, 999, (2, 90))) / 10
    (tmp_path / "a.entc").write_bytes(entcoder.compress_array(grid))
    (tmp_path / "raw").write_bytes(grid.tobytes())
    text = run("info", str(tmp_path / "a.entc")).stdout
    assert re.search(r"dtype +float64\n +shape +\(90, 90\)\n +chain +64-bit: decimals \(1\)", text)
    assert "differences at 90" in text
    text = run("compress", "-v", "--dtype", "float64", str(tmp_path / "raw")).stdout
    assert re.search(r"decimals +[\d.]+ +saved", text)
    assert "64-bit: decimals (1)" in text
