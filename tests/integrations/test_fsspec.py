from contextlib import ExitStack

import fsspec
import pandas as pd
import pytest

import entcoder
from entcoder.integrations.fsspec import register
from tests.streams.outcomes import recovered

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
    register(level=3)
    store = fsspec.filesystem("simplecache", target_protocol="file")  # uploads on closing
    file = fsspec.core.OpenFile(store, str(tmp_path / "e"), "wb", "entcoder").open()
    file.write(english)
    file.close()
    assert (tmp_path / "e").read_bytes() == entcoder.compress(english, level=3)


def test_reading_can_seek(english):
    fsspec.filesystem("memory").pipe("e.entc", entcoder.compress(english))
    with fsspec.open("memory://e.entc", compression="infer") as file:
        file.seek(700)
        assert file.read(20) == english[700:720]


LOCAL = fsspec.filesystem("file")
OPENERS = pytest.mark.parametrize("opener", [fsspec.open, LOCAL.open], ids=["open", "fs.open"])


def write_and_raise(opener, path, mode, error, compression="entcoder"):
    with opener(str(path), mode, compression=compression) as file:
        file.write(b"abc" * 500_000 if "b" in mode else "abc" * 500_000)
        file.write(b"!" if "b" in mode else "!")
        raise error


@OPENERS
@pytest.mark.parametrize("mode", ["wb", "wt"])
def test_only_a_failure_leaves_the_stream_unfinished(tmp_path, opener, mode):
    path, content = tmp_path / "f", b"abc" * 500_000 + b"!"
    with pytest.raises(KeyError):
        write_and_raise(opener, path, mode, KeyError)
    with pytest.raises(entcoder.TruncatedError):
        entcoder.decompress(path.read_bytes())
    assert recovered(path.read_bytes()) == content
    with pytest.raises(SystemExit):
        write_and_raise(opener, path, mode, SystemExit(0))
    assert entcoder.decompress(path.read_bytes()) == content


def test_a_table_that_pandas_fails_to_write_is_unfinished(tmp_path):
    class Unprintable:
        def __str__(self):
            raise KeyError

    table, options = pd.DataFrame({"a": [1, Unprintable()]}), {"compression": "entcoder"}
    with pytest.raises(KeyError):
        table.to_csv(f"local://{tmp_path}/f", storage_options=options)
    with pytest.raises(entcoder.TruncatedError):
        entcoder.decompress((tmp_path / "f").read_bytes())


def test_files_are_completed_while_another_error_is_being_handled(tmp_path):
    def report(*_error):
        with fsspec.open(tmp_path / "report", "wb", compression="entcoder") as file:
            file.write(b"failed")
        return True

    with ExitStack() as stack:
        stack.push(report)
        raise KeyError
    log = LOCAL.open(str(tmp_path / "log"), "wb", compression="entcoder")
    try:
        log.write(b"stopped")
        raise KeyError
    except KeyError:
        log.close()
    assert entcoder.decompress((tmp_path / "report").read_bytes()) == b"failed"
    assert entcoder.decompress((tmp_path / "log").read_bytes()) == b"stopped"


@pytest.mark.parametrize("protocol", ["file", "memory"])
def test_appends_are_whole_or_nothing(tmp_path, protocol):
    url, store = f"{protocol}://{tmp_path}/f", fsspec.filesystem(protocol)
    store.pipe(url, entcoder.compress(b"one "))
    with pytest.raises(KeyError):
        write_and_raise(fsspec.open, url, "ab", KeyError)
    with fsspec.open(url, "at", compression="entcoder") as file:
        file.write("two")
    assert entcoder.decompress(store.cat(url)) == b"one two"
    store.pipe(url, store.cat(url)[:-1])
    with pytest.raises(entcoder.DamagedError, match="entcoder recover"):
        write_and_raise(fsspec.open, url, "ab", KeyError)


@OPENERS
def test_text_has_one_byte_order_mark(tmp_path, opener):
    for mode in "wt", "at":
        with opener(str(tmp_path / "f"), mode, compression="entcoder", encoding="utf-16") as file:
            file.write("가")
    assert entcoder.decompress((tmp_path / "f").read_bytes()) == "가가".encode("utf-16")


def test_wrong_options_are_refused_at_once():
    with pytest.raises(ValueError, match="method"):
        register(method="zip")
