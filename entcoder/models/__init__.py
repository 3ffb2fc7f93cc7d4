"""Models: whatever both sides hold, so that a stream need not.

Each kind is a subclass of `Model` with a type of block of its own, listed in
`codings.modelled.NEEDS`. A kind that is trained is also listed in `_trained_kind`.
"""

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, cast

from entcoder.buffers import Buffer, byte_view
from entcoder.codes import documents
from entcoder.codings import Coded, Coding, Encode, Plan
from entcoder.codings.modelled import NEEDS
from entcoder.disk.publishing import publish
from entcoder.forks import importing
from entcoder.symbols import BYTES, Kind, kind_of

if TYPE_CHECKING:
    import numpy.typing as npt

MAX_FILE_BYTES = 1 << 29  # above what the largest tally can save
_BEFORE_JSON = b" \t\r\n\0\xef\xbb\xbf\xfe\xff"  # white space and byte order marks, in any UTF


class Model:
    """The base of every kind of model. Get one from `train` or `load`."""

    #: The type of the blocks that need it.
    coding: ClassVar[Coding]
    #: The method that it is used with, unless another is asked for.
    method: ClassVar[str]
    #: True if it picks parts of a stream in `planner`, and leaves the rest to any method.
    #: Otherwise it takes every block in `encode`, and goes with its own method only.
    plans: ClassVar[bool] = False
    #: True if it is a fixed code, whose mean length a report gives as the cross-entropy.
    is_code: ClassVar[bool] = False
    #: Eight hex digits, by which compressed data names its model.
    id: str
    #: The symbols that it codes.
    kind: Kind = BYTES
    #: Where `compress` keeps the settings that it has worked out for this model.
    default_settings: Any = None

    @staticmethod
    def train(
        samples: "Buffer | str | Iterable[Buffer | str]",
        symbols: str = "byte",
        dtype: "npt.DTypeLike | None" = None,
        *,
        method: str = "huffman",
    ) -> "Model":
        """Fit a model to one sample or to several. Each is a buffer, or a str, taken as UTF-8."""
        return _trained_kind(method).from_samples(_each_sample(samples), kind_of(symbols, dtype))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Model":
        """Open a model of any kind, which is known by its content."""
        with open(path, "rb") as file:
            opening = file.read(8)
            if opening[4:] == bytes(4):  # the high half of a header's length, which no text has
                with importing():
                    from entcoder.models.checkpoint import Checkpoint

                return Checkpoint(path, file)
            if opening.lstrip(_BEFORE_JSON)[:1] not in b"{":
                raise ValueError(
                    "this is not an entcoder model: "
                    "it is neither JSON nor an uncompressed .safetensors file"
                )
            text = opening + file.read(MAX_FILE_BYTES)
        if len(text) > MAX_FILE_BYTES:
            raise ValueError(
                f"this is not an entcoder model: it is over {MAX_FILE_BYTES >> 20} MiB"
            )
        return Model.from_json(text)

    def save(self, path: str | os.PathLike[str]) -> None:
        """A model that is already at `path` is replaced whole or not at all."""
        text = f"{self.to_json()}\n".encode("ascii")
        # A failed write leaves the old model, without which its files could not be decoded.
        target = os.path.realpath(path) if os.path.isfile(path) else os.fspath(path)
        with publish(target, force=True) as file:
            file.write(text)

    @staticmethod
    def from_json(text: str | bytes) -> "Model":
        with documents.reading("model", text) as fields:
            model = _trained_kind(fields.get("method", "huffman")).from_fields(fields)
            if model.id != fields["id"]:
                raise ValueError("its content does not match its id")
            return model

    def to_json(self) -> str:
        return documents.dump("model", method=self.method, id=self.id, **self.fields())

    def agree(self, method: str, kind: Kind) -> None:
        """Refuse a method or symbols that the model cannot be used with."""
        if method != self.method and not self.plans:
            name = NEEDS[self.coding]
            asked = "levels 2 to 6" if method == "quick" else method
            raise ValueError(f"a {name} goes with the method {self.method}, not with {asked}")
        if kind not in (BYTES, self.kind):
            raise ValueError(f"the model's symbols are {self.kind.name}, not {kind.name}")

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.fields() == other.fields()

    def __hash__(self) -> int:
        return hash(self.id)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return Model.from_json, (self.to_json(),)

    # Each kind supplies those of the following that apply to it.

    @classmethod
    def from_samples(cls, samples: Iterable[memoryview], kind: Kind) -> "Model":
        raise NotImplementedError

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Model":
        """The inverse of `fields`. The values are untrusted."""
        raise NotImplementedError

    def fields(self) -> dict[str, Any]:
        """What is saved, as plain data."""
        raise NotImplementedError

    def encode(self, block: memoryview) -> Coded:
        """A payload of the model's own type starts with its id."""
        raise NotImplementedError

    def encoder(self, level: int | None) -> Encode:
        """`encode`, at a level if the kind has any use for one."""
        return self.encode

    def planner(self, rest: Plan) -> Plan:
        """A plan for one stream, which hands to `rest` what the model does not help with."""
        raise NotImplementedError

    def decode(self, data: memoryview, out: memoryview) -> None:
        """Fill `out` from what follows the id in a payload, or raise an `EntcoderError`."""
        raise NotImplementedError


def _trained_kind(method: str) -> type[Model]:
    # Each is imported only when it is wanted, so that no kind slows the start of another.
    if method == "huffman":
        with importing():
            from entcoder.models.huffman import HuffmanModel

        return HuffmanModel
    if method == "lz":
        with importing():
            from entcoder.models.dictionary import Dictionary

        return Dictionary
    raise ValueError(f"method is {method!r}; a model can be trained for huffman or lz")


def _each_sample(samples: Any) -> Iterator[memoryview]:
    try:
        several = [samples if isinstance(samples, str) else byte_view(samples)]
    except TypeError:
        several = cast("list[Any]", samples)
    for each in several:
        yield byte_view(each.encode("utf-8", "surrogateescape") if isinstance(each, str) else each)
