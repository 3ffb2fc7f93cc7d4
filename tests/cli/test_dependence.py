import json
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from entcoder.cli.dependence import command

LIGHTHOUSE = Path(__file__).parents[2] / "corpora" / "lighthouse.csv"
TABLE = pd.read_csv(LIGHTHOUSE, parse_dates=["date"])[::3][["date", "temperature_c", "season"]]
TABLE["load"] = 1000 - 50 * TABLE.temperature_c.round().astype(int)
CLEAN = TABLE.to_csv(index=False)
HEADER, _, BODY = CLEAN.partition("\n")


def saved(load=None, **options):
    table = TABLE.assign(load=TABLE.load.map(load)) if load else TABLE
    return table.to_csv(index=False, **options)


def pairs_of(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture
def run(tmp_path):
    def run(content, *options, name="table.csv"):
        path = content if isinstance(content, Path) else tmp_path / name
        if path is not content:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return CliRunner().invoke(command, [str(path), *map(str, options)], catch_exceptions=False)

    return run


@pytest.fixture(scope="module")
def clean():
    return pairs_of(CliRunner().invoke(command, ["-", "--json"], input=CLEAN))


def assert_same(found, expected):
    for pair, expected_pair in zip(found, expected, strict=True):
        assert pair == pytest.approx(expected_pair)


def test_finds_what_the_sample_table_was_built_with(cli):
    done = cli("dependence", "-", "--json", input=LIGHTHOUSE.read_bytes())
    pairs = {(p["x"], p["y"]): p for p in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, done.stderr, len(pairs)) == (0, b"", 21)
    year = ["date", "season", "temperature_c", "heating_kwh"]
    related = {(x, y) for x in year for y in year[year.index(x) + 1 :]} | {("weather", "visitors")}
    assert set(list(pairs)[:7]) == related == {key for key in pairs if pairs[key]["nmi"]}
    assert pairs["temperature_c", "heating_kwh"]["correlation"] < -0.9
    assert pairs["weather", "visitors"]["mic"] is None


def test_target_and_order(run):
    found = pairs_of(run(LIGHTHOUSE, "--json", "--target=Temperature_C", "--by=mic", "--top=2"))
    assert [(p["x"], p["y"]) for p in found] == [
        ("heating_kwh", "temperature_c"),
        ("date", "temperature_c"),
    ]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n", 9),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , ").replace("\n", ",\n") + "\n  \n,,,,\n",
        "Lighthouse log\n\n" + CLEAN,
        "Log, north shore\nExported,2026-01-01\n,,,\n" + CLEAN,
        "sep=;\n" + saved(sep=";", decimal=","),
        CLEAN + "Total,,,99999\n",
        CLEAN.replace("winter", "Winter.", 1),
        saved(sep="\t", quoting=1),
        saved(date_format="%d/%m/%Y"),
        saved(date_format="%b %d, %Y"),
        saved(lambda n: f"${n:,}"),
        saved(lambda n: f"{n:,} kW".replace(",", "."), sep=";", decimal=","),
        saved(lambda n: f"({2000 - n})"),
    ],
    ids=range(14),
)
def test_other_ways_to_save_a_table_give_the_same_result(run, clean, content):
    assert_same(pairs_of(run(content, "--json")), clean)


@pytest.mark.parametrize(
    ("content", "cause", "options"),
    [
        (CLEAN.encode("utf-16"), "--encoding", ["--encoding", "utf-16"]),
        (saved(sep="~"), "--delimiter", ["--delimiter", "~"]),
        ("a,b,c\n" + CLEAN, "--skip", ["--skip", 1]),
    ],
    ids=["encoding", "delimiter", "skip"],
)
def test_a_message_names_the_option_that_gives_the_clean_result(
    run, clean, content, cause, options
):
    refused = run(content)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert cause in refused.stderr
    assert_same(pairs_of(run(content, "--json", *options)), clean)


@pytest.mark.parametrize(
    ("content", "cause", "options"),
    [
        ("a;b\n1.234;1\n999;2\n5;3\n", "1.234 or 1234", ["--decimal", ","]),
        ("a,b\n1,1\n2,2\nabout 3,3\n", "--missing 'about 3'", ["--missing", "about 3"]),
        ("a,b\n1 kg,1\n2 kg,2\n300 g,3\n", "--text 'a'", ["--text", "a"]),
        ("a,b\n01/02/2024,1\n02/02/2024,2\n", "--date-format", ["--date-format", "%d/%m/%Y"]),
        (BODY, "--no-header", ["--no-header"]),
        ("land,2023,2024\nA,1,2\nB,3,4\n", "--header", ["--header"]),
    ],
    ids=range(6),
)
def test_ambiguity_is_refused_until_settled(run, content, cause, options):
    refused = run(content)
    assert refused.exit_code == 1
    assert cause in refused.stderr
    assert pairs_of(run(content, "--json", *options))


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", [], "empty"),
        (HEADER, [], "no rows"),
        (CLEAN + "2026-01-01,1,5,winter,7\n", [], "column 5 has values"),
        (CLEAN + BODY * 5 + "2026-01-01,1,5,winter,7\n", [], "line 734 has more"),
        (CLEAN + '2026-01-01,1,"winter,7\n' + BODY, [], "line 124 has a quote"),
        (CLEAN, ["--delimiter", "::"], "one character"),
        (b"PK\x03\x04\xff", [], "workbook"),
        ("a,b\n1,5,2,5\n3,1,4,2\n", [], "decimal commas"),
        (b"PAR1 and no more", [], "table"),
        (CLEAN, ["--target", "lode"], "'load'"),
        (CLEAN, ["--encoding", "zip"], "not a text encoding"),
        ("a," * 10_001, [], "limit"),
    ],
    ids=range(12),
)
def test_bad_input_gets_one_line(run, content, options, cause):
    result = run(content, *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr.partition(": ")[2].partition(": ")[2]


def test_parquet(run, clean, tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN)
    duckdb.read_csv(str(tmp_path / "clean.csv")).write_parquet(str(tmp_path / "data.bin"))
    assert_same(pairs_of(run(tmp_path / "data.bin", "--json")), clean)
    options = "--json", "--sample=80", "--seed=3"
    assert_same(pairs_of(run(tmp_path / "data.bin", *options)), pairs_of(run(CLEAN, *options)))


def test_text_needs_no_extra(run, clean, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert_same(pairs_of(run(CLEAN, "--json")), clean)
    assert "[tables]" in run(b"PAR1").stderr


def test_huge_integers_keep_their_differences(run):
    [pair] = pairs_of(run("x,y\n" + "".join(f"{2**60 + n},{-n}\n" for n in range(100)), "--json"))
    assert (pair["nmi"], pair["correlation"]) == pytest.approx((1, -1))


def test_a_wide_table_shows_its_strongest_pairs_and_counts_the_rest(run):
    content = pd.DataFrame(np.eye(10), columns=list("abcdefghij")).to_csv(index=False)
    assert "Not shown: 15 weaker pairs" in run(content).stdout
    assert "Not shown" not in run(content, "--top=45").stdout
    assert len(pairs_of(run(content, "--json"))) == 45


def test_missing_values_are_dropped_and_counted(run):
    content = CLEAN + "2026-01-01,NaN,winter,5\n2026-01-02,NA,winter,5\n2026-01-03,,winter,5\n"
    assert "3 dropped" in run(content).stdout
    dropped = {p["x"]: p["dropped_rows"] for p in pairs_of(run(content, "--json", "--target=load"))}
    assert dropped == {"date": 0, "temperature_c": 3, "season": 0}


def test_identifiers_explain_nothing_even_in_a_sorted_table(run):
    content = "id,key,kind\n" + "".join(f"{n},k{n},{'ab'[n // 50]}\n" for n in range(100))
    for pair in pairs_of(run(content, "--json")):
        assert (pair["x_type"], pair["nmi"], pair["mic"]) == ("identifier", 0, None)
    assert [p["nmi"] for p in pairs_of(run(content, "--json", "--raw"))] == pytest.approx([1] * 3)


def test_a_long_table_is_sampled_throughout_and_repeatably(run):
    noise = np.random.default_rng(0).normal(0, 2000, 20_000)
    content = "x,y\n" + "".join(f"{x},{x + noise[x]:.1f}\n" for x in range(20_000))
    first, again, other = (
        pairs_of(run(content, "--json", "--sample=300", "--seed", seed))[0] for seed in (1, 1, 2)
    )
    assert first == again
    assert first["mic"] != other["mic"]
    assert (first["rows"], first["total_rows"], first["seed"]) == (300, 20_000, 1)
    assert first["correlation"] == pytest.approx(0.945, abs=0.02)
    assert "sample of 300 of 20,000 rows (seed 0)" in run(content, "--sample=300").stdout


def test_a_plot_is_checked_first_and_never_replaces_the_table(run, tmp_path):
    for plot, cause in ("map.gif", ".png"), ("table.svg", "overwrite"):
        result = run(CLEAN, "--plot", tmp_path / plot, name="table.svg")
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr
    assert (tmp_path / "table.svg").read_text() == CLEAN


def test_names_are_only_names(run, clean, tmp_path):
    (tmp_path / "t1.csv").write_text("other,table\n1,2\n")
    assert_same(pairs_of(run(CLEAN, "--json", name="t[1]*.csv")), clean)
    content = CLEAN.replace("season", '"a""); DROP --\x1b[31m $x_$"')
    result = run(content, "--plot", tmp_path / "map.svg")
    assert 'a"); DROP --\\x1b[31m $x_$' in result.stdout
    assert "\x1b" not in (tmp_path / "map.svg").read_text()
    run(CLEAN.replace("season", "계절"), "--plot", tmp_path / "map.svg")
    assert "\\uacc4" in (tmp_path / "map.svg").read_text()  # rather than an empty box


@pytest.mark.parametrize("options", [[], ["--target", "load"]])
def test_the_plot_shows_each_figure(run, tmp_path, options):
    pairs = pairs_of(run(CLEAN, "--json", "--plot", tmp_path / "map.svg", *options))
    picture = (tmp_path / "map.svg").read_text()
    for pair in pairs:
        assert f"<!-- {pair['nmi']:.2f} -->" in picture
        assert f"<!-- {pair['x']} -->" in picture
