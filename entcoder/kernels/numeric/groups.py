"""Sorts the tokens of a column, 16 at a time, into classes by how widely their values scatter.

Calm stretches and rough ones then get codes of their own, which gains most of what a context
would, at the speed of an order-0 coder.
"""

from entcoder.compiler.decorators import entry, inline
from entcoder.compiler.integers import bit_length
from entcoder.compiler.spans import Span, View, fill, i64, stack, u8
from entcoder.compiler.vectors import load, store
from entcoder.kernels.information import BIAS, BIT, information
from entcoder.kernels.numeric.steps import (
    BODY,
    END,
    GROUPS,
    PARAMETERS,
    SAVED_BITS,
    STEP_CELLS,
    close_step,
    open_step,
    read_step,
)
from entcoder.kernels.numeric.streams import choose_coder, read_stream, write_stream

GROUP = 16  # a buffer of tokens must have room for its last group to be whole
_CLASSES = 8
_LEVELS = 65
_ALL_TOKENS = 256 * _CLASSES
_SAMPLED_GROUPS = 512
_FEWEST_GROUPS = 32  # in a class
_TABLE_BITS = 5  # roughly, for each token that a class has
_STREAM_BITS = 500  # for its header, and for the time that its code takes to set up


@inline
def _group_count(count: int) -> int:
    return (count + GROUP - 1) // GROUP


@entry
def classify(values: View[i64], centre: int, classes: Span[u8]) -> None:
    groups, by_level = len(classes), stack(i64, _LEVELS)
    fill(by_level, 0)
    for group in range(groups):
        members, scatter = values[min(GROUP * group, len(values) - GROUP) :], 0
        for index in range(GROUP):
            scatter += abs(members[index] - centre)
        classes[group] = bit_length(scatter)
        by_level[classes[group]] += 1

    # Neighbouring levels share a class until it is large enough.
    last, size, rest, fewest = 0, 0, groups, max(groups // (4 * _CLASSES), _FEWEST_GROUPS)
    for level in range(_LEVELS):
        if size >= fewest and rest >= fewest and last < _CLASSES - 1:
            last, size = last + 1, 0
        size, rest, by_level[level] = size + by_level[level], rest - by_level[level], last
    for group in range(groups):
        classes[group] = by_level[classes[group]]


@entry
def count_by_class(tokens: View[u8], classes: View[u8], counts: Span[i64]) -> int:
    """Count a sample of the groups. Returns roughly the bits that a code for each class saves."""
    together, stride, sampled = stack(i64, 256), (len(classes) // _SAMPLED_GROUPS) | 1, 0
    fill(counts, 0)
    fill(together, 0)
    for group in range(0, len(classes) - 1, stride):
        for index in range(GROUP * group, GROUP * (group + 1)):
            counts[256 * classes[group] + tokens[index]] += 1
        sampled += 1
    saved = tables = 0
    for first in range(0, _ALL_TOKENS, 256):
        cost, distinct = information(counts[first:][:256])
        saved -= cost + distinct * BIAS * (stride > 1)
        tables += _STREAM_BITS + _TABLE_BITS * distinct if distinct else 0
        for token in range(256):
            together[token] += counts[first + token]
    saved += information(together)[0]
    return saved // sampled * len(classes) // BIT - tables


@entry
def measure_classes(classes: View[u8], count: int, starts: Span[i64], sizes: Span[i64]) -> None:
    """Where each class starts once the groups are sorted, and how many tokens it has."""
    fill(sizes, 0)
    for group in range(len(classes)):
        sizes[classes[group]] += GROUP
    start = 0
    for index in range(_CLASSES):
        starts[index], start = start, start + sizes[index]
    sizes[classes[len(classes) - 1]] -= -count % GROUP


@entry
def write_groups(
    values: View[i64],
    centre: int,
    tokens: View[u8],
    bits: int,
    out: Span[u8],
    state: Span[i64],
    scratch: Span[u8],
) -> int:
    """Returns whether groups paid, and are written. Without them, the column takes `bits`."""
    groups = _group_count(len(tokens))
    if groups < _CLASSES * _FEWEST_GROUPS:
        return 0
    classes, changes, by_class = scratch[:groups], scratch[groups:][:groups], scratch[2 * groups :]
    counts, class_counts = stack(i64, _ALL_TOKENS), stack(i64, 512)
    classify(values, centre, classes)
    saved = count_by_class(tokens, classes, counts)

    # The classes go as they are, or each as its change from the one before.
    fill(class_counts, 0)
    for group in range(groups):
        changes[group] = (classes[group] - (classes[group - 1] if group else 0)) % _CLASSES
        class_counts[classes[group]] += 1
        class_counts[256 + changes[group]] += 1
    plain = information(class_counts[:_CLASSES])[0]
    changing = information(class_counts[256:][:_CLASSES])[0]
    saved, as_changes = saved - min(plain, changing) // BIT, int(changing < plain)
    if 64 * saved <= bits:
        return 0
    state[SAVED_BITS + GROUPS] += saved
    place, scratch = open_step(out, state, GROUPS, as_changes, 0, 0), by_class[GROUP * groups :]
    coder = choose_coder(class_counts[256 * as_changes :][:256], groups, bits, state)
    write_stream(changes if as_changes else classes, coder, out, state, scratch)

    starts, sizes = stack(i64, _CLASSES), stack(i64, _CLASSES)
    measure_classes(classes, len(tokens), starts, sizes)
    for group in range(groups):
        store(by_class, starts[classes[group]], load(tokens, GROUP * group, GROUP))
        starts[classes[group]] += GROUP
    for index in range(_CLASSES):
        if sizes[index]:
            members = by_class[starts[index] - GROUP * _group_count(sizes[index]) :][: sizes[index]]
            others = bits * len(members) // len(tokens)
            coder = choose_coder(counts[256 * index :][:256], len(members), others, state)
            write_stream(members, coder, out, state, scratch)
    close_step(out, state, place)
    return 1


@entry
def read_tokens(data: View[u8], position: int, tokens: Span[u8], scratch: Span[u8]) -> int:
    """From one stream, or from groups. Returns the next position, or -1."""
    step, groups = stack(i64, STEP_CELLS), _group_count(len(tokens))
    if not 0 <= position < len(data) or data[position] & 15 != GROUPS:
        return read_stream(data, position, tokens, scratch)
    if read_step(data, position, step) < 0 or len(scratch) < (GROUP + 1) * groups:
        return -1
    classes, by_class = scratch[:groups], scratch[groups:]
    scratch, last = by_class[GROUP * groups :], 0
    position = read_stream(data, step[BODY], classes, scratch)
    for group in range(groups):
        last = (classes[group] + (last if step[PARAMETERS] else 0)) % _CLASSES
        classes[group] = last
    starts, sizes = stack(i64, _CLASSES), stack(i64, _CLASSES)
    measure_classes(classes, len(tokens), starts, sizes)
    for index in range(_CLASSES):
        if sizes[index]:
            members = by_class[starts[index] :][: sizes[index]]
            position = read_stream(data, position, members, scratch)
    for group in range(groups):
        store(tokens, GROUP * group, load(by_class, starts[classes[group]], GROUP))
        starts[classes[group]] += GROUP
    return position if position == step[END] else -1
