"""What coding plain bytes would cost, going by a small sample that is spread over the data."""

import numpy as np

from entcoder import native
from entcoder.buffers import equal_parts
from entcoder.codings import Encode, ans, huffman, stored
from entcoder.forks import cached_property
from entcoder.planning.settings import ORDER_0
from entcoder.transforms.matches import saved_bits

_WINDOWS = 8
_WINDOW_BYTES = 1536
_COMMON_PERIOD = 48  # of the usual widths and channels, so that windows join in step
_STATE_BITS = 400  # what rANS spends on a stream, however short


class Sample:
    """Costs are in bits per byte."""

    def __init__(self, data: memoryview) -> None:
        self._whole_size = len(data)
        parts = equal_parts(data, _WINDOWS, _COMMON_PERIOD)
        self.data = (
            parts[:, :_WINDOW_BYTES].ravel().data if parts.shape[1] > _WINDOW_BYTES else data
        )

    @cached_property
    def plain_cost(self) -> float:
        """Of coding the bytes as they are."""
        return float(native.survey.ideal_bits(self.data, 1) / len(self.data))

    @cached_property
    def matched_share(self) -> float:
        """The share of that cost that is left once matches are taken out."""
        bits = self.plain_cost * len(self.data)
        return 1 - saved_bits(self.data, self.plain_cost) / bits if bits > 0 else 0.0

    @property
    def is_text(self) -> bool:
        """Numbers may lack control characters or have many matches, but seldom both."""
        return np.frombuffer(self.data, np.uint8).min() >= ord("\t") and self.matched_share < 0.9

    def byte_coding(self, method: str) -> Encode:
        """The quickest coding that comes close to the best for the bytes as they are."""
        whole = self.plain_cost * len(self.data)
        if (8 - self.plain_cost) * len(self.data) < 0.004 * whole:
            return stored.encode
        if method in ORDER_0:
            return ORDER_0[method]
        states = _STATE_BITS * len(self.data) / self._whole_size
        gain = native.survey.huffman_loss(self.data) - states
        return ans.encode if gain > 0.01 * whole else huffman.encode
