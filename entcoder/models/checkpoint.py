"""A .safetensors file as the base from which others differ."""

import os
import stat
from typing import Any, BinaryIO

from entcoder.codings import Coding, Plan, delta, require, short_hash
from entcoder.disk.sources import version_of
from entcoder.errors import ModelError
from entcoder.forks import cached_property
from entcoder.models import Model
from entcoder.models.pairing import Planner
from entcoder.models.tensors import LENGTH_BYTES, Tensor, header_size, parse_header

_WINDOWS, _WINDOW_BYTES = 64, 256  # samples of the tensors, which go into the id
_LONGEST_PREFIX = 4  # as in "base_model.model.model.language_model."


class Checkpoint(Model):
    """Holds only the header. The file is opened for each read, so there is nothing to close."""

    coding, method, plans = Coding.DELTA, "auto", True

    def __init__(self, path: str | os.PathLike[str], file: BinaryIO) -> None:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("a base checkpoint is read in parts, so it cannot come from a pipe")
        self._path, self._size = os.path.realpath(path), status.st_size
        self._version = version_of(status)
        file.seek(0)
        opening = file.read(LENGTH_BYTES)
        header = opening + file.read(header_size(opening, self._size) - len(opening))
        self._tensors = parse_header(header, self._size).tensors
        # Fine-tunes of one model share a header, so the id takes in samples of the tensors too.
        samples = [header]
        for window in range(_WINDOWS):
            file.seek(len(header) + (self._size - len(header)) * window // _WINDOWS)
            samples.append(file.read(_WINDOW_BYTES))
        self.id = short_hash(b"".join(samples)).hex()

    def counterpart(self, name: str, tensor: Tensor) -> Tensor | None:
        """The tensor of the same dtype and shape whose name ends most like this one."""
        keys = ((ending, tensor.dtype, tensor.shape) for ending in _endings(name))
        return next(filter(None, map(self._by_ending.get, keys)), None)

    def read(self, extents: list[delta.Extent], out: memoryview) -> None:
        try:
            with open(self._path, "rb") as file:
                for start, size in extents:
                    require(start + size <= self._size, "delta")
                    file.seek(start)
                    file.readinto(out[:size])
                    out = out[size:]
                if version_of(os.fstat(file.fileno())) == self._version:
                    return
            fault = "has changed since it was loaded"
        except OSError as error:
            fault = f"cannot be read: {error.strerror}"
        raise ModelError(f"it needs the base checkpoint with id {self.id}; {self._path!r} {fault}")

    def planner(self, rest: Plan) -> Plan:
        return Planner(self, rest).plan

    def decode(self, data: memoryview, out: memoryview) -> None:
        delta.decode(data, out, self.id, self.read)

    def fields(self) -> dict[str, Any]:
        return {"id": self.id}

    def to_json(self) -> str:
        raise TypeError(f"a base checkpoint is not saved: it is the file {self._path!r} itself")

    __reduce__ = object.__reduce__  # a pickle has the path and the header, not the tensors

    def __len__(self) -> int:
        """How many tensors it has."""
        return len(self._tensors)

    def __repr__(self) -> str:
        return f"<Model {self.id}, the base checkpoint {self._path!r}>"

    @cached_property
    def _by_ending(self) -> dict[tuple[str, str, tuple[int, ...]], Tensor]:
        """The tensors by each ending of their names. Of names that end alike, the shortest wins."""
        return {
            (ending, tensor.dtype, tensor.shape): tensor
            for name, tensor in sorted(self._tensors.items(), key=lambda item: -len(item[0]))
            for ending in _endings(name)
        }


def _endings(name: str) -> list[str]:
    """The name, and then what is left as each part of a prefix is dropped."""
    parts = name.split(".", _LONGEST_PREFIX)
    return [".".join(parts[dropped:]) for dropped in range(len(parts))]
