import json
import os
import pty
import stat
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import entcoder
from tests.cli.running import everything, put, run, start
from tests.container.building import TEXT

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture(scope="module")
def packed():
    return entcoder.compress(TEXT)


def test_the_source_is_kept_and_lends_its_mode_and_times(packed):
    put(f=TEXT)
    os.chmod("f", 0o751)
    os.utime("f", ns=(10**18, 10**18 + 123_456_789))
    if os.geteuid() == 0:
        os.chown("f", 4242, 4343)
    result = run("compress", "f")
    assert (result.exit_code, everything()) == (0, {"f": TEXT, "f.entc": packed})
    assert "entropy" in result.stdout
    for field in ("st_mode", "st_mtime_ns", "st_uid", "st_gid"):
        assert getattr(os.stat("f.entc"), field) == getattr(os.stat("f"), field)


def test_json_has_the_same_keys_for_every_input(packed):
    put(f=TEXT, empty=b"")
    full, empty = map(json.loads, run("compress", "--json", "f", "empty").stdout.splitlines())
    assert full.keys() == empty.keys()
    assert "cross_entropy" not in full
    assert (full["bits_per_symbol"], empty["bits_per_symbol"]) == (8 * len(packed) / 2000, None)


@pytest.mark.parametrize(
    ("flags", "method"),
    [
        ([], "huffman"),
        (["-m", "ans"], "ans"),
        (["-5"], "quick"),
        (["-7"], "auto"),
        (["-mlz"], "lz"),
        (["--best"], "mix"),
        (["-9", "--fast"], "huffman"),
        (["-1", "--method=ans"], "ans"),
    ],
)
def test_levels_name_methods_and_the_last_wins(flags, method):
    put(f=b"")
    assert json.loads(run("compress", "--json", *flags, "f").stdout)["method"] == method


@pytest.mark.parametrize(
    "arguments",
    [
        "compress a b -o out",
        "compress a -c -o out",
        "compress a --output=",
        "compress a -m zip",
        "compress a --dtype nonsense",
        "compress a -T -1",
        "compres a",
        "-v compress a",
    ],
)
def test_wrong_usage_does_nothing(arguments):
    put(a=TEXT, b=TEXT)
    assert (run(*arguments.split()).exit_code, everything()) == (2, {"a": TEXT, "b": TEXT})


def test_work_goes_on_past_failures(packed):
    put(a=TEXT, a_entc=b"older", b=TEXT)
    os.mkdir("folder")
    result = run("compress", "missing", "a", "folder", "b")
    assert result.exit_code == 1
    assert result.stderr.splitlines() == [
        "entcoder: missing: No such file or directory",
        "entcoder: a.entc: already exists; use -f to replace it",
        "entcoder: folder: is a folder; use -r to take the files in it",
    ]
    assert len(result.stdout.splitlines()) == 1
    assert everything() == {"a": TEXT, "a.entc": b"older", "b": TEXT, "b.entc": packed}
    assert (run("compress", "-qf", "a").output, everything()["a.entc"]) == ("", packed)


@pytest.mark.parametrize("force", [[], ["-f"]])
@pytest.mark.parametrize("target", ["f", "./f", "hard", "soft"])
def test_an_input_is_never_the_output(target, force):
    put(f=TEXT)
    os.link("f", "hard")
    os.symlink("f", "soft")
    result = run("compress", "--rm", "f", "-o", target, *force)
    assert (result.exit_code, everything()) == (1, dict.fromkeys(["f", "hard", "soft"], TEXT))
    assert "also an input" in result.stderr


def test_one_inputs_output_is_never_another_input():
    put(f=TEXT, f_entc=b"precious")
    assert run("compress", "-f", "f", "f.entc").exit_code == 1
    assert everything()["f.entc"] == b"precious"


def test_standard_streams_that_are_an_input(cli):
    put(f=TEXT, g=TEXT)
    with open("g", "ab") as appended:
        assert (
            cli("compress", "-c", "f", "g", capture_output=False, stdout=appended).returncode == 1
        )
    with open("f", "rb") as redirected:
        assert cli("compress", "-fo", "f", input=None, stdin=redirected).returncode == 1
    assert everything() == {"f": TEXT, "g": TEXT}


def test_recursion_takes_only_plain_files_and_comes_back():
    os.makedirs("top/sub")
    temporary = "top/.entcoder-0123456789abcdef.tmp"
    for name in ("top/a", "top/sub/b", temporary, "outside"):
        Path(name).write_bytes(TEXT)
    os.symlink("../outside", "top/link")
    os.symlink("..", "top/sub/loop")
    os.mkfifo("top/fifo")
    before = everything()
    for _ in range(2):
        assert run("compress", "-r", "--rm", "top").exit_code == 0
        assert set(everything()) == {
            "top/a.entc",
            "top/sub/b.entc",
            temporary,
            "top/link",
            "outside",
        }
    assert run("decompress", "-r", "--rm", "top").exit_code == 0
    assert everything() == before


@pytest.mark.parametrize("name", ["a b", "-dash", "\x1b[2J\n", os.fsdecode(b"\xff\xfe"), "등대"])
def test_odd_names(name):
    Path(name).write_bytes(TEXT)
    output = run("compress", "--rm", "--", name).output
    output += (
        run("decompress", "--rm", "--", name + ".entc").output + run("test", "--", name).output
    )
    assert everything() == {name: TEXT}
    assert output.replace("\n", "").isprintable()


def test_rm_spares_links_and_sources_whose_output_is_no_file(cli, packed):
    put(f=TEXT)
    os.symlink("f", "link")
    assert "is kept" in run("compress", "--rm", "link").stderr
    assert "is kept" in run("compress", "--rm", "f", "-o", os.devnull).stderr
    assert cli("compress", "--rm", "-c", "f").stdout == packed
    assert run("compress", "--rm", "-k", "f").exit_code == 0
    assert everything() == {"f": TEXT, "link": TEXT, "link.entc": packed, "f.entc": packed}


def test_fifos_are_read_and_written_in_place(packed):
    os.mkfifo("in", 0o600)
    os.mkfifo("out", 0o640)
    received, before = [], os.stat("out")
    ends = [
        threading.Thread(target=Path("in").write_bytes, args=(TEXT,), daemon=True),
        threading.Thread(target=lambda: received.append(Path("out").read_bytes()), daemon=True),
    ]
    for end in ends:
        end.start()
    assert run("compress", "--rm", "-f", "in", "-o", "out").exit_code == 0
    for end in ends:
        end.join()
    assert received == [packed]
    assert (os.stat("out").st_ino, os.stat("out").st_mode) == (before.st_ino, before.st_mode)
    assert stat.S_ISFIFO(os.stat("in").st_mode)


def test_pipes_carry_only_data(cli, packed):
    for arguments in (["-1"], ["compress", "-"], ["compress", "-o", "/dev/stdout"]):
        result = cli(*arguments, input=TEXT)
        assert (result.returncode, result.stdout, result.stderr) == (0, packed, b"")
    result = cli("-1", "--json", input=TEXT)
    assert (result.stdout, json.loads(result.stderr)["symbols"]) == (packed, len(TEXT))
    assert cli("-9", "-d", input=packed * 2).stdout == TEXT * 2


def test_a_pause_in_a_non_blocking_pipe_is_not_its_end(packed):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    os.write(writing, TEXT[:900])
    process = start("compress", "-o", "out", stdin=reading, stdout=subprocess.DEVNULL)
    while not os.listdir() and process.poll() is None:
        time.sleep(0.01)
    time.sleep(0.1)
    os.write(writing, TEXT[900:])
    os.close(writing)
    os.close(reading)
    assert (process.communicate()[1], everything()) == (b"", {"out": packed})


def test_compressed_data_keeps_away_from_terminals(cli):
    put(f=TEXT)
    ours, theirs = pty.openpty()
    with open(ours, "rb"), open(theirs, "wb") as terminal:
        options = {"capture_output": False, "stderr": subprocess.PIPE}
        written = cli("compress", "-cf", "f", stdout=terminal, **options)
        read = cli("-d", "-", input=None, stdin=terminal)
        idle = cli(input=None, stdin=terminal)
    assert (written.returncode, read.returncode, idle.returncode) == (1, 1, 2)
    assert b"terminal" in written.stderr
    assert b"terminal" in read.stderr
    assert b"Commands:" in idle.stderr


def test_a_bar_is_drawn_when_work_is_long(packed):
    ours, theirs = pty.openpty()
    process = start("-o", "out", stdin=subprocess.PIPE, stderr=theirs, stdout=subprocess.DEVNULL)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        shown = b""
        while b"(stdin)" not in shown:
            shown += terminal.read(999)
        process.communicate(TEXT)
    assert everything() == {"out": packed}


def test_tar(monkeypatch):
    put(f=TEXT)
    monkeypatch.setenv("PYTHONPATH", str(Path(entcoder.__file__).parents[1]))
    tar = ["tar", "-I", f"{sys.executable} -m entcoder -T2", "-f", "f.tar.entc"]
    subprocess.run([*tar, "-c", "--remove-files", "f"], check=True)
    subprocess.run([*tar, "-x"], check=True)
    assert everything()["f"] == TEXT
    assert TEXT in entcoder.decompress(everything()["f.tar.entc"])


def test_completion(cli):
    words = {"COMP_WORDS": "entcoder compress --method hu", "COMP_CWORD": "3"}
    assert cli(env={"_ENTCODER_COMPLETE": "bash_complete", **words}).stdout == b"plain,huffman\n"


def test_nothing_heavy_is_imported(python):
    put(f=TEXT)
    imports = python("-X", "importtime", "-m", "entcoder", "compress", "f").stderr.decode().split()
    assert "xxhash" in imports
    assert not {"rich", "numba", "bitarray", "concurrent.futures"} & set(imports)
    assert "entcoder.streams.decoder" not in imports


def test_help_cuts_no_summary_short(cli):
    assert b"..." not in cli("--help").stdout.split(b"Commands:")[1]


def test_several_inputs_end_with_their_total_and_a_hint():
    for name in "ab":
        Path(name).write_bytes(b"GET /index.html 200\n" * 500)
    *_, total, hint = run("compress", "a", "b").stdout.splitlines()
    assert total.startswith(f"2 files: 20,000 -> {2 * os.path.getsize('a.entc'):,} bytes")
    assert "-m auto" in hint
    assert len(run("compress", "-f", "--json", "a", "b").stdout.splitlines()) == 2
