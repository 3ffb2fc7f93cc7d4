"""Pictures of results, drawn with matplotlib, which is an extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from entcoder.extras import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#666666"


def check_plot_path(path: str) -> None:
    """Fail before any work is done, if the picture could not be drawn."""
    if Path(path).suffix.lower()[1:] not in FORMATS:
        raise ValueError(f"a plot's name must end in .{', .'.join(FORMATS)}")
    import_extra("matplotlib", "plot")


@contextmanager
def figure(path: str, width: float, height: float) -> Iterator["Figure"]:
    """A figure of so many inches in the house style, saved on leaving the block."""
    check_plot_path(path)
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
        drawing.savefig(path)
