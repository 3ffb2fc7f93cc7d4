"""Mixes changing buffers, interrupts, forks, garbage and appenders. See docs/testing.md."""

import argparse
import faulthandler
import gc
import os
import random
import sys
import tempfile
import threading
import warnings
from collections import Counter

from tests.fuzz.guards import Guards
from tests.soak.cases import CASES

_HANG_SECONDS = 600


def report_unraisable(event):
    """An interrupt that lands in a finalizer is dropped by Python. Nothing else may be."""
    if event.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(event)
        os._exit(1)


def report_thread(event):
    threading.__excepthook__(event)
    os._exit(1)


def soak(calls, seed):
    made, guards, chooser = Counter(), None, random.Random(seed)
    cases = list(CASES)  # each comes once first, so that the shortest run has them all
    while cases or made.total() < calls:
        case = cases.pop() if cases else chooser.choices(list(CASES), list(CASES.values()))[0]
        # Guards give a kernel a copy, so they hide changes within it. Hence the first half.
        if not guards and not cases and made.total() > calls // 2:
            guards = Guards()
        if guards:
            guards.end = chooser.choice(["first", "last"])
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
        made[case.__name__] += case(chooser)
    faulthandler.cancel_dump_traceback_later()
    return made


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--calls", type=int, default=100_000)
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()

faulthandler.enable()
sys.unraisablehook, threading.excepthook = report_unraisable, report_thread
warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
gc.freeze()  # so that collections are quick
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    counts = soak(arguments.calls, arguments.seed)
    os.chdir(os.sep)
print(f"{counts.total()} calls without a fault:", *(f"{name} {n}" for name, n in counts.items()))
