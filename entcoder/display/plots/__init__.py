"""Pictures of results, drawn with matplotlib, which is an extra."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from entcoder.disk.publishing import publish
from entcoder.extras import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Where to save a picture, if anywhere.
Destination = str | os.PathLike[str] | None
FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"


def format_of(path: str) -> str:
    """Fails if the picture could not be drawn, so it can be asked before any work is done."""
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise ValueError(f"a plot's name must end in .{', .'.join(FORMATS)}")
    import_extra("matplotlib", "plot")
    return suffix


def require_symbols(count: int) -> None:
    if not count:
        raise ValueError("is empty, so there is nothing to plot")


@contextmanager
def figure(path: Destination, width: float, height: float) -> Iterator["Figure"]:
    """A figure of so many inches in the house style, saved whole on leaving the block."""
    suffix = None if path is None else format_of(os.fspath(path))
    matplotlib = import_extra("matplotlib", "plot")
    from entcoder.display.plots.canvas import STYLE, Canvas

    with matplotlib.rc_context(STYLE):
        drawing = Canvas((width, height), dpi=160, layout="constrained")
        yield drawing
        if path is not None:
            with publish(os.fspath(path), force=True) as file:
                drawing.savefig(file, format=suffix)
