"""Plain work on bytes. Other threads can run during a copy or a fill."""

from entcoder.compiler import spans
from entcoder.compiler.decorators import entry
from entcoder.compiler.spans import Span, View, u8


@entry
def copy(target: Span[u8], source: View[u8]) -> None:
    """Copy as much as fits. It takes no time if `source` is in its place already."""
    spans.copy(target, source[: len(target)])


@entry
def fill(target: Span[u8], value: int) -> None:
    spans.fill(target, value)


@entry
def is_filled(data: View[u8], value: int) -> int:
    """Whether every byte is `value`."""
    for start in range(0, len(data), 1024):
        tile, differences = data[start:][:1024], u8(0)
        for index in range(len(tile)):
            differences = u8(differences | (tile[index] ^ u8(value)))
        if differences:
            return 0
    return 1
