"""The strings that samples share, and codes for the `lz` fields, so a record needs no tables."""

import base64
from collections.abc import Iterable
from functools import partial
from typing import Any, Self

import numpy as np
import numpy.typing as npt

from entcoder import native
from entcoder.aliases import Integers
from entcoder.codes.codebook import Codebook, complete_code
from entcoder.codes.lengths import code_lengths
from entcoder.codings import Account, Coded, Coding, Encode, lz, require, short_hash
from entcoder.forks import cached_property
from entcoder.models import Model
from entcoder.models.excerpt import Excerpt
from entcoder.symbols import BYTES, Kind
from entcoder.symbols.entropy import total_information
from entcoder.transforms.matches import padded

_TRAINED_BYTES, MOST_BYTES = 1 << 15, 1 << 20
_STRETCHES = 128, 512, 2048  # the lengths to try
_FIELDS, _LONGEST_CODEWORD = native.lz.FIELDS, native.lz.LONGEST_CODEWORD
_LONGEST_RECORD = native.lz.LONGEST_RECORD
_NO_COUNTS = memoryview(bytearray()).cast("q")
_DICTIONARY, _PAYLOAD_ROOM = Coding.DICTIONARY, native.lz.PAYLOAD_ROOM


class Dictionary(Model):
    coding, method = Coding.DICTIONARY, "lz"

    def __init__(self, text: bytes, lengths: Integers) -> None:
        """`lengths` has a row of 256 for each field."""
        if len(text) > MOST_BYTES:
            raise ValueError(f"its text is over {MOST_BYTES:,} bytes")
        self._text, self._lengths = text, lengths
        self._id_bytes = short_hash(lengths.astype(np.uint8).tobytes() + text)
        self.id = self._id_bytes.hex()
        #: Scratch spaces with the text in place. A call takes one, so threads never share.
        self._idle: list[bytearray] = []

    @classmethod
    def from_samples(cls, samples: Iterable[memoryview], kind: Kind) -> Self:
        if kind is not BYTES:
            raise ValueError(f"a dictionary is made of bytes, so its symbols cannot be {kind.name}")
        excerpt = Excerpt()
        for sample in samples:
            excerpt.add(sample)
        return cls.fit(excerpt.records)

    @classmethod
    def fit(cls, records: list[bytes]) -> Self:
        if not records:
            raise ValueError("there is nothing to train on: the samples are empty")
        text, ends = b"".join(records), np.cumsum([len(record) for record in records])
        worths, spare = np.empty((2, native.dictionary.SLOTS), np.int32)
        native.dictionary.count_strings(text, ends, worths, spare)
        fits = []
        for length in _STRETCHES:
            # Room for all of the samples would leave nothing from which to learn the codes.
            room = bytearray(min(_TRAINED_BYTES, len(text) // 2))
            start = native.dictionary.pick_stretches(text, length, worths.copy(), spare, room)
            picked = bytes(room[start:])
            counts = cls(picked, np.full((_FIELDS, 256), 8))._count_fields(records)
            # Every byte needs a codeword, but one that was never seen should take little room.
            lengths = np.array([code_lengths(4 * row + 1, _LONGEST_CODEWORD) for row in counts])
            fits.append((int((counts * lengths).sum()), picked, lengths))
        return cls(*min(fits, key=lambda fit: fit[0])[1:])

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        if len(fields["lengths"]) != _FIELDS:
            raise ValueError(f"it must have {_FIELDS} codes")
        lengths = [complete_code(row, 256, _LONGEST_CODEWORD) for row in fields["lengths"]]
        return cls(base64.b64decode(fields["text"], validate=True), np.array(lengths))

    def fields(self) -> dict[str, Any]:
        return {"text": base64.b64encode(self._text).decode(), "lengths": self._lengths.tolist()}

    def agree(self, method: str, kind: Kind) -> None:
        super().agree("lz" if method == "quick" else method, kind)  # levels 2 to 6 mean lz here

    def encoder(self, level: int | None) -> Encode:
        return partial(self.encode, effort=level) if level else self.encode

    def encode(self, block: memoryview, effort: int = 3) -> Coded:
        if len(block) > _LONGEST_RECORD:  # tables of its own pay for themselves
            _, payload, account = lz.encode(block, effort, self._text)
            return Coded(_DICTIONARY, memoryview(self._id_bytes + payload), account)
        payload = memoryview(self._encode_record(block, _NO_COUNTS))
        if 2 * len(payload) > len(block):  # the fixed codes may not suit an unusual record
            alone = lz.encode(block)
            if len(alone.payload) < len(payload):
                return alone
        return Coded(_DICTIONARY, payload, lambda: self._account(block))

    def decode(self, data: memoryview, out: memoryview) -> None:
        start = len(self._text)
        if len(out) > _LONGEST_RECORD:
            content = memoryview(bytearray(start + len(out)))
            content[:start] = self._text
            lz.decode(data, content, start)
            out[:] = content[start:]
            return
        scratch = self._take_scratch()
        made_sense = native.lz.decode_record(data, start, self._tables, scratch, out)
        self._idle.append(scratch)
        require(made_sense, "dictionary")

    def __repr__(self) -> str:
        return f"<Model {self.id}, a dictionary of {len(self._text):,} bytes>"

    def _encode_record(self, record: memoryview | bytes, counts: memoryview | Integers) -> bytes:
        scratch, start = self._take_scratch(), len(self._text)
        size = native.lz.encode_record(record, start, self._begun, self._codes, scratch, counts)
        payload = self._id_bytes + scratch[-_PAYLOAD_ROOM : size - _PAYLOAD_ROOM]
        self._idle.append(scratch)
        return payload

    def _count_fields(self, records: Iterable[memoryview | bytes]) -> Integers:
        counts = np.zeros((_FIELDS, 256), np.int64)
        for record in records:
            self._encode_record(record, counts)
        return counts

    def _account(self, record: memoryview) -> Account:
        counts = self._count_fields([record])
        entropies = [total_information(row) for row in counts]
        return lz.account_of((counts * self._lengths).sum(axis=1).tolist(), entropies)

    def _take_scratch(self) -> bytearray:
        try:
            return self._idle.pop()
        except IndexError:
            return bytearray(
                self._text + bytes(native.lz.RECORD_ROOM + self._begun.nbytes + _PAYLOAD_ROOM)
            )

    @cached_property
    def _begun(self) -> npt.NDArray[np.uint32]:
        """A search that has passed over the text."""
        effort = native.matches.RECORD_EFFORT
        memory = np.empty(native.matches.memory_cells(_TRAINED_BYTES, effort), np.uint32)
        native.matches.begin(padded(memoryview(self._text)), len(self._text), effort, memory)
        return memory

    @cached_property
    def _codes(self) -> npt.NDArray[np.uint16]:
        """Each codeword above its length, with its first bit lowest."""
        values = np.array([Codebook.canonical(row).values for row in self._lengths], np.int64)
        bits = (values[..., None] >> np.arange(_LONGEST_CODEWORD)) & 1
        mirrored = (bits << np.arange(_LONGEST_CODEWORD)[::-1]).sum(axis=-1)
        codewords = mirrored >> (_LONGEST_CODEWORD - self._lengths)
        return np.asarray((codewords << 4) | self._lengths, np.uint16)

    @cached_property
    def _tables(self) -> npt.NDArray[np.uint16]:
        tables = np.empty((_FIELDS, 1 << _LONGEST_CODEWORD), np.uint16)
        for table, codes in zip(tables, self._codes.tolist(), strict=True):
            for byte, code in enumerate(codes):
                table[code >> 4 :: 1 << (code & 15)] = (byte << 8) | (code & 15)
        return tables
