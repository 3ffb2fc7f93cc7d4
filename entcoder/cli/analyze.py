from dataclasses import asdict

import click

from entcoder.analysis import analyze_stream
from entcoder.cli import options
from entcoder.cli.inputs import for_each, name_of, open_input, pieces
from entcoder.display.analysis import describe
from entcoder.display.text import json_line
from entcoder.symbols import kind_of


@click.command("analyze")
@options.files
@options.symbols
@options.as_json
def command(files: tuple[str, ...], symbols: str, as_json: bool) -> None:
    """Count each FILE's symbols, and give its entropy and Huffman code length."""

    def analyze(path: str) -> None:
        with open_input(path) as source:
            analysis = analyze_stream(pieces(source), kind_of(symbols))
        if as_json:
            click.echo(json_line({"file": path, **asdict(analysis)}))
        else:
            click.echo(describe(analysis, name_of(path)))

    for_each(files or ["-"], analyze)
