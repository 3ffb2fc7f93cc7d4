"""Size against speed for our levels and their peers', on the files in FOLDER, as a picture."""

from pathlib import Path
from statistics import geometric_mean

import click
import matplotlib.pyplot as plt
from matplotlib.ticker import FuncFormatter

from benchmarks.codecs import CODECS
from benchmarks.harness import race

#: Each line of the picture: its colour, and the label of each of its codecs.
LINES = {
    "entcoder": (
        "#c8401e",
        {"huffman": "1", **{f"level-{n}": str(n) for n in range(2, 7)}, "auto": "7", "mix": "9"},
    ),
    "zstd": ("#1f63a8", {f"zstd-{n}": str(n) for n in (1, 3, 5, 9, 19)}),
    "gzip": ("#3c8a4c", {"gzip-6": "6"}),
    "lz4": ("#8a6bb3", {"lz4": ""}),
    "xz": ("#555555", {"xz-9": "9"}),
}


def _measure(paths, seconds):
    """For each codec: the ratio and the two speeds in MB/s, as geometric means over the files."""
    names = [name for _, labels in LINES.values() for name in labels]
    rows = {name: [] for name in names}
    for data in map(Path.read_bytes, paths):
        trials = {name: CODECS[name](data) for name in names}
        # The slow ones keep the time of their first run, which is long enough to trust.
        slow = {name for name in names if sum(trials[name].first_seconds) > 0.6}
        quick = [name for name in names if name not in slow]
        results = dict(zip(quick, race([trials[name] for name in quick], seconds, 3), strict=True))
        for name, trial in trials.items():
            size, *times = results.get(name) or (trial.size, *trial.first_seconds)
            rows[name].append((len(data) / size, *(len(data) / time / 1e6 for time in times)))
    return {name: [*map(geometric_mean, zip(*rows[name], strict=True))] for name in names}


def _draw(figures, path):
    figure, panels = plt.subplots(1, 2, figsize=(10, 4.2), sharey=True, layout="constrained")
    for column, (panel, job) in enumerate(zip(panels, ("Compress", "Decompress"), strict=True), 1):
        for line, (colour, labels) in LINES.items():
            points = [(figures[name][column], figures[name][0]) for name in labels]
            panel.plot(*zip(*points, strict=True), "o-", color=colour, label=line, markersize=4)
            offset = (-11, -8) if line == "zstd" else (5, 1)  # on opposite sides of close lines
            for point, label in zip(points, labels.values(), strict=True):
                panel.annotate(
                    label, point, offset, textcoords="offset points", color=colour, size=8
                )
        panel.set(xscale="log", xlabel=f"{job}, MB/s on one thread")
        panel.xaxis.set_major_formatter(FuncFormatter(lambda speed, _: f"{speed:,g}"))
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
    panels[0].set_ylabel("Times smaller than the input")
    panels[0].legend(frameon=False, title="Numbers are levels")
    figure.savefig(path, dpi=110)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("picture", type=click.Path(dir_okay=False))
@click.option("--seconds", default=2.0, help="How long to time each file.")
def main(folder, picture, seconds):
    figures = _measure(sorted(folder.iterdir()), seconds)
    for name, (ratio, *speeds) in figures.items():
        print(f"| {name} | {ratio:.2f} |", *(f"{speed:,.1f} |" for speed in speeds))
    _draw(figures, picture)


if __name__ == "__main__":
    main()
