"""Compress, decompress and analyze files on a Dask cluster that shares their file system.

Each call takes a `distributed.Client` and any number of files, and returns a result for each. It
raises at the first file that fails. The outputs before that one are complete, and no other exists.
"""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias, TypeVar, Unpack

import numpy.typing as npt

from entcoder.container.records import SUFFIX
from entcoder.disk.permissions import Original
from entcoder.disk.publishing import publish
from entcoder.disk.sources import Inputs, status_of
from entcoder.integrations.dask.cluster import FILE_FAILURES, Cluster, ClusterError
from entcoder.integrations.dask.jobs import Analyze, Compress, Decompress, FileJob
from entcoder.integrations.dask.schedule import File, Schedule
from entcoder.integrations.dask.unpacking import Sizes
from entcoder.planning.settings import Options, settings_for
from entcoder.results import Analysis, Report
from entcoder.symbols import kind_of

if TYPE_CHECKING:
    from distributed import Client

    from entcoder.models import Model

__all__ = ["ClusterError", "Sizes", "analyze_files", "compress_files", "decompress_files"]

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Result = TypeVar("Result")


def compress_files(
    client: "Client",
    sources: Paths,
    targets: Paths | None = None,
    *,
    method: str | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> list[Report]:
    """Write each source to its target, by default NAME.entc. `force` permits replacing one."""
    job, names = Compress(settings_for(method, **options)), _names(sources)
    outputs = [name + SUFFIX for name in names] if targets is None else _names(targets)
    return [report for report in _run(client, job, _paired(names, outputs), force) if report]


def decompress_files(
    client: "Client",
    sources: Paths,
    targets: Paths | None = None,
    *,
    model: "Model | None" = None,
    force: bool = False,
) -> list[Sizes]:
    """Restore each NAME.entc to its target, by default NAME. `force` permits replacing one."""
    names = _names(sources)
    outputs = [name.removesuffix(SUFFIX) for name in names] if targets is None else _names(targets)
    return _run(client, Decompress(model), _paired(names, outputs), force)


def analyze_files(
    client: "Client", sources: Paths, symbols: str = "byte", *, dtype: npt.DTypeLike | None = None
) -> list[Analysis]:
    """What `entcoder.analyze` says of each file's content."""
    return _run(client, Analyze(kind_of(symbols, dtype)), [*map(File, _names(sources))], False)


def _names(paths: Paths) -> list[str]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in several]


def _paired(sources: list[str], targets: list[str]) -> list[File]:
    if len(sources) != len(targets) or not all(targets):
        raise ValueError(f"name a target for each of the {len(sources)} sources")
    if len({*map(os.path.realpath, targets)}) < len(targets):
        raise ValueError("two of the targets are the same file")
    inputs = Inputs(sources)
    for target in targets:
        if status_of(target) in inputs:
            raise ValueError(f"the target {target!r} is also a source; name another in targets")
    return [*map(File, sources, targets)]


def _run(client: "Client", job: FileJob[Result], files: list[File], force: bool) -> list[Result]:
    results = []
    with Schedule(Cluster(client), job, files, force=force) as schedule:
        for name, target in files:
            try:
                with schedule.next_turn() as turn:
                    if target is None:
                        results.append(turn.finish(None))
                        continue
                    like = Original.of(name)
                    with publish(target, force=force, like=like, temporary=turn.temporary) as sink:
                        results.append(turn.finish(sink))
            except FILE_FAILURES as error:
                error.add_note(f"while working on {name!r}")
                raise
    return results
