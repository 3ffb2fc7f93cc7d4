"""Race the library calls that are not file codecs: `python -m benchmarks.calls TEXT_FILE`."""

import math
from collections import Counter
from importlib import import_module
from pathlib import Path

import click
import numpy as np
from bitarray import bitarray, decodetree
from bitarray.util import huffman_code

from benchmarks.harness import best_times, require
from entcoder import HuffmanCode, ans, measures


def _prefix_code(label, symbols):
    """Both use the same code. bitarray gets a list, if that is quicker for it than an array."""
    plain = symbols.tolist() if isinstance(symbols, np.ndarray) else symbols
    code = HuffmanCode.from_counts(Counter(plain))
    words, bits = dict(code.codewords), code.encode(symbols)
    tree = decodetree(words)
    require(list(bits.decode(tree)) == list(plain) == list(code.decode(bits)))
    yield f"encode {label}", lambda: code.encode(symbols), lambda: bitarray().encode(words, plain)
    yield f"decode {label}", lambda: code.decode(bits), lambda: list(bits.decode(tree))


def codes(text, random):
    """Against bitarray."""
    zipf = random.zipf(1.3, 2_000_000) % 50_000
    yield from _prefix_code("bytes", text.encode())
    yield from _prefix_code("str", text)
    yield from _prefix_code("int32, normal", random.normal(0, 30, 2_000_000).astype(np.int32))
    yield from _prefix_code("int32, Zipf", zipf.astype(np.int32))
    yield from _prefix_code("int32, scattered", (zipf * 40_503).astype(np.int32))
    yield from _prefix_code("words", text.split())
    counts = random.zipf(1.5, 1_000_000) % 10**9 + 1
    mapping = dict(enumerate(counts.tolist()))
    yield "build", lambda: HuffmanCode.from_counts(counts), lambda: huffman_code(mapping)


def gaussian(_text, random):
    """Against constriction, building the model each time."""
    stream = import_module("constriction").stream
    mean, std = random.normal(0, 10, 4_000_000), np.exp(random.uniform(-2, 3, 4_000_000))
    symbols = np.rint(random.normal(mean, std)).clip(-128, 127).astype(np.int32)
    family = stream.model.QuantizedGaussian(-128, 127)

    def encode():
        return ans.encode(symbols, ans.Gaussian(mean, std))

    def their_encode():
        (coder := stream.stack.AnsCoder()).encode_reverse(symbols, family, mean, std)
        return coder.get_compressed()

    def decode():
        return ans.decode(ours, ans.Gaussian(mean, std))

    def their_decode():
        return stream.stack.AnsCoder(theirs).decode(family, mean, std)

    ours, theirs = encode(), their_encode()
    require(np.array_equal(decode(), symbols) and np.array_equal(their_decode(), symbols))
    yield f"encode, size {len(ours) / theirs.nbytes:.4f}x", encode, their_encode
    yield "decode", decode, their_decode


def information(text, random):
    """Against SciPy and scikit-learn."""
    stats, metrics = import_module("scipy.stats"), import_module("sklearn.metrics")
    data, (x, noise) = np.frombuffer(text.encode(), np.uint8), random.integers(0, 16, (2, 10**7))
    y = x + noise
    yield _agreeing(
        "entropy of bytes",
        lambda: measures.entropy(data),
        lambda: stats.entropy(np.bincount(data), base=2),
    )
    yield _agreeing(
        "mutual information",
        lambda: measures.mutual_information(x, y, base=math.e),
        lambda: metrics.mutual_info_score(x, y),
    )


def mic(_text, random):
    """Against fast-mine, which is as fast as minepy."""
    x = random.uniform(0, 1, 10_000)
    y, mine = np.sin(9 * x) + random.normal(0, 0.5, len(x)), import_module("fast_mine")

    def theirs():
        problem = mine.MineProblem(x, y, len(x))
        return mine.mine_mic(mine.mine_compute_score(problem, mine.MineParameter()))

    yield _agreeing("10,000 points", lambda: measures.mic(x, y).value, theirs)


def _agreeing(label, ours, theirs):
    require(math.isclose(ours(), theirs(), abs_tol=1e-6))
    return label, ours, theirs


SUITES = {suite.__name__: suite for suite in (codes, gaussian, information, mic)}


@click.command(help=__doc__)
@click.argument("text", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
def main(text, suites):
    for name in suites or SUITES:
        print(f"{name}: {SUITES[name].__doc__}")
        content = text.read_text(errors="replace")
        for label, *jobs in SUITES[name](content, np.random.default_rng(0)):
            ours, theirs = best_times(jobs, seconds=1, least_rounds=2)
            print(f"  {label:28}{1e3 * ours:9.2f} ms {1e3 * theirs:9.2f} ms {theirs / ours:7.1f}x")


if __name__ == "__main__":
    main()
