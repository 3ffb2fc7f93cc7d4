import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import entcoder
from corpora.sources import SOURCES
from entcoder.codings.arithmetic import ArithmeticStream
from entcoder.streams.pool import Pipeline, in_order, thread_count


def test_as_many_jobs_run_at_once_as_there_are_threads():
    meeting = threading.Barrier(3, timeout=30)

    def job(item):
        meeting.wait()
        return item, threading.get_ident()

    items, threads = zip(*in_order(job, range(3), 3), strict=True)
    assert (items, len(set(threads))) == ((0, 1, 2), 3)


def test_only_a_few_items_are_taken_ahead():
    items = iter(range(1000))
    results = in_order(abs, items, 2)
    assert next(results) == 0
    assert next(items) <= 5


@pytest.mark.parametrize(
    ("divisors", "error"), [([1, 2, 4], KeyError), ([1, 2, 4, 0], ArithmeticError)]
)
def test_errors_keep_their_place(divisors, error):
    def items():
        yield from divisors
        raise KeyError

    seen = []
    with pytest.raises(error):
        seen.extend(in_order(lambda divisor: 4 // divisor, items(), 4))
    assert seen == [4, 2, 1]


def test_calls_from_many_threads():
    def round_trip(size):
        data = SOURCES["zipf"].sample(size)
        return entcoder.decompress(entcoder.compress(data, threads=2), threads=2) == data

    with ThreadPoolExecutor(5) as callers:
        assert all(callers.map(round_trip, range(2_200_000, 2_200_005)))


FORKING = """
import os, threading
from entcoder.streams.pool import Pipeline, in_order

parent, begun, forked = os.getpid(), threading.Event(), threading.Event()

def job(item):
    if os.getpid() == parent:
        begun.set()
        forked.wait()
    return item

pipeline = Pipeline(job, 2)
assert [*pipeline.push(1), *pipeline.push(2)] == []
begun.wait()
if os.fork():
    forked.set()
    os.wait()
print([*pipeline.drain(), *in_order(job, [3, 4, 5], 2)], flush=True)
"""


def test_a_forked_child_finishes_the_jobs_that_were_under_way(python):
    assert python("-c", FORKING, timeout=60).stdout == b"[1, 2, 3, 4, 5]\n" * 2


def test_cancelling_stops_a_slow_block_between_steps():
    begun, steps = threading.Event(), []

    def kernel(_state, _words, _start, end):
        begun.set()
        steps.append(end)
        time.sleep(0.01)
        return end

    pipeline = Pipeline(
        lambda size: ArithmeticStream(memoryview(b""), "mix").run(kernel, size, 1), 2
    )
    assert [*pipeline.push(1000), *pipeline.push(1000)] == []
    assert begun.wait(30)
    pipeline.cancel()
    assert len(steps) < 1000


def test_an_absurd_number_of_threads_is_cut_down():
    assert (thread_count(100), thread_count(100_000)) == (100, 256)


def test_trying_many_numbers_of_threads_leaves_few_behind():
    for threads in [*range(12, 20), 2, 3, 4, 5]:
        assert list(in_order(abs, range(-3, 0), threads)) == [3, 2, 1]
    deadline = time.monotonic() + 10
    while sum(thread.name == "entcoder" for thread in threading.enumerate()) > 1 + 2 + 3 + 4:
        assert time.monotonic() < deadline
        time.sleep(0.01)
