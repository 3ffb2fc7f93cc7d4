"""Inputs for the tests of `sort` and `mix`."""

import numpy as np
from hypothesis import strategies as st

#: A few pieces, each repeated a few times, in any order.
repetitive = st.lists(st.binary(min_size=1, max_size=40), min_size=1, max_size=5).flatmap(
    lambda pieces: st.lists(
        st.builds(bytes.__mul__, st.sampled_from(pieces), st.integers(1, 6)),
        min_size=4,
        max_size=12,
    ).map(b"".join)
)


def noise(size, seed=0):
    return np.random.default_rng(seed).bytes(size)


def machine_code(calls):
    """x86 calls of a few functions, before and after the caller."""
    random, code = np.random.default_rng(0), b""
    for target in random.choice([16, 700, 3000, 90_000], calls):
        code += b"\x48\x89\xc7"[: random.integers(4)] + b"\xe8"
        code += (int(target) - len(code) - 4).to_bytes(4, "little", signed=True)
    return code


def damaged(payload):
    """Every cut, a longer payload, and two changes to every byte."""
    yield payload + bytes(4)
    for at in range(len(payload)):
        yield payload[:at]
        for change in (1, 255):
            yield payload[:at] + bytes([payload[at] ^ change]) + payload[at + 1 :]
