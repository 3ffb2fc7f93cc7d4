"""Interleaved timing: every contender runs once a round, so drift in the machine hits all alike."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

_LONG_SECONDS = 3


class Trial(NamedTuple):
    """One codec, set up for one input."""

    encode: Callable[[], object]
    decode: Callable[[], object]
    size: int
    #: Untimed work that must precede each `encode`.
    reset: Callable[[], object] | None = None
    #: What encoding and decoding took while the trial was set up.
    first_seconds: tuple[float, float] | None = None

    @classmethod
    def tried(cls, encode, decode, size):
        """`size` is called once both have run."""
        seconds = timed(encode)[1], timed(decode)[1]
        return cls(encode, decode, size(), first_seconds=seconds)


class Figures(NamedTuple):
    size: int
    encode_seconds: float
    decode_seconds: float


def timed(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def best_times(jobs, seconds=2.0, least_rounds=3, resets=()):
    """The shortest time of each job, over rounds that last about `seconds` in all."""
    best, repeats = [math.inf] * len(jobs), [1] * len(jobs)
    deadline, rounds = time.perf_counter() + seconds, 0
    while rounds < least_rounds or time.perf_counter() < deadline:
        for number, job in enumerate(jobs):
            if number < len(resets) and resets[number]:
                resets[number]()
                repeats[number] = 1
            start = time.perf_counter()
            for _ in range(repeats[number]):
                job()
            best[number] = min(best[number], (time.perf_counter() - start) / repeats[number])
            repeats[number] = math.ceil(0.001 / best[number])  # the clock needs a millisecond
        rounds += 1
    return best


def race(trials, seconds, least_rounds, *, warm=False):
    """If all was `warm` when the trials were set up, very slow ones do not run again."""
    firsts = [trial.first_seconds for trial in trials]
    if warm and all(firsts) and sum(map(sum, firsts)) > _LONG_SECONDS:
        return [Figures(trial.size, *trial.first_seconds) for trial in trials]
    jobs = [trial.encode for trial in trials] + [trial.decode for trial in trials]
    times = best_times(jobs, seconds, least_rounds, [trial.reset for trial in trials])
    return [
        Figures(trial.size, encoding, decoding)
        for trial, encoding, decoding in zip(trials, times, times[len(trials) :], strict=False)
    ]


def require(agreement):
    if not agreement:
        raise AssertionError("the results differ, so their speed means nothing")


def verified(data, compress, decompress):
    """A trial of two functions over bytes, whose round trip has been checked."""
    blob, encoding = timed(lambda: compress(data))
    back, decoding = timed(lambda: decompress(blob))
    require(bytes(back) == data)
    jobs = (lambda: compress(data)), (lambda: decompress(blob))
    return Trial(*jobs, len(blob), first_seconds=(encoding, decoding))


def cycled(paths, size):
    """The files joined, and joined again until there are `size` bytes."""
    once = b"".join(path.read_bytes() for path in paths)
    return (once * -(-size // len(once)))[:size]
