import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recolink.release.layer import layer


@given(st.integers(0, 20), st.integers(1, 40), st.sampled_from([16, 48]), st.integers(0, 40))
def test_a_layer_is_a_matrix_product_whatever_its_batch(rows, width, units, zeros):
    chance = np.random.default_rng(rows)
    inputs, weights = (chance.standard_normal(shape, np.float32) for shape in ((rows, width), (width + 1, units)))
    weights[:-1][:zeros, :16] = weights[:-1][zeros:, 32:] = 0
    out = layer(inputs, weights)
    assert out == pytest.approx(inputs @ weights[:-1] + weights[-1], abs=1e-4)
    assert out.tolist() == [layer(inputs[[row]], weights)[0].tolist() for row in range(rows)]


@pytest.mark.parametrize("shape", [(3, 16), (4, 20)])
def test_weights_of_another_shape_are_refused(shape):
    with pytest.raises(ValueError, match="do not fit"):
        layer(np.ones((2, 3), np.float32), np.ones(shape, np.float32))
