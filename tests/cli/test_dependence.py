import gzip
import json
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import entcoder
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
        saved(date_format="%d.%m.%y"),
        saved(date_format="%a, %d %b %Y 00:00:00 GMT"),
        saved(date_format="%m/%d/%y 12:00 AM"),
        "Log, north shore\n" + saved(sep=";", decimal=","),
        f"```\n{CLEAN}```\n",
        saved(sep="\t").encode("utf-16"),
        CLEAN.replace("winter", "été").encode("cp1252"),
        gzip.compress(CLEAN.encode(), mtime=0),
        entcoder.compress(CLEAN.encode()),
        f"{HEADER}\nyyyy-mm-dd,°C,-,kW\n{BODY}",
    ],
    ids=range(24),
)
def test_other_ways_to_save_a_table_give_the_same_result(run, clean, content):
    assert_same(pairs_of(run(content, "--json")), clean)


@pytest.mark.parametrize(
    ("content", "cause", "options"),
    [
        (CLEAN.encode("utf-32"), "--encoding", ["--encoding", "utf-32"]),
        (CLEAN.encode("utf-16-le"), "--encoding", ["--encoding", "utf-16-le"]),
        (saved(sep="~"), "--delimiter", ["--delimiter", "~"]),
        ("a,b,c\n" + CLEAN, "--skip", ["--skip", 1]),
    ],
    ids=["utf-32", "utf-16", "delimiter", "skip"],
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
        (
            "a,b,c\n01/02/24,2024-01-01,1\n02/02/24,2024-01-02,2\n",
            "%m/%d/%Y",
            ["--date-format=%d/%m/%Y"],
        ),
        (saved(date_format="%Y年%m月%d日"), "--date-format", ["--date-format=%Y年%m月%d日"]),
        (saved(date_format="%y/%m/%d"), "%y/%m/%d", ["--date-format=%y/%m/%d"]),
        (saved(date_format="%d %m %Y"), "--date-format", ["--date-format=%d %m %Y"]),
        (saved(date_format="%b-%y"), "--date-format", ["--date-format=%b-%y"]),
        (saved(date_format="%d janv. %Y"), "column 'date'", ["--text=date"]),
    ],
    ids=range(12),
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
        (CLEAN + "2026-01-01,1,5,winter,7\n", [], "column 5, which has no name"),
        (CLEAN + BODY * 5 + "2026-01-01,1,5,winter,7\n", [], "line 734 has '7'"),
        (CLEAN + '2026-01-01,1,"winter,7\n' + BODY, [], "line 124 has a quote"),
        (CLEAN, ["--delimiter", "::"], "one character"),
        (b"PK\x03\x04\xff", [], "workbook"),
        ("a,b\n1,5,2,5\n3,1,4,2\n", [], "decimal commas"),
        (b"PAR1 and no more", [], "table"),
        (CLEAN, ["--target", "lode"], "'load'"),
        (CLEAN, ["--encoding", "zip"], "not a text encoding"),
        ("a," * 10_001, [], "limit"),
        ("a,b\n1,x\\, y\n2,z\n", [], "backslash"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-20], [], "damaged"),
        (CLEAN + "2026-13-45,1,winter,7\n", [], "'2026-13-45'"),
        (TABLE.to_json(orient="records", lines=True, date_format="iso"), [], "JSON"),
        (TABLE.to_json(orient="records", indent=2, date_format="iso"), [], "JSON"),
        ("[1, 2]\n[3, 4]\n", [], "JSON"),
        (f"{HEADER}\nday,°C,name,kW\n{BODY}", [], "row of units"),
        (saved(date_format="%d %b %Y").replace("Oct", "Okt"), [], "must be English"),
        (CLEAN + "46023,1,winter,7\n", [], "serial number"),
    ],
    ids=range(21),
)
def test_bad_input_gets_one_line(run, content, options, cause):
    result = run(content, *options)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr.partition(": ")[2].partition(": ")[2]


def test_serial_dates_give_the_same_figures_as_numbers(run, clean):
    days = (TABLE.date - pd.Timestamp("1899-12-30")).dt.days
    found = pairs_of(run(TABLE.assign(date=days).to_csv(index=False), "--json"))
    assert_same(found, [p | {"x_type": "number"} if p["x"] == "date" else p for p in clean])


def test_a_first_row_of_missing_values_is_no_row_of_units(run):
    assert "all 123 rows\n\n" in run(f"{HEADER}\nNA,-,,N/A\n{BODY}").stdout


def test_parquet(run, clean, tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN)
    duckdb.read_csv(str(tmp_path / "clean.csv")).write_parquet(str(tmp_path / "data.bin"))
    assert_same(pairs_of(run(tmp_path / "data.bin", "--json")), clean)
    options = "--json", "--sample=80", "--seed=3"
    assert_same(pairs_of(run(tmp_path / "data.bin", *options)), pairs_of(run(CLEAN, *options)))


def against_n(result):
    return {p["x"]: (p["x_type"], p["rows"], p["nmi"]) for p in pairs_of(result)}


def test_parquet_types_are_used(run, tmp_path):
    duckdb.sql("""
        SELECT n, to_seconds(n) AS span, (TIME '10:00' + to_milliseconds(n)) AS clock,
            (TIME '10:00' + to_seconds(n))::TIMETZ AS zoned, to_timestamp(n) AS moment,
            (n / 8)::DECIMAL(9, 3) AS price, 1152921504606846976 + n AS huge,
            if(n < 20, '-nan'::DOUBLE, if(n < 40, -999, n)) AS gaps,
            ['null', 'N/A', '3G', '7'][n // 20 + 1] AS word, n < 40 AS flag
        FROM range(80) AS numbers(n)
    """).write_parquet(str(path := tmp_path / "typed.parquet"))
    assert against_n(run(path, "--json", "--target=n", "--missing=-999")) == {
        **dict.fromkeys(["span", "clock", "zoned", "price", "huge"], ("number", 80, 1)),
        **dict.fromkeys(["word", "flag"], ("text", 80, 1)),
        "moment": ("date", 80, 1),
        "gaps": ("number", 40, 1),
    }
    duckdb.sql("SELECT 1 AS alone").write_parquet(str(path))
    assert run(path).stderr.endswith("fewer than two columns\n")


@pytest.mark.parametrize(
    ("cells", "delimiter", "type", "rows"),
    [
        (['"', "a", "b", "c", "d"], "\t", "text", 100),
        (['"', "a", "b", "c", "d"], ",", "text", 100),
        (['"Big" deal', "a"], "\t", "text", 100),
        (['"two\nlines"', '"a\tb"'], "\t", "text", 100),
        (["3G", "4G", "5G", "wifi"], ",", "text", 100),
        (["1-10", "10-50", "10-99", "T-38A"], ",", "text", 100),
        (["NA", "EU"], ",", "text", 100),
        (["-nan", "1", "2", "3"], ",", "number", 75),
    ],
    ids=range(8),
)
def test_awkward_cells(run, cells, delimiter, type, rows):
    table = [("PAR1", "n"), *((cells[n % len(cells)], str(n)) for n in range(100))]
    result = run("".join(delimiter.join(row) + "\n" for row in table), "--json")
    assert against_n(result)["PAR1"][:2] == (type, rows)


def test_na_is_missing_among_words_if_it_is_among_numbers(run):
    content = "word,size,n\n" + "NA,1,1\nred,NA,2\nred,3,3\n" * 10
    assert against_n(run(content, "--json", "--target=n"))["word"][1] == 20
    assert against_n(run(content, "--json", "--target=n", "--text=word"))["word"][1] == 30


@pytest.mark.parametrize(
    ("name", "encoding"), [("año µg €", "cp1252"), ("время года", "cp1251"), ("계절", "cp949")]
)
def test_a_code_page_is_found_and_named(run, name, encoding):
    result = run(CLEAN.replace("season", name).encode(encoding), "--json", "--target", name)
    assert len(pairs_of(result)) == 3
    assert encoding[2:] in result.stderr


def test_a_column_that_may_be_dates_or_numbers_is_not_scored_0_in_silence(run):
    result = run("when,n\n" + "".join(f"{1900 + n}Q1,{n}\n" for n in range(9)).replace("Q", " Q"))
    assert "read 'when' as rare labels" in result.stdout


def test_spellings_that_are_alike_are_noted_whether_merged_or_not(run):
    content = "word,n\n" + "a-b,1\n" * 20 + "a–b,2\nAa,3\nAa,4\naa,5\n"
    assert "read 'a–b' as 'a-b', 'aa' apart from 'Aa'" in run(content).stdout


def test_ditto_marks_side_by_side_stay_in_their_columns(run):
    content = "a\tb\tn\n" + 'x\ty\t1\n"\t"\t2\n' * 10
    assert against_n(run(content, "--json", "--target=n"))["b"][:2] == ("text", 20)


def test_text_needs_no_extra(run, clean, monkeypatch):
    for module in "chardet", "clevercsv", "duckdb":
        monkeypatch.setitem(sys.modules, module, None)
    for content in CLEAN, "Log\n" + CLEAN, saved(sep=";", decimal=",", date_format="%d.%m.%Y"):
        assert_same(pairs_of(run(content, "--json")), clean)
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
