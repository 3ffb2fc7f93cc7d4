import pytest

from corpora.sources import SOURCES
from entcoder.planning.jobs import plan, run
from entcoder.planning.settings import settings_for


@pytest.mark.parametrize("source", ["dyadic", "skewed", "zipf", "markov"])
@pytest.mark.parametrize("method", ["huffman", "ans", "context"])
@pytest.mark.parametrize("kind", [{}, {"symbols": "char"}, {"dtype": "int16"}], ids=str)
@pytest.mark.parametrize("size", [60, 3000, 300_000])
def test_no_coding_beats_its_own_bound(source, method, kind, size):
    settings = settings_for(method, **kind)
    (job,) = plan(memoryview(SOURCES[source].sample(size)), settings)
    coded = run(job, settings)
    account = coded.account()
    assert 0 < account.bound_bits <= account.payload_bits <= 8 * len(coded.payload)
