"""What the library reports: plain data, with attributes named as the JSON keys.

Rates are in bits per symbol, and are None for empty input.
"""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

from entcoder.forks import imports_late

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from entcoder.display.page import Page

#: Where to save a plot, if anywhere.
Destination = str | PathLike[str] | None


class Displayed:
    """Prints as text, and shows as tables in a notebook. The display is imported only then."""

    def _page(self) -> "Page":
        raise NotImplementedError

    @imports_late
    def __str__(self) -> str:
        return str(self._page())

    @imports_late
    def _repr_html_(self) -> str:
        return self._page()._repr_html_()


@dataclass(frozen=True, kw_only=True)
class Report(Displayed):
    """Where the bits of a compressed stream went."""

    method: str
    symbol_kind: str
    input_bytes: int
    output_bytes: int
    symbols: int
    #: Order 0, over the whole input.
    entropy: float | None
    #: The entropy that the method as run cannot beat; None where it has no such floor.
    bound: float | None
    bits_per_symbol: float | None
    payload_bits_per_symbol: float | None
    #: Tables, padding and framing.
    overhead_bits_per_symbol: float | None
    #: How many blocks each coding took.
    blocks: dict[str, int]
    #: With a trained model: the mean length of its code, and how far that is above the entropy.
    cross_entropy: float | None = None
    kl_divergence: float | None = None
    #: With a base checkpoint: an estimate of how much larger the output would be without it.
    base_saved_bytes: int | None = None
    #: With `huffman` or `ans` on bytes: a low estimate of the share that context would save.
    context_saving: float | None = None
    #: The level that was asked for, if any.
    level: int | None = None
    #: For codings of several steps, each step's "bits_per_symbol", and its "entropy" or None.
    parts: dict[str, dict[str, float | None]] = field(default_factory=dict)
    #: For numbers, each field's chain of transforms in the first block that has any.
    chains: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        sizes = f"{self.input_bytes:,} -> {self.output_bytes:,} bytes with {self.method}"
        return f"<Report: {sizes}{_rates(self, 'bits_per_symbol', 'entropy')}>"

    def _page(self) -> "Page":
        from entcoder.display.results import report_page

        return report_page(self)


@dataclass(frozen=True, kw_only=True)
class Analysis(Displayed):
    """What an input's statistics say about it."""

    symbol_kind: str
    input_bytes: int
    symbols: int
    distinct: int
    #: Order 0, exact.
    entropy: float | None
    #: The size of the optimal Huffman code's output, without a table.
    huffman_bits: int
    huffman_bits_per_symbol: float | None
    #: Given one and two previous symbols, as counted in the input. Counting biases them low.
    conditional_entropy: float | None
    conditional_entropy_2: float | None
    #: The same three orders without that bias: each symbol is predicted from all the others.
    held_out_entropy: float | None
    held_out_conditional_entropy: float | None
    held_out_conditional_entropy_2: float | None
    #: (symbol, count), the most frequent first.
    commonest: tuple[tuple[Any, int], ...]
    #: The fields from here on are about the input's bytes, whatever its symbols are.
    #: Bias-corrected mutual information of bytes that are 1, 2, 3... apart.
    lag_information: tuple[float, ...]
    #: The size in bytes of the numbers or records that the input is made of, if it shows one.
    width: int | None
    #: Held-out order-0 entropy of equal parts of the input, in order.
    entropy_profile: tuple[float, ...]
    #: Why the input will or won't compress, and the method that suits it, if any does.
    verdict: str
    suggested_method: str | None
    #: The fields above that were estimated from a sample of the input.
    estimated: tuple[str, ...]

    @imports_late
    def plot(self, path: Destination = None) -> "Figure":
        """What `analyze --plot` draws. It is saved if there is a `path`."""
        from entcoder.display.plots.analysis import draw

        return draw(self, "", path)

    def __repr__(self) -> str:
        counts = f"symbols={self.symbols}, distinct={self.distinct}"
        return f"<Analysis: {counts}{_rates(self, 'entropy', 'huffman_bits_per_symbol')}>"

    def _page(self) -> "Page":
        from entcoder.display.results import analysis_page

        return analysis_page(self)


def _rates(result: Report | Analysis, *names: str) -> str:
    rates = {name: getattr(result, name) for name in names}
    return "".join(f", {name}={rate:.4f}" for name, rate in rates.items() if rate is not None)
