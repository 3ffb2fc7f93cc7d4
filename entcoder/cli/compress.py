from dataclasses import asdict

import click

from entcoder.cli import options
from entcoder.cli.inputs import for_each, name_of, open_input, pieces
from entcoder.cli.outputs import SUFFIX, publish
from entcoder.display.report import in_full
from entcoder.display.text import json_line
from entcoder.methods import settings_for
from entcoder.streams.encoder import Encoder
from entcoder.streams.ledger import Ledger


@click.command("compress")
@options.files
@click.option("-f", "--force", is_flag=True, help="Replace an existing output.")
@options.threads
@options.as_json
def command(files: tuple[str, ...], force: bool, threads: int, as_json: bool) -> None:
    """Write FILE.entc, and report bits per symbol against the entropy."""
    settings = settings_for()

    def compress(path: str) -> None:
        ledger, target = Ledger(settings), path + SUFFIX
        with open_input(path) as source, publish(target, force=force) as sink:
            encoder = Encoder(sink.write, settings, threads, ledger)
            for piece in pieces(source):
                encoder.write(piece)
            encoder.finish()
        report = ledger.report(encoder.output_bytes)
        if as_json:
            click.echo(json_line({"file": path, "output": target, **asdict(report)}))
        else:
            click.echo(in_full(report, name_of(path), name_of(target)))

    for_each(files, compress)
