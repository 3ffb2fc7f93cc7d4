import json

import pytest

from entcoder import Model


@pytest.fixture
def samples(tmp_path, english):
    (tmp_path / "samples").mkdir()
    for name, part in ("a", english[:1500]), ("b", english[1500:]):
        (tmp_path / "samples" / name).write_bytes(part)
        (tmp_path / "samples" / name).chmod(0o644)
    return [english[:1500], english[1500:]]


def test_a_trained_model_codes_a_small_file(cli, samples, english, tmp_path):
    trained = json.loads(
        cli("train", "-r", "samples", "--symbols=word", "-o", "m", "--json").stdout
    )
    model = Model.load(tmp_path / "m")
    assert model == Model.train(samples, symbols="word")
    assert (trained["id"], trained["files"]) == (model.id, 2)

    (tmp_path / "note").write_bytes(text := english[:300] + b" xylophone")
    report = json.loads(cli("compress", "note", "--model", "m", "--json").stdout)
    parts = report["entropy"] + report["kl_divergence"] + report["overhead_bits_per_symbol"]
    assert parts == pytest.approx(report["bits_per_symbol"])
    assert cli("decompress", "-c", "note.entc", "--model", "m").stdout == text
    refused = cli("decompress", "-c", "note.entc")
    assert (refused.returncode, refused.stdout) == (1, b"")
    assert model.id.encode() in refused.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["samples/a", "-o", "samples/b"], "already exists"),
        (["samples/a", "samples/b", "-f", "-o", "samples/b"], "also the output"),
        (["samples/a", "missing", "-f", "-o", "samples/b"], "No such file"),
        (["-", "-f", "-o", "samples/b"], "nothing to train on"),
    ],
)
def test_a_failure_leaves_the_output_alone(cli, samples, tmp_path, arguments, cause):
    done = cli("train", *arguments)
    assert done.returncode == 1
    assert cause in done.stderr.decode()
    assert (tmp_path / "samples/b").read_bytes() == samples[1]


def test_a_private_sample_makes_a_private_model(cli, samples, tmp_path):
    cli("train", "-r", "samples", "-o", "m", umask=0o022)
    assert ((tmp_path / "m").stat().st_mode & 0o777) == 0o644
    (tmp_path / "samples/b").chmod(0o600)
    cli("train", "-r", "samples", "-f", "-o", "m", umask=0o022)
    assert ((tmp_path / "m").stat().st_mode & 0o777) == 0o600


def test_a_model_can_be_piped(cli):
    assert Model.from_json(cli("train", "-o", "-", input=b"abc").stdout) == Model.train(b"abc")
