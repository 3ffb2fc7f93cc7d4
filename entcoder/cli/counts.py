"""The source that a command works on: typed as an exercise gives it, or counted in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

import click

from entcoder.cli.inputs import open_input, pieces
from entcoder.codes.ensemble import Ensemble, SumError
from entcoder.codes.notation import LONGEST_BLOCK, Notation, TextNotation
from entcoder.display.symbols import symbol_label
from entcoder.display.text import printable
from entcoder.symbols import KINDS, Kind
from entcoder.symbols.blocks import tally
from entcoder.symbols.grouped import Grouped

NAME = "(counts)"
normalize = click.option(
    "--normalize", is_flag=True, help="Rescale probabilities that do not sum to 1."
)
radix = click.option(
    "--radix",
    metavar="D",
    type=click.IntRange(2, 10),
    default=2,
    help="Make codewords of the digits 0 to D - 1.",
)
BLOCK = click.IntRange(1, LONGEST_BLOCK)


@contextmanager
def blaming(option: str) -> Iterator[None]:
    """Report a ValueError as a wrong value of this option."""
    try:
        yield
    except ValueError as error:
        cause = str(error)
        if isinstance(error, SumError):
            cause = f"{error.cause}; correct them, or add --normalize to rescale them"
        raise click.BadParameter(printable(cause), param_hint=f"'{option}'") from None


def typed_source(text: str, normalize: bool) -> Ensemble:
    with blaming("--counts"):
        if text.strip() and not any(map(str.isnumeric, text)):
            raise ValueError("it has no numbers; to count the symbols of a text, pipe the text in")
        return Ensemble(text, normalize=normalize)


def refuse_file_options(file: str | None, kind: Kind) -> None:
    if file is not None or kind.name != "byte":
        raise click.UsageError(
            "--counts takes one quoted list, as in 'a=5 b=2', and no FILE, --symbols or --dtype"
        )


def counted_source(path: str, kind: Kind, block: int) -> Ensemble:
    """The file's symbols, or its successive blocks."""
    with open_input(path) as file:
        seen, _ = tally(pieces(file), kind if block == 1 else Grouped(kind, block))
    symbols, length = seen.symbols(), seen.total()
    if block > 1 and symbols:  # a short block can only be the last to appear
        length = (length - 1) * block + len(kind.split(memoryview(seen.spellings()[-1])))
    if kind.name in KINDS:
        notation: Notation = TextNotation(kind, block)
    else:
        numbers = symbols if block == 1 else set(chain.from_iterable(symbols))
        notation = Notation(numbers, block, kind.name, partial(symbol_label, kind=kind.name))
    return Ensemble.of_counts(symbols, seen.counts(), notation, length=length)
