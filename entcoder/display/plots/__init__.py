"""Pictures of results, drawn with matplotlib, which is an extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from entcoder.disk.publishing import publish
from entcoder.extras import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
def figure(path: str, width: float, height: float) -> Iterator["Figure"]:
    """A figure of so many inches in the house style, saved whole on leaving the block."""
    suffix = format_of(path)
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(
        {
            "text.parse_math": False,  # users' text stays text
            "font.size": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlelocation": "left",
            "legend.frameon": False,
        }
    ):
        drawing = Figure((width, height), dpi=160, layout="constrained")
        yield drawing
        with publish(path, force=True) as file:
            drawing.savefig(file, format=suffix)
