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
from entcoder.native import cpu
from tests.fuzz.cases import mutant, recipe_for
from tests.fuzz.guards import Guards

ROUND = 25  # cases that start from one stream
HANG_SECONDS = 240  # a case may include a compilation


def decode(blob, recipe):
    if recipe.array:
        return entcoder.decompress_array(blob, threads=1).tobytes()
    return entcoder.decompress(blob, threads=1, model=recipe.model())


def encode(recipe, guards):
    blobs = set()
    for _ in guards.each_end():
        blobs.add(blob := recipe.blob())
        assert decode(blob, recipe) == recipe.content()
    assert len(blobs) == 1, "the output depends on where the buffers lie"
    return blob


def judge(blob, recipe, guards):
    for _ in guards.each_end():
        try:
            content = decode(blob, recipe)
        except entcoder.EntcoderError as error:
            outcome = type(error).__name__
        else:
            outcome = "unharmed"
            # An array's header is sealed as it stands, and may well describe another array.
            assert recipe.array or content == recipe.content()
    return outcome


def fuzz(seed, cases, current):
    faulthandler.enable()
    warnings.simplefilter("error")
    guards, outcomes, blob = Guards(), Counter(), None
    for case in cases:
        current.value = case
        signal.alarm(HANG_SECONDS)
        if blob is None or case % ROUND == 0:
            recipe = recipe_for(case // ROUND, Random(f"{seed} round {case // ROUND}"))
            blob = encode(recipe, guards)
        outcomes[judge(mutant(blob, Random(f"{seed} case {case}")), recipe, guards)] += 1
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
    target = cpu.chosen().name
    if child.exitcode:
        cause = signal.Signals(-child.exitcode).name if child.exitcode < 0 else "an exception"
        again = f"--seed {options.seed} --first {current.value} --cases 1"
        sys.exit(f"failed with {cause}: ENTCODER_CPU={target} {parser.prog} {again}")
    print(f"{len(cases)} cases passed with {target}")


if __name__ == "__main__":
    main()
