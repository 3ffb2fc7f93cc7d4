"""Race the command line on the files in FOLDER, joined again and again to make 1 GB."""

import os
import tempfile
from pathlib import Path

import click

import entcoder
from benchmarks.harness import best_times, cycled, require
from benchmarks.interfaces import shell

# Our command and the peer's. Each writes to /dev/null, unless it names a folder.
RACES = [
    ("entcoder compress -f medium", "python -c 'import numpy, click'"),
    ("entcoder -3 -T1 -c big", "zstd -3 --single-thread -c big"),
    ("entcoder -3 -T2 -c big", "zstd -3 -T2 -c big"),
    ("entcoder -d -T1 -c big.entc", "zstd -dc big.zst"),
    ("entcoder -d -T2 -c big.entc", "zstd -dc big.zst"),
    ("entcoder -3 -r a", "gzip -kr b"),
]
_RESETS = "rm -f a/*.entc", "rm -f b/*.gz"


def _prepare(data):
    Path("big").write_bytes(data)
    Path("medium").write_bytes(data[:150_000])
    step = len(data) // 2000
    for folder in map(Path, "ab"):
        folder.mkdir()
        for number in range(2000):
            (folder / str(number)).write_bytes(data[number * step : number * step + 4096])
    shell("entcoder -3 big; entcoder -dc big.entc | cmp - big; zstd -3 <big >big.zst")()
    shell("entcoder -3 -r a; gzip -kr b")()


def _size(pattern):
    return sum(path.stat().st_size for path in Path().glob(pattern))


def _seek(size):
    with entcoder.open("big.entc") as file:
        file.seek(size // 2)
        return file.read(4096)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--size", default=10**9, help="In bytes.")
def main(folder, size):
    data = cycled(sorted(folder.iterdir()), size)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        _prepare(data)
        print(f"size against zstd -3: {_size('big.entc') / _size('big.zst'):.3f}")
        print(f"small files' size against gzip: {_size('a/*.entc') / _size('b/*.gz'):.3f}")
        for command, peer in RACES:
            jobs = [shell(command), shell(peer)]
            ours, theirs = best_times(jobs, 3, resets=[*map(shell, _RESETS)])
            print(f"  {command:32}{ours:7.3f} s{theirs:7.3f} s{theirs / ours:7.2f}x  {peer}")
        require(_seek(size) == data[size // 2 : size // 2 + 4096])
        print(f"  4 KB from the middle takes {1e3 * best_times([lambda: _seek(size)])[0]:.2f} ms")


if __name__ == "__main__":
    main()
