"""Arranges numbers as planes, as one chain, or as a chain for each channel.

Layouts are compared by what the kernels measure on a sample. The chain of transforms for each field
is left to the coding, which has the whole block.
"""

import math
from collections.abc import Iterator
from itertools import accumulate
from operator import mul

from entcoder import native
from entcoder.codings.numeric import PLANE_WIDTHS, Layout, width_of
from entcoder.planning.fields import fields_of
from entcoder.symbols.elements import Elements

_kernels = native.numeric
#: A later candidate must be this much smaller: samples are noisy, and the earlier is the quicker.
CLEAR_GAIN = 0.985
LARGE_GAIN = 0.94  # likewise for a split into channels, of which only a few are sampled
GLANCE, LOOK = 256, 1024  # the values in a quick sample, and in a careful one
RUN = 8  # neighbours, which take no longer to fetch than one
_TIE_BITS = 0.3  # for each number: what two such samples of the same cost can differ by
_FEW_BITS = 9  # for each number. A chain codes those as well as planes do, and sooner.
#: Sixteenths added to the cost of a dictionary, so that weights keep the planes, which are eight
#: times as quick and about a tenth larger.
_HANDICAP = 4
_FEWEST_ROWS = 1024  # that are worth a chain for each channel
_TOO_FEW_FOR_PLANES = 4096  # numbers, for which judging would take longer than planes save
_FEWEST_RECORDS = 16  # that are worth a chain for each field
_FEW_CHANNELS = 4  # colours, sides or coordinates, of which one mostly predicts the next
_MOST_CHANNELS = 128  # that an axis is split into
_MOST_BANDS = 16  # likewise for a stack of grids, whose rows are longer
_SAMPLED_FIELDS = 8


def as_given(cell: memoryview, kind: Elements, shape: tuple[int, ...]) -> Layout | None:
    """None where the dtype does not tell enough. A plain row of bytes may hold anything."""
    fields = fields_of(kind)
    if not fields or (kind.itemsize == 1 and len(shape) < 2):
        return None
    is_long = len(cell) >= _FEWEST_RECORDS * kind.itemsize * len(fields)
    if len(set(fields)) == 1 and not (kind.record is not None and len(fields) > 1 and is_long):
        return arrange(cell, Layout(fields), shape)
    is_worthwhile = len(cell) >= _FEWEST_RECORDS * kind.itemsize
    return (
        Layout(fields, lags=tuple(accumulate(_inner_axes(shape), mul))) if is_worthwhile else None
    )


def _inner_axes(shape: tuple[int, ...]) -> list[int]:
    """The lengths that make up a row, a plane and so on, innermost first."""
    return [length for length in reversed(shape) if length > 1][:-1]


def arrange(cell: memoryview, element: Layout, shape: tuple[int, ...]) -> Layout:
    """Choose among planes, one chain, and a chain for each channel. All fields are alike."""
    axes = _inner_axes(shape)
    number, data = element.fields[:1], cell[element.skip :]
    width = width_of(number)
    unarranged = Layout(number, element.skip)
    if len(element.fields) > 1:
        axes.insert(0, len(element.fields))
    elif not axes and len(data) >= 8 * _FEWEST_ROWS * width:
        period, rest = divmod(_kernels.byte_period(data), width)
        channels = Layout(number * period, element.skip)
        if period > 1 and not rest and _is_much_smaller(cell, channels, unarranged):
            return _as_planes(cell, channels) or _in_phase(cell, channels)
    joint = unarranged._replace(lags=tuple(accumulate(axes, mul)))
    if planes := _as_planes(cell, joint):
        return planes
    most = _MOST_CHANNELS if len(axes) == 1 else _MOST_BANDS
    if not axes or axes[0] > most or len(data) < _FEWEST_ROWS * axes[0] * width:
        return joint
    split = Layout(number * axes[0], element.skip, tuple(accumulate(axes[1:], mul)))
    # A sample shows neither what one channel says of the next, nor all that a long one gains alone.
    if axes[0] <= _FEW_CHANNELS or len(data) >= 8 * _FEWEST_ROWS * axes[0] * width:
        return joint if _is_much_smaller(cell, joint, split) else split
    return split if _is_much_smaller(cell, split, joint) else joint


def _in_phase(cell: memoryview, channels: Layout) -> Layout:
    """A header may put channels out of step. A pixel ends where one says least of the next."""
    number, width, stride = (
        channels.fields[0],
        width_of(channels.fields[:1]),
        width_of(channels.fields),
    )
    if len(channels.fields) > _FEW_CHANNELS:
        return channels
    skips = range(channels.skip, channels.skip + stride, width)
    last = min(
        skips[::-1], key=lambda skip: _kernels.shared_bits(cell[skip:], number, stride, LOOK)
    )
    return channels._replace(skip=(last + width) % stride)


def _is_much_smaller(cell: memoryview, layout: Layout, other: Layout) -> bool:
    """The samples are of one size, since a dictionary looks cheaper in a smaller one."""
    most = LOOK if len(layout.fields) * len(other.fields) <= _FEW_CHANNELS else GLANCE
    return layout_cost(cell, layout, most) < LARGE_GAIN * layout_cost(cell, other, most)


def _as_planes(cell: memoryview, chain: Layout) -> Layout | None:
    """Planes are several times as quick, so floats with noise in them take planes at a tie."""
    data, number, width = cell[chain.skip :], chain.fields[0], width_of(chain.fields[:1])
    if width not in PLANE_WIDTHS or len(data) <= _TOO_FEW_FOR_PLANES * width:
        return None
    wanted = min(len(data) // (8 * width), LOOK)
    bits = _kernels.plane_bits(data, width, 1, wanted, 1)  # at the places that a chain is judged by
    if not _FEW_BITS < bits <= _kernels.rough_bits(data, number, width, 1, wanted) + 1:
        return None
    unrotated = _kernels.plane_bits(data, width, 0, wanted, 1)
    rotation, bits = (0, unrotated) if unrotated < CLEAR_GAIN * bits else (1, bits)
    # Raw words are marked as floats on trust. Small integers have no exponent in their top byte.
    is_float = number & _kernels.FLOAT and {*data[width - 1 :: width][:64]} - {0, 255}
    needed, handicap = (bits - _TIE_BITS, _HANDICAP) if is_float else (bits + 2 * _TIE_BITS, 0)
    planes = Layout(chain.fields[:1], chain.skip, rotation=rotation)
    return planes if needed < width * layout_cost(cell, chain, handicap=handicap) else None


def layout_cost(cell: memoryview, layout: Layout, most: int = LOOK, handicap: int = 0) -> float:
    """For each byte."""
    data, stride = cell[layout.skip :], width_of(layout.fields)
    if layout.rotation is not None:
        return _kernels.plane_bits(data, stride, layout.rotation, LOOK // RUN, RUN) / stride
    wanted = min(max(len(data) // (32 * stride), GLANCE), most)
    costs = [*_field_bits(data, layout, wanted, handicap)]
    return sum(costs) * len(layout.fields) / len(costs) / stride


def _field_bits(data: memoryview, layout: Layout, wanted: int, handicap: int) -> Iterator[float]:
    stride = width_of(layout.fields)
    for index in range(0, len(layout.fields), math.ceil(len(layout.fields) / _SAMPLED_FIELDS)):
        own, number = data[width_of(layout.fields[:index]) :], layout.fields[index]
        lagged = [_kernels.rough_bits(own, number, stride, lag, wanted) for lag in layout.lags]
        yield min([_kernels.surveyed_bits(own, number, stride, wanted, True, handicap), *lagged])
