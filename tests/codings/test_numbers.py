import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from entcoder.codings import numbers
from entcoder.planning.settings import ORDER_0
from entcoder.transforms.layouts import Layout
from tests import reference

planes = st.builds(
    Layout,
    st.sampled_from([2, 4, 8]),
    st.integers(0, 7),
    st.booleans(),
    st.just(0),
    st.integers(0, 1),
)
differences = st.builds(
    Layout,
    st.sampled_from([1, 2, 3, 4, 8]),
    st.integers(0, 7),
    st.booleans(),
    st.integers(1, 5),
    st.integers(0, 4),
)


@settings(max_examples=300)
@given(
    planes | differences,
    st.sampled_from(["huffman", "ans"]),
    st.integers(33, 700),
    st.integers(0, 64),
    st.sampled_from([1, 1, 16, 1000, 2**63]),
    st.integers(0, 99),
)
def test_every_layout_round_trips_and_follows_the_specification(
    layout, method, count, bits, factor, seed
):
    values = np.random.default_rng(seed).integers(0, 2**bits, count, np.uint64) * np.uint64(factor)
    digits = values.view(np.uint8).reshape(-1, 8)[:, : layout.width]
    data = b"header!"[: layout.skip] + digits.tobytes()[: -(seed % 2) or None]
    payload = numbers.encode(memoryview(data), layout, lambda *_: ORDER_0[method]).payload
    back = bytearray(len(data))
    numbers.decode(payload, memoryview(back))
    assert back == reference.DECODERS[7](bytes(payload), len(data), None) == data
