from typing import Any

import click

from entcoder.cli import options
from entcoder.cli.batch import Batch
from entcoder.cli.decompress import decode
from entcoder.cli.inputs import FAILURES, cause_of, load_model, name_of
from entcoder.display.text import counted, json_line


@click.command("test")
@options.together(options.reading, options.threads, options.model)
def command(threads: int, model: str | None, **flags: Any) -> None:
    """Decode and check each FILE.entc, and write nothing."""
    batch, loaded_model = Batch(reads_entc=True, **flags), load_model(model)

    def test(path: str) -> None:
        try:
            with batch.open(path) as file:
                _, size = decode(path, file, len, batch, threads, loaded_model)
        except FAILURES as error:
            if batch.as_json:
                click.echo(json_line(_verdict(path, None, cause_of(error))))
            raise
        batch.report(
            lambda: _verdict(path, size, None),
            lambda: f"{name_of(path)}: ok, {counted(size, 'byte')}",
        )

    batch.run(test)


def _verdict(path: str, size: int | None, error: str | None) -> dict[str, Any]:
    return {"file": path, "ok": error is None, "content_bytes": size, "error": error}
