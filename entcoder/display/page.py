"""One layout, which shows itself as text in a terminal and as tables in a notebook."""

import html
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from entcoder.display.text import WIDTH, annotated, columns


class Grid(NamedTuple):
    rows: Sequence[Sequence[str]]
    #: A < or a > for each column. One column more than that holds notes, which may be wrapped.
    alignments: str
    headed: bool = True


#: A table, a paragraph, or lines that must stay as they are.
Section = Grid | str | list[str]


class Page:
    """A title and sections, of which the empty are left out. All text must be printable."""

    def __init__(self, title: Sequence[str], *sections: Section) -> None:
        self.title, self.sections = list(title), [section for section in sections if section]

    def __repr__(self) -> str:
        blocks = [self.title, *map(_lines, self.sections)]
        return "\n\n".join("\n".join(lines) for lines in blocks if lines)

    def _repr_html_(self) -> str:
        title = "<br>".join(map(_escaped, self.title))
        sections = "".join(map(_markup, self.sections))
        # These classes keep MathJax from typesetting users' text.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{title}</strong></p>{sections}</div>"
        )


def _lines(section: Section) -> list[str]:
    if isinstance(section, Grid):
        has_notes = len(section.rows[0]) > len(section.alignments)
        return (annotated if has_notes else columns)(section.rows, section.alignments)
    if isinstance(section, str):
        return textwrap.wrap(section, WIDTH, break_long_words=False, break_on_hyphens=False)
    return section


def _markup(section: Section) -> str:
    if isinstance(section, str):
        return f"<p>{_escaped(section)}</p>"
    if not isinstance(section, Grid):
        lines = "\n".join(map(_escaped, section))
        return f'<pre style="line-height: 1.15; margin-bottom: 1em">{lines}</pre>'
    tags = ["th" if section.headed else "td"] + ["td"] * (len(section.rows) - 1)
    rows = [_row(row, tag, section.alignments) for row, tag in zip(section.rows, tags, strict=True)]
    head, body = "".join(rows[: section.headed]), "".join(rows[section.headed :])
    return f'<table style="margin: 1em 0"><thead>{head}</thead><tbody>{body}</tbody></table>'


def _row(cells: Sequence[str], tag: str, alignments: str) -> str:
    markup = ""
    for cell, alignment in zip(cells, alignments + "<", strict=False):
        side = "left" if alignment == "<" else "right"
        style = f"font-family: monospace; white-space: pre-wrap; text-align: {side}"
        markup += f'<{tag} style="{style}">{_escaped(cell)}</{tag}>'
    return f"<tr>{markup}</tr>"


def _escaped(text: str) -> str:
    """Some notebooks typeset whatever lies between two dollar signs of one element."""
    return html.escape(text).replace("$", "<span>$</span>")
