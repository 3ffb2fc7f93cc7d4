"""Time and peak memory of each command on a tenth of TEXT and on all of it. Needs GNU time."""

import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.interfaces import shell
from entcoder.planning.settings import METHODS

_VARIANTS = [*(f"-m {method}" for method in METHODS), "--symbols char", "--symbols word"]
_VARIANTS += ["-3", "-6", "-m auto --dtype int16"]
_READERS = (
    "analyze",
    "analyze --symbols word",
    "codes",
    "train -f -o model",
    "train -m lz -f -o model",
    "divergence in",
)


def _commands():
    for flags in _VARIANTS:
        yield f"compress -f {flags} in"
        yield "decompress -f -o out in.entc"
    yield "recover -f -o out in.entc"
    yield from (f"{reader} in" for reader in _READERS)


def _measure(command, folder):
    """Seconds and megabytes."""
    shell(f"env time -f '%e %M' -o usage {sys.executable} -m entcoder {command}", folder)()
    seconds, kibibytes = map(float, Path(folder, "usage").read_text().split())
    return seconds, kibibytes * 1024 / 1e6


@click.command(help=__doc__)
@click.argument("text", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(text):
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        for folder, size in (small, text.stat().st_size // 10), (large, text.stat().st_size):
            with Path(folder, "in").open("wb") as file:
                subprocess.run(["head", "-c", str(size), text], stdout=file, check=True)
        for command in _commands():
            (time, memory), (more_time, more_memory) = (
                _measure(command, folder) for folder in (small, large)
            )
            print(
                f"{command:42}{time:7.2f} s{more_time:7.2f} s{more_time / time:6.1f}x"
                f"{memory:7.0f} MB{more_memory:7.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
