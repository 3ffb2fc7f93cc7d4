"""How a `HuffmanCode` shows itself in a terminal and in a notebook."""

import html
from typing import NamedTuple


class Table(NamedTuple):
    caption: str
    #: The first has the headings. A row is a codeword, then numbers, then a symbol.
    rows: list[list[str]]
    footnote: str

    def as_text(self) -> str:
        # The symbol comes last, so that wide characters cannot push a column out of line.
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        lines = [
            "  ".join([codeword.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), symbol])
            for codeword, *numbers, symbol in self.rows
        ]
        return "\n".join(filter(None, [self.caption, *lines, self.footnote]))

    def as_html(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            style = "font-family: monospace; white-space: pre"
            inner = (f'<{tag} style="{style}">{_escape(cell)}</{tag}>' for cell in cells)
            return f"<tr>{''.join(inner)}</tr>"

        body = "".join(row("td", cells) for cells in self.rows[1:])
        return (
            f"<table><caption>{_escape(self.caption)}</caption>"
            f"<thead>{row('th', self.rows[0])}</thead><tbody>{body}</tbody></table>"
            + (f"<p>{_escape(self.footnote)}</p>" if self.footnote else "")
        )


def _escape(text: str) -> str:
    """A notebook would typeset what lies between two dollar signs of one element."""
    return html.escape(text).replace("$", "<span>$</span>")
