"""A code that is fitted once and used for many inputs."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import numpy.typing as npt
from xxhash import xxh3_64_intdigest

from entcoder import native
from entcoder.buffers import Buffer, byte_view
from entcoder.codes import documents
from entcoder.codes.codebook import Codebook, Search, kraft_sum
from entcoder.codes.lengths import Integers, code_lengths
from entcoder.disk.publishing import publish
from entcoder.symbols import KINDS, Kind, Tally, count_bytes, kind_of
from entcoder.symbols.blocks import tally
from entcoder.symbols.lexicon import Lexicon

MAX_LENGTH = 48
MAX_FILE_BYTES = 1 << 29  # above what the largest tally can save


class Model:
    """A Huffman code with an escape, after which a second code spells an unseen symbol.

    Build one with `train` or `load`.
    """

    def __init__(
        self, kind: Kind, spellings: list[bytes], lengths: Integers, letter_lengths: Integers
    ) -> None:
        """`lengths` ends with the escape's, and `letter_lengths` with that of a spelling's end."""
        self.kind = kind
        self._spellings, self._lengths = spellings, (lengths, letter_lengths)
        text, sizes = b"".join(spellings), np.array(list(map(len, spellings)), np.int32)
        self._lexicon = Lexicon()
        self._lexicon.learn(memoryview(text), sizes)
        if len(self._lexicon) != len(spellings) or not sizes.all():
            raise ValueError("a symbol is empty, or is listed twice")
        numbers = np.concatenate([[len(sizes)], sizes, lengths, letter_lengths]).astype("<u4")
        #: Eight hex digits, by which compressed data names its model.
        self.id = xxh3_64_intdigest(numbers.tobytes() + text).to_bytes(8, "little")[:4].hex()

    @classmethod
    def train(
        cls,
        samples: "Buffer | str | Iterable[Buffer | str]",
        symbols: str = "byte",
        dtype: npt.DTypeLike | None = None,
    ) -> Self:
        """Fit a model to one sample or to several. Each is a buffer, or a str, taken as UTF-8."""
        kind = kind_of(symbols, dtype)
        seen = kind.count(memoryview(b""))
        for sample in _each_sample(samples):
            data = sample.encode("utf-8", "surrogateescape") if isinstance(sample, str) else sample
            seen.add(tally([byte_view(data)], kind)[0])
        return cls.fit(seen, kind)

    @classmethod
    def fit(cls, seen: Tally, kind: Kind) -> Self:
        counts, spellings = seen.counts(), seen.spellings()
        if not spellings:
            raise ValueError("there is nothing to train on: the samples are empty")
        # Good and Turing's estimate: new symbols are as common as those that were seen once.
        escapes = max(int(np.count_nonzero(counts == 1)), 1)
        # A new word is spelled like the words of the alphabet, however often each occurs.
        letters = np.append(count_bytes(memoryview(b"".join(spellings))) + 1, len(spellings))
        lengths = code_lengths(np.append(counts, escapes), MAX_LENGTH)
        return cls(kind, spellings, lengths, code_lengths(letters, MAX_LENGTH))

    def save(self, path: str | os.PathLike[str]) -> None:
        """A model that is already at `path` is replaced whole or not at all."""
        # A failed write leaves the old model, without which its files could not be decoded.
        target = os.path.realpath(path) if os.path.isfile(path) else os.fspath(path)
        with publish(target, force=True) as file:
            file.write(f"{self.to_json()}\n".encode("ascii"))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        with open(path, "rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
        if len(text) > MAX_FILE_BYTES:
            raise ValueError(
                f"this is not an entcoder model: it is over {MAX_FILE_BYTES >> 20} MiB"
            )
        return cls.from_json(text)

    def to_json(self) -> str:
        return documents.dump(
            "model",
            id=self.id,
            symbols=self.kind.name,
            alphabet=[spelling.decode("utf-8", "surrogateescape") for spelling in self._spellings],
            lengths=self._lengths[0].tolist(),
            letter_lengths=self._lengths[1].tolist(),
        )

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        with documents.reading("model", text) as fields:
            kind = KINDS.get(fields["symbols"]) or kind_of(dtype=str(fields["symbols"]))
            spellings = [
                str.encode(each, "utf-8", "surrogateescape") for each in fields["alphabet"]
            ]
            lengths = _complete_code(fields["lengths"], len(spellings) + 1)
            model = cls(kind, spellings, lengths, _complete_code(fields["letter_lengths"], 257))
            if model.id != fields["id"]:
                raise ValueError("its content does not match its id")
            return model

    def encode(self, block: memoryview) -> tuple[memoryview, int] | None:
        """The block's codewords and their number of bits; None if they would outgrow it."""
        sizes = self.kind.split(block)
        ids = self._lexicon.find(block, sizes)
        # The kernel wants room for the worst case of each symbol before it starts on it.
        out = np.empty(len(block) + 32 * min(self.kind.longest, len(block)), np.uint8)
        symbols, letters = self._pieces
        bits = native.prefix.encode_escaped(block, sizes, ids, symbols, letters, out)
        return None if bits < 0 else (out.data[: (bits + 7) >> 3], bits)

    def decode(self, data: memoryview, out: memoryview) -> bool:
        """Fill `out`, and say whether `data` held exactly its codewords."""
        symbols, letters = self._searches
        bits = native.prefix.decode_escaped(
            data, *symbols, *letters, self._lexicon.text, self._lexicon.starts, out
        )
        return bits >= 0 and ((bits + 7) >> 3) == len(data)

    def __len__(self) -> int:
        """How many symbols the model knows."""
        return len(self._spellings)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.to_json() == other.to_json()

    def __hash__(self) -> int:
        return hash(self.id)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<Model {self.id} of {len(self):,} {self.kind.name} symbols>"

    @cached_property
    def _pieces(self) -> list[Integers]:
        return [Codebook.canonical(lengths).pieces()[0] for lengths in self._lengths]

    @cached_property
    def _searches(self) -> list[Search]:
        return [Codebook.canonical(lengths).search() for lengths in self._lengths]


def _each_sample(samples: Any) -> "Iterable[Buffer | str]":
    try:
        return [samples if isinstance(samples, str) else byte_view(samples)]
    except TypeError:
        return cast("Iterable[Buffer | str]", samples)


def _complete_code(listed: list[Any], size: int) -> Integers:
    if len(listed) != size or not all(type(n) is int and 1 <= n <= MAX_LENGTH for n in listed):
        raise ValueError(f"it must have {size} code lengths from 1 to {MAX_LENGTH}")
    lengths = np.array(listed, np.int64)
    if kraft_sum(lengths) != 1:
        raise ValueError("its code lengths do not make a complete code")
    return lengths
