"""Short names for NumPy's types. Only a type checker needs them, so they do not import NumPy."""

from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    import numpy.typing as npt

    Array: TypeAlias = npt.NDArray[Any]
    Octets: TypeAlias = npt.NDArray[np.uint8]
    Int32s: TypeAlias = npt.NDArray[np.int32]
    Integers: TypeAlias = npt.NDArray[np.int64]
    Reals: TypeAlias = npt.NDArray[np.float64]
    DType: TypeAlias = np.dtype[Any]
    DTypeLike: TypeAlias = npt.DTypeLike
else:
    Array = Octets = Int32s = Integers = Reals = DType = DTypeLike = Any
