"""The commands with --scheduler. Checks, publishing and reports stay in this process."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

import click

from entcoder.cli.conversion import Conversion, is_stream
from entcoder.cli.inputs import for_each, name_of
from entcoder.cli.progress import progress
from entcoder.display.text import printable
from entcoder.extras import import_extra
from entcoder.integrations.dask.cluster import Cluster, ClusterError
from entcoder.integrations.dask.jobs import Analyze, Compress, Decompress, FileJob
from entcoder.integrations.dask.schedule import File, Schedule
from entcoder.planning.settings import Settings
from entcoder.results import Analysis, Report
from entcoder.symbols import Kind

Result = TypeVar("Result")


def compress(
    address: str,
    batch: Conversion,
    settings: Settings,
    report: Callable[[str, str, Report | None], None],
) -> None:
    _convert(address, batch, Compress(settings, batch.reports, verified=batch.remove), report)


def decompress(
    address: str, batch: Conversion, report: Callable[[str, str, tuple[int, int]], None]
) -> None:
    _convert(address, batch, Decompress(batch.loaded_model, verified=batch.remove), report)


def analyze(
    address: str, paths: Sequence[str], kind: Kind, report: Callable[[str, Analysis], None]
) -> None:
    _refuse_streams(paths)

    def work(path: str) -> None:
        with schedule.next_turn() as turn, progress(name_of(path), 1, lambda: cluster.share_done):
            analysis = turn.finish(None)
        report(path, analysis)

    with (
        _connected(address) as cluster,
        Schedule(cluster, Analyze(kind), [*map(File, paths)]) as schedule,
    ):
        for_each(paths, work)


def _convert(
    address: str,
    batch: Conversion,
    job: FileJob[Result],
    report: Callable[[str, str, Result], None],
) -> None:
    files = [File(path, _target(batch, path)) for path in batch.paths]
    _refuse_streams([name for file in files for name in file if name])

    def work(path: str) -> None:
        with (
            schedule.next_turn() as turn,
            batch.convert(path, temporary=turn.temporary, verified=True) as (_, sink, target),
            progress(
                name_of(path),
                1,
                lambda: cluster.share_done,
                quiet=batch.quiet or bool(turn.temporary),
            ),
        ):
            result = turn.finish(sink)
        report(path, target, result)

    with (
        _connected(address) as cluster,
        Schedule(cluster, job, files, force=batch.force, sync=batch.remove) as schedule,
    ):
        batch.run(work)


def _target(batch: Conversion, path: str) -> str:
    with suppress(ValueError):  # which is reported in the file's turn
        return batch.target(path)
    return ""


def _refuse_streams(names: Sequence[str]) -> None:
    if any(map(is_stream, names)):
        raise click.UsageError(
            "--scheduler needs files that workers can open, not standard input, output or a pipe"
        )


@contextmanager
def _connected(address: str) -> Iterator[Cluster]:
    if not address:
        raise click.UsageError("the address after --scheduler is empty")
    try:
        distributed = import_extra("distributed", "dask")
    except ModuleNotFoundError as error:
        raise click.ClickException(str(error)) from None
    logging.disable()  # Dask would log, with a traceback, what is reported here in a line
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, RuntimeError, ValueError) as error:
        message = f"cannot reach a Dask scheduler at {address}: {error}"
        raise click.ClickException(printable(message)) from None
    try:
        yield Cluster(client)
    except ClusterError as error:
        raise click.ClickException(printable(str(error))) from None
    finally:
        with suppress(OSError):
            client.close()
