"""Online logistic regression, from the contexts' nodes to the chance of a 1.

A logit is in 256ths of a bit. The gradient of the coding cost at the output's logit is the
predicted chance minus the bit, and everything here learns by stepping against it.

An *opinion* is the logit learnt for all of a context's nodes that have the same count, the same
last two bits and about the same chance.
"""

import numpy as np

from entcoder.compiler.decorators import inline
from entcoder.compiler.spans import Span, View, constant, fill, i32, stack, u16
from entcoder.compiler.vectors import join, load, maximum, minimum, store, to_bits, total
from entcoder.kernels.arithmetic import Coder, code_bit
from entcoder.kernels.mix.nodes import read

_MOST_LOGIT = 4095
_CLOSE_ENOUGH = 512  # out of 2^16; the weights do not learn from a smaller error

# No entry is near a tie, so every machine rounds these alike.
_CHANCES = np.rint(65536 / (1 + np.exp2(np.arange(4096, -4096, -1) / 256))).clip(1, 65535)
_chances = constant(_CHANCES.astype(np.uint16))
_LEVELS = np.searchsorted(_CHANCES, np.arange(32) * 2048 + 1024) - 4096
_first_opinions = constant(np.roll(_LEVELS, 16).astype(np.int32) << 16)

# The parameters, in order.
_OPINIONS = 16 * 1024  # a logit for each lane and each kind of node, with 16 bits of fraction
_WEIGHT_SETS = 256 + 256 + 64 + 96
_WEIGHTS = 32 * _WEIGHT_SETS
_CURVES = 17 * 512
PARAMETERS = _OPINIONS + _WEIGHTS + _CURVES


@inline
def initialise(parameters: Span[i32]) -> None:
    """`parameters` are zeros. Opinions start at the chance that their kind of node holds."""
    for kind in range(1024 + 128, _OPINIONS, 32):
        if kind & 0x380:
            store(parameters, kind, load(_first_opinions(), 0, 32))
    for first in range(_OPINIONS, _OPINIONS + 32 * 256, 32):
        fill(parameters[first : first + 16], 10 << 10)
        fill(parameters[first + 16 : first + 32], 4 << 10)


@inline
def _clamp(logit: int) -> int:
    return max(-_MOST_LOGIT, min(logit, _MOST_LOGIT))


@inline
def _opinion(nodes: View[u16], lane: int, match: int) -> int:
    """The index of a lane's opinion. Lane 0 has one about the match, and not about its node."""
    return 1024 * lane + (nodes[lane] >> 6 if lane else match)


@inline
def code_mixed(
    coder: Coder,
    bit: int,
    parameters: Span[i32],
    nodes: View[u16],
    situation: tuple[int, int, int, int],
    rate: int,
) -> int:
    """`situation` is the byte so far, the byte before, the match's state and the bit's place."""
    partial, last, match, place = situation
    weights = parameters[_OPINIONS:]

    found = stack(i32, 16)
    for lane in range(16):
        found[lane] = parameters[_opinion(nodes, lane, 8 * match + place)]
    opinions = maximum(minimum(load(found, 0, 16) >> 16, _MOST_LOGIT), -_MOST_LOGIT)
    counts, leanings = read(nodes)
    known = (to_bits(counts > 0) >> 2) & 63
    sets = 32 * partial, 32 * (256 + last), 32 * (512 + known), 32 * (576 + match)
    summed = load(weights, sets[0], 32) + load(weights, sets[1], 32)
    summed += load(weights, sets[2], 32) + load(weights, sets[3], 32)
    inputs = join(opinions, (leanings * counts) >> 3)
    logit = _clamp(total(((summed >> 4) * inputs) >> 4) >> 8)

    # Secondary estimation: a correction, interpolated between two knots of a learnt curve.
    knots = weights[_WEIGHTS + 17 * (partial + 256 * (match > 0)) + ((logit + 4096) >> 9) :]
    between = logit & 511
    correction = (knots[0] * (512 - between) + knots[1] * between) >> 23
    chance = _chances()[_clamp(logit + correction) + 4096]

    bit = code_bit(coder, bit, chance)

    error = (bit << 16) - chance
    if abs(error) > 2:  # or a long run would push the knots ever further
        knots[0] += (error * (512 - between)) >> 9
        knots[1] += (error * between) >> 9
    error = (bit << 16) - _chances()[logit + 4096]
    if abs(error) >= _CLOSE_ENOUGH:
        step = (inputs * ((error * rate) >> 6) + 0x8000) >> 16
        for first in sets:
            store(weights, first, load(weights, first, 32) + step)
        for lane in range(16):
            parameters[_opinion(nodes, lane, 8 * match + place)] += 3 * error
    return bit
