"""Users' text, made fit to draw."""

from typing import TYPE_CHECKING

from entcoder.display.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_TITLE = 70


def drawable(text: str, longest: int = 28) -> str:
    """Escape the characters that the font would draw as boxes, and drop the middle if too long."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    font = get_font(findfont(FontProperties()))
    text = "".join(
        letter if font.get_char_index(ord(letter)) else letter.encode("unicode_escape").decode()
        for letter in printable(text)
    )
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[-(longest // 2) :]}"


def add_title(drawing: "Figure", name: str) -> None:
    drawing.suptitle(drawable(name, _LONGEST_TITLE), x=0.012, ha="left", size=12, weight="bold")
    drawing.set_layout_engine("constrained", w_pad=0.1, h_pad=0.09)
