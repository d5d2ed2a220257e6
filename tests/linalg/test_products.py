import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

RANDOM = np.random.default_rng(2)


def floats(*shape):
    return RANDOM.standard_normal(shape, np.float32)


@pytest.mark.parametrize(
    ("left", "right"),
    [((5, 33), (33, 17)), ((2, 1, 3, 4), (3, 4, 16)), ((3, 0), (0, 2)), ((0, 3), (1, 3, 2))],
)
def test_matmul_is_close_to_exact(left, right):
    a, b = floats(*left), floats(*right)
    np.testing.assert_allclose(tf.matmul(a, b).numpy(), a.astype(float) @ b, atol=1e-5)


def test_zeros_that_are_skipped_still_meet_infinity():
    banded = np.eye(40, dtype=np.float32)
    rows = floats(6, 40)
    rows[4, 0] = np.inf
    product = tf.matmul(rows, banded).numpy()
    assert np.isnan(product[4, 1:]).all()
    assert np.array_equal(np.delete(product, 4, 0), np.delete(rows, 4, 0))


@pytest.mark.parametrize("heights", [(5, 5, 5), (5, 0, 2, 9)])
def test_rules(heights):
    weights = floats(21, 18)

    def products(x):
        return (
            x @ weights,
            tf.tensordot(x, weights, 1),
            tf.einsum("tf,fm,nm->tn", x, weights, weights),
            tf.einsum("tf,f->t", x, weights[:, 0]),
        )

    assert check_rules(products, [floats(height, 21) for height in heights])
