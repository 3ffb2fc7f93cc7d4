import json
import math

import pytest


@pytest.fixture
def divergence(cli, tmp_path):
    def run(p, q, *options):
        (tmp_path / "q").write_bytes(q.encode())
        done = cli("divergence", "-", "q", *options, input=p.encode())
        assert (done.returncode, done.stderr) == (0, b"")
        return json.loads(done.stdout) if "--json" in options else done.stdout.decode()

    return run


def rates(found):
    return [found["entropy"], found["cross_entropy"], found["kl_divergence"]]


def test_symbols_are_matched_by_value(divergence):
    found = divergence("aaab", "abbb", "--json")
    assert rates(found) == pytest.approx([0.811278, 1.603759, 0.792481], abs=1e-6)
    assert [term["symbol"] for term in found["mismatches"]] == [ord("a")]


def test_a_symbol_that_q_lacks_is_named(divergence):
    assert "Q lacks '글' and 1 other symbol" in divergence("a한글글", "ab", "--symbols", "char")
    found = divergence("ab", "a", "--json")
    assert (rates(found), found["missing"]) == ([1, None, None], 1)


def test_smoothing_covers_both_alphabets(divergence):
    found = divergence("b", "aaa", "--smoothing", "1", "--json")
    assert found["kl_divergence"] == pytest.approx(math.log2(5))


def test_empty_files(divergence):
    assert rates(divergence("", "a", "--json")) == [None, None, None]
    assert "Q lacks 'a'" in divergence("a", "")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["-", "nowhere"], 1, b"nowhere: No such file"),
        (["-", "-"], 2, b"only one"),
        (["-", "q", "--smoothing", "nan"], 2, b"--smoothing"),
    ],
)
def test_failures(cli, arguments, status, cause):
    done = cli("divergence", *arguments)
    assert (done.returncode, done.stdout) == (status, b"")
    assert cause in done.stderr
