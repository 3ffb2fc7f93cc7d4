"""Streams that must decode for good, by the product and by docs/format/streams.md."""

import math
from bisect import bisect_right
from decimal import Decimal
from itertools import accumulate

import pytest

from entcoder import ans

SYMBOLS = [0, 3, -2, 7, -8, 1, 1, 0, -1, 5, 2, -3] * 3
WEIGHTS = [1, 0, 2, 3, 5, 8, 13, 21, 34, 21, 13, 8, 5, 3, 2, 0.5]


def table_edges():
    sums = [0, *accumulate(WEIGHTS)]
    return [k + math.floor(part / sums[-1] * (2**24 - 16)) for k, part in enumerate(sums)]


def curve_edges(reach, log_density, mean, scale):
    middles = [Decimal(reach) * (2 * cell + 1 - 2048) / 2048 for cell in range(2048)]
    sums = [0, *accumulate(log_density(middle).exp() for middle in middles)]
    level, edges = [*(int(part / sums[-1] * 2**32) for part in sums), 2**32], []
    for s in range(-7, 8):
        x = min(max(math.floor((s - 0.5 - mean) * (2**29 / reach / scale) + 2**29), 0), 2**30)
        i, f = divmod(x, 2**19)
        share = level[i] + (((level[i + 1] - level[i]) * f) >> 19)
        edges.append(s + 8 + ((share * (2**24 - 16)) >> 32))
    return [0, *edges, 2**24]


PINNED = {
    "table": (
        ans.Categorical(WEIGHTS, low=-8),
        table_edges(),
        "a501812404e78c8daa0000000049c8e16d83830000"
        "74d91cf0d972be7dbb2af88394102b61ed70399b886468ef",
    ),
    "gaussian": (
        ans.Gaussian(0.3, 2.7, -8, 7),
        curve_edges(8, lambda z: -z * z / 2, 0.3, 2.7),
        "a50181240486ba79fe610000005474de3f0f010000"
        "45a025b0efda413e7ed9a8a582d0a007ed70399b9bbf8fc2",
    ),
    "laplace": (
        ans.Laplace(-1.1, 1.9, -8, 7),
        curve_edges(16, lambda z: -abs(z), -1.1, 1.9),
        "a501812403ef63bef31ea8f44b00a3f22660ff06005bc32752ca4cde8522203569ed70399bd0147e4b",
    ),
}


@pytest.mark.parametrize(("model", "edges", "digits"), PINNED.values(), ids=PINNED)
def test_pinned_streams(model, edges, digits):
    stream = bytes.fromhex(digits)
    assert ans.encode(SYMBOLS, model) == stream
    assert ans.decode(stream, model).tolist() == SYMBOLS

    assert stream[:4] == bytes([0xA5, 1, 129, len(SYMBOLS)])
    states = [int.from_bytes(stream[at : at + 8], "little") for at in (5, 13)]
    stack = [int.from_bytes(stream[21 + 4 * n :][:4], "little") for n in range(stream[4])]
    for place, symbol in enumerate(SYMBOLS):
        rest, slot = divmod(states[place % 2], 2**24)
        k = bisect_right(edges, slot) - 1
        assert k - 8 == symbol
        state = (edges[k + 1] - edges[k]) * rest + slot - edges[k]
        states[place % 2] = state if state >= 2**31 else (state << 32) | stack.pop()
    assert (stack, states) == ([], [2**31, 2**31])
