"""Loads tensors from a compressed .safetensors file, and decodes only the blocks that they need.

The calls are shaped like those of the safetensors package.
"""

import os
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from entcoder.extras import import_extra
from entcoder.integrations.random_access import RandomAccess
from entcoder.models.tensors import DTYPES, LENGTH_BYTES, Tensor, header_size, parse_header
from entcoder.streams.pool import thread_count
from entcoder.streams.source import Source

if TYPE_CHECKING:
    from entcoder.models import Model

__all__ = ["load_file", "safe_open"]

_IS_TORCH = {"np": False, "numpy": False, "pt": True, "torch": True, "pytorch": True}


def load_file(
    filename: str | os.PathLike[str],
    framework: str = "np",
    model: "Model | None" = None,
    *,
    device: Any = "cpu",
    threads: int | None = None,
) -> dict[str, Any]:
    """Every tensor, by name."""
    with safe_open(filename, framework, device, model=model, threads=threads) as file:
        return file.get_tensors()


class safe_open:
    """An open checkpoint, whose tensors come as NumPy arrays ("np") or torch tensors ("pt").

    `model` is the base that the file was compressed against, if any.
    """

    def __init__(
        self,
        filename: str | os.PathLike[str],
        framework: str = "np",
        device: Any = "cpu",
        *,
        model: "Model | None" = None,
        threads: int | None = None,
    ) -> None:
        if framework not in _IS_TORCH:
            raise ValueError(f"framework is {framework!r}; it must be np or pt")
        self._torch = import_extra("torch", "torch") if _IS_TORCH[framework] else None
        if not self._torch and str(device) != "cpu":
            raise ValueError(f"device is {device!r}, but NumPy's arrays are always on the cpu")
        self._device, self._file = device, open(filename, "rb")  # noqa: SIM115
        try:
            self._content = content = RandomAccess(Source(self._file), model, thread_count(threads))
            size = header_size(content.read(min(LENGTH_BYTES, content.size)), content.size)
            self._tensors, self._metadata = parse_header(content.read(size), content.size)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def keys(self) -> list[str]:
        return sorted(self._tensors)

    def offset_keys(self) -> list[str]:
        """The names in the order of the file, which is the quickest to load them in."""
        return list(self._tensors)

    def metadata(self) -> dict[str, str] | None:
        return None if self._metadata is None else dict(self._metadata)

    def get_tensor(self, name: str) -> Any:
        return self._load([self._find(name)])[0]

    def get_tensors(self) -> dict[str, Any]:
        return dict(zip(self._tensors, self._load([*self._tensors.values()]), strict=True))

    def get_slice(self, name: str) -> "_Slice":
        return _Slice(self, self._find(name))

    def _find(self, name: str) -> Tensor:
        if name not in self._tensors:
            raise KeyError(f"the file has no tensor named {name!r}")
        return self._tensors[name]

    def _load(self, tensors: list[Tensor]) -> list[Any]:
        if self._file.closed:
            raise ValueError("the file is closed")
        dtypes = [self._dtype(tensor) for tensor in tensors]
        raws = [np.empty(tensor.end - tensor.start, np.uint8) for tensor in tensors]
        self._content.fill([(at.start, raw.data) for at, raw in zip(tensors, raws, strict=True)])
        return [*map(self._shaped, raws, dtypes, tensors)]

    def _dtype(self, tensor: Tensor) -> Any:
        bits, name = DTYPES[tensor.dtype]
        if self._torch:
            dtype = getattr(self._torch, name, None)
        elif hasattr(np, name):
            dtype = np.dtype(name)
        else:
            dtype = getattr(import_extra("ml_dtypes", "safetensors"), name) if bits >= 8 else None
        if dtype is None:
            raise ValueError(f"{'torch' if self._torch else 'NumPy'} has no dtype {tensor.dtype}")
        return dtype

    def _shaped(self, raw: Any, dtype: Any, tensor: Tensor) -> Any:
        shape = tensor.shape
        if not self._torch:
            return raw.view(dtype).reshape(shape)
        if tensor.dtype == "F4":  # torch counts these in pairs
            if shape[-1] % 2:
                raise ValueError("torch holds F4 numbers in pairs, but these rows are odd")
            shape = (*shape[:-1], shape[-1] // 2)
        if not raw.size:
            return self._torch.empty(shape, dtype=dtype, device=self._device)
        return self._torch.from_numpy(raw).view(dtype).reshape(shape).to(self._device)


class _Slice:
    """A tensor that is yet to be loaded. An index loads only the rows that it spans."""

    def __init__(self, file: safe_open, tensor: Tensor) -> None:
        self._file, self._tensor = file, tensor

    def get_shape(self) -> list[int]:
        return list(self._tensor.shape)

    def get_dtype(self) -> str:
        return self._tensor.dtype

    def __getitem__(self, index: Any) -> Any:
        tensor, index = self._tensor, index if isinstance(index, tuple) else (index,)
        # Numbers of under a byte are packed, so their rows need not start on one.
        if tensor.end > tensor.start and tensor.shape and DTYPES[tensor.dtype][0] >= 8 and index:
            tensor, first = _narrowed(tensor, index[0])
            index = first, *index[1:]
        rows = self._file._load([tensor])[0]
        chosen = rows[index]
        if chosen.nbytes == rows.nbytes:
            return chosen
        return chosen.clone() if hasattr(chosen, "clone") else chosen.copy()  # to free the rest


def _narrowed(tensor: Tensor, first: Any) -> tuple[Tensor, Any]:
    """The rows that an index on the first axis spans, and the same index within those."""
    if isinstance(first, slice) and (first.step or 1) > 0:
        low, high, step = first.indices(tensor.shape[0])
        high, first = max(low, high), slice(None, None, step)
    elif type(first) is int and -tensor.shape[0] <= first < tensor.shape[0]:
        low = first % tensor.shape[0]
        high, first = low + 1, 0
    else:
        return tensor, first
    row = (tensor.end - tensor.start) // tensor.shape[0]
    start, end = tensor.start + low * row, tensor.start + high * row
    return Tensor(start, end, tensor.dtype, (high - low, *tensor.shape[1:])), first
