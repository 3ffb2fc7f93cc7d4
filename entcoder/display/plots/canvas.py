"""What all the plots share: a figure in the house style, and labels that it can draw."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from entcoder.disk.publishing import publish
from entcoder.display.plots import format_of
from entcoder.display.text import printable
from entcoder.results import Destination

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"
_LONGEST_TITLE = 70
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # users' text stays text
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}


class Canvas(Figure):
    """It keeps its style whenever it is drawn, and a notebook shows it without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context(STYLE):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png", dpi=100)
        return picture.getvalue()


@contextmanager
def figure(path: Destination, width: float, height: float) -> Iterator[Figure]:
    """A figure of so many inches in the house style, saved whole on leaving the block."""
    suffix = None if path is None else format_of(os.fspath(path))
    with matplotlib.rc_context(STYLE):
        drawing = Canvas((width, height), dpi=160, layout="constrained")
        yield drawing
        if path is not None:
            with publish(os.fspath(path), force=True) as file:
                drawing.savefig(file, format=suffix)


def require_symbols(count: int) -> None:
    if not count:
        raise ValueError("is empty, so there is nothing to plot")


def drawable(text: str, longest: int = 28) -> str:
    """Escape the characters that the font would draw as boxes, and drop the middle if too long."""
    font = get_font(findfont(FontProperties()))
    text = "".join(
        letter if font.get_char_index(ord(letter)) else letter.encode("unicode_escape").decode()
        for letter in printable(text)
    )
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-(longest // 2) :]}"


def add_title(drawing: Figure, name: str) -> None:
    drawing.suptitle(drawable(name, _LONGEST_TITLE), x=0.012, ha="left", size=12, weight="bold")
    drawing.set_layout_engine("constrained", w_pad=0.1, h_pad=0.09)
