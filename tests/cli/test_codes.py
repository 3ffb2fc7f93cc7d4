import json
import math
from collections import Counter

import ml_dtypes
import numpy as np
import pytest
from bitarray.util import huffman_code

DYADIC = b"aaaa  \n\x1b"
MANY_WORDS = " ".join(f"w{n % 300}" for n in range(1000)).encode()


def lines(done):
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode().splitlines()


def test_the_table_shows_spaces_and_control_characters(cli):
    assert lines(cli("codes", input=DYADIC))[1:] == [
        "mean length 1.7500 bits per byte, entropy 1.7500",
        "",
        "symbol  count  probability  ideal length  length  codeword",
        "'a'         4     0.500000          1.00       1  0",
        "' '         2     0.250000          2.00       2  10",
        "'\\n'        1     0.125000          3.00       3  110",
        "0x1b        1     0.125000          3.00       3  111",
    ]


def test_the_tree_spells_each_codeword(cli):
    assert lines(cli("codes", "--tree", "--symbols", "char", input=DYADIC))[3:7] == [
        "┬0─ 'a'           50.00%  0",
        "└1─┬0─ ' '        25.00%  10",
        "   └1─┬0─ '\\n'    12.50%  110",
        "      └1─ '\\x1b'  12.50%  111",
    ]


def test_json_has_an_optimal_code_for_every_character(cli, korean):
    found = json.loads(cli("codes", "--json", "--symbols", "char", input=korean).stdout)
    counts = Counter(korean.decode())
    assert {row["symbol"]: row["count"] for row in found["codes"]} == counts
    assert sum(row["count"] * len(row["codeword"]) for row in found["codes"]) == sum(
        counts[symbol] * len(word) for symbol, word in huffman_code(counts).items()
    )
    assert all(
        row["ideal_length"] == pytest.approx(-math.log2(row["probability"]))
        for row in found["codes"]
    )


def test_a_large_alphabet_is_cut_short_and_says_how_to_see_the_rest(cli):
    table = lines(cli("codes", "--symbols", "word", input=MANY_WORDS))
    assert table[-1].startswith("Not shown: 261 rarer symbols")
    assert "--all" in table[-1]
    tree = lines(cli("codes", "--symbols", "word", "--tree", "--top", "1", input=MANY_WORDS))
    assert tree[4].split() == ["└1─", "300", "others", "50.03%", "1…"]
    assert len(lines(cli("codes", "--symbols", "word", "--all", input=MANY_WORDS))) == 4 + 301


def test_a_length_limit_applies_to_numbers(cli):
    data = np.repeat(np.array([-300, 5, 6, 7, 300], np.int16), [1, 1, 2, 4, 8]).tobytes()
    found = json.loads(
        cli("codes", "--dtype", "int16", "--max-length", "3", "--json", input=data).stdout
    )
    assert {row["symbol"]: row["length"] for row in found["codes"]} == {
        -300: 3,
        5: 3,
        6: 3,
        7: 3,
        300: 1,
    }
    done = cli("codes", "--dtype", "int16", "--max-length", "2", input=data)
    assert done.returncode == 1
    assert b"3 is the least" in done.stderr


def test_empty_input_and_a_lone_symbol(cli):
    assert lines(cli("codes", "--tree")) == ["(stdin): 0 bytes, 0 distinct"]
    assert lines(cli("codes", input=b"xxx"))[-1].split()[-2:] == ["0", "(none)"]


def test_the_plot_takes_any_text(cli, korean, tmp_path):
    (tmp_path / "$\\x$").write_bytes(korean + b" $$ \xff" * 99)
    lines(cli("codes", "$\\x$", "--symbols", "word", "--plot", "code.svg"))
    assert "rare branches folded" in (tmp_path / "code.svg").read_text()


@pytest.mark.parametrize("dtype", ["float16", ">f4", "float64", "bfloat16"])
def test_floats_are_shown_as_numbers(cli, dtype):
    values = np.array([-1.5, -1.5, -1.5, -0.0, -0.0, np.nan], getattr(ml_dtypes, dtype, dtype))
    table = lines(cli("codes", "--dtype", dtype, input=values.tobytes()))
    assert [line.split()[0] for line in table[4:]] == ["-1.5", "-0.0", "nan"]
    assert values[-1:].tobytes().hex(" ") in table[-1]  # NaNs differ by their bits
