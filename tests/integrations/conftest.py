import importlib.metadata

import numpy as np
import pytest


@pytest.fixture
def installed():
    """Entry points exist only for an installed distribution."""
    if not list(importlib.metadata.distributions(name="entcoder")):
        pytest.skip("entcoder is not installed")


@pytest.fixture(scope="session")
def weights():
    return np.random.default_rng(1).normal(0, 0.02, (512, 512)).astype(np.float32)


@pytest.fixture(scope="session")
def signal():
    steps = np.random.default_rng(2).normal(0, 9, 1 << 19)
    return np.cumsum(steps).astype(np.int16).reshape(1024, 512)
