"""Race a trained dictionary against zstd's, on records that neither was trained on."""

import csv
import json
import time
from functools import partial
from pathlib import Path

import click
import zstandard

import entcoder
from benchmarks.harness import best_times, require


def _race(records, ours, theirs, seconds):
    """Each side is a pair of functions. Returns the mean size and times of each."""
    jobs, sizes = [], []
    for compress, decompress in ours, theirs:
        blobs = [*map(compress, records)]
        require([*map(decompress, blobs)] == records)
        sizes.append(sum(map(len, blobs)) / len(records))
        jobs += [partial(_each, compress, records), partial(_each, decompress, blobs)]
    times = [1e6 * each / len(records) for each in best_times(jobs, seconds)]
    return (sizes[0], *times[:2]), (sizes[1], *times[2:])


def _each(function, inputs):
    for each in inputs:
        function(each)


def _json_lines(items):
    return [f"{json.dumps(item)}\n".encode() for item in items]


def _lines(path):
    """About 4 MB of them. A table's rows become JSON objects, as do the items in a JSON file."""
    lines = path.read_bytes().splitlines(keepends=True)
    if path.suffix == ".csv":
        lines = _json_lines(csv.DictReader(map(bytes.decode, lines)))
    elif path.suffix == ".json":
        items = max(json.loads(path.read_bytes()).values(), key=len)
        lines = _json_lines(items.items() if isinstance(items, dict) else items)
    return lines[: 4_000_000 * len(lines) // sum(map(len, lines))]


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--size", "sizes", multiple=True, default=(1, 3000), help="Join lines to this size.")
@click.option("--seconds", default=1.0, help="How long to time each size.")
def main(paths, sizes, seconds):
    """Each line of a file is a record. The first half trains, and the second is timed."""
    for path in paths:
        lines = _lines(path)
        samples, unseen = lines[: len(lines) // 2], lines[len(lines) // 2 :]
        start = time.perf_counter()
        model = entcoder.Model.train(samples, method="lz")
        trained = f"{sum(map(len, samples)):,} bytes in {time.perf_counter() - start:.2f} s"
        print(f"{path.name}: trained on {trained}; bytes, then compress and decompress in µs")
        dictionary = zstandard.train_dictionary(1 << 15, samples)
        ours = partial(entcoder.compress, model=model), partial(entcoder.decompress, model=model)
        theirs = (
            zstandard.ZstdCompressor(3, dictionary, write_checksum=True).compress,
            zstandard.ZstdDecompressor(dictionary).decompress,
        )
        for size in sizes:
            count = -(-size * len(unseen) // sum(map(len, unseen)))
            firsts = range(0, len(unseen) - count + 1, count)
            records = [b"".join(unseen[first : first + count]) for first in firsts][:500]
            us, them = _race(records, ours, theirs, seconds)
            print(
                f"  {sum(map(len, records)) // len(records):6,}:",
                "ours {:7.1f} {:5.1f} {:5.1f}  zstd {:7.1f} {:5.1f} {:5.1f}".format(*us, *them),
                f" size {us[0] / them[0]:.3f}x  speeds {them[1] / us[1]:.2f}x",
                f"{them[2] / us[2]:.2f}x",
            )


if __name__ == "__main__":
    main()
