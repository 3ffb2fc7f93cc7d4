"""Users' text made safe for a terminal, and the plain layouts that every command shares."""

import unicodedata
from collections.abc import Sequence
from typing import Any

WIDTH = 78  # of a line that is then indented by two
_SHOWN_FIELDS = 12


def printable(text: str) -> str:
    """Escape control characters, and show a byte that was not UTF-8 as that byte."""
    return text if text.isprintable() else "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) & 255:02x}"
    return character if character.isprintable() else character.encode("unicode_escape").decode()


def json_line(value: Any) -> str:
    """A symbol that is `bytes` is written in hexadecimal."""
    import json  # which a command that reports in text need not load

    return json.dumps(value, allow_nan=False, default=lambda symbol: bytes.hex(symbol, " "))


def indented(*paragraphs: Sequence[str]) -> str:
    """Paragraphs of lines, with every line but the first indented."""
    return "\n\n  ".join("\n  ".join(lines) for lines in paragraphs)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def columns(rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
    """Rows as aligned lines. `alignments` has a < or a > for each column."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(_padded, row, widths, alignments)).rstrip() for row in rows]


def annotated(rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
    """Like `columns`, but each row ends with a note, which is wrapped to fit a terminal."""
    import textwrap  # which a command that reports nothing need not load

    # An x holds the notes' place, so that the padding before it is kept.
    starts = columns([(*row[:-1], "x") for row in rows], f"{alignments}<")
    return [
        line
        for start, row in zip(starts, rows, strict=True)
        for line in textwrap.wrap(
            row[-1], WIDTH, initial_indent=start[:-1], subsequent_indent=" " * len(start[:-1])
        )
    ]


def _padded(cell: str, width: int, alignment: str) -> str:
    padding = " " * (width - _width(cell))
    return cell + padding if alignment == "<" else padding + cell


def _width(cell: str) -> int:
    """In a terminal, a Korean or Chinese character takes two cells, and an accent none."""
    spacing = (character for character in cell if unicodedata.category(character) != "Mn")
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in spacing)


def chain_rows(chains: Sequence[str]) -> list[tuple[str, str]]:
    """A label and a chain for each of a record's first few fields."""
    if len(chains) == 1:
        return [("chain", chains[0])]
    rows = [(f"field {number}", chain) for number, chain in enumerate(chains[:_SHOWN_FIELDS], 1)]
    return rows + [("", f"and {len(chains) - len(rows):,} more")] * (len(chains) > len(rows))
