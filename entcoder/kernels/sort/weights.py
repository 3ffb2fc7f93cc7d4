"""Adaptive models of nibbles and of whole numbers.

A context is a *row*: the running sums of 16 weights, one cache line. A nibble is coded with the
sum of a few rows. Rows start empty and fill as they are used, so a context counts for as much as
it has seen. A row's learning rate is (gain, memory): a nibble adds 2^gain to its weight, and each
weight loses 2^-memory of itself.
"""

import numpy as np

from entcoder.compiler.decorators import inline
from entcoder.compiler.integers import popcount
from entcoder.compiler.spans import Span, constant, misalignment, recast, u8, u32
from entcoder.compiler.vectors import load, splat, store, to_bits, where
from entcoder.kernels.arithmetic import Coder, code_nibble

Rates = tuple[tuple[int, int], ...]

_LEAST_WEIGHT = 32
_nibbles = constant(np.arange(16, dtype=np.uint32))

# A number is a class, then as many hexadecimal digits as that class has.
_DIGITS = np.array([0] * 9 + [1, 1, 2, 3, 4, 5, 6], np.uint32)
_digits = constant(_DIGITS)
_firsts = constant((np.cumsum(16**_DIGITS) - 16**_DIGITS).astype(np.uint32))
_DIGIT_RATES = (7, 8), (8, 6)
DIGIT_ROWS = 7 * 6 * 17  # by class, place, and the digit before or none


@inline
def aligned_rows(memory: Span[u8]) -> Span[u32]:
    return recast(memory[misalignment(memory) :], u32)


@inline
def code_in_contexts(
    coder: Coder, nibble: int, rows: Span[u32], contexts: tuple[int, ...], rates: Rates
) -> int:
    nibbles = load(_nibbles(), 0, 16)
    sums = (nibbles + 1) * _LEAST_WEIGHT
    for context in contexts:
        sums += load(rows, 16 * context, 16)
    nibble = code_nibble(coder, nibble, sums)
    for index in range(len(contexts)):
        gain, memory = rates[index]
        row = load(rows, 16 * contexts[index], 16)
        added = where(nibbles >= nibble, splat(1 << gain, u32, 16), 0)
        store(rows, 16 * contexts[index], row - (row >> memory) + added)
    return nibble


@inline
def code_number(
    coder: Coder, number: int, rows: Span[u32], contexts: tuple[int, ...], rates: Rates
) -> tuple[int, int]:
    """The number and its class. The contexts are rows after the `DIGIT_ROWS` of its digits."""
    kind = popcount(to_bits(load(_firsts(), 0, 16) <= number)) - 1
    kind = code_in_contexts(coder, kind, rows[16 * DIGIT_ROWS :], contexts, rates)
    if kind < 9:
        return kind, kind
    rest, found, digit = number - _firsts()[kind], 0, 0
    for place in range(_digits()[kind] - 1, -1, -1):
        row = 17 * (6 * (kind - 9) + place)
        digit = code_in_contexts(
            coder, (rest >> (4 * place)) & 15, rows, (row + 16, row + digit), _DIGIT_RATES
        )
        found = 16 * found + digit
    return _firsts()[kind] + found, kind
