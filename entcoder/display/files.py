"""What `info` and `recover` have found, as text. Names must already be printable."""

from typing import TYPE_CHECKING

from entcoder.display.text import chain_rows, columns, counted, printable

if TYPE_CHECKING:
    from entcoder.container.overview import Overview
    from entcoder.streams.recovery import Loss, Recovery

_MODELS = {"trained": "Huffman model", "dictionary": "dictionary", "delta": "base checkpoint"}


def describe_overview(overview: "Overview", name: str) -> str:
    compressed = counted(overview.compressed_bytes, "byte")
    if overview.content_bytes:
        compressed += f" ({overview.compressed_bytes / overview.content_bytes:.1%})"
    blocks = ", ".join(f"{count:,} {coding}" for coding, count in overview.blocks.items())
    rows = [
        ("content", counted(overview.content_bytes, "byte")),
        ("compressed", compressed),
        ("streams", f"{overview.streams:,}"),
        ("blocks", blocks or "none"),
        ("array header", "yes" if overview.array_header else "no"),
    ]
    rows += [
        ("needs", f"its {model}, as --model")
        for coding, model in _MODELS.items()
        if coding in overview.blocks
    ]
    if overview.dtype:
        rows += [("dtype", printable(overview.dtype)), ("shape", str(overview.shape))]
    rows += chain_rows(overview.chains or ())
    return "\n  ".join([f"{name}: .entc version {overview.format_version}", *columns(rows, "<<")])


def describe_recovery(recovery: "Recovery", source: str, target: str) -> str:
    head = f"{source} -> {target}: recovered {counted(recovery.recovered_bytes, 'byte')}"
    if not recovery.losses:
        return f"{head}; nothing was lost"
    return "\n  ".join([head, *map(_lost, recovery.losses)])


def _lost(loss: "Loss") -> str:
    if loss.end is None:
        return f"lost an unknown amount at {loss.start}"
    fate = "filled with zeros" if loss.filled else "too many to fill, so left out"
    return f"lost {loss.start} to {loss.end} ({counted(loss.end - loss.start, 'byte')}, {fate})"
