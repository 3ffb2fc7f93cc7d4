"""Race the command line on a large text file: `python -m benchmarks.shell FILE`."""

import os
import shutil
import tempfile
from pathlib import Path

import click

import entcoder
from benchmarks.harness import best_times, require
from benchmarks.interfaces import shell

# Our command, the peer's, and whether our start-up is set aside.
RACES = [
    ("entcoder compress -f medium", "python -c 'import numpy, click'", False),
    ("entcoder compress -T1 -c big", "zstd -1 --single-thread -c big", False),
    ("entcoder compress -T2 -c big", "zstd -1 -T2 -c big", False),
    ("entcoder decompress -T1 -c big.entc", "zstd -dc big.zst", False),
    ("entcoder decompress -T2 -c big.entc", "zstd -dc big.zst", False),
    ("entcoder analyze big", "zstd -1 -c big", False),
    ("entcoder compress -r a", "gzip -kr b", True),
]


def _prepare(big):
    shutil.copyfile(big, "big")
    with big.open("rb") as file:
        Path("medium").write_bytes(file.read(150_000))
        pieces = [file.read(4096) for _ in range(2000)]
    for folder in map(Path, ("a", "b", "small")):
        folder.mkdir()
        for number, piece in enumerate(pieces):
            (folder / str(number)).write_bytes(piece)
    shell("entcoder compress big; entcoder -dc big.entc | cmp - big; zstd -1 <big >big.zst")()


def _seek(size):
    with entcoder.open("big.entc") as file:
        file.seek(size // 2)
        return file.read(4096)


def _read_all():
    with entcoder.open("big.entc") as file:
        while file.read(1 << 20):
            pass


@click.command(help=__doc__)
@click.argument("big", type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(big):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        _prepare(big)
        (start,) = best_times([shell("entcoder compress -c small/0")])
        print(f"start-up {start:.3f} s; seconds for ours, ours less start-up, and the peer")
        resets = shell("rm -f a/*.entc"), shell("rm -f b/*.gz")
        for command, peer, net in RACES:
            ours, theirs = best_times([shell(command), shell(peer)], 4, resets=resets)
            ratio = theirs / (ours - start * net)
            print(f"  {command:38}{ours:7.3f}{ours - start:7.3f}{theirs:7.3f}{ratio:7.2f}x  {peer}")
        size = big.stat().st_size
        with big.open("rb") as file:
            require(_seek(size) == os.pread(file.fileno(), 4096, size // 2))
        seek, whole = best_times([lambda: _seek(size), _read_all])
        print(f"  4 KB from the middle takes {1e3 * seek:.2f} ms, {seek / whole:.2%} of it all")


if __name__ == "__main__":
    main()
