import math

import click

from entcoder.cli import options
from entcoder.cli.inputs import for_each, open_input, pieces
from entcoder.codes.codebook import Codebook
from entcoder.codes.lengths import code_lengths
from entcoder.display.text import columns, json_line
from entcoder.symbols import kind_of
from entcoder.symbols.blocks import tally


@click.command("codes")
@click.argument("file", default="-")
@options.symbols
@options.as_json
def command(file: str, symbols: str, as_json: bool) -> None:
    """Show FILE's optimal Huffman code."""

    def show(path: str) -> None:
        with open_input(path) as source:
            seen, _ = tally(pieces(source), kind_of(symbols))
        counts, alphabet = seen.counts(), seen.symbols()
        total, book = int(counts.sum()), Codebook.canonical(code_lengths(counts))
        rows = [
            {
                "symbol": alphabet[index],
                "count": int(counts[index]),
                "probability": counts[index] / total,
                "ideal_length": math.log2(total / counts[index]),
                "codeword": book.codeword(index),
            }
            for index in book.lengths.argsort(kind="stable")
        ]
        if as_json:
            click.echo(json_line({"file": path, "codes": rows}))
        elif rows:
            cells = [[str(cell) for cell in row.values()] for row in rows]
            click.echo("\n".join(columns([list(rows[0]), *cells], "<>>><")))

    for_each([file], show)
