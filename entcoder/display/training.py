"""What `train` says of the model that it has made."""

from typing import Any, NamedTuple

from entcoder.display.text import counted
from entcoder.models import Model
from entcoder.symbols import Tally

_MUCH_BETTER = 0.8


class Training(NamedTuple):
    model: Model
    files: int
    seen: Tally
    #: As `try_models` gives them.
    trials: tuple[float, dict[str, float]] | None
    #: Whether long samples were tried in pieces.
    was_cut: bool
    by_lines: bool


def fields(training: Training) -> dict[str, Any]:
    model, files, seen, trials, *_ = training
    return {
        "id": model.id,
        "method": model.method,
        "files": files,
        "symbol_kind": model.kind.name,
        "symbols": seen.total(),
        "distinct": len(seen.counts()),
        "held_out_ratio": trials[0] if trials else None,
        "better": _better(*trials) if trials else None,
    }


def describe(training: Training, name: str) -> str:
    model, files, seen, trials, was_cut, by_lines = training
    lines = [
        f"{name}: {'dictionary' if model.method == 'lz' else 'model'} {model.id}, "
        f"from {counted(seen.total(), model.kind.name)} "
        f"({len(seen.counts()):,} distinct) in {counted(files, 'file')}"
    ]
    if trials:
        what = "Pieces of 16 KiB" if was_cut else "Samples"
        lines.append(f"{what} that were held out come to {trials[0]:.0%} of their size.")
        if better := _better(*trials):
            lines.append(f"With {better} instead, they would come to {trials[1][better]:.0%}.")
    if was_cut and model.method == "lz" and not by_lines:
        lines.append("If each line is a record, add --lines.")
    return "\n  ".join(lines)


def _better(own: float, others: dict[str, float]) -> str | None:
    best = min(others, key=others.__getitem__)
    return best if others[best] < _MUCH_BETTER * own else None
