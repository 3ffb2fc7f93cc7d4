"""Calls on arrays that another thread is rewriting. Each runs apart, since a fault would crash."""

import pytest

SCRIPT = """
import threading
from contextlib import suppress
import numpy as np
import entcoder
from entcoder import ans
from entcoder.symbols import count_bytes, kind_of

def race(one, other, call, rounds):
    array, done = one.copy(), threading.Event()
    def rewrite():
        while not done.is_set():
            array[:] = other
            array[:] = one
    thread = threading.Thread(target=rewrite)
    thread.start()
    try:
        for _ in range(rounds):
            call(array)
    finally:
        done.set()
        thread.join()

random = np.random.default_rng(0)
low, high = (random.integers(least, least + 30, 50_000, np.uint8) for least in (32, 97))

def counted(array):
    assert count_bytes(array.data).sum() == len(array)
    assert kind_of("char").count(array.data).total() == len(array)

def analyzed(array):
    for symbols in "byte", "word":
        assert entcoder.analyze(array, symbols).input_bytes == len(array)

def measured(array):
    assert 0 <= entcoder.measures.entropy(array) <= 1
    assert 0 <= entcoder.measures.mutual_information(array, array) <= 1

def coded(symbols, model):
    with suppress(ValueError):
        model = model()
        stream = ans.encode(symbols, model)
        assert ans.decode(stream, model).max() <= model.high

valid, symbols = np.ones(50_000, np.int32), np.arange(50_000)
invalid, tables = np.full_like(valid, -2**30), np.ones((2, 2))
"""
RACES = {
    "counts": "race(low, high, counted, 100)",
    "analyze": "race(low, high, analyzed, 4)",
    "measures": "race(np.int64(valid), np.int64(invalid), measured, 100)",
    "symbols": "race(valid, invalid, lambda x: coded(x, lambda: ans.Categorical([1, 1])), 200)",
    "index": "race(valid, invalid, lambda x: coded(valid, lambda: ans.Indexed(tables, x)), 200)",
    "weights": "race(valid / 1, -valid, lambda x: coded(symbols, lambda: ans.Categorical(x)), 200)",
}


@pytest.mark.parametrize("call", RACES.values(), ids=RACES)
def test_memory_that_changes_during_a_call_does_no_harm(python, call):
    done = python("-c", SCRIPT + call)
    assert done.returncode == 0, done.stderr.decode()
