"""Each instruction set's lane operations and counting, against NumPy."""

import numpy as np
import pytest

from corpora.sources import SOURCES
from entcoder import native
from tests.kernels import load_probes


@pytest.fixture(scope="module", params=native.AVAILABLE)
def probes(request):
    return load_probes(request.param)


def masks():
    """(bits, flags) with every byte value in every byte of a mask, and each run from either end."""
    random = np.random.default_rng(0)
    shuffled = np.stack([random.permutation(256) for _ in range(8)], axis=1).astype(np.uint8)
    runs = np.arange(64) < np.arange(65)[:, None]
    for flags in (*np.unpackbits(shuffled, axis=1).astype(bool), *runs, *~runs):
        yield int(np.packbits(flags, bitorder="little").view("<i8")[0]), flags


@pytest.mark.parametrize("size", [16, 32, 64, 128, 256])
def test_lookup(probes, size):
    random = np.random.default_rng(size)
    table, out = random.permutation(256).astype(np.uint8)[: max(size, 64)], np.empty(64, np.uint8)
    for indices in (random.permutation(1024) % size).astype(np.uint8).reshape(-1, 64):
        probes.lookup(table, indices, size, out)
        assert out.tolist() == table[indices].tolist()


def test_merge(probes):
    zeros, ones, out = np.arange(64, 256, dtype=np.uint8).reshape(3, 64)
    for bits, flags in masks():
        probes.merge(bits, zeros, ones, out)
        assert out[flags].tolist() == ones[: flags.sum()].tolist()
        assert out[~flags].tolist() == zeros[: 64 - flags.sum()].tolist()


def test_split(probes):
    source = np.arange(100, 164, dtype=np.uint8)
    for bits, flags in masks():
        zeros, ones = np.zeros((2, 128), np.uint8)
        probes.split(bits, source, zeros, ones)
        assert ones[: flags.sum()].tolist() == source[flags].tolist()
        assert zeros[: 64 - flags.sum()].tolist() == source[~flags].tolist()
        assert not (zeros[64:] | ones[64:]).any()


def test_popping_and_pushing_words(probes):
    words = np.arange(1, 17, dtype=np.uint16) * 1001
    for _, flags in masks():
        mask, pushed = flags.astype(np.uint32), np.zeros(32, np.uint16)
        lanes = probes.push_words(mask, words + np.uint32(7 << 16), pushed)
        chosen = np.flatnonzero(flags[:lanes])
        states = np.where(flags[:lanes], 0xFFFF, 1 << 16).astype(np.uint32)
        expected = states.copy()
        expected[chosen] = np.uint32(0xFFFF0000) | words[:lanes][::-1][: len(chosen)]
        assert probes.pop_words(states, words) == len(chosen)
        assert states.tolist() == expected.tolist()
        assert pushed[: len(chosen)].tolist() == words[chosen[::-1]].tolist()
        assert not pushed[lanes:].any()


@pytest.mark.parametrize("instruction_set", native.AVAILABLE)
@pytest.mark.parametrize("step", [1023, 1024, 4096 + 130, 70_001, 140_000])
@pytest.mark.parametrize("narrow", [0, 1, 5000, 10**6])
def test_counting_where_a_narrow_range_gives_way_to_a_wide_one(instruction_set, step, narrow):
    counting = native.namespaces(getattr(native._kernels, instruction_set))["counting"]
    data = np.random.default_rng(step).integers(0, 256, (3, step), np.uint8)
    data[0] >>= 1  # as in ASCII
    data[1, :narrow] = 215 + data[1, :narrow] % 41
    counts = np.full((3, 256), 2**40)
    counting.count_segments(data, step, counts, 256, np.ones(300_000, np.uint8))
    assert (counts - 2**40).tolist() == [np.bincount(row, minlength=256).tolist() for row in data]


@pytest.mark.parametrize("tiles", [0, 1, 17])
@pytest.mark.parametrize("source", SOURCES)
def test_counting_with_bit_sets(probes, source, tiles):
    data = np.frombuffer(SOURCES[source].sample(4096 * tiles + 1), np.uint8)[1:]
    counts = np.full(256, 2**40)
    probes.count(data, counts)
    assert counts.tolist() == (2**40 + np.bincount(data, minlength=256)).tolist()
