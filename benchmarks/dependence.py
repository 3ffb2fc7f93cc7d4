"""How often `dependence` finds a relation, how near its MI is, and how fast it runs.

Each figure is set beside that of another release, whose source is in the folder RELEASE.
Both are given the same seeded tables, and run as commands.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import best_times

_HERE = Path(__file__).parent.parent
# MIC takes nearly all the time and has no part in MI, so trials of MI replace it with a constant.
_WITHOUT_MIC = """
import entcoder.measures.maximal as maximal
maximal.mic = lambda x, y: maximal.MicResult(0.0)
"""


def _run(source, table, *options, setup=""):
    program = f"{setup}\nfrom entcoder.cli import main\nmain()"
    done = subprocess.run(
        [sys.executable, "-c", program, "dependence", table, "--json", *options],
        cwd=table.parent,
        env=os.environ | {"PYTHONPATH": str(source.resolve())},
        stdout=subprocess.PIPE,
        check=True,
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def _save(path, columns):
    cells = (np.round(c, 4) if c.dtype.kind == "f" else c for c in columns)
    rows = zip(*(map(str, column.tolist()) for column in cells), strict=True)
    names = [f"c{place}" for place in range(len(columns))]
    path.write_text("".join(",".join(row) + "\n" for row in (names, *rows)))


def _labels(ids):
    return np.array([chr(97 + n % 26) + chr(97 + n // 26) + "x" for n in ids.tolist()])


def _relations(random, rows):
    """For each relation: its name, its true MI if known, x, and a way to draw a y for that x."""
    noise = partial(random.normal, size=rows)
    x, turn = noise(), random.random(rows)
    faint = (rows / 5000) ** 0.25  # noise grows with the rows, so that detection stays hard
    for r in 0.1, 0.2, 0.4, 0.6, 0.8:
        bits = -math.log2(1 - r * r) / 2
        yield f"Gaussian, r = {r}", bits, x, lambda r=r: r * x + math.sqrt(1 - r * r) * noise()
    for periods in 1, 4, 12:
        wave = np.sin(2 * np.pi * periods * turn)
        yield f"sine of {periods} periods", None, turn, lambda w=wave: w + 3.6 * faint**2 * noise()
    across, up = np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)
    for blur in 0.55 * faint, 0.65 * faint:
        blurred = across + blur * noise()
        yield f"circle, noise {blur:.2f}", None, blurred, lambda b=blur: up + b * noise()

    def rain(cause, dry):
        return np.maximum(0, cause - np.quantile(cause, dry))

    def words(kinds):
        return _labels(random.zipf(1.5, rows) % kinds)

    yield "rain on 2% of days", None, x, lambda: rain(0.25 * x + noise(), 0.98)
    yield "unrelated numbers", 0, x, noise
    yield "unrelated rain", 0, rain(x, 0.98), lambda: rain(noise(), 0.99)
    yield "unrelated words", 0, words(200), lambda: words(30)
    yield "unrelated number, words", 0, x, lambda: words(30)


def _accuracy(sources, table, rows, trials, seed):
    click.echo(f"{rows:,} rows; ours, then the release's{'found':>15}{'MI / true MI':>24}")
    for name, bits, x, draw in _relations(np.random.default_rng(seed), rows):
        _save(table, [x, *(draw() for _ in range(trials * (5 if bits == 0 else 1)))])
        runs = (_run(source, table, "--target=c0", setup=_WITHOUT_MIC) for source in sources)
        scores = [np.array([pair["mutual_information"] for pair in run]) for run in runs]
        found = "".join(f"{np.mean(each > 0):9.1%}" for each in scores)
        ratios = "".join(f"{each.mean() / bits:9.2f}" for each in scores if bits)
        click.echo(f"  {name:34}{found}{ratios}")


def _speed(sources, table, rows, numbers, seed):
    """50 columns with a weak common cause, each missing 1% of its values."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(50, rows)) + random.random((50, 1)) * random.normal(size=rows)
    words = [_labels(np.exp(column.clip(max=4)).astype(int)) for column in values[numbers:]]
    columns = [*values[:numbers].round(4).astype(str), *words]
    _save(table, [np.where(random.random(rows) < 0.01, "", column) for column in columns])
    ours, theirs = best_times([partial(_run, source, table) for source in sources], 0, 1)
    click.echo(f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f}x the release's time")


@click.command(help=__doc__)
@click.argument("release", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rows", default=5000)
@click.option("--trials", default=200, help="For each relation; five times this if there is none.")
@click.option("--seed", default=0)
@click.option(
    "--time", type=click.IntRange(0, 50), help="Time 50 columns, of which so many are numbers."
)
def main(release, rows, trials, seed, time):
    with tempfile.TemporaryDirectory() as folder:
        sources, table = (_HERE, release), Path(folder, "table.csv")
        if time is None:
            _accuracy(sources, table, rows, trials, seed)
        else:
            _speed(sources, table, rows, time, seed)


if __name__ == "__main__":
    main()
