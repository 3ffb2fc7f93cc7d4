"""Against a real cluster: two worker processes on loopback."""

import json
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster
from safetensors.numpy import save

import entcoder
from entcoder.container.blocks import summarize
from entcoder.container.reader import records_in
from entcoder.container.writer import Framer
from entcoder.disk.publishing import is_temporary
from entcoder.integrations import dask
from entcoder.integrations.dask import cluster
from tests.cli.running import everything, put, run
from tests.models.pairs import as_base, normal, nudged

MIB = 1 << 20


def loopback(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def client():
    with loopback(2) as workers, Client(workers, set_as_default=False) as client:
        yield client


@pytest.fixture
def remote(client):
    return lambda *arguments: run(*arguments, "--scheduler", client.scheduler.address)


@pytest.fixture(autouse=True)
def in_scratch_folder(client, tmp_path, monkeypatch):
    """Entered after the workers have started, so that no relative name would serve them."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def text(english, korean):
    """Over 9 MiB, so that it is sampled, and has several blocks even when coded as words."""
    words = np.array([*(english + korean).split(), b"\xff", b"-" * 600], object)
    return b" ".join(np.random.default_rng(3).choice(words, 1_500_000))[: 9 * MIB + 77]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "context", "symbols": "char"},
        {"symbols": "word"},
        {"dtype": "S3"},
        {"level": 3},
    ],
    ids=str,
)
def test_a_large_file_gives_the_local_bytes_and_report(client, text, options):
    put(a=text)
    blob, report = entcoder.compress_with_report(text, **options)
    assert dask.compress_files(client, "a", **options) == [report]
    assert dask.decompress_files(client, Path("a.entc"), "b") == [(len(blob), len(text))]
    assert everything() == {"a": text, "a.entc": blob, "b": text}


def test_every_size_gets_the_local_frame_at_the_level_asked_for(remote, text):
    sizes = 0, 1, 1 << 14, (1 << 14) + 1, MIB - 1, MIB, MIB + 1, 2 * MIB
    put(**{str(size): text[:size] for size in sizes})
    for level in 1, 2:
        assert remote("compress", f"-{level}", "-f", *map(str, sizes)).exit_code == 0
        for size in sizes:
            assert Path(f"{size}.entc").read_bytes() == entcoder.compress(text[:size], level=level)


def test_workers_leave_holes(client):
    data = bytes(3 * MIB - 5) + b"an island" + bytes(5 * MIB)
    put(a_entc=entcoder.compress(data))
    dask.decompress_files(client, "a.entc")
    assert os.stat("a").st_blocks * 512 < MIB
    assert Path("a").read_bytes() == data


def test_auto_on_numbers_with_too_many_values_to_count(client):
    data = np.random.default_rng(4).normal(size=17 * MIB // 4 + 300_000).astype(">f4").tobytes()
    put(a=data)
    blob, report = entcoder.compress_with_report(data, "auto", dtype=">f4")
    assert report.entropy is None
    assert dask.compress_files(client, "a", method="auto", dtype=">f4") == [report]
    assert Path("a.entc").read_bytes() == blob


def test_a_model_reaches_the_workers(client, text, english):
    data, model = text[: 2 * MIB], entcoder.Model.train(english, "word")
    put(a=data, b=english)
    expected = [entcoder.compress_with_report(each, model=model)[1] for each in (data, english)]
    assert dask.compress_files(client, ["a", "b"], model=model) == expected
    with pytest.raises(entcoder.ModelError):
        dask.decompress_files(client, "a.entc", "c")
    dask.decompress_files(client, "a.entc", "c", model=model)
    assert Path("c").read_bytes() == data


def test_a_base_checkpoint_reaches_the_workers(client):
    old = normal(MIB)
    base, data = as_base(Path("base"), {"w": old}), save({"w": nudged(old)})
    put(a=data)
    blob, report = entcoder.compress_with_report(data, "huffman", model=base)
    assert dask.compress_files(client, "a", method="huffman", model=base) == [report]
    assert Path("a.entc").read_bytes() == blob
    dask.decompress_files(client, "a.entc", "c", model=base)
    assert Path("c").read_bytes() == data


@pytest.mark.parametrize(
    ("size", "options"),
    [
        (None, {}),
        (None, {"symbols": "char"}),
        (2 * MIB, {"symbols": "word"}),
        (MIB + 1, {"dtype": "int16"}),
        (0, {}),
    ],
    ids=str,
)
def test_analysis_equals_the_local_one(client, text, size, options):
    data = text[:size]
    put(a=data)
    assert dask.analyze_files(client, "a", **options) == [entcoder.analyze(data, **options)]


def test_a_sample_of_symbols_is_the_local_one(client):
    data = np.random.default_rng(5).geometric(0.3, 8 * MIB + 40_000).astype("u1").tobytes()
    put(a=data)
    [analysis] = dask.analyze_files(client, "a", "char")
    assert "conditional_entropy_2" in analysis.estimated
    assert analysis == entcoder.analyze(data, "char")


def test_joined_streams_and_arrays(client, text, weights):
    parts = entcoder.compress(text[: 3 * MIB]), entcoder.compress(b""), entcoder.compress(b"xyz")
    put(a_entc=b"".join(parts) + entcoder.compress_array(weights))
    dask.decompress_files(client, "a.entc")
    assert Path("a").read_bytes() == text[: 3 * MIB] + b"xyz" + weights.tobytes()


def misled(blob):
    """Every check and the index are right, but the third block claims another stream."""
    framer, out = Framer(), b""
    for number, (header, payload, *_) in enumerate(records_in(memoryview(blob))):
        framer._stream ^= number == 2
        summary = summarize(header.type, memoryview(b""), payload)
        out += framer.frame(summary._replace(size=header.size, content_check=header.content_check))
        out += payload
    return out + framer.finish()


def flipped(at):
    return lambda blob: blob[:at] + bytes([blob[at] ^ 1]) + blob[at:][1:]


@pytest.mark.parametrize(
    "spoil",
    [*map(flipped, [0, 20, MIB, -20, -1]), lambda b: b[:-10], lambda b: b + b"junk", misled],
)
def test_damage_is_found_as_it_is_locally(client, text, spoil):
    blob = spoil(entcoder.compress(text[: 4 * MIB]))
    put(a_entc=blob)
    with pytest.raises(entcoder.EntcoderError) as local:
        entcoder.decompress(blob)
    with pytest.raises(local.type):
        dask.decompress_files(client, "a.entc")
    assert everything() == {"a.entc": blob}


def test_the_library_overwrites_only_when_told_and_never_a_source(client):
    put(a=b"new", a_entc=b"old")
    with pytest.raises(FileExistsError):
        dask.compress_files(client, "a")
    with pytest.raises(ValueError, match="also a source"):
        dask.decompress_files(client, "a", force=True)
    assert everything() == {"a": b"new", "a.entc": b"old"}
    dask.compress_files(client, "a", force=True)
    assert everything() == {"a": b"new", "a.entc": entcoder.compress(b"new")}


def test_many_files_get_the_local_outputs_reports_and_status(remote, monkeypatch, text):
    def story(folder, command):
        os.mkdir(folder)
        monkeypatch.chdir(folder)
        os.mkdir("d")
        for number in range(300):
            Path(f"d/{number}").write_bytes(text[number : 5 * number])
        put(large=text[: 3 * MIB], taken=b"1", taken_entc=b"junk")
        os.chmod("d/7", 0o640)
        os.utime("d/7", (5, 5))
        steps = (
            ["compress", "--json", "--rm", "-r", "taken", "d", "missing", "large"],
            ["decompress", "--rm", "-rf", "large.entc", "taken", "taken.entc", "d"],
            ["analyze", "--json", "d/0", "d", "d/99", "missing"],
        )
        for step in steps:
            done = command(*step)
            yield done.exit_code, done.stdout, done.stderr, everything()
        yield os.stat("d/7").st_mode, os.stat("d/7").st_mtime
        monkeypatch.chdir("..")

    local = list(story("local", run))
    assert list(story("remote", remote)) == local
    assert [status for status, *_ in local] == [1, 1, 1, 0o100640]
    assert len([json.loads(line) for line in local[0][1].splitlines()]) == 301


def test_the_real_command_is_quiet_and_keeps_bulk_data_away(client, python, text):
    put(a=text[: 2 * MIB], b=text)
    script = (  # the first file has it read the modules that it needs
        "import sys, psutil, entcoder.cli\n"
        "for name in 'ab':\n"
        "    before = psutil.Process().io_counters().read_chars\n"
        "    entcoder.cli.entcoder([*sys.argv[1:], name], standalone_mode=False)\n"
        "print(psutil.Process().io_counters().read_chars - before)"
    )
    done = python("-c", script, "compress", "-q", "--rm", "--scheduler", client.scheduler.address)
    assert (done.stderr, sorted(os.listdir())) == (b"", ["a.entc", "b.entc"])
    assert int(done.stdout) < MIB


@pytest.mark.parametrize("arguments", [["compress", "-"], ["decompress", "-c", "a"], ["analyze"]])
def test_streams_are_wrong_usage(remote, arguments):
    done = remote(*arguments)
    assert (done.exit_code, "not standard input" in done.stderr) == (2, True)


@pytest.mark.parametrize("arguments", [["fifo"], ["a", "-o", "fifo"]])
def test_a_named_pipe_is_refused_unopened(remote, arguments):
    put(a=b"a")
    os.mkfifo("fifo")
    done = remote("compress", *arguments)
    assert (done.exit_code, "only regular files" in done.stderr) == (1, True)
    assert everything() == {"a": b"a"}


def test_an_unreachable_scheduler(cli):
    Path("a").touch()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        brief = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        done = cli("compress", "a", "--scheduler", address, env=brief)
    assert (done.returncode, done.stderr.count(b"\n"), os.listdir()) == (1, 1, ["a"])
    assert b"cannot reach a Dask scheduler" in done.stderr


@pytest.mark.parametrize("size", [9, 2 * MIB])
def test_workers_that_cannot_see_the_file(remote, monkeypatch, text, size):
    put(a=text[:size])
    real = os.path.realpath
    monkeypatch.setattr(os.path, "realpath", lambda p, **k: real(p) + "-unmounted" * (p == "a"))
    done = remote("compress", "a")
    assert (done.exit_code, os.listdir()) == (1, ["a"])
    assert "entcoder: a: a worker cannot use" in done.stderr


def test_a_source_that_changes_gives_no_output(client, monkeypatch, text):
    put(a=text)
    real = cluster.Cluster.map
    monkeypatch.setattr(cluster.Cluster, "map", lambda *a: os.utime("a") or real(*a))
    with pytest.raises(ValueError, match="changed while"):
        dask.compress_files(client, "a")
    assert os.listdir() == ["a"]


def test_a_cluster_without_workers_is_not_awaited_for_ever(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.2)
    put(a=b"a")
    with loopback(0) as empty:
        done = run("compress", "a", "--scheduler", empty.scheduler_address)
    assert (done.exit_code, "no worker has joined" in done.stderr) == (1, True)
    assert os.listdir() == ["a"]


@pytest.mark.parametrize("files", [1, 200])
def test_a_worker_is_killed_midway(client, text, files):
    data = text * 3 if files == 1 else text[:100_000]
    put(**{f"f{number}": data for number in range(files)})
    client.wait_for_workers(2, 60)
    victim, killed = min(client.run(os.getpid).values()), threading.Event()

    def kill_once_there_is_output():
        deadline = time.monotonic() + 60
        while not killed.is_set() and time.monotonic() < deadline:
            with suppress(FileNotFoundError):  # a temporary file may be published meanwhile
                if any(map(os.path.getsize, filter(is_temporary, os.listdir()))):
                    os.kill(victim, signal.SIGKILL)
                    killed.set()

    killer = threading.Thread(target=kill_once_there_is_output)
    killer.start()
    reports = dask.compress_files(client, sorted(os.listdir()))
    assert killed.is_set()
    killer.join()
    blob, report = entcoder.compress_with_report(data)
    assert reports == [report] * files
    names = [f"f{number}" for number in range(files)]
    assert everything() == (dict.fromkeys(names, data) | {f"{name}.entc": blob for name in names})
