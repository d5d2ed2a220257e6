import numpy as np
import pytest
from oracle import check_rules

import headrace as tf
from headrace.graph.specs import Layout
from headrace.graph.tracing import trace

NO_INTEGERS = np.zeros(0, np.int32)
VALUES = [[3, 1, 4, 1], NO_INTEGERS, [5, 9, 2], [6, 5, 3, 5]]
LENGTHS = [[2, 0, 2], NO_INTEGERS, [3], [1, 3]]
Ragged = tf.RaggedTensor

RAGGED_FUNCTIONS = {
    "splits": lambda x: Ragged.from_row_splits(x.values, x.row_splits),
    "ids": lambda x: Ragged.from_value_rowids(x.values, x.value_rowids(), x.nrows()),
    "sparse": lambda x: Ragged.from_sparse(tf.identity(x.to_sparse())),
    "shape": lambda x: (x.bounding_shape(), tf.size(x)),
    "rows_of_one_width": lambda x: x.to_tensor(-1, shape=[None, 2]),
    "own_widths": lambda x: (x.to_tensor(-1), tf.sparse.to_dense(x.to_sparse())),
    "own_widths_cut": lambda x: tf.as_string(x)[..., None].to_tensor("?", shape=[1, None, 1]),
    "fixed_shape": lambda x: Ragged.from_tensor(x.to_tensor(shape=[2, 4]), padding=0),
    "strings": lambda x: tf.strings.bytes_split(tf.as_string(x * 7)).to_tensor("?", shape=[2] * 3),
    "slices": lambda x: (x[1:], x[:, 1:], x[:, ::-1]),
    "arithmetic": lambda x: tf.cast(x * x[:, ::-1] + 1, tf.float32),
    "reductions": lambda x: (tf.reduce_max(x, 1), tf.reduce_mean(x, -1), tf.reduce_sum(x)),
    "concat": lambda x: tf.concat([x, x + 1], 0),
}


@pytest.mark.parametrize("name", RAGGED_FUNCTIONS)
def test_ragged_rules_need_no_loop(name):
    def function(values, lengths):
        return RAGGED_FUNCTIONS[name](Ragged.from_row_lengths(values, lengths))

    assert check_rules(function, VALUES, LENGTHS)


def test_lengths_that_add_up_only_over_the_chunk_fail():
    assert check_rules(Ragged.from_row_lengths, [[1, 2], [3]], [[1], [2]]) is None


def int64(items):
    return [np.array(item, np.int64) for item in items]


VECTORS = int64([[[2], [0]], np.zeros((0, 1)), [[1]]]), int64([[3], [0], [4]])
MATRICES = int64([[[1, 0], [0, 2]], np.zeros((0, 2)), [[0, 1]]]), int64([[2, 3], [1, 0], [1, 2]])
ENTRIES = [[5, 1], NO_INTEGERS, [2]]


@pytest.mark.parametrize(("indices", "shapes"), [VECTORS, MATRICES])
def test_sparse_rules_need_no_loop(indices, shapes):
    def function(*parts):
        sparse = tf.sparse.reorder(tf.SparseTensor(*parts))
        words = sparse.with_values(tf.as_string(sparse.values))
        flat = tf.sparse.reshape(sparse, [1, -1])
        return tf.sparse.to_dense(flat, tf.size(sparse)), tf.sparse.to_dense(words, "?")

    assert check_rules(function, indices, ENTRIES, shapes)


def test_indicator_needs_no_loop():
    def indicator(ids):
        return tf.sparse.to_indicator(tf.SparseTensor.from_vector(ids), 6)

    assert check_rules(indicator, ENTRIES)[2][0].tolist() == [False, False, True] + [False] * 3


@pytest.mark.parametrize("indices", [[[[0], [0]], [[0], [1]]], [[[0], [2]], [[0], [1]]]])
def test_bad_indices_fail_in_a_chunk_too(indices):
    def densify(indices):
        return tf.sparse.to_dense(tf.SparseTensor(indices, [1, 2], [2]))

    assert check_rules(densify, int64(indices)) is None


def test_rows_filled_from_the_left_become_dense_without_indices():
    def densify(vector):
        sparse = (
            tf.SparseTensor.from_vector(vector),
            tf.SparseTensor.from_row_lengths(*[vector] * 2),
        )
        return [tf.sparse.to_dense(tf.cast(each, tf.float32)) for each in sparse]

    traced = trace(densify, Layout(tf.TensorSpec([None], tf.int64)))
    used = {step.op.op_type for step in traced.plan.steps}
    assert "RaggedToDense" in used
    assert not used & {"RaggedIndices", "SparseToDense"}


def test_session_gives_a_ragged_value():
    with tf.Graph().as_default(), tf.Session() as session:
        rows = tf.ragged.constant([[1], [2, 3]])
        assert session.run(rows + 1).to_list() == [[2], [3, 4]]


@pytest.mark.parametrize(
    "call",
    [
        lambda x: tf.reshape(x, [-1]),
        tf.transpose,
        tf.convert_to_tensor,
        lambda x: x + tf.constant([1, 2]),
        lambda x: tf.exp(x.to_sparse()),
    ],
)
def test_what_needs_a_dense_tensor_says_so(call):
    with pytest.raises(TypeError, match="dense"):
        call(tf.ragged.constant([[1], [2, 3]]))


@pytest.mark.parametrize("axis", [0, 1])
def test_reductions_over_outer_axes_have_rules(axis):
    def variance(values):
        rows = tf.RaggedTensor.from_row_lengths(values, [1, tf.size(values) - 3, 2])
        return tf.math.reduce_variance(tf.RaggedTensor.from_row_lengths(rows, [2, 1]), axis)

    assert check_rules(variance, [np.arange(size, dtype=np.float32) for size in (3, 9, 5)])
