import json

import numpy as np
import pytest

import entcoder


def test_json_from_files_and_a_pipe(cli, tmp_path, english):
    (tmp_path / "text").write_bytes(english)
    (tmp_path / "empty").touch()
    done = cli("analyze", "--json", "text", "missing", "empty", "-", input=english)
    text, empty, piped = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert done.stderr == b"entcoder: missing: No such file or directory\n"
    assert piped == (text | {"file": "-"})
    assert text["conditional_entropy"] == entcoder.analyze(english).conditional_entropy
    assert text["commonest"][0] == {"symbol": 32, "count": english.count(b" ")}
    assert empty.keys() == text.keys()
    assert (empty["symbols"], empty["entropy"], empty["conditional_entropy"]) == (0, None, None)


def test_text_shows_no_biased_figure_and_marks_samples(cli):
    noise = np.random.default_rng(0).bytes(9_000_000)
    lines = cli("analyze", input=noise).stdout.decode().splitlines()
    assert lines[4] == "  given 2 previous  8.00    held-out estimate, from a sample"
    assert sum(line.endswith("(estimate)") for line in lines) == 2
    assert "will not compress" in lines[-2]


def test_symbols_stay_text(cli):
    output = cli("analyze", "--symbols", "word", input=b"a\x1b[\xff" * 9).stdout
    assert b"'\\x1b['" in output
    assert b"'\\xffa'" in output
    assert b"\x1b" not in output


def test_float_elements_in_json(cli):
    done = cli("analyze", "--dtype", "float32", "--json", input=np.full(3, np.nan, "<f4").tobytes())
    assert json.loads(done.stdout)["commonest"] == [{"symbol": "00 00 c0 7f", "count": 3}]


@pytest.mark.parametrize(("suffix", "magic"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_plots_take_any_name_and_symbols(cli, tmp_path, korean, suffix, magic):
    name = "$\\nope{$ 한" + "x" * 200
    (tmp_path / name).write_bytes(korean if suffix == "png" else b"a")
    done = cli("analyze", name, "--symbols", "word", "--plot", f"out.{suffix}")
    assert done.returncode == 0
    assert b"Warning" not in done.stderr
    assert (tmp_path / f"out.{suffix}").read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--plot", "out.gif"], b"must end in"),
        (["--plot", "./in.png"], b"overwrite"),
        (["in.png", "--plot", "out.png"], b"one input"),
        (["--dtype", "nope"], b"dtype is 'nope'"),
    ],
)
def test_wrong_usage(cli, tmp_path, arguments, cause):
    (tmp_path / "in.png").write_bytes(b"picture")
    done = cli("analyze", "in.png", *arguments)
    assert (done.returncode, done.stdout) == (2, b"")
    assert cause in done.stderr
    assert (tmp_path / "in.png").read_bytes() == b"picture"
