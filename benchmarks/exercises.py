"""Time textbook exercises: small ones after start-up, and large blocks as whole commands."""

import random
import shlex
import subprocess
import sys

import click
from click.testing import CliRunner

from benchmarks.harness import require, timed
from entcoder.cli import entcoder, load

_CONSTRUCTIONS = "huffman", "shannon", "fano", "elias"
_random = random.Random(1)


def _typed(values):
    return shlex.quote(" ".join(f"s{number}={value}" for number, value in enumerate(values)))


def _counts(symbols, most=10**4):
    return _typed(_random.randint(1, most) for _ in range(symbols))


def _small():
    counts, message = _counts(50), "".join(f"s{_random.randrange(50)}" for _ in range(50))
    backwards = [f"1{'0' * length}" for length in range(50)]
    scattered = [f"{_random.getrandbits(30):030b}"[: _random.randint(5, 30)] for _ in range(50)]
    for name in *_CONSTRUCTIONS, "arithmetic":
        yield f"codes --construction {name} --steps --counts {counts} --encode {message}"
    yield f"codes --radix 3 --tree --steps --counts {_typed(3**n for n in range(50))}"
    yield f"codes --block 2 --json --counts {counts}"
    yield f"codes --steps --codewords {_typed(backwards)} --counts {counts}"
    yield f"codes --steps --codewords {_typed(scattered)}"
    yield f"codes --steps --lengths {_typed(range(1, 51))} --counts {counts}"
    for symbols in 2, 4, 8, 16, 50:
        yield f"compare --counts {_counts(symbols)}"
    yield f"divergence --counts {counts} --counts {_counts(50)}"


def _large(symbols, block):
    source = f"--block {block} --counts {_counts(symbols, 10**9)}"
    for name in _CONSTRUCTIONS:
        yield f"codes --construction {name} --json {source}"
    yield f"codes --radix 3 --tree {source}"
    yield f"compare {source}"


@click.command(help=__doc__)
@click.option("--blocks", type=(int, int), metavar="SYMBOLS N", help="Time such blocks instead.")
def main(blocks):
    for name in "codes", "compare", "divergence":
        load(name)
    for line in _large(*blocks) if blocks else _small():
        words = shlex.split(line)
        if blocks:
            command = [sys.executable, "-m", "entcoder", *words]
            done, seconds = timed(lambda c=command: subprocess.run(c, stdout=subprocess.DEVNULL))
            require(done.returncode == 0)
        else:  # one run, since a command has no second
            done, seconds = timed(lambda w=words: CliRunner().invoke(entcoder, w))
            require(done.exit_code == 0)
        print(f"{1000 * seconds:8.1f} ms  {line[:60]}", flush=True)


if __name__ == "__main__":
    main()
