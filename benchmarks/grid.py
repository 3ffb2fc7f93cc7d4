"""Everything at four sizes, against a peer of its class.

SETS is the folder that `benchmarks.fetch` filled, and ARRAYS that of `benchmarks.array_data`. An
input is repeated to make the largest size; no contender looks back as far as the repeat.
"""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks import calls
from benchmarks.codecs import ARRAY_CODECS, CODECS, dictionary, trained_code, zstd_dictionary
from benchmarks.harness import cycled, race

SIZES = 100, 4096, 10**6, 10**8
_TEXTS = "text", "source", "json", "table.csv", "log"
#: These would take minutes over the largest size, and are as quick on a tenth of it.
_SLOW = re.compile("level-6|sort|auto|mix|context/|ans/|chars|words|100$|model")
#: Each codec's peer in a call, and its peer as a file object and as a command.
PEERS = {
    "huffman": ("huff0", "zstd-1"),
    "ans": ("htscodecs-0", "zstd-1"),
    "context": ("htscodecs-1", "zstd-1"),
    "level-2": ("zstd-1", "zstd-1"),
    "level-3": ("zstd-3", "zstd-3"),
    "level-6": ("zstd-9", "zstd-9"),
    "auto": ("bzip2-9", "bzip2-9"),
    "sort": ("bzip2-9", None),
    "mix": ("ppmd-8", None),
    "chars": ("zlib-huffman", None),
    "words": ("gzip-6", None),
}
#: The dtype and the peer of each array.
ARRAYS = {
    "weights/bfloat16": ("bfloat16", "openzl"),
    "weights/float32": ("float32", "openzl"),
    "held-out/column-delay.npy": ("float64", "pcodec"),
    "held-out/column-time.npy": ("int64", "pcodec"),
}


def _races(sets, arrays):
    """Each race's name, its input, and its two contenders."""
    text = cycled([sets / "ordinary" / name for name in _TEXTS], max(SIZES))
    for ours, (peer, other) in PEERS.items():
        yield f"{ours} against {peer}", text, CODECS[ours], CODECS[peer]
        for way in ("file-100", "file-1M", "cli") if other else ():
            yield (
                f"{other} as {ours}/{way}",
                text,
                CODECS[f"{ours}/{way}"],
                CODECS[f"{other}/{way}"],
            )
    # The models learn from the first half megabyte, and the small inputs come after it.
    samples = [text[start : start + 1000] for start in range(0, 500_000, 1000)]
    yield "model against zlib-huffman", text, trained_code(samples), CODECS["zlib-huffman"]
    yield "dictionary against zstd's", text, dictionary(samples), zstd_dictionary(samples)
    for name, (dtype, peer) in ARRAYS.items():
        raw = np.load(arrays / name).tobytes() if ".npy" in name else (sets / name).read_bytes()
        # A repeat would be found within a block, so a short array is not made longer.
        data = raw * -(-max(SIZES) // len(raw)) if len(raw) >= 1 << 24 else raw
        for ours, theirs in ("array", peer), ("zarr", "zarr-default"):
            rows = (partial(ARRAY_CODECS[each], dtype) for each in (ours, theirs))
            yield f"{name} as {ours} against {theirs}", data, *rows


def _cut(data, size):
    start = min(500_000, max(len(data) - size, 0)) & -8
    return data[start : start + (size & -8)]


def _cell(rows, data):
    ours, peer = race([row(data) for row in rows], 0.2, 2, warm=len(data) > 10**6)
    speeds = (theirs / own for own, theirs in zip(ours[1:], peer[1:], strict=True))
    return "{:.2f}: {:.2f} / {:.2f}".format(ours.size / peer.size, *speeds)


def _show(name, cells):
    print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("sets", type=_FOLDER)
@click.argument("arrays", type=_FOLDER)
@click.option("--size", "sizes", type=int, multiple=True, default=SIZES, help="In bytes.")
@click.option("--only", default="", help="A pattern for the races and suites to run.")
def main(sets, arrays, sizes, only):
    _show("Size: compress / decompress", [f"{size:,}" for size in sizes])
    for name, data, *rows in _races(sets, arrays):
        if re.search(only, name):
            cuts = [min(size, 10**7) if _SLOW.search(name) else size for size in sizes]
            _show(
                name,
                [_cell(rows, _cut(data, size)) if size < 2 * len(data) else "" for size in cuts],
            )
    text = cycled([sets / "ordinary" / name for name in _TEXTS], 10**7 + 500_000)
    for suite in filter(partial(re.search, only), calls.SUITES):
        ratios = defaultdict(dict)
        for size in sizes:
            for label, ours, theirs in calls.timings(suite, _cut(text, min(size, 10**7)), 0.1):
                ratios[label][size] = f"{theirs / ours:.2f}"
        for label, by_size in ratios.items():
            _show(f"{suite}: {label}", [by_size.get(size, "") for size in sizes])


if __name__ == "__main__":
    main()
