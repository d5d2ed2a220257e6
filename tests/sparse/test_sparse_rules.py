"""Segments and sparse functions give on a chunk what they give on each element."""

import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

RANDOM = np.random.default_rng(5)
HEIGHTS = [3, 1, 4, 4, 0, 2]
MATRICES = [RANDOM.integers(-1, 2, (rows, 4)) * RANDOM.random((rows, 4), "f4") for rows in HEIGHTS]
IDS = [np.sort(RANDOM.integers(0, 3, rows)) for rows in HEIGHTS]

SPARSE_FUNCTIONS = {
    "slice": lambda x: tf.sparse.slice(x, [1, 1], [2, 9]),
    "slice by shape": lambda x: tf.sparse.slice(x, [0, 0], x.dense_shape // 2),
    "split": lambda x: tf.sparse.split(x, 3, 1),
    "concat rows": lambda x: tf.sparse.concat(0, [x, x]),
    "concat columns": lambda x: tf.sparse.concat(1, [x, x]),
    "retain": lambda x: tf.sparse.retain(x, x.values > 0),
    "fill_empty_rows": lambda x: tf.sparse.fill_empty_rows(tf.sparse.retain(x, x.values > 0.5), 9),
    "reset_shape": lambda x: (tf.sparse.reset_shape(x), tf.sparse.reset_shape(x, [9, 9])),
    "expand_dims": lambda x: tf.sparse.expand_dims(x, 1),
    "transpose": tf.sparse.transpose,
    "add": lambda x: tf.sparse.add(x, tf.sparse.retain(x, x.values > 0), 0.5),
    "maximum": lambda x: tf.sparse.maximum(x, x * -1.0),
    "reduce_sum": lambda x: tf.sparse.reduce_sum(x, 1),
    "reduce_max": lambda x: tf.sparse.reduce_max(x, 0, output_is_sparse=True),
    "softmax": tf.sparse.softmax,
    "matmul": lambda x: tf.sparse.sparse_dense_matmul(x, np.ones((4, 2))),
}


@pytest.mark.parametrize("function", SPARSE_FUNCTIONS.values(), ids=SPARSE_FUNCTIONS)
def test_sparse_functions(function):
    assert check_rules(lambda dense: function(tf.sparse.from_dense(dense)), MATRICES)


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "max", "min"])
def test_segments(name):
    def both(data, ids):
        unsorted = getattr(tf.math, f"unsorted_segment_{name}")
        return getattr(tf.math, f"segment_{name}")(data, ids), unsorted(
            data, 1 - ids, tf.size(ids) + 2
        )

    assert check_rules(both, MATRICES, IDS)


def test_ids_cannot_reach_into_the_next_element():
    data = [[1, 2], [3, 4]]
    assert check_rules(tf.math.segment_sum, data, [[1, 0], [1, 1]]) is None
    assert check_rules(tf.math.unsorted_segment_sum, data, [[0, 2], [0, 1]], [2, 2]) is None


def test_a_session_runs_the_checks():
    with tf.Graph().as_default(), tf.Session() as session:
        size = tf.compat.v1.placeholder(tf.int64, [1])
        smaller = tf.sparse.reset_shape(tf.SparseTensor([[2]], [1], [3]), size)
        with pytest.raises(tf.errors.InvalidArgumentError, match="cannot be smaller"):
            session.run(smaller, {size: [2]})
