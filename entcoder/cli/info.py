from dataclasses import asdict
from typing import Any

import click

from entcoder.cli import options
from entcoder.cli.batch import Batch
from entcoder.cli.inputs import name_of
from entcoder.container.overview import overview_of
from entcoder.display.files import describe_overview
from entcoder.streams.source import Source


@click.command("info")
@options.reading
def command(**flags: Any) -> None:
    """Describe each FILE.entc without decoding it."""
    batch = Batch(reads_entc=True, **flags)

    def describe(path: str) -> None:
        with batch.open(path) as file:
            overview = overview_of(Source(file).records(payloads=False))
        batch.report(
            lambda: {"file": path, **{k: v for k, v in asdict(overview).items() if v is not None}},
            lambda: describe_overview(overview, name_of(path)),
        )

    batch.run(describe)
