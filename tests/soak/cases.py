"""Each case makes some calls under one kind of stress, and returns how many."""

import gc
import io
import os
import signal
import threading
import traceback
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np

import entcoder
from entcoder.planning.settings import METHODS
from tests.soak.memory import changing, guarded, is_a_mixture
from tests.specimens import CONTENTS
from tests.streams.outcomes import recovered, wait_until

LARGEST = 2_400_000  # three blocks, so that threads share the work
_SLOW = {"sort": 40_000, "auto": 40_000, "mix": 3000}


@cache
def _content(name):
    if name == "floats":
        return np.random.default_rng(1).normal(size=LARGEST // 4).astype("f4").tobytes()
    if name == "prices":
        return np.random.default_rng(1).normal(size=LARGEST // 8).cumsum().round(2).tobytes()
    return (CONTENTS[name](200_000, 1) * 12)[:LARGEST]


@cache
def _model(method):
    text = _content("text")
    return entcoder.Model.train([text[at : at + 300] for at in range(0, 9000, 300)], method=method)


def _draw(random, large=0.03):
    """Two contents of one size, and options to compress them with."""
    options = {"method": random.choice(list(METHODS)), "threads": random.choice([1, 2, 3])}
    options |= random.choice([{}, {}, {}, {"symbols": "word"}, {"dtype": "f4"}, {"dtype": "i8"}])
    size = int(_SLOW.get(options["method"], 100_000) ** random.uniform(0.4, 1))
    if random.random() < large and options["method"] not in _SLOW and "symbols" not in options:
        size = random.randrange(1 << 20, LARGEST)
    names = random.sample([*CONTENTS, "floats", "prices"], 2)
    return *(_content(name)[: (size + 7) & -8] for name in names), options


def _by_call(data, options):
    return entcoder.compress(data, **options)


def _by_report(data, options):
    return entcoder.compress_with_report(data, **options)[0]


def _by_array(data, options):
    array = np.frombuffer(data, options.get("dtype", "u1"))
    return entcoder.compress_array(array, options["method"], options["threads"])


def _by_file(data, options):
    with entcoder.open(holder := io.BytesIO(), "wb", **options) as file:
        file.write(data)
    return holder.getvalue()


def _by_compressor(data, options):
    compressor = entcoder.Compressor(**options)
    return compressor.compress(data[:99]) + compressor.compress(data[99:]) + compressor.flush()


WAYS = [_by_call, _by_report, _by_array, _by_file, _by_compressor]


def changing_input(random):
    first, second, options = _draw(random)
    array = guarded(first, random.getrandbits(1))
    data = random.choice([array, array.data.toreadonly()])
    with changing(array, first, second):
        blobs = [way(data, options) for way in WAYS]
    assert all(is_a_mixture(entcoder.decompress(blob), first, second) for blob in blobs)
    return 2 * len(blobs)


def changing_blob(random):
    content, _, options = _draw(random)
    blob = entcoder.compress(content, **options)
    damaged, start = bytearray(blob), random.randrange(len(blob))
    damaged[start : start + 999] = random.randbytes(min(999, len(blob) - start))
    array = guarded(blob, random.getrandbits(1))
    with changing(array, damaged, blob, blob, blob):
        for _ in range(4):
            with suppress(entcoder.EntcoderError):
                assert entcoder.decompress(array, options["threads"]) == content
    return 5


def changing_output(random):
    content, other, options = _draw(random)
    if random.random() < 0.2:
        options = {"model": _model(random.choice(["huffman", "lz"])), "threads": 1}
    blob, out = entcoder.compress(content, **options), guarded(other, random.getrandbits(1))
    with changing(out, other, b"\xff" * len(other), content):
        for _ in range(4):
            with suppress(entcoder.DamagedError):
                entcoder.decompress_into(blob, out, options["threads"], model=options.get("model"))
    return 5


@contextmanager
def _interrupt_within(seconds):
    """A real signal, which comes wherever it happens to."""

    def interrupt(_number, frame):
        if armed and frame.f_globals["__name__"].startswith("entcoder"):
            raise KeyboardInterrupt

    armed = True
    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    except KeyboardInterrupt:
        pass
    finally:
        armed = False  # the signal may already be on its way
        signal.setitimer(signal.ITIMER_REAL, 0)


def interrupts(random):
    content, _, options = _draw(random, large=0.3)
    blob, holder, written = entcoder.compress(content, **options), io.BytesIO(), 0
    longest = 1e-4 + 1e-9 * len(content)
    with _interrupt_within(random.uniform(1e-6, longest)):
        random.choice(WAYS)(content, options)
    with _interrupt_within(random.uniform(1e-6, longest)):
        entcoder.decompress(blob, options["threads"])
    with _interrupt_within(random.uniform(1e-6, longest)):
        entcoder.open(io.BytesIO(blob), threads=options["threads"]).read()
    file = entcoder.open(holder, "wb", **options)
    with _interrupt_within(random.uniform(1e-6, longest)):
        for start in range(0, len(content), step := len(content) // 5 + 1):
            written += file.write(content[start : start + step])
    file.abort()
    found = recovered(holder.getvalue())
    assert content.startswith(found)
    assert len(found) >= written
    assert entcoder.decompress(blob, options["threads"]) == content
    return 7


def _fork(work):
    if child := os.fork():
        return child
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(300)
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def forks(random):
    """While another thread is making calls."""
    content, _, options = _draw(random, large=0.3)
    way, results = random.choice(WAYS), []

    def round_trip():
        results.append(entcoder.decompress(way(content, options), options["threads"]))
        assert results[-1] == content

    thread = threading.Thread(target=lambda: [round_trip() for _ in range(3)])
    thread.start()
    child = _fork(round_trip)
    thread.join()
    assert (os.waitpid(child, 0)[1], results) == (0, [content] * 3)
    return 8


def appenders(random):
    """Two processes and a thread append, and some appends fail."""
    noise = _content("uniform").replace(b"\n", b" ")
    sizes = [random.choice([9, 999, 40_000] * 9 + [1_200_000]) for _ in range(60)]
    records = [b"%d %s\n" % (number, noise[:size]) for number, size in enumerate(sizes)]

    def append(first):
        for number in range(first, len(records), 3):
            with suppress(KeyError), entcoder.open("log.entc", "ab") as file:
                file.write(records[number])
                if number % 7 == 0:
                    raise KeyError

    thread = threading.Thread(target=append, args=[0])
    thread.start()
    children = [_fork(lambda first=first: append(first)) for first in (1, 2)]
    thread.join()
    assert [os.waitpid(child, 0)[1] for child in children] == [0, 0]
    with entcoder.open("log.entc") as file:
        assert sorted(file) == sorted(each for number, each in enumerate(records) if number % 7)
    os.unlink("log.entc")
    assert not os.listdir()
    return len(records) + 1


def garbage(random):
    """Files are dropped in the middle of their work, for whichever thread next collects."""
    content, _, options = _draw(random, large=0.5)
    blob, holder = entcoder.compress(content, **options), io.BytesIO()
    cycle = [entcoder.open(io.BytesIO(blob * 3)), entcoder.open(holder, "wb", **options)]
    cycle[0].read(2 * len(content))
    cycle[1].write(content)
    cycle.append(cycle)
    thresholds = gc.get_threshold()
    gc.set_threshold(random.randrange(1, 50), 1, 1)
    del cycle
    assert entcoder.decompress(blob, 2) == content
    gc.set_threshold(*thresholds)

    def is_finished():
        gc.collect()
        return holder.getvalue() == blob

    wait_until(is_finished)
    return 4


#: With how often each is chosen.
CASES = {
    changing_input: 20,
    changing_blob: 15,
    changing_output: 15,
    interrupts: 30,
    garbage: 2,
    forks: 2,
    appenders: 1,
}
