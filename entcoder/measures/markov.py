"""Markov chains, given by their transition probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from entcoder.aliases import Integers, Reals
from entcoder.measures.arguments import SUM_TOLERANCE, as_matrix, bits_in
from entcoder.measures.distribution import Distribution
from entcoder.measures.uncertainty import surprisal


def entropy_rate(transitions: Any, *, base: float = 2) -> float:
    """What each step of the chain adds in the long run. Row i is the distribution after state i."""
    states, matrix = _checked(transitions)
    entropies = (matrix * surprisal(np.where(matrix > 0, matrix, 1))).sum(axis=1)
    return float(_stationary(states, matrix) @ entropies) / bits_in(base)


def stationary_distribution(transitions: Any) -> Distribution:
    """The share of its time that the chain spends in each state, in the long run."""
    states, matrix = _checked(transitions)
    return Distribution(states, _stationary(states, matrix), None)


def _checked(transitions: Any) -> tuple[Sequence[Any], Reals]:
    states, columns, matrix = as_matrix(transitions, "the transitions")
    if len(states) != len(columns):
        raise ValueError(
            f"the transitions have {len(states)} rows and {len(columns)} columns; "
            "each state needs one of each"
        )
    if set(states) == set(columns):  # labelled columns may come in another order
        places = {state: place for place, state in enumerate(columns)}
        matrix = matrix[:, [places[state] for state in states]]
    sums = matrix.sum(axis=1)
    if len(wrong := np.flatnonzero(abs(sums - 1) > SUM_TOLERANCE)):
        is_transposed = (abs(matrix.sum(axis=0) - 1) <= SUM_TOLERANCE).all()
        hint = "each row holds the probabilities of the next state"
        if is_transposed:
            hint = "the columns do, so transpose the matrix"
        state, total = states[wrong[0]], sums[wrong[0]]
        raise ValueError(f"the row of state {state!r} sums to {total:g}, not 1; {hint}")
    return states, matrix / sums[:, None]


def _stationary(states: Sequence[Any], matrix: Reals) -> Reals:
    """The stationary distribution, by Grassmann, Taksar and Heyman's (1985) elimination.

    That never subtracts, so it stays accurate for a chain whose parts are only just connected.
    """
    recurrent = _recurrent(states, matrix)
    reduced = matrix[np.ix_(recurrent, recurrent)]
    for last in range(len(recurrent) - 1, 0, -1):
        # Count each path through the states after `last` as one step.
        reduced[last, :last] += reduced[last, last + 1 :] @ reduced[last + 1 :, :last]
        reduced[:last, last] += reduced[:last, last + 1 :] @ reduced[last + 1 :, last]
        reduced[:last, last] /= reduced[last, :last].sum()
    shares = np.ones(len(recurrent))
    for state in range(1, len(recurrent)):
        shares[state] = shares[:state] @ reduced[:state, state]
        shares[: state + 1] /= shares[: state + 1].sum()  # each time, or they could overflow
    return np.bincount(recurrent, shares, len(states)).astype(float)


def _recurrent(states: Sequence[Any], matrix: Reals) -> Integers:
    """The one set of states that the chain never leaves."""
    steps = matrix > 0
    # Search backwards from each state that is not yet found. The last search starts in such a set.
    found, start = np.zeros(len(states), bool), 0
    while not found.all():
        start = int(found.argmin())
        _search(steps.T, start, found)
    if not (leading_there := _search(steps.T, start, np.zeros_like(found))).all():
        one, other = sorted([start, int(leading_there.argmin())])
        raise ValueError(
            "the chain has no single stationary distribution: where it ends up depends on "
            f"whether it starts in state {states[one]!r} or in state {states[other]!r}"
        )
    return np.flatnonzero(_search(steps, start, np.zeros_like(found)))


def _search(steps: Any, start: int, found: Any) -> Any:
    """Add to `found` the states that `start` leads to through states not yet found."""
    frontier = np.arange(len(found)) == start
    while frontier.any():
        found |= frontier
        frontier = steps[frontier].any(axis=0) & ~found
    return found
