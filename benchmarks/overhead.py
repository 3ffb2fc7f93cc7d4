"""What the public calls add to the Huffman kernels: `python -m benchmarks.overhead FILE...`.

The kernels code the same blocks into memory that is already mapped, and check nothing.
"""

from pathlib import Path
from statistics import geometric_mean

import click
import numpy as np

import entcoder
from benchmarks.harness import best_times, require
from entcoder import native
from entcoder.codings.huffman import SEGMENT_LOG
from entcoder.planning.settings import settings_for


def timings(data, seconds):
    """The times of `compress`, its kernel, `decompress` and its kernel."""
    step = settings_for().block_size
    blocks = [memoryview(data)[at : at + step] for at in range(0, len(data), step)]
    coded, decoded = np.zeros(2 * len(data) + 999, np.uint8), np.zeros(len(data), np.uint8)
    ledger = np.zeros((step >> SEGMENT_LOG, native.huffman.LEDGER_ROW), np.int64)
    scratch = np.zeros((2 << SEGMENT_LOG) + native.huffman.SCRATCH_SLACK, np.uint8)

    def encode():
        end = 0
        for block in blocks:
            end += native.huffman.encode(block, SEGMENT_LOG, coded[end:], ledger, scratch)

    def decode():
        end = 0
        for at in range(0, len(data), step):
            end += native.huffman.decode(coded[end:], decoded[at : at + step], scratch)

    blob = entcoder.compress(data, threads=1)
    jobs = (
        lambda: entcoder.compress(data, threads=1),
        encode,
        lambda: entcoder.decompress(blob, threads=1),
        decode,
    )
    # Each runs once untimed first, or a kernel would find its input cached by the call before it.
    times = best_times(jobs, seconds, resets=jobs)
    require(decoded.tobytes() == entcoder.decompress(blob) == data)
    return times


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--limit", type=int, help="Use only this many bytes of each file.")
@click.option("--seconds", default=1.0, help="How long to time each file.")
def main(paths, limit, seconds):
    print(f"{'MB/s':16}{'compress':>11}{'kernel':>11}{'decompress':>11}{'kernel':>11}")
    shares = []
    for path in paths:
        data = path.read_bytes()[:limit]
        times = timings(data, seconds)
        shares.append((times[1] / times[0], times[3] / times[2]))
        print(f"{path.name:16}" + "".join(f"{len(data) / time / 1e6:11.0f}" for time in times))
    encoding, decoding = map(geometric_mean, zip(*shares, strict=True))
    print(f"of the kernel's speed: compress {encoding:.1%}, decompress {decoding:.1%}")


if __name__ == "__main__":
    main()
