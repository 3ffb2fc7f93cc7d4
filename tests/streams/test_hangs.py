"""Interrupts, forks and garbage collection at the worst instants. A hang is a timeout."""

import ctypes.util

import pytest

INTERRUPTED = """
from contextlib import suppress
from entcoder.streams.pool import in_order
from tests.streams.interrupts import Interrupter

interrupter = Interrupter()
for instant in [None, *range(400)]:
    with suppress(KeyboardInterrupt), interrupter.at(instant):
        list(in_order(abs, range(6), 2))
    assert list(in_order(abs, range(-6, 0), 2)) == [6, 5, 4, 3, 2, 1]
"""

COLLECTED = """
import gc, threading
from entcoder.streams.pool import in_order

begun, dropped, collected = threading.Event(), threading.Event(), threading.Event()

def job(item):
    if item == 1:
        begun.set()
        dropped.wait()
        gc.collect()
        collected.set()

def items():
    yield from (0, 1)
    begun.wait()  # so it is the helper that has the job
    yield 2

cycle = [in_order(job, items(), 2)]
cycle.append(cycle)
next(cycle[0])
begun.wait()
del cycle
dropped.set()
collected.wait()
"""

# Each module is imported slowly by one thread, and another forks in the meantime.
FIRST_CALLS = """
import os, random, signal, sys, threading, time
import entcoder

TEXT = bytes(random.Random(0).choices(b"tide ", k=2000))

def first_call():
    assert entcoder.decompress(entcoder.compress(TEXT, "sort")) == TEXT

def slow_down(event, arguments):
    if event == "import" and arguments[0] == sys.argv[1] and not importing.is_set():
        importing.set()
        time.sleep(0.2)

importing = threading.Event()
sys.addaudithook(slow_down)
threading.Thread(target=first_call).start()
assert importing.wait(60)
if not os.fork():
    signal.alarm(60)
    first_call()
    os._exit(0)
assert os.wait()[1] == 0
"""

LATE_IMPORTS = """
import sys, threading
import entcoder, entcoder.forks, numpy as np

text, numbers = b"the tide rises, the tide falls. " * 999, np.arange(99_999) * 0.25
unguarded = []

def watch(event, arguments):
    if event == "import":
        lock = entcoder.forks._import_locks.get(threading.get_ident())
        if not (lock and lock._is_owned()):
            unguarded.append(arguments[0])

sys.addaudithook(watch)
entcoder.decompress(entcoder.compress(text))
for method in sys.modules["entcoder.planning.settings"].METHODS:
    for options in {}, {"symbols": "word"}, {"dtype": "u2"}:
        entcoder.decompress(entcoder.compress_with_report(text, method, **options)[0])
entcoder.decompress_array(entcoder.compress_array(numbers))
for method in "huffman", "lz":
    model = entcoder.Model.train([text[:999]] * 30, method=method)
    entcoder.decompress(entcoder.compress(text, model=model), model=model)
with entcoder.open("f.entc", "ab") as file:
    file.write(numbers)
entcoder.open("f.entc").seek(9)
entcoder.analyze(text), entcoder.measures.entropy(text), entcoder.HuffmanCode.from_counts([1, 2])
code, exact = entcoder.Code.build([3, 2, 1]), entcoder.ArithmeticCode([3, 1])
report, analysis = entcoder.compress_with_report(text)[1], entcoder.analyze(text)
for shown in report, analysis, code, entcoder.compare_codes([3, 1]), exact:
    repr(shown), str(shown), shown._repr_html_()
code.as_merged().steps(), code.tree(), exact.steps([0, 1]), code.plot("code.png")
assert not unguarded, unguarded
"""

OPENMP = """
import ctypes, os, signal, sys
openmp = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
openmp.omp_set_num_threads(3)
import entcoder
from corpora.sources import SOURCES
from entcoder.transforms import burrows_wheeler

text = SOURCES["markov"].sample(99_999)
threads = len(os.listdir("/proc/self/task"))
blob = entcoder.compress(text, "sort", threads=1)
assert (len(os.listdir("/proc/self/task")), openmp.omp_get_max_threads()) == (threads, 3)

# As if another thread were sorting.
library = burrows_wheeler._divsufsort()
lock = ctypes.c_void_p.in_dll(library, ".gomp_critical_user_sssort_lock")
openmp.GOMP_critical_name_start(ctypes.byref(lock))
if not os.fork():
    signal.alarm(60)
    os._exit(entcoder.compress(text, "sort", threads=1) != blob)
assert os.wait()[1] == 0
"""


@pytest.fixture
def run(python):
    def run(script, *arguments):
        done = python("-c", script, *arguments, timeout=200)
        assert done.returncode == 0, done.stderr.decode()

    return run


def test_an_interrupt_at_any_instant_of_a_threaded_call(run):
    run(INTERRUPTED)


def test_a_helper_may_collect_the_very_run_that_it_works_for(run):
    run(COLLECTED)


@pytest.mark.parametrize("module", ["entcoder.streams.encoder", "pydivsufsort.stringalg"])
def test_a_fork_while_another_thread_makes_its_first_call(run, module):
    run(FIRST_CALLS, module)


def test_a_fork_waits_for_every_late_import(run):
    """A late import must be made `with entcoder.forks.importing()`."""
    run(LATE_IMPORTS)


def test_another_librarys_openmp(run):
    if not (library := ctypes.util.find_library("gomp")):
        pytest.skip("there is no libgomp")
    run(OPENMP, library)
