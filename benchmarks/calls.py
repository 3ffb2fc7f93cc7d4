"""Race the library calls that are not file codecs: `python -m benchmarks.calls TEXT_FILE`.

A suite takes some text and a random generator, and makes any other input of about the text's size.
"""

import math
from collections import Counter
from functools import partial
from importlib import import_module
from pathlib import Path

import click
import numpy as np
from bitarray import bitarray, decodetree
from bitarray.util import huffman_code

import entcoder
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


def codes(data, random):
    """HuffmanCode, against bitarray."""
    text, count = data.decode(errors="replace"), len(data) // 4
    zipf = random.zipf(1.3, count) % 50_000
    yield from _prefix_code("bytes", data)
    yield from _prefix_code("str", text)
    yield from _prefix_code("int32, normal", random.normal(0, 30, count).astype(np.int32))
    yield from _prefix_code("int32, Zipf", zipf.astype(np.int32))
    yield from _prefix_code("int32, scattered", (zipf * 40_503).astype(np.int32))
    yield from _prefix_code("words", text.split())
    counts = random.zipf(1.5, min(len(data) // 8, 1_000_000)) % 10**9 + 1
    mapping = dict(enumerate(counts.tolist()))
    yield "build", lambda: HuffmanCode.from_counts(counts), lambda: huffman_code(mapping)


def gaussian(data, random):
    """ans.Gaussian, against constriction. Both build the model each time."""
    stream, count = import_module("constriction").stream, len(data) // 4
    mean, std = random.normal(0, 10, count), np.exp(random.uniform(-2, 3, count))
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
    require(len(ours) <= 1.005 * theirs.nbytes + 32)
    yield "encode", encode, their_encode
    yield "decode", decode, their_decode


def steps(_data, random):
    """entcoder.ans with a new model for each of 50 symbols, against constriction."""
    stream = import_module("constriction").stream
    tables = np.exp(random.normal(0, 3, (50, 50_000)), dtype=np.float32)
    tables /= tables.sum(axis=1, keepdims=True)
    curves = random.uniform((-20, 1), (20, 4), (50, 2)).tolist()
    lazy = partial(stream.model.Categorical, lazy=True, perfect=False)
    # The peer is quickest for tokens that come early in the table.
    for label, end in ("any token", 50_000), ("an early token", 500):
        tokens = random.integers(0, end, 50).tolist()
        yield from _stepwise(label, tokens, [*zip(tables)], ans.Categorical, lazy)
    theirs = partial(stream.model.QuantizedGaussian, -128, 127)
    yield from _stepwise("a Gaussian", [round(m) for m, _ in curves], curves, ans.Gaussian, theirs)


def _stepwise(label, symbols, parameters, our_model, their_model):
    stack = import_module("constriction").stream.stack

    def encode():
        encoder = ans.Encoder()
        for symbol, each in zip(symbols, parameters, strict=True):
            encoder.encode(symbol, our_model(*each))
        return encoder.finish()

    def their_encode():
        coder = stack.AnsCoder()
        for symbol, each in zip(symbols[::-1], parameters[::-1], strict=True):
            coder.encode_reverse(symbol, their_model(*each))
        return coder.get_compressed()

    def decode():
        decoder = ans.Decoder(ours)
        return [decoder.decode(our_model(*each)) for each in parameters]

    def their_decode():
        coder = stack.AnsCoder(theirs)
        return [coder.decode(their_model(*each)) for each in parameters]

    ours, theirs = encode(), their_encode()
    require(decode() == symbols == their_decode())
    yield f"encode {label}", encode, their_encode
    yield f"decode {label}", decode, their_decode


def distributions(data, _random):
    """Measures of bytes, against NumPy's counts and SciPy."""
    entropy, values = import_module("scipy.stats").entropy, np.frombuffer(data, np.uint8)
    half = values[: len(values) // 2]

    def shares(values):
        return np.bincount(values, minlength=256) / len(values)

    def their_entropy():
        return entropy(shares(values), base=2)

    def their_cross_entropy():
        p = shares(half)
        return entropy(p, base=2) + entropy(p, shares(values), base=2)

    def their_orders():
        """The entropies of one, two and three bytes, which are only part of an analysis."""
        pairs = (values[:-1].astype(np.int32) << 8) | values[1:]
        entropy(np.bincount(pairs))
        entropy(np.unique((pairs[:-1] << 8) | values[2:], return_counts=True)[1])
        return their_entropy()

    yield _agreeing("analyze", lambda: entcoder.analyze(data).entropy, their_orders)
    yield _agreeing("entropy", lambda: measures.entropy(values), their_entropy)
    yield _agreeing(
        "kl_divergence",
        lambda: measures.kl_divergence(half, values),
        lambda: entropy(shares(half), shares(values), base=2),
    )
    yield _agreeing(
        "cross_entropy", lambda: measures.cross_entropy(half, values), their_cross_entropy
    )
    yield _agreeing(
        "negative_log_likelihood",
        lambda: measures.negative_log_likelihood(half, values),
        lambda: their_cross_entropy() * len(half),
    )
    yield _agreeing(
        "gini_impurity",
        lambda: measures.gini_impurity(values),
        lambda: 1 - np.square(shares(values)).sum(),
    )


def pairs(data, random):
    """Measures of two columns of labels, against scikit-learn and SciPy."""
    metrics, entropy = import_module("sklearn.metrics"), import_module("scipy.stats").entropy
    x, noise = random.integers(0, 16, (2, len(data) // 16))
    y = x + noise

    def joint():
        return entropy(metrics.cluster.contingency_matrix(x, y).ravel(), base=2)

    yield _agreeing("joint_entropy", lambda: measures.joint_entropy(x, y), joint)
    yield _agreeing(
        "conditional_entropy",
        lambda: measures.conditional_entropy(x, y),
        lambda: joint() - entropy(np.bincount(y), base=2),
    )
    yield _agreeing(
        "mutual_information",
        lambda: measures.mutual_information(x, y, base=math.e),
        lambda: metrics.mutual_info_score(x, y),
    )
    yield _agreeing(
        "normalized_mutual_information",
        lambda: measures.normalized_mutual_information(x, y),
        lambda: metrics.normalized_mutual_info_score(x, y, average_method="min"),
    )


def reals(data, random):
    """Measures of real numbers, against SciPy, scikit-learn and NumPy."""
    stats, metrics = import_module("scipy.stats"), import_module("sklearn.metrics")
    x, y = random.uniform(0.01, 0.99, (2, len(data) // 8))
    labels = np.arange(len(x)) % 2

    def gini():
        return np.sort(x) @ np.arange(1 - len(x), len(x), 2) / (len(x) * x.sum())

    yield _agreeing(
        "differential_entropy",
        lambda: measures.differential_entropy(x),
        lambda: stats.differential_entropy(x, base=2),
    )
    yield _agreeing(
        "binary_cross_entropy",
        lambda: measures.binary_cross_entropy(labels, x, base=math.e),
        lambda: metrics.log_loss(labels, x),
    )
    yield _agreeing("information", lambda: measures.information(x)[0], lambda: (-np.log2(x))[0])
    yield _agreeing("gini_coefficient", lambda: measures.gini_coefficient(x), gini)
    yield _agreeing(
        "correlation", lambda: measures.correlation(x, y), lambda: np.corrcoef(x, y)[0, 1]
    )


def mic(data, random):
    """MIC of a point for each 100 bytes, against fast-mine, which is as fast as minepy."""
    if not 20 <= len(data) // 100 <= 20_000:  # the peer would take hours on more
        return
    x = random.uniform(0, 1, len(data) // 100)
    y, mine = np.sin(9 * x) + random.normal(0, 0.5, len(x)), import_module("fast_mine")

    def theirs():
        problem = mine.MineProblem(x, y, len(x))
        return mine.mine_mic(mine.mine_compute_score(problem, mine.MineParameter()))

    yield _agreeing("mic", lambda: measures.mic(x, y).value, theirs)


def _agreeing(label, ours, theirs):
    require(math.isclose(ours(), theirs(), rel_tol=1e-9, abs_tol=1e-6))
    return label, ours, theirs


def changing(data, random):
    """compress of an array, whose blocks are copied since it may change, against that of bytes."""
    text = np.resize(np.frombuffer(data, np.uint8), 32 << 20)
    weights = random.standard_normal(8 << 20, np.float32)
    for label, array, options in [
        ("text", text, {}),
        ("text, 100 kB", text[:100_000], {}),
        ("text, ans", text, {"method": "ans"}),
        ("float32", weights, {"dtype": "float32"}),
        ("noise", random.integers(0, 256, 32 << 20, np.uint8), {}),
    ]:
        for threads in 1, 2:
            compress = partial(entcoder.compress, threads=threads, **options)
            jobs = partial(compress, array), partial(compress, array.tobytes())
            yield f"{label}, threads={threads}", *jobs


SUITES = {
    suite.__name__: suite
    for suite in (codes, gaussian, steps, distributions, pairs, reals, mic, changing)
}


def timings(suite, data, seconds=1):
    """Each call's label, our time and the peer's."""
    for label, *jobs in SUITES[suite](data, np.random.default_rng(0)):
        yield label, *best_times(jobs, seconds, least_rounds=2)


@click.command(help=__doc__)
@click.argument("text", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--limit", type=int, help="Use only this many bytes of the text.")
def main(text, suites, limit):
    for suite in suites or SUITES:
        print(SUITES[suite].__doc__)
        for label, ours, theirs in timings(suite, text.read_bytes()[:limit]):
            print(f"  {label:30}{1e3 * ours:9.3f} ms {1e3 * theirs:9.3f} ms {theirs / ours:7.1f}x")


if __name__ == "__main__":
    main()
