"""Race codecs on any files or folders, and print ours as a ratio to each peer."""

from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click

from benchmarks.codecs import ARRAY_CODECS, CODECS
from benchmarks.harness import race
from entcoder import native


def _files(paths):
    for path in paths:
        yield from sorted(file for file in path.rglob("*") if file.is_file()) or [path]


def _ratios(ours, peer):
    return (
        ours.size / peer.size,
        peer.encode_seconds / ours.encode_seconds,
        peer.decode_seconds / ours.decode_seconds,
    )


def _show(ratios):
    return "size {:.4f}x  encode {:5.2f}x  decode {:5.2f}x".format(*ratios)


@click.command(help=__doc__, epilog=f"Codecs: {', '.join(CODECS | ARRAY_CODECS)}")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--codecs", default="huffman,huff0", help="Ours first, then its peers.")
@click.option("--dtype", help="The type of the numbers in the files.")
@click.option("--limit", type=int, help="Use only this many bytes of each file.")
@click.option("--seconds", default=2.0, help="How long to time each file.")
@click.option("--rounds", default=3, help="The least number of rounds.")
def main(paths, codecs, dtype, limit, seconds, rounds):
    ours, *peers = names = codecs.split(",")
    table = CODECS | {name: partial(row, dtype) for name, row in ARRAY_CODECS.items() if dtype}
    if unknown := set(names) - set(table):
        raise click.UsageError(f"unknown, or in need of --dtype: {', '.join(unknown)}")
    print(f"instruction set {native.CHOSEN}; bits/byte, encode and decode MB/s")
    ratios = {peer: [] for peer in peers}
    for path in _files(paths):
        with path.open("rb") as file:
            data = file.read(limit)
        if not data:
            continue
        results = race([table[name](data) for name in names], seconds, rounds)
        print(f"{path.name}, {len(data):,} bytes")
        for name, result in zip(names, results, strict=True):
            speeds = "".join(f"{len(data) / time / 1e6:9.1f}" for time in result[1:])
            line = f"  {name:18}{8 * result.size / len(data):7.4f}{speeds}"
            if name != ours:
                ratios[name].append(_ratios(results[0], result))
                line += f"   {_show(ratios[name][-1])}"
            print(line, flush=True)
    for peer, rows in ratios.items():
        sizes, encodes, decodes = columns = list(zip(*rows, strict=True))
        print(f"{ours} / {peer}: mean   {_show(map(geometric_mean, columns))}")
        print(f"{ours} / {peer}: worst  {_show((max(sizes), min(encodes), min(decodes)))}")


if __name__ == "__main__":
    main()
