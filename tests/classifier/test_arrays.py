import numpy as np
import pytest

from classifier.arrays import product


@pytest.mark.parametrize("count", [0, 1, 49, 50, 1000])
@pytest.mark.parametrize("shape", [(132, 40), (40, 1), (600, 600)])
def test_a_product_in_parts_is_the_whole_product(count, shape):
    chance = np.random.default_rng(0)
    rows, matrix = chance.random((count, shape[0]), np.float32), chance.random(shape, np.float32)
    np.testing.assert_allclose(product(rows, matrix), rows @ matrix, rtol=1e-5, strict=True)
