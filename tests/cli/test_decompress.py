"""The commands that read .entc files."""

import json
import os
from select import select
from subprocess import PIPE

import pytest

import entcoder
from entcoder.planning.settings import settings_for
from entcoder.streams.oneshot import encode_all
from tests.cli.running import everything, put, run, start
from tests.container.building import TEXT, Stream, noise

pytestmark = pytest.mark.usefixtures("in_scratch_folder")


@pytest.fixture
def stream():
    return Stream(TEXT)


@pytest.fixture
def holed(stream):
    return stream.blob[: stream.position(3) + 40] + stream.blob[stream.position(4) + 9 :]


def test_a_paused_pipe_holds_back_no_finished_stream(english):
    content = english * 10  # too long for a short frame
    with start("-d", "-T2", stdin=PIPE, stdout=PIPE) as process:
        for _ in range(2):
            process.stdin.write(entcoder.compress(content))
            process.stdin.flush()
            assert select([process.stdout], [], [], 30)[0]
            assert process.stdout.read(len(content)) == content
        assert process.communicate() == (b"", b"")
    assert process.returncode == 0


def test_joined_files_give_joined_content(stream):
    put(f_entc=stream.blob * 2)
    os.chmod("f.entc", 0o640)
    result = run("decompress", "--json", "--rm", "f.entc")
    assert (everything(), os.stat("f").st_mode & 0o777) == ({"f": TEXT * 2}, 0o640)
    sizes = {"input_bytes": 2 * len(stream.blob), "output_bytes": 4000}
    assert json.loads(result.stdout) == {"file": "f.entc", "output": "f", **sizes}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda stream: stream.blob[: stream.position(4)], "truncated"),
        (lambda stream: stream.blob + b"junk", "junk follows"),
        (lambda stream: TEXT, "not .entc data"),
        (lambda stream: b"", "empty"),
    ],
)
def test_a_bad_file_never_replaces_a_good_one(stream, spoil, cause):
    put(f=b"good", f_entc=spoil(stream))
    for command in (["decompress", "-f", "--rm"], ["test"], ["info"]):
        result = run(*command, "f.entc")
        assert result.exit_code == 1
        assert result.stderr.startswith(f"entcoder: f.entc: {cause}")
    assert everything() == {"f": b"good", "f.entc": spoil(stream)}


@pytest.mark.parametrize("name", ["plain", ".entc"])
def test_an_output_name_is_never_guessed(stream, name):
    put(**{name: stream.blob})
    assert "-o or -c" in run("decompress", name).stderr
    assert run("decompress", name, "-o", "out").exit_code == 0
    assert everything() == {name: stream.blob, "out": TEXT}


def test_a_file_may_be_named_like_standard_output(stream):
    put(**{"-.entc": stream.blob})
    assert run("-d", "--rm", "--", "-.entc").exit_code == 0
    assert everything() == {"-": TEXT}


def test_test_gives_a_verdict_for_each_input(stream, holed):
    put(bad=holed, good=stream.blob)
    result = run("test", "--json", "bad", "good")
    bad, good = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, bad["ok"], bad.keys()) == (1, False, good.keys())
    assert good == {"file": "good", "ok": True, "content_bytes": 2000, "error": None}
    assert run("-t", "good").stdout == "good: ok, 2,000 bytes\n"


def test_info_decodes_nothing_and_reads_pipes(cli):
    mixed = Stream(TEXT[:400] + bytes(200) + noise(200))
    mixed.blocks[1] = mixed.blocks[1][:-9] + bytes(9)  # only decoding would find this
    blob = mixed.blob + encode_all(memoryview(b"zz"), settings_for(), 1, array_header=b"{}")
    put(f=blob)
    expected = {
        "format_version": 2,
        "compressed_bytes": len(blob),
        "content_bytes": 802,
        "streams": 2,
        "blocks": {"stored": 1, "repeat": 2, "huffman": 2},
        "array_header": True,
    }
    assert json.loads(run("info", "--json", "f").stdout) == {"file": "f", **expected}
    assert json.loads(cli("info", "--json", input=blob).stdout) == {"file": "-", **expected}
    assert "1 stored, 2 repeat, 2 huffman" in run("info", "f").stdout


def test_recover_lists_what_is_lost(cli, holed):
    put(f_entc=holed)
    result = run("recover", "--json", "f.entc")
    assert json.loads(result.stdout)["lost"] == [{"start": 600, "end": 1000, "filled": True}]
    content = TEXT[:600] + bytes(400) + TEXT[1000:]
    assert (result.exit_code, everything()) == (1, {"f.entc": holed, "f": content})
    piped = cli("recover", input=holed)
    assert (piped.returncode, piped.stdout) == (1, content)
    assert b"lost 600 to 1000" in piped.stderr


def test_recover_replaces_a_file_with_less_only_if_it_is_named(stream, holed):
    put(f=b"good", f_entc=holed, whole_entc=stream.blob)
    assert (run("recover", "-f", "f.entc").exit_code, everything()["f"]) == (1, b"good")
    assert (run("recover", "whole.entc").exit_code, everything()["whole"]) == (0, TEXT)


def test_a_model_serves_every_command_and_is_never_removed():
    put(f=TEXT)
    entcoder.Model.train([TEXT]).save("model")
    result = run("compress", "--json", "--rm", "--model", "model", "f", "model")
    assert json.loads(result.stdout.splitlines()[0])["kl_divergence"] >= 0
    assert set(everything()) == {"f.entc", "model", "model.entc"}
    for command in (["test"], ["decompress", "-o", "a"], ["recover", "-o", "b"]):
        assert "model" in run(*command, "f.entc").stderr
        assert run(*command, "--model", "missing", "f.entc").exit_code == 1
        assert run(*command, "--model", "model", "f.entc").exit_code == 0
    assert everything()["a"] == everything()["b"] == TEXT
