import numpy as np
import pytest

from entcoder import measures


@pytest.mark.parametrize(
    "name", ["mutual_information", "correlation", "mic", "binary_cross_entropy"]
)
def test_an_array_is_not_paired_with_its_transpose(name):
    measure, grid = getattr(measures, name), np.array([[0, 1, 1], [0, 0, 1]])
    assert measure(grid, grid) == measure(grid.reshape(6, 1), grid)
    with pytest.raises(ValueError, match=r"\(2, 3\) and \(3, 2\)"):
        measure(grid, grid.T)
