import bz2
import gzip
import json
import lzma

import entcoder
from entcoder.planning.settings import METHODS


def test_every_method_has_its_true_size(cli, english):
    found = json.loads(cli("compare", "--json", input=english).stdout)
    blobs = {method: entcoder.compress(english, method) for method in METHODS}
    blobs |= {f"level {n}": entcoder.compress(english, level=n) for n in range(2, 7)}
    blobs |= {
        "gzip": gzip.compress(english, 6),
        "bzip2": bz2.compress(english),
        "xz": lzma.compress(english),
    }
    assert [row["method"] for row in found["methods"]] == list(blobs)
    for row in found["methods"]:
        assert row["output_bytes"] == len(blobs[row["method"]])
        if row["level"]:
            assert row["output_bytes"] == len(entcoder.compress(english, level=row["level"]))
        assert row["bits_per_symbol"] == 8 * row["output_bytes"] / len(english)
        assert min(row["compress_mb_per_second"], row["decompress_mb_per_second"]) > 0
    assert found["entropy"] == entcoder.analyze(english).entropy


def test_bounds_stand_among_the_methods_and_are_drawn(cli, tmp_path, english):
    done = cli("compare", "-m", "xz", "-m", "huffman", "--plot", "out.svg", input=english * 50)
    names = [line.strip(" -").split()[0] for line in done.stdout.decode().splitlines()[3:8]]
    assert names == ["huffman", "entropy", "given", "given", "xz"]
    assert b"A method passes a" in done.stdout
    assert "given 2 previous: about" in (tmp_path / "out.svg").read_text()


def test_levels_can_be_chosen(cli, english):
    done = cli("compare", "--level", "3", "--level", "8", "--json", input=english)
    rows = json.loads(done.stdout)["methods"]
    assert [(row["method"], row["level"]) for row in rows] == [("level 3", 3), ("auto", 7)]


def test_empty_input_has_sizes_but_no_rates(cli):
    (row,) = json.loads(cli("compare", "-m", "gzip", "--json").stdout)["methods"]
    assert (row["output_bytes"], row["bits_per_symbol"]) == (20, None)
    assert b"gzip  20 bytes" in cli("compare", "-m", "gzip").stdout
