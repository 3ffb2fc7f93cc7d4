"""The intervals of arithmetic coding, each magnified to the height of the first."""

from collections.abc import Sequence
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from entcoder.codes.intervals import ArithmeticCode
from entcoder.display import exact
from entcoder.display.intervals import ends
from entcoder.display.plots.canvas import BLUE, GREY, drawable, figure
from entcoder.results import Destination

_MOST_STEPS = 8
_BAR = 0.36
_THINNEST_NAMED = 0.035


def draw(code: ArithmeticCode, numbers: Sequence[int], path: Destination) -> Figure:
    source, shown = code.source, numbers[:_MOST_STEPS]
    message = source.notation.write([source.symbols[number] for number in numbers])
    digits = code.narrowing(numbers)[-1].codeword(code.radix)
    with figure(path, max(2.2 + 1.25 * len(shown), 6), 4.6) as drawing:
        axes = drawing.subplots()
        for step, interval in enumerate(code.narrowing(shown)):
            low, high = (drawable(end, 16) for end in ends(interval, code))
            axes.text(step + _BAR / 2, -0.02, low, ha="center", va="top")
            axes.text(step + _BAR / 2, 1.015, high, ha="center", va="bottom")
        for step, number in enumerate(shown):
            _shares(axes, code, step, number)
        axes.bar(len(shown), 1, _BAR, align="edge", color=(BLUE, 0.55), edgecolor=GREY, lw=0.6)
        part = f" (the first {len(shown)} steps)" * (len(shown) < len(numbers))
        title = f"Arithmetic coding of {drawable(message)} as {drawable(digits)}{part}"
        axes.set_title(title, size=12)
        axes.set(xlim=(-0.2, len(shown) + _BAR + 0.3), ylim=(-0.08, 1.1))
        axes.set_axis_off()
    return drawing


def _shares(axes: Axes, code: ArithmeticCode, step: int, chosen: int) -> None:
    """One interval, cut into the symbols' shares. The chosen one fans out to the next."""
    source = code.source
    axes.bar(step, 1, _BAR, align="edge", color="white", edgecolor=GREY, lw=0.6)
    for number, (start, stop) in enumerate(pairwise(code.starts)):
        low, high = start / source.total, stop / source.total
        if number != chosen and high - low < _THINNEST_NAMED:
            continue
        colour = (BLUE, 0.55) if number == chosen else "white"
        axes.bar(step, high - low, _BAR, low, align="edge", color=colour, edgecolor=GREY, lw=0.6)
        name = drawable(exact.name(source.symbols[number], source.notation), 6)
        axes.text(step + _BAR / 2, (low + high) / 2, name, ha="center", va="center", size=11)
        if number == chosen:
            axes.fill_between(
                [step + _BAR, step + 1], [low, 0], [high, 1], color=(BLUE, 0.12), lw=0
            )
