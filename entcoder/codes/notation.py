"""How a message is written down: from text to the symbols that a code takes, and back."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import chain
from typing import Any

from entcoder.codes.decodability import Vocabulary
from entcoder.forks import cached_property
from entcoder.symbols import BYTES, Kind
from entcoder.symbols.grouped import Grouped, symbols_of

LONGEST_BLOCK = 64
_LISTED = 8


class Notation:
    """A message is its symbols' names, with spaces or commas between them where that is needed.

    A code for blocks takes tuples of `block` symbols. `unit` is what a symbol is called in output.
    """

    def __init__(
        self,
        symbols: Collection[Any],
        block: int = 1,
        unit: str = "symbol",
        name: Callable[[Any], str] = str,
    ) -> None:
        if not 1 <= block <= LONGEST_BLOCK:
            raise ValueError(f"a block has from 1 to {LONGEST_BLOCK} symbols, not {block}")
        self._symbols, self.block, self.unit, self._name = symbols, block, unit, name

    def read(self, message: Iterable[Any]) -> list[Any]:
        symbols = self._parse(message) if isinstance(message, str) else list(message)
        if self.block == 1:
            return symbols
        starts = range(0, len(symbols), self.block)
        return [tuple(symbols[start : start + self.block]) for start in starts]

    def write(self, blocks: Sequence[Any]) -> str:
        return self._gap.join(map(self._name, self._flat(blocks)))

    def message(self, blocks: Sequence[Any]) -> Any:
        """What decoding returns: a str if the symbols are characters, and otherwise a list."""
        is_text = not self._gap and all(isinstance(each, str) for each in self._symbols)
        return self.write(blocks) if is_text else list(self._flat(blocks))

    def named(self, name: Any) -> Any:
        """The one symbol or block that has this name. An unknown name is a new symbol."""
        if not isinstance(name, str):
            return name
        if self.block == 1 and self.unit == "symbol":
            return self._by_name.get(name, name)
        if len(found := self.read(name)) != 1:
            what = self.unit if self.block == 1 else f"block of {self.block} {self.unit}s"
            raise ValueError(f"{name!r} is not one {what}")
        return found[0]

    def _flat(self, blocks: Sequence[Any]) -> Iterable[Any]:
        return blocks if self.block == 1 else chain.from_iterable(blocks)

    def _parse(self, text: str) -> list[Any]:
        names = self._by_name
        gaps = "".join(gap for gap in " \t\r\n," if gap not in names)
        words = filter(None, re.split(f"[{gaps}]", text) if gaps else [text])
        return [names[name] for word in words for name in self._names_in(word)]

    def _names_in(self, word: str) -> list[str]:
        if word in self._by_name:
            return [word]
        names = list(filter(None, self._by_name))
        readings, reached = Vocabulary(names).readings(word)
        if not readings:
            unknown = word[reached : reached + 20] if self._gap else word[reached]
            listed = ", ".join(map(repr, names[:_LISTED])) + ", …" * (len(names) > _LISTED)
            raise ValueError(f"there is no symbol {unknown!r}; the symbols are {listed}")
        one, *others = ([names[number] for number in reading] for reading in readings)
        if others:
            raise ValueError(
                f"{word!r} could be {' '.join(one)!r} or {' '.join(others[0])!r}; "
                "put spaces between the symbols"
            )
        return one

    @cached_property
    def _by_name(self) -> dict[str, Any]:
        return {self._name(symbol): symbol for symbol in self._symbols}

    @cached_property
    def _gap(self) -> str:
        return "" if all(len(name) == 1 for name in self._by_name) else " "


class TextNotation(Notation):
    """The bytes, characters or words of a file. A message is text like the file's own."""

    def __init__(self, kind: Kind, block: int = 1) -> None:
        super().__init__((), block, kind.name)
        self._kind = Grouped(kind, block)

    def read(self, message: Iterable[Any]) -> list[Any]:
        if not isinstance(message, str):
            return list(message)
        return symbols_of(message.encode("utf-8", "surrogateescape"), self._kind)

    def write(self, blocks: Sequence[Any]) -> str:
        if self._kind.kind is BYTES:
            return bytes(self._flat(blocks)).decode("utf-8", "surrogateescape")
        return "".join(blocks)

    message = write
