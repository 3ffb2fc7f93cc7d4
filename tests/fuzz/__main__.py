"""Fuzzes the decoders behind their checksums, with each kernel's buffers against guard pages."""

import argparse
import faulthandler
import multiprocessing
import signal
import sys
import warnings
from collections import Counter
from random import Random

import entcoder
from entcoder import native
from tests.fuzz.guards import Guards
from tests.fuzz.subjects import subject_for

ROUND = 25  # cases that start from one stream
HANG_SECONDS = 120


def encode(subject, guards):
    blobs = set()
    for _ in guards.each_end():
        blobs.add(blob := subject.encode())
        assert subject.decode(blob) == subject.content
    assert len(blobs) == 1, "the output depends on where the buffers lie"
    return blob


def judge(blob, subject, guards):
    for _ in guards.each_end():
        try:
            content = subject.decode(blob)
        except entcoder.EntcoderError as error:
            outcome = type(error).__name__
        else:
            outcome = "accepted"
            assert content == subject.content or not subject.checks_content
    return outcome


def fuzz(seed, cases, current):
    faulthandler.enable()
    warnings.simplefilter("error")
    guards, outcomes, blob = Guards(), Counter(), None
    for case in cases:
        current.value = case
        signal.alarm(HANG_SECONDS)
        if blob is None or case % ROUND == 0:
            subject = subject_for(case // ROUND, Random(f"{seed} round {case // ROUND}"))
            blob = encode(subject, guards)
        mutant = subject.mutant(blob, Random(f"{seed} case {case}"))
        outcomes[judge(mutant, subject, guards)] += 1
    for name, count in (*sorted(guards.calls.items()), *outcomes.most_common()):
        print(f"{count:9} {name}")


def main():
    parser = argparse.ArgumentParser("python -m tests.fuzz", description=__doc__)
    parser.add_argument("--cases", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    options = parser.parse_args()
    # The work is done in a child, so that someone is left to say which case killed it.
    context = multiprocessing.get_context("fork")
    cases = range(options.first, options.first + options.cases)
    current = context.RawValue("q")
    child = context.Process(target=fuzz, args=(options.seed, cases, current))
    child.start()
    child.join()
    target = native.CHOSEN
    if child.exitcode:
        cause = signal.Signals(-child.exitcode).name if child.exitcode < 0 else "an exception"
        again = f"--seed {options.seed} --first {current.value} --cases 1"
        sys.exit(f"failed with {cause}: ENTCODER_CPU={target} {parser.prog} {again}")
    print(f"{len(cases)} cases passed with {target}")


if __name__ == "__main__":
    main()
