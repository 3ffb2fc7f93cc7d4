"""Sorts a column's groups of 16 values into classes by how widely they scatter.

Calm stretches and rough ones then get bins of their own, which gains most of what a context would,
at the speed of an order-0 coder.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, copy, fill, i64, stack
from entcoder.compiler.vectors import load, store
from entcoder.kernels.information import BIT, information
from entcoder.kernels.numeric.costs import cell_of, middle

GROUP = 16
MAX_CLASSES = 8
_LEVELS = 65
_CELLS = 128
_ALL_CELLS = (MAX_CLASSES + 1) * _CELLS  # those of all classes together, then each one's
_SAMPLED_GROUPS = 384
_FEWEST_GROUPS = 32  # in a class
_CLASS_BITS = 400  # roughly, for its bins and its table


@inline
def group_count(count: int) -> int:
    return (count + GROUP - 1) // GROUP


@entry
def classify(values: View[i64], classes: Span[i64]) -> int:
    """Give each group a class. Returns roughly the bits that this saves, less the classes' own."""
    centre, groups, by_level = middle(values), len(classes), stack(i64, _LEVELS)
    fill(by_level, 0)
    for group in range(groups):
        members, scatter = values[min(GROUP * group, len(values) - GROUP) :], 0
        for index in range(GROUP):
            scatter += abs(members[index] - centre)
        classes[group] = bit_length(scatter)
        by_level[classes[group]] += 1

    # Neighbouring levels share a class until it is large enough.
    last, size, rest, fewest = 0, 0, groups, max(groups // (2 * MAX_CLASSES), _FEWEST_GROUPS)
    for level in range(_LEVELS):
        if size >= fewest and rest >= fewest and last < MAX_CLASSES - 1:
            last, size = last + 1, 0
        size, rest, by_level[level] = size + by_level[level], rest - by_level[level], last
    for group in range(groups):
        classes[group] = by_level[classes[group]]

    counts, sampled = stack(i64, _ALL_CELLS), 0
    fill(counts, 0)
    for group in range(0, groups - 1, (groups // _SAMPLED_GROUPS) | 1):
        for index in range(GROUP * group, GROUP * (group + 1)):
            counts[_CELLS * (classes[group] + 1) + cell_of(values[index] - centre, 0)[0]] += 1
        sampled += 1
    saved = 0
    for first in range(_CELLS, _CELLS * (last + 2), _CELLS):
        cost, distinct = information(counts[first:][:_CELLS])
        saved -= cost + distinct * BIT
        for cell in range(_CELLS):
            counts[cell] += counts[first + cell]
    saved += information(counts[:_CELLS])[0]
    return saved // sampled * groups // BIT - last * _CLASS_BITS


@entry
def class_starts(classes: View[i64], count: int, starts: Span[i64]) -> int:
    """Where each class's values start once sorted, and the last ends. Returns whether all exist."""
    fill(starts, 0)
    for group in range(len(classes)):
        if not 0 <= classes[group] < MAX_CLASSES:
            return 0
        starts[classes[group] + 1] += min(count - GROUP * group, GROUP)
    for index in range(MAX_CLASSES):
        starts[index + 1] += starts[index]
    return 1


@entry
def regroup(
    values: Span[i64], by_class: Span[i64], classes: View[i64], starts: View[i64], sorts: int
) -> None:
    """Copy the groups into `by_class` if it `sorts`, else back."""
    places = stack(i64, MAX_CLASSES)
    copy(places, starts[:MAX_CLASSES])
    for group in range(len(classes)):
        own, other = values[GROUP * group :][:GROUP], by_class[places[classes[group]] :]
        source, target = (own, other) if sorts else (other, own)
        if len(own) == GROUP:
            store(target, 0, load(source, 0, GROUP))
        else:
            copy(target, source[: len(own)])
        places[classes[group]] += GROUP
