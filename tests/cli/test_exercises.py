"""The exercises of a source-coding chapter, from the shell."""

import json
import shlex
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from bitarray.util import huffman_code

from tests.cli.running import put, run


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def text(line):
    done = run(*shlex.split(line))
    assert (done.exit_code, done.stderr) == (0, "")
    return done.stdout


def answer(line):
    return json.loads(text(f"{line} --json"))


@pytest.mark.parametrize(
    ("options", "length"),
    [
        ("'.25 .25 .2 .15 .15'", "2.3"),
        ("'.25 .25 .2 .15 .15' --radix 3", "1.5"),
        ("'.25 .25 .2 .1 .1 .1' --radix 3", "1.7"),
        ("'15 7 6 6 5'", "87/39"),
        ("'15 7 6 6 5' --construction fano", "89/39"),
        ("'15 7 6 6 5' --construction shannon", "102/39"),
        ("'.9 .1' --block 2", "0.645"),
        ("'.9 .1' --block 3", "799/1500"),
        ("'.9 .1' --block 4", "0.49255"),
        ("'8 4 2 1 1' --max-length 3", "2"),
        ("'.4 .3 .1' --normalize", "1.5"),
        ("'a=.5 b=0 c=.5'", "1"),
        ("'.25 .25 .5' --codewords '0 10 11'", "1.75"),
        ("'.25 .25 .5' --codewords 'x=0 y=10 z=11'", "1.75"),
        ("'a=.25 b=.25 c=.5' --codewords '0 10 11'", "1.75"),
        ("'a=.25 b=.25 c=.5' --codewords 'c=0 b=10 a=110 d=111'", "1.75"),
        ("'a=.9 b=.1' --block 2 --lengths 'bb=3 ba=3 ab=2 aa=1'", "0.645"),
    ],
)
def test_mean_lengths(options, length):
    found = answer(f"codes --counts {options}")
    assert Fraction(found["exact_mean_length"]) == Fraction(length)
    assert found["mean_length"] == float(Fraction(length))
    assert sum(found["length_parts"].values()) == pytest.approx(found["mean_length"])
    assert (found["prefix_free"], found["uniquely_decodable"]) == (True, True)
    assert (found["encoded"], found["decoded"]) == (None, None)
    shown = text(f"codes --counts {options} {'--tree' if 'max' in options else '--steps'}")
    assert f"mean length {float(Fraction(length)) + 1e-9:.4f}" in shown


def test_elias_keeps_the_given_order():
    found = answer("codes --counts '.25 .5 .125 .125' --construction elias")
    assert [row["codeword"] for row in found["codes"]] == ["001", "10", "1101", "1111"]


def test_the_steps_show_the_merges_and_their_own_tree():
    line = "codes --counts 'a=.25 b=.25 c=.2 d=.15 e=.15'"
    merges = [step["merges"] for step in answer(f"{line} --steps")["steps"]]
    assert merges[:2] == ["d (0.15) + e (0.15)", "b (0.25) + c (0.2)"]
    assert "│  └1─ 'a'     0.25  01          00\n" in text(f"{line} --steps")
    assert "canonical" in text(f"{line} --tree")
    assert "1 dummy symbol" in text("codes --counts '.25 .25 .2 .1 .1 .1' --radix 3 --steps")


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ("--codewords '0 01 011'", (7 / 8, False, True)),
        ("--codewords '1 011 01110 1110 10011'", (3 / 4, False, False)),
        ("--codewords 'a=0 b=0'", (1, False, False)),
        ("--codewords '0 1 20 21' --radix 3", (8 / 9, True, True)),
        ("--lengths '1 1 2'", (5 / 4, False, False)),
        ("--lengths '1 2 3'", (7 / 8, True, True)),
    ],
)
def test_a_bad_code_is_a_result(options, verdict):
    found = answer(f"codes {options}")
    assert (found["kraft_sum"], found["prefix_free"], found["uniquely_decodable"]) == verdict
    assert found["mean_length"] is None
    shown = text(f"codes {options} --steps --tree")
    assert str(Fraction(verdict[0]).limit_denominator(9)) in shown.split("Kraft sum ")[1]
    if found["ambiguity"]:
        assert f"{found['ambiguity']['digits']} has two readings" in shown


@pytest.mark.parametrize(
    ("options", "message", "written"),
    [
        ("--counts 'a=2 b=1 c=1'", "b a, c", "bac"),
        ("--counts 's1=2 s2=1 s10=1' --radix 3", "s1s10 s2", "s1 s10 s2"),
        ("--counts \"a=2 ' '=1\" --block 2 --construction fano", "a  a", "a  a"),
        ("--codewords 'a=0 b=01 c=011'", "cabba", "cabba"),
        ("text", "né\n", "né\n"),
        ("text --block 3", "néé néé ", "néé néé "),
        ("text --symbols char --block 2", "éné ", "éné "),
        ("text --symbols word", "néé néé", "néé néé"),
        ("numbers --dtype float32 --block 2", "2.5 -1.0", "2.5 -1.0"),
    ],
)
def test_a_message_comes_back(options, message, written):
    put(text="néé né\néné ".encode() * 6, numbers=np.float32([2.5, -1, 0, 0]).tobytes())
    digits = answer(f"codes {options} --encode {shlex.quote(message)}")["encoded"]
    assert answer(f"codes {options} --decode {digits}")["decoded"] == written


def test_each_codewords_start_is_shown():
    assert text("codes --counts '2 1 1' --encode bac").splitlines()[-5:] == [
        "message    b   a  c",
        "codeword   10  0  11",
        "starts at  0   2  3",
        "",
        "encoded in 5 bits: 10011",
    ]


def test_bare_codewords_may_be_called_by_letters():
    assert answer("codes --codewords 0,10,11 --encode cab")["encoded"] == "11010"


def test_digits_with_two_readings_are_not_decoded():
    found = answer("codes --codewords 'a=0 b=1 c=01' --decode 01")
    assert (found["decoded"], sorted(found["readings"])) == (None, ["ab", "c"])


def test_arithmetic_coding():
    line = "codes --counts 'a=.5 b=.25 c=.25' --construction arithmetic"
    found = answer(f"{line} --encode bac --steps")
    assert (found["interval"], found["encoded"]) == (["19/32", "20/32"], "10011")
    assert [step["from"] for step in found["steps"]] == ["0", "2/4", "4/8", "19/32"]
    assert answer(f"{line} --decode 10011")["decoded"] == "bac"
    assert answer(f"{line} --decode 0.10011 --message-length 5")["decoded"] == "bacaa"
    assert found.keys() == answer("codes --counts '1 1'").keys()


def test_the_longest_message_is_worked_exactly():
    line = "codes --counts 'a=123456789 b=987654321' --construction arithmetic"
    digits = text(f"{line} --encode {'ab' * 500}").split()[-1]
    assert answer(f"{line} --decode {digits} --message-length 1000")["decoded"] == "ab" * 500


@pytest.mark.parametrize(("symbols", "block"), [("byte", 2), ("byte", 7), ("char", 3)])
def test_a_files_own_blocks(korean, symbols, block):
    put(text=(data := korean * 700 + b"!"))  # more than is read at once
    units = data.decode() if symbols == "char" else data
    counts = Counter(units[start : start + block] for start in range(0, len(units), block))
    bits = sum(counts[each] * len(word) for each, word in huffman_code(counts).items())
    found = answer(f"codes text --symbols {symbols} --block {block}")
    assert (found["symbols"], found["distinct"]) == (len(units), len(counts))
    assert found["mean_length"] == bits / len(units)


def test_a_given_code_is_judged_on_a_file():
    put(text=b"abcc")
    assert answer("codes text --codewords 'a=0 b=10 c=11'")["mean_length"] == 1.75


def test_compare_sets_the_constructions_beside_the_entropy():
    found = answer("compare --counts '.9 .1' --block 4")
    assert found["entropy"] == pytest.approx(0.468996, abs=1e-6)
    huffman = [row["mean_length"] for row in found["codes"] if row["construction"] == "huffman"]
    assert huffman == pytest.approx([1, 0.645, 0.532667, 0.49255], abs=1e-6)
    assert all(r["lower_bound"] <= r["mean_length"] < r["upper_bound"] for r in found["codes"])


@pytest.mark.parametrize(
    ("p", "q", "bits"),
    [
        (".5 .5", ".9 .1", 0.736966),
        ("a=1 b=1", "b=10% a=90%", 0.736966),
        ("a=1 b=0", "1/4 3/4", 2),
        (".5 .5", "1 0", None),
    ],
)
def test_divergence_of_typed_distributions(p, q, bits):
    line = f"divergence --counts '{p}' --counts '{q}'"
    assert answer(line)["kl_divergence"] == pytest.approx(bits, abs=1e-6)
    assert (f"{bits:.4f}" if bits else "Q lacks 1") in text(line)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("compare --counts '.9 .1'", "H + 1/N"),
        ("codes --counts '$a$=3 b=2 c=1 d=1' --radix 3 --steps", "the merges build"),
        ("codes --codewords '0 01'", "Kraft sum 0.75"),
        ("codes --counts '2 1 1' --construction arithmetic --encode bac", "19/32"),
    ],
)
def test_plots(line, words):
    text(f"{line} --plot picture.svg")
    assert words in Path("picture.svg").read_text()


def test_names_cannot_control_the_terminal():
    for options in "--steps", "--tree", "--construction arithmetic --steps":
        shown = text(f"codes --counts '\x1bc=1 b=1' {options} --encode '\x1bc b'")
        assert "\\x1bc" in shown
        assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("codes --counts 'a=0.5 b=0.3 c=0.1'", 2, "sum to 0.9, not 1; correct them, or add --norm"),
        ("codes --counts '1,5 2,5 6'", 2, "ambiguous"),
        ("codes --counts abracadabra", 2, "pipe the text in"),
        ("codes - --codewords a=0", 2, "no symbols to judge"),
        ("codes --counts a=1 b=2", 2, "quoted"),
        ("codes --counts '1 1' --block 20", 2, "limit is 1,000,000"),
        ("compare --counts '1 1' --block 64", 2, "blocks of 19"),
        ("codes --counts '1e-99 1e99' --block 19", 2, "too many digits"),
        ("codes --counts '1 1' --block 11 --steps", 1, "1,024 symbols at most"),
        ("codes --counts '8 4 2 1 1' --max-length 3 --steps", 1, "length was limited"),
        ("codes --counts '1 1' --max-length 3 --radix 3", 2, "binary Huffman"),
        ("codes --counts '1 1' --construction arithmetic", 2, "--encode or --decode"),
        ("codes --counts 'a=1 b=1' --encode abz", 1, "no symbol 'z'; the symbols are 'a', 'b'"),
        ("codes --counts 'a=1 b=1 c=0' --encode c", 1, "no codeword for the symbol 'c'"),
        ("codes --counts 'a=1 b=1 ab=1' --encode aab", 1, "put spaces between"),
        ("codes --counts 'a=1 b=1' --block 2 --encode aba", 1, "whole blocks of 2"),
        ("codes --counts a=1 --encode aa", 1, "lone symbol"),
        ("codes --counts '2 1 1' --decode 01", 1, "end inside the codeword at position 1"),
        ("codes --counts '2 1 1' --decode 012", 1, "no digit of radix 2"),
        ("codes --codewords '0 10' --decode 011", 1, "digits 11, at position 1"),
        ("codes --codewords 'a=0 b=2'", 2, "unless the radix is higher"),
        ("codes --codewords 'a=0' --counts 'a=1 b=1'", 2, "no codeword for the symbol 'b'"),
        ("codes --codewords '0 1' --counts '1 1 1'", 2, "2 symbols, but the source has 3"),
        ("codes --codewords '0 1' --construction fano", 2, "is not built"),
        ("codes --lengths '1 1.5'", 2, "whole number"),
        ("codes --lengths '1 1e9'", 2, "to 1,000"),
        ("codes --lengths '1 999' --tree", 1, "too deep"),
        ("codes --counts '1e20 1' --construction arithmetic --decode 0", 1, "too long"),
        ("divergence --counts '1 1'", 2, "two quoted lists"),
        ("divergence --counts '1 1' --counts '1 1 1'", 2, "P has 2 values and Q has 3"),
    ],
)
def test_refusals_name_the_cause(line, status, cause):
    done = run(*shlex.split(line))
    assert (done.exit_code, done.stdout) == (status, "")
    assert cause in done.stderr
