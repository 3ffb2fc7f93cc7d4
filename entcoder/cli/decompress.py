import click

from entcoder.cli import options
from entcoder.cli.inputs import for_each, open_input
from entcoder.cli.outputs import SUFFIX, publish
from entcoder.streams.oneshot import decompress


@click.command("decompress")
@options.files
@click.option("-f", "--force", is_flag=True, help="Replace an existing output.")
@options.threads
def command(files: tuple[str, ...], force: bool, threads: int) -> None:
    """Restore FILE from FILE.entc."""

    def restore(path: str) -> None:
        if not path.endswith(SUFFIX):
            raise ValueError(f"the name does not end in {SUFFIX}")
        with open_input(path) as source, publish(path.removesuffix(SUFFIX), force=force) as sink:
            sink.write(decompress(source.read(), threads, None))

    for_each(files, restore)
