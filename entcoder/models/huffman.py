"""A code that is fitted once and used for many inputs."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from entcoder import native
from entcoder.aliases import Integers
from entcoder.codes.codebook import Codebook, complete_code
from entcoder.codes.kernel_tables import encoding_tables, run_tables, search_tables
from entcoder.codes.lengths import code_lengths
from entcoder.codings import Account, Coded, Coding, require, short_hash, stored
from entcoder.forks import cached_property
from entcoder.models import Model
from entcoder.symbols import KINDS, Kind, Tally, count_bytes, kind_of
from entcoder.symbols.blocks import tally
from entcoder.symbols.entropy import total_information
from entcoder.symbols.lexicon import Lexicon

MAX_LENGTH = 48


class HuffmanModel(Model):
    """A Huffman code with an escape, after which a second code spells an unseen symbol."""

    coding, method, is_code = Coding.TRAINED, "huffman", True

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
        self.id = short_hash(numbers.tobytes() + text).hex()

    @classmethod
    def from_samples(cls, samples: Iterable[memoryview], kind: Kind) -> Self:
        seen = kind.count(memoryview(b""))
        for sample in samples:
            seen.add(tally([sample], kind)[0])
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

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        kind = KINDS.get(fields["symbols"]) or kind_of(dtype=str(fields["symbols"]))
        spellings = [str.encode(each, "utf-8", "surrogateescape") for each in fields["alphabet"]]
        lengths = complete_code(fields["lengths"], len(spellings) + 1, MAX_LENGTH)
        return cls(
            kind, spellings, lengths, complete_code(fields["letter_lengths"], 257, MAX_LENGTH)
        )

    def fields(self) -> dict[str, Any]:
        return {
            "symbols": self.kind.name,
            "alphabet": [each.decode("utf-8", "surrogateescape") for each in self._spellings],
            "lengths": self._lengths[0].tolist(),
            "letter_lengths": self._lengths[1].tolist(),
        }

    def encode(self, block: memoryview) -> Coded:
        sizes = self.kind.split(block)
        ids = self._lexicon.find(block, sizes)
        # The kernel wants room for the worst case of each symbol before it starts on it.
        out = np.empty(len(block) + 32 * min(self.kind.longest, len(block)), np.uint8)
        symbols, letters = self._pieces
        bits = native.prefix.encode_escaped(block, sizes, ids, symbols, letters, out)
        if bits < 0:  # the codewords would outgrow the block
            return stored.encode(block, self.kind)

        def account() -> Account:
            seen = self.kind.count(block)
            return Account(bits, total_information(seen.counts()), seen)

        payload = bytes.fromhex(self.id) + out.data[: (bits + 7) >> 3]
        return Coded(self.coding, memoryview(payload), account)

    def decode(self, data: memoryview, out: memoryview) -> None:
        bits = native.prefix.decode_escaped(data, out, *self._decoding_tables)
        require(bits >= 0 and ((bits + 7) >> 3) == len(data), "Huffman model")

    def __len__(self) -> int:
        """How many symbols the model knows."""
        return len(self._spellings)

    def __repr__(self) -> str:
        return f"<Model {self.id} of {len(self):,} {self.kind.name} symbols>"

    @cached_property
    def _pieces(self) -> list[Integers]:
        return [encoding_tables(Codebook.canonical(lengths))[0] for lengths in self._lengths]

    @cached_property
    def _decoding_tables(self) -> list[memoryview]:
        symbols, letters = (search_tables(Codebook.canonical(lengths)) for lengths in self._lengths)
        text, starts = self._lexicon.text, self._lexicon.starts
        ends = np.append(starts[1:], len(text))  # the escape is last, and spells nothing
        runs = run_tables(symbols, text, starts[symbols.outputs], ends[symbols.outputs])
        views = [table.data for table in (*symbols, *letters)]  # quicker to pass than arrays
        return [*views, text, starts.data, *runs]
