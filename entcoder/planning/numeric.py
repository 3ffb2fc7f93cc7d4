"""Finds how to read a cell as numbers: from its dtype and shape, or else from its bytes.

Layouts are compared by what the kernels measure on a sample. The chain of transforms for each field
is left to the coding, which has the whole block.
"""

import math
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import accumulate, product
from operator import mul

from entcoder import native
from entcoder.aliases import DType
from entcoder.buffers import equal_parts
from entcoder.codings import Coded, Coding, lz, numeric
from entcoder.codings.numeric import MAX_FIELDS, PLANE_WIDTHS, Layout, field, width_of
from entcoder.deferred import np
from entcoder.forks import cached_property
from entcoder.planning import structured
from entcoder.planning.estimates import Sample, repeated_share, table_for
from entcoder.planning.settings import Settings
from entcoder.planning.structured import NOISE_BITS, REAL_GAIN, Quick
from entcoder.symbols.elements import Elements, elements_of

_kernels = native.numeric
_CODERS = {"huffman": Coding.HUFFMAN, "ans": Coding.ANS}
#: A later candidate must be this much smaller: samples are noisy, and the earlier is the quicker.
_CLEAR_GAIN = 0.985
_LARGE_GAIN = 0.94  # likewise for a split into channels, of which only a few are sampled
_GLANCE, _LOOK = 256, 1024  # the values in a quick sample, and in a careful one
_RUN = 8  # neighbours, which take no longer to fetch than one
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
_PARTS = 4
_TINY_COST = 1 / 8  # bits a byte
_PATTERN = 1 << 13  # bytes
_MANY_MATCHES = 0.9  # of the plain cost
_TELLING_RECORD_BITS = 24  # two such records in a sample are hardly ever equal
_NEAR = 1.3  # slower codings are tried only if `lz` comes within this factor
_SHORT = 1 << 16  # bytes, which are coded in less time than other codings take to judge
#: Numbers as most files hold them: little-endian, and in step with the start.
_WORDS = [Layout(field(width, signed=True, is_float=width > 2)) for width in (8, 4, 2)]


class Choice:
    """A layout, and the cell that it was chosen for. It is `given` if the dtype told it."""

    def __init__(self, cell: memoryview, layout: Layout, settings: Settings, given: bool) -> None:
        self.layout, self._cell, self._settings = layout, cell, settings
        #: Whether the coding itself finds what repeats within a block.
        self.finds_repeats = layout.rotation is None
        #: Whether no other coding is worth the time that it takes to judge.
        self.is_final = given and (self.finds_repeats or len(cell) <= _SHORT)

    @cached_property
    def cost(self) -> float:
        """The estimated bits per byte."""
        return _bits(self._cell, self.layout)

    @cached_property
    def joins(self) -> bool:
        """Whether like cells are better coded as one block, to share a dictionary or headers."""
        fields, skip, _, rotation = self.layout
        if rotation is not None or len(fields) > 1:
            return False
        bits = partial(
            _kernels.surveyed_bits, self._cell[skip:], fields[0], width_of(fields), _LOOK
        )
        return not _TINY_COST < bits(False, 0) <= 2 * bits(True, 0)

    def encode(self, block: memoryview) -> Coded:
        """As numbers, unless the planner left repeats to the chain, and the chain missed them."""
        coder = _CODERS.get(self._settings.method)
        coded = numeric.encode(block, self.layout, coder)
        if coder or not (self.is_final or self.finds_repeats):
            return coded
        if records_recur := self._records_recur(block, coded):
            joint = numeric.encode(block, Layout(self.layout.fields[:1], self.layout.skip))
            coded = min(coded, joint, key=lambda each: len(each.payload))
        cost = 8 * len(coded.payload) / len(block)
        if (records_recur or self._repeats(block, coded, cost)) and _lz_comes_near(block, coded):
            return structured.encode(block, Quick(lambda _: coded, cost), self._settings)
        return coded

    def _records_recur(self, block: memoryview, coded: Coded) -> bool:
        """Whether whole records recur more than by chance. Each field would pay for them again."""
        stride = width_of(self.layout.fields)
        bits = 8 * stride * len(coded.payload) / len(block)
        if len(self.layout.fields) == 1 or bits < _TELLING_RECORD_BITS:
            return False
        count = min(len(block) // stride, _LOOK // 2)
        seen = Counter(np.frombuffer(block, f"V{stride}", count).tolist())
        return 32 * sum(times > 1 for times in seen.values()) > count

    def _repeats(self, block: memoryview, coded: Coded, cost: float) -> bool:
        """Whether enough repeats to be worth running `lz`."""
        if width_of(self.layout.fields) == 1:  # rows of bytes may be text or code
            sample = Sample(block)
            if sample.matched_cost < _MANY_MATCHES * sample.plain_cost:
                return True
        # A short pattern may have no place that the share is sampled at.
        if cost < _TINY_COST and _lz_comes_near(block[:_PATTERN], coded):
            return True
        share = repeated_share(block, 0, cost, table_for(block))
        return share > REAL_GAIN and share > (1 - cost / max(Sample(block).plain_cost, 0.01)) / 2

    def suits(self, cell: memoryview) -> bool:
        """Whether another cell looks the same."""
        return math.isclose(self._glance(cell), self._own_glance, rel_tol=0.03)

    @cached_property
    def _own_glance(self) -> float:
        return self._glance(self._cell)

    def _glance(self, cell: memoryview) -> float:
        fields, skip, _, rotation = self.layout
        if rotation is not None:
            return _kernels.plane_bits(cell[skip:], width_of(fields), rotation, _LOOK // _RUN, _RUN)
        return _kernels.rough_bits(cell[skip:], fields[0], width_of(fields), 1, _LOOK)


def _lz_comes_near(block: memoryview, coded: Coded) -> bool:
    return len(lz.encode(block).payload) < _NEAR * len(coded.payload)


def choose(cell: memoryview, settings: Settings, previous: Choice | None) -> Choice | None:
    """None if the cell is best left as bytes, and `previous` itself if that still suits."""
    if previous and previous.suits(cell):
        return previous
    if isinstance(settings.kind, Elements) and (
        layout := _as_given(cell, settings.kind, settings.shape)
    ):
        choice = Choice(cell, layout, settings, given=True)
        # A glance says little about values that only a dictionary makes small.
        is_alike = previous and previous.layout == layout and previous.joins and choice.joins
        return previous if is_alike else choice
    best, least = None, Sample(cell).plain_cost
    for number in _likely_numbers(cell, least):
        choice = Choice(cell, _arrange(cell, number, ()), settings, given=False)
        is_split = best and len(choice.layout.fields) > 1
        if choice.cost < (_LARGE_GAIN if is_split else _CLEAR_GAIN) * least:
            best, least = choice, choice.cost
    return best


def in_likely_order(data: memoryview, dtype: DType) -> DType:
    """The dtype as little-endian, unless a sample is clearly cheaper as big-endian."""
    if dtype.kind not in "iufcmM":
        return dtype
    orders = dtype.newbyteorder("<"), dtype.newbyteorder(">")
    little, big = (
        _kernels.surveyed_bits(
            data, _fields_of(elements_of(order))[0], dtype.itemsize, _GLANCE // 2, False, 0
        )
        for order in orders
    )
    return orders[big < _CLEAR_GAIN * little]


def _as_given(cell: memoryview, kind: Elements, shape: tuple[int, ...]) -> Layout | None:
    """None where the dtype does not tell enough. A plain row of bytes may hold anything."""
    fields = _fields_of(kind)
    if not fields or (kind.itemsize == 1 and len(shape) < 2):
        return None
    is_long = len(cell) >= _FEWEST_RECORDS * kind.itemsize * len(fields)
    if len(set(fields)) == 1 and not (kind.record is not None and len(fields) > 1 and is_long):
        return _arrange(cell, Layout(fields), shape)
    is_worthwhile = len(cell) >= _FEWEST_RECORDS * kind.itemsize
    return (
        Layout(fields, lags=tuple(accumulate(_inner_axes(shape), mul))) if is_worthwhile else None
    )


def _inner_axes(shape: tuple[int, ...]) -> list[int]:
    """The lengths that make up a row, a plane and so on, innermost first."""
    return [length for length in reversed(shape) if length > 1][:-1]


def _fields_of(kind: Elements) -> bytes:
    """Empty if the elements are not numbers, or records of a manageable number of them."""
    if kind.record is not None:
        return _record_fields(kind.record)
    parts = 2 if kind.number == "complex" else 1
    return b"" if kind.number == "other" else parts * _pieces(kind.itemsize // parts, kind)


def _pieces(size: int, kind: Elements | None = None) -> bytes:
    """One number, or the pieces of 8 bytes that anything else is cut into."""
    if kind is None or size > 8:
        return field(8, signed=False) * (size // 8) + (size % 8 > 0) * field(size % 8, signed=False)
    is_float, signed = kind.number in ("float", "complex"), kind.number == "signed"
    return field(size, signed=signed, is_float=is_float, big_endian=kind.big_endian)


@lru_cache
def _record_fields(record: DType) -> bytes:
    if record.itemsize > 8 * MAX_FIELDS:
        return b""
    fields, end = b"", 0
    members = [member[:2] for member in (record.fields or {}).values() if member[0].itemsize]
    for dtype, offset in sorted(members, key=lambda member: member[1]):
        if offset >= end:  # fields may overlap
            own = _fields_of(elements_of(dtype.base)) or _pieces(dtype.base.itemsize)
            fields += _pieces(offset - end) + own * math.prod(dtype.shape)
            end = offset + dtype.itemsize
    fields += _pieces(record.itemsize - end)
    return fields if len(fields) <= MAX_FIELDS else b""


def _likely_numbers(cell: memoryview, plain_cost: float) -> list[Layout]:
    """The widths, phases and byte orders that are worth a careful look, the likeliest first."""
    period = _kernels.byte_period(cell)
    if period > 8 and not _is_periodic_throughout(cell):  # a few tables amid a program's code
        return []
    costs = {number: _rough_cost(cell, number, period) for number in _numbers_in(period)}
    best = min(costs, key=costs.__getitem__)
    if period == 1 and plain_cost > NOISE_BITS:  # numbers that recur look like noise as bytes
        may_recur = _bits(cell, _WORDS[1]) < _CLEAR_GAIN * plain_cost
        return _WORDS[:2] * may_recur + [best] * (costs[best] < _CLEAR_GAIN * plain_cost)
    if costs[best] > plain_cost and period % 4:
        return []
    # Decimals and dictionaries gain more than a rough cost shows, but only from whole numbers.
    width = width_of(best.fields)
    words = [word for word in _WORDS if word in costs and width_of(word.fields) >= width]
    if period == 4 and width < 4:  # floats need not be in step with the start
        words.insert(
            0, min((_WORDS[1]._replace(skip=skip) for skip in range(4)), key=costs.__getitem__)
        )
    return [*dict.fromkeys([best, *words] if width == period else [*words, best])]


def _is_periodic_throughout(cell: memoryview) -> bool:
    parts = equal_parts(cell, min(_PARTS, len(cell) // _SHORT + 1))
    return all(_kernels.byte_period(part) > 1 for part in parts)


def _rough_cost(cell: memoryview, number: Layout, period: int) -> float:
    data, width = cell[number.skip :], width_of(number.fields)
    bits = _kernels.rough_bits(data, number.fields[0], width, period // width, _GLANCE)
    # Where low bytes are noise, the other byte order one byte along looks just as good.
    return bits / width / (_CLEAR_GAIN**2 if number.fields[0] & _kernels.BIG_ENDIAN else 1)


@lru_cache
def _numbers_in(period: int) -> list[Layout]:
    return [
        Layout(field(width, signed=signed, is_float=width in (4, 8), big_endian=big_endian), skip)
        for width in (1, 2, 3, 4, 8)
        for skip, big_endian, signed in product(range(width), (False, True), (True, False))
        if period % width == 0 and (signed or width <= 2) and not (big_endian and width == 1)
    ]


def _arrange(cell: memoryview, element: Layout, shape: tuple[int, ...]) -> Layout:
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
        skips[::-1], key=lambda skip: _kernels.shared_bits(cell[skip:], number, stride, _LOOK)
    )
    return channels._replace(skip=(last + width) % stride)


def _is_much_smaller(cell: memoryview, layout: Layout, other: Layout) -> bool:
    """The samples are of one size, since a dictionary looks cheaper in a smaller one."""
    most = _LOOK if len(layout.fields) * len(other.fields) <= _FEW_CHANNELS else _GLANCE
    return _bits(cell, layout, most) < _LARGE_GAIN * _bits(cell, other, most)


def _as_planes(cell: memoryview, chain: Layout) -> Layout | None:
    """Planes are several times as quick, so floats with noise in them take planes at a tie."""
    data, number, width = cell[chain.skip :], chain.fields[0], width_of(chain.fields[:1])
    if width not in PLANE_WIDTHS or len(data) <= _TOO_FEW_FOR_PLANES * width:
        return None
    wanted = min(len(data) // (8 * width), _LOOK)
    bits = _kernels.plane_bits(data, width, 1, wanted, 1)  # at the places that a chain is judged by
    if not _FEW_BITS < bits <= _kernels.rough_bits(data, number, width, 1, wanted) + 1:
        return None
    unrotated = _kernels.plane_bits(data, width, 0, wanted, 1)
    rotation, bits = (0, unrotated) if unrotated < _CLEAR_GAIN * bits else (1, bits)
    # Raw words are marked as floats on trust. Small integers have no exponent in their top byte.
    is_float = number & _kernels.FLOAT and {*data[width - 1 :: width][:64]} - {0, 255}
    needed, handicap = (bits - _TIE_BITS, _HANDICAP) if is_float else (bits + 2 * _TIE_BITS, 0)
    planes = Layout(chain.fields[:1], chain.skip, rotation=rotation)
    return planes if needed < width * _bits(cell, chain, handicap=handicap) else None


def _bits(cell: memoryview, layout: Layout, most: int = _LOOK, handicap: int = 0) -> float:
    """For each byte."""
    data, stride = cell[layout.skip :], width_of(layout.fields)
    if layout.rotation is not None:
        return _kernels.plane_bits(data, stride, layout.rotation, _LOOK // _RUN, _RUN) / stride
    wanted = min(max(len(data) // (32 * stride), _GLANCE), most)
    costs = [*_field_bits(data, layout, wanted, handicap)]
    return sum(costs) * len(layout.fields) / len(costs) / stride


def _field_bits(data: memoryview, layout: Layout, wanted: int, handicap: int) -> Iterator[float]:
    stride = width_of(layout.fields)
    for index in range(0, len(layout.fields), math.ceil(len(layout.fields) / _SAMPLED_FIELDS)):
        own, number = data[width_of(layout.fields[:index]) :], layout.fields[index]
        lagged = [_kernels.rough_bits(own, number, stride, lag, wanted) for lag in layout.lags]
        yield min([_kernels.surveyed_bits(own, number, stride, wanted, True, handicap), *lagged])
