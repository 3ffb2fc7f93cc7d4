"""What a new user gets wrong, and what the command then tells them."""

from pathlib import Path

import pytest

import entcoder
from tests.cli.running import put, run

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


def test_a_folder_with_nothing_to_do_is_named():
    Path("logs").mkdir()
    Path("logs/a").write_bytes(b"a")
    result = run("decompress", "-r", "logs")
    assert (result.exit_code, result.stderr) == (0, "entcoder: logs: has no .entc files\n")
    assert not run("decompress", "-qr", "logs").stderr


def test_a_forgotten_d_is_pointed_out():
    put(a_entc=entcoder.compress(b"a"))
    assert "is compressed already" in run("a.entc").stderr


def test_gzips_flags_to_list_and_to_store_no_name():
    put(a=b"abc" * 100)
    assert run("-9n", "a").exit_code == 0
    assert run("-l", "a.entc").stdout == run("info", "a.entc").stdout != ""


def test_a_model_is_known_to_be_needed(english):
    put(a=english)
    run("train", "-m", "lz", "a", "-o", "m")
    result = run("compress", "--model", "m", "a", "m")
    assert result.stderr.startswith("entcoder: m: is the model, so keep it")
    assert "its dictionary, as --model" in run("info", "a.entc").stdout


def test_one_long_sample_may_be_many_lines(english):
    put(a=english * 10)
    assert "add --lines" in run("train", "-m", "lz", "a", "-o", "m").stdout
    assert "add --lines" not in run("train", "-m", "lz", "--lines", "a", "-o", "n").stdout


def test_a_distribution_is_no_file():
    result = run("codes", "a=5 b=2")
    assert (result.exit_code, "--counts" in result.stderr) == (1, True)
