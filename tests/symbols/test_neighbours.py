import numpy as np
import pytest

from corpora.sources import SOURCES
from entcoder.planning.savings import context_saving
from entcoder.symbols.neighbours import lag_information


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("size", [12_000, 500_000])
def test_the_saving_of_known_sources(name, size):
    source = SOURCES[name]
    saving = context_saving(memoryview(source.sample(size)))
    assert saving == pytest.approx(1 - source.entropy_rate / source.entropy, abs=0.02)


@pytest.mark.parametrize("size", [0, 1, 2, 10, 64, 300, 2000, 16_385])
def test_noise_and_runs_save_nothing(size):
    for seed in range(20):
        assert context_saving(memoryview(np.random.default_rng(seed).bytes(size))) < 0.01
    assert context_saving(memoryview(bytes(size))) == 0


def test_text_and_a_ramp_save_much(english):
    assert 0.1 < context_saving(memoryview(english)) < 0.3
    assert context_saving(memoryview(bytes(range(256)) * 1000)) > 0.85


def test_only_the_lag_of_a_copy_carries_information():
    rows = np.random.default_rng(0).integers(0, 4, (20_000, 5), np.uint8)
    # Half of the bytes copy the one five places back, so 5/8 match it where chance gives 1/4.
    bits = lag_information(np.repeat(rows, 2, axis=0).ravel(), 7)
    expected = 5 / 8 * np.log2(5 / 2) + 3 / 8 * np.log2(1 / 2)
    assert bits == pytest.approx([0, 0, 0, 0, expected, 0, 0], abs=0.01)
