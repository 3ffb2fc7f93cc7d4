"""What can be done to a file. A job given no cluster is already on a worker, and runs there."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from entcoder.disk.sources import NOT_VERIFIED
from entcoder.errors import EntcoderError
from entcoder.integrations.dask.cluster import Cluster
from entcoder.integrations.dask.counting import analyze_here, analyze_on
from entcoder.integrations.dask.packing import compress_here, compress_on
from entcoder.integrations.dask.shared import Input, Temporary
from entcoder.integrations.dask.unpacking import Expected, Sizes, decompress_here, decompress_on
from entcoder.planning.settings import Settings
from entcoder.results import Analysis, Report
from entcoder.symbols import Kind

if TYPE_CHECKING:
    from entcoder.models import Model

Result = TypeVar("Result", covariant=True)


class FileJob(Protocol[Result]):
    @property
    def indivisible(self) -> int:
        """A file of up to this size gains nothing from a second worker."""

    def __call__(
        self, cluster: Cluster | None, source: Input, temporary: Temporary | None
    ) -> Result: ...


@dataclass(frozen=True)
class Compress:
    settings: Settings
    reported: bool = True
    verified: bool = False

    @property
    def indivisible(self) -> int:
        # A model that plans must see a stream from its start, so one worker takes the whole file.
        return sys.maxsize if self.settings.rest else self.settings.block_size

    def __call__(
        self, cluster: Cluster | None, source: Input, temporary: Temporary | None
    ) -> Report | None:
        assert temporary
        arguments = source, temporary, self.settings, self.reported
        if cluster is None:
            report = compress_here(*arguments)
        elif source.size <= self.indivisible:
            report = cluster.run(partial(compress_here, *arguments))
        else:
            report = compress_on(cluster, *arguments)
        if self.verified:
            _verify(cluster, Input.at(temporary.path), source, self.settings.model)
        return report


@dataclass(frozen=True)
class Decompress:
    model: "Model | None"
    verified: bool = False
    indivisible = 0

    def __call__(
        self, cluster: Cluster | None, source: Input, temporary: Temporary | None
    ) -> Sizes:
        assert temporary
        sizes = _decompress(cluster, source, temporary, self.model)
        if self.verified:
            _verify(cluster, source, Input.at(temporary.path), self.model)
        return sizes


@dataclass(frozen=True)
class Analyze:
    kind: Kind
    indivisible = 0

    def __call__(
        self, cluster: Cluster | None, source: Input, temporary: Temporary | None
    ) -> Analysis:
        if cluster and source.size:
            return analyze_on(cluster, source, self.kind)
        return analyze_here(source, self.kind)


def _decompress(
    cluster: Cluster | None, source: Input, sink: Temporary | Expected, model: "Model | None"
) -> Sizes:
    arguments = source, sink, model
    return decompress_on(cluster, *arguments) if cluster else decompress_here(*arguments)


def _verify(cluster: Cluster | None, packed: Input, plain: Input, model: "Model | None") -> None:
    with suppress(EntcoderError):
        if _decompress(cluster, packed, Expected(plain), model).output_bytes == plain.size:
            return
    raise ValueError(NOT_VERIFIED)
