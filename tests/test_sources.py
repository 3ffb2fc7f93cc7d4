"""The sources have the entropies that they claim, which other tests take on trust."""

import numpy as np
import pytest
from scipy.stats import entropy

from corpora.sources import SOURCES


@pytest.mark.parametrize("name", SOURCES)
def test_a_long_sample_has_the_stated_entropies(name):
    source = SOURCES[name]
    data = np.frombuffer(source.sample(2_000_000), np.uint8).astype(int)
    alone = entropy(np.bincount(data), base=2)
    paired = entropy(np.bincount(data[:-1] * 256 + data[1:]), base=2)
    assert alone == pytest.approx(source.entropy, abs=0.005)
    # Counting 65,536 kinds of pair in a sample of this size misses by 0.025 bits.
    assert paired - alone == pytest.approx(source.entropy_rate, abs=0.03)


def test_entropies_that_can_be_worked_out_by_hand():
    assert [SOURCES[name].entropy for name in ("dyadic", "markov", "uniform")] == [1.75, 4, 8]


@pytest.mark.parametrize("name", SOURCES)
def test_the_seed_alone_decides_a_sample(name):
    sample = SOURCES[name].sample
    assert sample(500, 1) == sample(900, 1)[:500] != sample(500, 2)
    assert sample(0) == b""


def test_the_command_writes_a_sample(python):
    assert python("-m", "corpora.sources", "zipf", "999").stdout == SOURCES["zipf"].sample(999)
