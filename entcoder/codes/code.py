"""Any code that gives each symbol a string of digits, whether or not it is a good one."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from entcoder.aliases import Integers
from entcoder.codes.arguments import (
    check_given_lengths,
    checked_codewords,
    checked_digits,
    checked_radix,
    look_up,
)
from entcoder.codes.codebook import Codebook, kraft_sum
from entcoder.codes.constructions import CONSTRUCTIONS
from entcoder.codes.decodability import Vocabulary, prefix_pair
from entcoder.codes.ensemble import (
    Ensemble,
    Weights,
    as_ensemble,
    by_symbol,
    ideal_length,
    is_positions,
)
from entcoder.codes.lengths import code_lengths
from entcoder.codes.notation import Notation
from entcoder.codes.trees import merged_book
from entcoder.codes.typed import read_codewords, read_lengths
from entcoder.forks import cached_property, imports_late
from entcoder.measures.arguments import check_choice
from entcoder.results import Destination, Displayed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from entcoder.display.page import Page


class Ambiguity(NamedTuple):
    """A string of digits, and two messages that are both coded as it."""

    digits: str
    one: Any
    other: Any


class LengthParts(NamedTuple):
    """Three terms that sum to a mean length, in digits for each of the source's symbols."""

    entropy: float
    #: The source's divergence from the distribution that the lengths would be ideal for.
    kl_divergence: float
    #: -log of the Kraft sum, so it is negative if the lengths ask for more space than there is.
    unused_code_space: float


class Code(Displayed):
    """A codeword for each symbol. Make one with `build`, `from_codewords` or `from_lengths`."""

    def __init__(
        self,
        symbols: Sequence[Any],
        book: Codebook | None = None,
        source: Ensemble | None = None,
        construction: str = "given",
    ) -> None:
        if book is None:
            raise TypeError("use Code.build, Code.from_codewords or Code.from_lengths")
        self._symbols, self.book, self._source = symbols, book, source
        #: One of `CONSTRUCTIONS`, or "merged" after `as_merged`, or else what the caller gave:
        #: "given" for codewords, and "lengths" for those alone.
        self.construction = construction

    @staticmethod
    def build(
        source: Weights,
        construction: str = "huffman",
        *,
        radix: int = 2,
        block: int = 1,
        max_length: int | None = None,
    ) -> "Code":
        """The "huffman", "shannon", "fano" or "elias" code, for `block` symbols at a time.

        A symbol of probability 0 gets no codeword, and a lone symbol needs no digits.
        """
        check_choice("construction", construction, CONSTRUCTIONS)
        method, radix = CONSTRUCTIONS[construction], checked_radix(radix)
        if max_length is not None and construction != "huffman":
            raise ValueError("only a Huffman code can be given a greatest length")
        source = as_ensemble(source).possible().blocks(block)
        order = source.order if method.ranks else np.arange(len(source))
        if max_length is None and len(source):
            listed = method.book(source.weights[order], radix)
        else:
            listed = Codebook.canonical(code_lengths(source.weights[order], max_length, radix))
        places = np.argsort(order)
        book = Codebook(listed.values[places], listed.lengths[places], radix)
        code = Code(source.symbols, book, source, construction)
        code.dictionary_order, code.prefix_free = order, True
        return code

    @staticmethod
    def from_codewords(codewords: Any, source: Weights | None = None, *, radix: int = 2) -> "Code":
        """A code as given: by symbol, by position, or typed as in "a=0 b=01"."""
        given = read_codewords(codewords) if isinstance(codewords, str) else by_symbol(codewords)
        words = checked_codewords(given, radix := checked_radix(radix))
        check_given_lengths(dict(zip(given, map(len, words), strict=True)))
        return Code(list(given), Codebook.of(words, radix))._under(source)

    @staticmethod
    def from_lengths(lengths: Any, source: Weights | None = None, *, radix: int = 2) -> "Code":
        """The canonical code with these lengths. If `exists` is false, it has no codewords."""
        given = read_lengths(lengths) if isinstance(lengths, str) else by_symbol(lengths)
        check_given_lengths(given)
        whole = np.array(list(map(int, given.values())), np.int64)
        book = Codebook.canonical(whole, checked_radix(radix))
        return Code(list(given), book, construction="lengths")._under(source)

    def under(self, source: Weights) -> "Code":
        """The same codewords, judged under another distribution."""
        source = as_ensemble(source)
        if source.notation.block == 1:
            source = source.blocks(self.notation.block)
        kind = "lengths" if self.construction == "lengths" else "given"
        return Code(self.symbols, self.book, construction=kind)._under(source)

    def _under(self, weights: Weights | None) -> "Code":
        """This code with a source, matched by name, or by position if either has no names."""
        if weights is None:
            return self
        if not (source := as_ensemble(weights)):
            raise ValueError("there are no symbols to judge the code on")
        symbols = list(map(source.notation.named, self.symbols))
        if set(source.possible().symbols) - set(symbols):
            if is_positions(symbols) and source.notation.unit != "symbol":
                raise ValueError("to judge a code on a file, name its symbols, as in 'a=0 b=1'")
            if is_positions(symbols) or source.is_unnamed:
                if len(symbols) != len(source):
                    raise ValueError(
                        f"the code has {len(symbols)} symbols, but the source has {len(source)}"
                    )
                source = source.renamed(symbols) if source.is_unnamed else source
                symbols = list(source.symbols)
        if len(set(symbols)) < len(symbols):
            raise ValueError("a symbol is given twice")
        return Code(symbols, self.book, source.over(symbols), self.construction)

    @property
    def symbols(self) -> Sequence[Any]:
        """The symbols, in the order that `book` and `source` have them in."""
        return self._symbols

    @property
    def source(self) -> Ensemble | None:
        """The distribution that the code is judged under."""
        return self._source

    @property
    def radix(self) -> int:
        return self.book.radix

    @cached_property
    def codewords(self) -> dict[Any, Any]:
        """Each symbol's codeword, as a str of digits."""
        return dict(zip(self.symbols, self.words, strict=True))

    @cached_property
    def lengths(self) -> dict[Any, int]:
        return dict(zip(self.symbols, self.book.lengths.tolist(), strict=True))

    @property
    def kraft_sum(self) -> Fraction | float:
        """The sum of radix**-length. No uniquely decodable code has one above 1."""
        return kraft_sum(self.book.lengths, self.radix)

    @property
    def exists(self) -> bool:
        """False for lengths that no prefix code has."""
        return self.construction != "lengths" or self.kraft_sum <= 1

    @cached_property
    def prefix_free(self) -> bool:
        return self.exists and prefix_pair(self.words) is None

    @property
    def uniquely_decodable(self) -> bool:
        return self.exists and self.ambiguity is None

    @cached_property
    def ambiguity(self) -> Ambiguity | None:
        """The proof that the code is not uniquely decodable."""
        if self.clash is None:
            return None
        digits = "".join(self.words[number] for number in self.clash[0])
        return Ambiguity(digits, *map(self._message, self.clash))

    @cached_property
    def mean_length(self) -> Fraction | None:
        """Digits for each of the source's symbols. It and the next three need a source."""
        return self.source.mean(self.book.lengths) if self.source else None

    @property
    def entropy(self) -> float | None:
        """Bits for each of the source's symbols, whatever the radix."""
        return self.source.entropy if self.source else None

    @property
    def efficiency(self) -> float | None:
        """The entropy divided by the mean length, with both in digits."""
        if self.entropy is None or self.mean_length is None:
            return None
        return self.entropy / math.log2(self.radix) / self.mean_length if self.mean_length else 1.0

    @property
    def length_parts(self) -> LengthParts | None:
        if not self.source or self.mean_length is None:
            return None
        used = kraft_sum(self.book.lengths, self.radix)
        entropy = self.source.entropy / math.log2(self.radix)
        unused = ideal_length(used.numerator, used.denominator, self.radix) / self.source.span
        return LengthParts(entropy, max(self.mean_length - entropy - unused, 0.0), unused)

    def encode(self, symbols: Iterable[Any]) -> Any:
        """The codewords, joined in a str. A str is read as the symbols' names."""
        return "".join(map(self.book.codeword, self.numbers_of(symbols)))

    def decode(self, digits: str) -> Any:
        """The one message with these digits: a str of characters, or else a list."""
        one, *others = map(self._message, self.readings(digits))
        if others:
            raise ValueError(f"the digits have more than one reading: {one!r} and {others[0]!r}")
        return one

    def as_merged(self) -> "Code":
        """This Huffman code, with the codewords of the tree that its merges build."""
        if self.construction not in ("huffman", "merged") or not self.source:
            raise ValueError("only a Huffman code is built by merges")
        book = merged_book(self.source, self.radix)
        if len(self) > 1 and self.source.mean(book.lengths) != self.mean_length:
            raise ValueError("Huffman's merges do not build this code, whose length was limited")
        return Code(self.symbols, book, self.source, "merged")

    @imports_late
    def steps(self) -> "Page":
        """The working, to print or to show in a notebook."""
        from entcoder.display.steps import working

        return working(self)

    @imports_late
    def tree(self) -> "Page":
        from entcoder.display.codes import page

        return page(self, as_tree=True)

    @imports_late
    def plot(self, path: Destination = None) -> "Figure":
        """The lengths against the ideal ones, beside the tree. It is saved if there is a `path`."""
        from entcoder.display.plots.codes import draw

        return draw(self, "", path)

    def __len__(self) -> int:
        return len(self.book)

    def __eq__(self, other: object) -> bool:
        """Codes are equal if they give the same symbols the same codewords."""
        return isinstance(other, Code) and self._identity() == other._identity()

    @imports_late
    def __repr__(self) -> str:
        from entcoder.display.codes import brief

        return brief(self)

    def _page(self) -> "Page":
        from entcoder.display.codes import page

        return page(self)

    # What follows is for the displays. It refers to a symbol by its number in `symbols`.

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.symbols) if self.source is None else self.source.notation

    @cached_property
    def words(self) -> list[str]:
        self._check_exists()
        return self.book.codewords()

    @cached_property
    def dictionary_order(self) -> Integers:
        return np.array(sorted(range(len(self)), key=self.words.__getitem__), np.int64)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)

    @cached_property
    def clash(self) -> tuple[Sequence[int], Sequence[int]] | None:
        """Two messages that have the same digits, if there are such."""
        if self.prefix_free or not self.exists:
            return None
        *_, (last, *_) = self.vocabulary.dangling_suffixes()
        return None if last.suffix else (last.shorter, last.longer)

    def numbers_of(self, message: Iterable[Any]) -> list[int]:
        self._check_usable()
        return look_up(self.notation, self._numbers, message)

    def readings(self, digits: str) -> list[list[int]]:
        """The message that has these digits, or two of them if there are several."""
        self._check_usable()
        digits = checked_digits(digits, self.radix)
        readings, reached = self.vocabulary.readings(digits)
        if readings:
            return readings
        rest = digits[reached:]
        if any(word.startswith(rest) for word in self.words):
            raise ValueError(f"the digits end inside the codeword at position {reached}")
        shown = rest[: self.book.lengths.max(initial=1)]
        raise ValueError(f"no codeword fits the digits {shown}, at position {reached}")

    def _message(self, numbers: Sequence[int]) -> Any:
        return self.notation.message([self.symbols[number] for number in numbers])

    def _check_exists(self) -> None:
        if not self.exists:
            raise ValueError("no prefix code has these lengths: their Kraft sum is above 1")

    def _check_usable(self) -> None:
        self._check_exists()
        if not self.book.lengths.all():
            raise ValueError("a lone symbol needs no digits, so digits cannot count its repeats")

    def _identity(self) -> tuple[int, dict[Any, tuple[int, int]]]:
        codewords = zip(self.book.values.tolist(), self.book.lengths.tolist(), strict=True)
        return self.radix, dict(zip(self.symbols, codewords, strict=True))

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}
