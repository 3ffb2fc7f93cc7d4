import gzip

import fsspec
import pandas as pd
import pytest

import entcoder
from entcoder.integrations.fsspec import register

TABLE = pd.DataFrame({"n": range(2000), "word": ["가", "b,c"] * 1000})


@pytest.fixture(autouse=True)
def registered():
    register()


def test_pandas_by_url(tmp_path):
    url, options = f"local://{tmp_path}/t.csv.entc", {"compression": "entcoder"}
    TABLE.to_csv(url, index=False, storage_options=options)
    written = entcoder.decompress((tmp_path / "t.csv.entc").read_bytes())
    assert written.decode() == TABLE.to_csv(index=False)
    pd.testing.assert_frame_equal(pd.read_csv(url, storage_options=options), TABLE)


@pytest.mark.parametrize("mode", "bt")
def test_pandas_by_file_with_the_suffix_inferred(mode):
    url = "memory://t.csv.entc"
    with fsspec.open(url, "w" + mode, compression="infer", encoding="utf-8") as file:
        TABLE.to_csv(file, index=False)
    assert entcoder.decompress(fsspec.filesystem("memory").cat(url)).startswith(b"n,word")
    with fsspec.open(url, "r" + mode, compression="infer", encoding="utf-8") as file:
        pd.testing.assert_frame_equal(pd.read_csv(file), TABLE)


def test_closing_uploads_with_the_registered_options(tmp_path, english):
    register(method="ans")
    store = fsspec.filesystem("simplecache", target_protocol="file")  # uploads on closing
    file = fsspec.core.OpenFile(store, str(tmp_path / "e"), "wb", "entcoder").open()
    file.write(english)
    file.close()
    assert (tmp_path / "e").read_bytes() == entcoder.compress(english, "ans")


def test_reading_can_seek(english):
    fsspec.filesystem("memory").pipe("e.entc", entcoder.compress(english))
    with fsspec.open("memory://e.entc", compression="infer") as file:
        file.seek(700)
        assert file.read(20) == english[700:720]


def write_and_fail(path, mode, compression):
    with fsspec.open(path, mode, compression=compression) as file:
        file.write(b"abc" * 500_000 if "b" in mode else "abc" * 500_000)
        raise KeyError


@pytest.mark.parametrize("mode", ["wb", "wt"])
def test_an_exception_leaves_the_stream_unfinished(tmp_path, mode):
    register(threads=1)
    with pytest.raises(KeyError):
        write_and_fail(tmp_path / "f", mode, "entcoder")
    with pytest.raises(entcoder.TruncatedError):
        entcoder.decompress((tmp_path / "f").read_bytes())


@pytest.mark.parametrize(
    ("mode", "compression", "decompress"),
    [("ab", "entcoder", entcoder.decompress), ("wb", "gzip", gzip.decompress)],
)
def test_appends_and_other_compressions_are_still_ended(tmp_path, mode, compression, decompress):
    with pytest.raises(KeyError):
        write_and_fail(tmp_path / "f", mode, compression)
    assert decompress((tmp_path / "f").read_bytes()) == b"abc" * 500_000
