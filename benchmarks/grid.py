"""Everything at four sizes, as a ratio of speeds to the quickest peer of its class.

TEXT is UTF-8. Each input should have 100 MB, and is cut from the middle for the other sizes.
"""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import click

from benchmarks import calls
from benchmarks.codecs import ARRAY_CODECS, CODECS
from benchmarks.harness import race

SIZES = 100, 4096, 10**6, 10**8
_MOST_FOR_MIX = 10**7  # zpaq would take a quarter of an hour over the largest size
#: The peers of each call, and the one that stands in where those have no file object or command.
PEERS = {
    "huffman": (["huff0", "zlib-huffman"], "zstd-1"),
    "ans": (["htscodecs-0"], "zstd-1"),
    "context": (["htscodecs-1"], "zstd-1"),
    "sort": (["bzip3", "bzip2-9"], "bzip2-9"),
    "auto": (["bzip3", "bzip2-9"], "bzip2-9"),
    "mix": (["zpaq-5"], "xz-9"),
    "chars": (["zlib-huffman"], "zstd-1"),
    "words": (["gzip-6"], "gzip-6"),
}
ARRAY_PEERS = {"bfloat16": ["zipnn", "openzl"], "float32": ["zipnn", "openzl"], "int16": ["pcodec"]}


def _races(paths):
    """Each race's name, its input, and its contenders with ours first."""
    for ours, (peers, stand_in) in PEERS.items():
        yield ours, paths["text"], [CODECS[name] for name in (ours, *peers)]
        for interface in "file-100", "file-1M", "cli":
            rows = [CODECS[f"{name}/{interface}"] for name in (ours, stand_in)]
            yield f"{ours}/{interface}", paths["text"], rows
    yield "model", paths["text"], [CODECS["model"], CODECS["zlib-huffman"]]
    for dtype, peers in ARRAY_PEERS.items():
        for names in (["array", *peers], ["zarr", "zarr-default"]) if paths[dtype] else ():
            rows = [partial(ARRAY_CODECS[name], dtype) for name in names]
            yield f"{dtype}/{names[0]}", paths[dtype], rows


def _middle(path, size):
    with path.open("rb") as file:
        file.seek((max(path.stat().st_size - size, 0) // 2) & -8)
        return file.read(size)


def _ratios(rows, data):
    trials = [row(data) for row in rows]
    ours, *peers = race(trials, seconds=0.5, least_rounds=2, warm=len(data) > 10**6)
    _, *quickest = map(min, zip(*peers, strict=True))
    return "{:.2f} / {:.2f}".format(*(t / own for t, own in zip(quickest, ours[1:], strict=True)))


def _show(name, cells):
    print(f"| {name:38} | " + " | ".join(f"{cell:>13}" for cell in cells) + " |", flush=True)


_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("text", type=_FILE)
@click.option("--bfloat16", type=_FILE, help="Raw weights.")
@click.option("--float32", type=_FILE, help="Raw weights.")
@click.option("--int16", type=_FILE, help="A raw signal.")
@click.option("--size", "sizes", type=int, multiple=True, default=SIZES, help="In bytes.")
@click.option("--only", default="", help="A pattern for the races and suites to run.")
def main(sizes, only, **paths):
    _show("Compress / decompress", [f"{size:,}" for size in sizes])
    for name, path, rows in _races(paths):
        if re.search(only, name):
            cut = [min(size, _MOST_FOR_MIX) if "mix" in name else size for size in sizes]
            _show(name, [_ratios(rows, _middle(path, size)) for size in cut])
    for suite in filter(partial(re.search, only), calls.SUITES):
        ratios = defaultdict(dict)
        for size in sizes:
            for label, ours, theirs in calls.timings(suite, _middle(paths["text"], size), 0.2):
                ratios[label][size] = f"{theirs / ours:.2f}"
        for label, by_size in ratios.items():
            _show(f"{suite}: {label}", [by_size.get(size, "") for size in sizes])


if __name__ == "__main__":
    main()
