"""A progress bar on standard error, for work that turns out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE_SECONDS = 0.7
_REFRESH_SECONDS = 0.1


@contextmanager
def progress(
    label: str, total: float | None, done: Callable[[], float], *, quiet: bool = False
) -> Iterator[None]:
    """Poll `done` from a thread while the block runs. `label` must be printable."""
    if quiet or not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()
    drawer = threading.Thread(target=_draw, args=(label, total, done, finished), daemon=True)
    drawer.start()
    try:
        yield
    finally:
        finished.set()
        drawer.join()


def _draw(
    label: str, total: float | None, done: Callable[[], float], finished: threading.Event
) -> None:
    if finished.wait(_PATIENCE_SECONDS):
        return
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    ) as bar:
        task, furthest = bar.add_task(label, total=total), 0.0
        while not finished.wait(_REFRESH_SECONDS):
            furthest = max(furthest, done())
            bar.update(task, completed=furthest, refresh=True)
