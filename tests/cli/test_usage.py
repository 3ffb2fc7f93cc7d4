import argparse
import os
import pty
from pathlib import Path

import numpy as np
import pytest

from entcoder.cli import COMMANDS
from tests.cli.running import run, start


@pytest.mark.parametrize("command", ["analyze", "codes", "compare"])
def test_no_command_waits_for_a_terminal(command):
    ours, theirs = pty.openpty()
    with start(command, stdin=theirs) as process:
        os.close(theirs)
        try:
            assert b"name a FILE" in process.communicate(timeout=30)[1]
        finally:
            os.close(ours)
    assert process.returncode == 2


def test_help_lists_every_command_without_importing_numpy(python):
    done = python("-X", "importtime", "-m", "entcoder", "--help")
    assert all(f"\n  {name} ".encode() in done.stdout for name in COMMANDS)
    assert (b"click" in done.stderr, b"numpy" in done.stderr) == (True, False)


@pytest.mark.parametrize("options", ["-1", "-3", "-m ans", "-m context"])
def test_plain_text_comes_and_goes_without_importing_numpy(options, python, tmp_path):
    (path := tmp_path / "text").write_bytes(Path(argparse.__file__).read_bytes())
    commands = [f"compress --rm {options} {path}"]
    commands += [f"{name} {path}.entc" for name in ("test", "info", "decompress")]
    for command in commands:
        done = python("-X", "importtime", "-m", "entcoder", *command.split())
        assert (done.returncode, b"click" in done.stderr) == (0, True)
        assert b"numpy" not in done.stderr


def test_a_file_is_appended_to_and_sought_in_without_importing_numpy(python):
    script = (
        "import entcoder, sys\n"
        "for _ in range(2):\n"
        "    with entcoder.open('log.entc', 'ab') as file: file.write(b'line' * 9999)\n"
        "print(entcoder.open('log.entc').seek(0, 2), 'numpy' in sys.modules)"
    )
    assert python("-c", script).stdout.split() == [b"79992", b"False"]


def test_a_misspelt_command_gets_a_suggestion():
    result = run("analyse", "file")
    assert result.exit_code == 2
    assert "no command or file 'analyse'; try analyze" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    ["analyze", "compress -o out -v --dtype float32", "compare -m huffman", "codes --top 3"],
)
def test_reports_fit_a_terminal(cli, tmp_path, arguments):
    np.random.default_rng(0).normal(0, 0.02, 100_000).astype("f4").tofile(tmp_path / "in")
    done = cli(*arguments.split(), "in")
    assert done.returncode == 0
    assert max(map(len, done.stdout.decode().splitlines())) <= 80
