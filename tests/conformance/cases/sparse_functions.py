"""Segments, and the functions that cut, join and reduce sparse tensors."""

import numpy as np
from conformance.answers import error_names
from conformance.cases.sparse_and_ragged import matrix, numbered

DATA = np.array([[1, -2], [3, 4], [5, 7], [-8, 0], [2, 2]])


def cube(tf):
    indices = [[0, 0, 1], [0, 2, 0], [1, 1, 1], [1, 2, 0], [1, 2, 1]]
    return tf.SparseTensor(indices, [1.5, -2.0, 3.0, -0.5, -4.0], [3, 3, 2])


def case_sorted_segments(tf, tmp):
    return {
        f"{name} {dtype}": getattr(tf.math, f"segment_{name}")(DATA.astype(dtype), [0, 0, 2, 2, 4])
        for name in ("sum", "prod", "mean", "max", "min")
        for dtype in ("int32", "float32")
    }


def case_unsorted_segments(tf, tmp):
    return {
        f"{name} {dtype}": getattr(tf.math, f"unsorted_segment_{name}")(
            DATA.astype(dtype), [2, 0, -1, 2, 0], 4
        )
        for name in ("sum", "prod", "mean", "max", "min", "sqrt_n")
        for dtype in ("int64", "float32")[name == "sqrt_n" :]
    }


def case_segments_of_other_ranks(tf, tmp):
    none = np.zeros(0, np.int32)
    return numbered(
        [
            tf.math.unsorted_segment_sum(DATA, DATA % 3, 3),
            tf.math.unsorted_segment_sum([1, 2], 1, 3),
            tf.math.unsorted_segment_mean(DATA * 1.0, DATA % 2, 2),
            tf.math.unsorted_segment_max(none, none, 2),
            tf.math.segment_sum(DATA[:0], none),
            tf.math.segment_max(DATA[:0], none),
            tf.compat.v1.segment_sum([1.0, 2.0], [1, 1]),
        ]
    )


def case_segment_mistakes(tf, tmp):
    return error_names(
        lambda: tf.math.segment_sum([1, 2], [1, 0]),
        lambda: tf.math.segment_sum([1, 2], [-1, 0]),
        lambda: tf.math.segment_sum([1, 2], [0]),
        lambda: tf.math.unsorted_segment_sum([1, 2], [0, 2], 2),
        lambda: tf.math.unsorted_segment_sum([1, 2], [0], 2),
        lambda: tf.math.unsorted_segment_sum([1, 2], [0, 0], -1),
    )


def case_parts(tf, tmp):
    sparse = matrix(tf)
    return numbered(
        [
            tf.sparse.slice(sparse, [0, 1], [2, 9]),
            tf.sparse.slice(sparse, [5, 0], [1, 1]),
            tf.sparse.slice(cube(tf), [1, 1, 0], [1, 2, 1]),
            *tf.sparse.split(sparse, 3, 1),
            *tf.sparse.split(sp_input=cube(tf), num_split=2, axis=-3),
            tf.sparse.retain(sparse, [True, False, True]),
            *tf.sparse.fill_empty_rows(sparse, 9),
            *tf.sparse.fill_empty_rows(tf.SparseTensor([[2, 1], [0, 0]], ["a", "b"], [4, 2]), "?"),
        ]
    )


def case_shapes(tf, tmp):
    sparse = matrix(tf)
    return numbered(
        [
            tf.sparse.reset_shape(sparse, [4, 9]),
            tf.sparse.reset_shape(cube(tf)),
            tf.sparse.reset_shape(tf.sparse.retain(sparse, [False] * 3)),
            *[tf.sparse.expand_dims(sparse, axis) for axis in (None, 0, 1, -2)],
            tf.sparse.transpose(sparse),
            tf.sparse.transpose(cube(tf), [2, 0, 1]),
            tf.sparse.concat(0, [sparse, sparse]),
            tf.sparse.concat(-1, [sparse, sparse, sparse]),
            tf.sparse.concat(1, [sparse, tf.sparse.eye(2, dtype=tf.int32)], True),
            tf.sparse.eye(3, 2),
        ]
    )


def case_arithmetic(tf, tmp):
    sparse, other = matrix(tf), tf.SparseTensor([[0, 1], [1, 1], [2, 0]], [-5, -3, 1], [3, 4])
    floats, dense = tf.cast(sparse, tf.float32), np.arange(8, dtype=np.float32).reshape(4, 2)
    return numbered(
        [
            tf.sparse.add(sparse, other),
            tf.sparse.add(sparse, other, 3),
            tf.sparse.add(tf.ones([3, 4], tf.int32), sparse),
            tf.sparse.maximum(sparse, other),
            tf.sparse.minimum(sparse, other),
            tf.round(tf.sparse.softmax(cube(tf)).values * 1000),
            tf.sparse.sparse_dense_matmul(floats, dense),
            tf.sparse.sparse_dense_matmul(floats, dense[:3].T, True, True),
            tf.sparse.sparse_dense_matmul(dense[:3].T, floats),
            tf.sparse.segment_sum(dense, [0, 3, 3], [0, 2, 2]),
            tf.sparse.segment_mean(dense, [0, 1, 3], [0, 0, 2], 4),
            tf.sparse.segment_sqrt_n(dense, [0, 1, 2, 3], [0, 0, 0, 0]),
        ]
    )


def case_reductions(tf, tmp):
    settings = [(None,), (1,), ([0, -1], True), (2, False, True), (0, True, True)]
    functions = tf.sparse.reduce_sum, tf.sparse.reduce_max
    return numbered([reduce(cube(tf), *each) for reduce in functions for each in settings])


def case_sparse_mistakes(tf, tmp):
    sparse = matrix(tf)
    return error_names(
        lambda: tf.sparse.slice(sparse, [0], [1]),
        lambda: tf.sparse.reset_shape(sparse, [3, 3]),
        lambda: tf.sparse.reset_shape(sparse, [9]),
        lambda: tf.sparse.retain(sparse, [True]),
        lambda: tf.sparse.concat(0, [sparse, tf.sparse.transpose(sparse)]),
        lambda: tf.sparse.split(sparse, 5, 1),
        lambda: tf.sparse.add(sparse, tf.sparse.transpose(sparse)),
        lambda: tf.sparse.add([1], [2]),
    )


def case_v1_names(tf, tmp):
    v1, sparse = tf.compat.v1, matrix(tf)
    return numbered(
        [
            v1.sparse_concat(1, [sparse, sparse], expand_nonconcat_dim=True),
            *v1.sparse_split(sp_input=sparse, num_split=2, axis=0),
            v1.sparse_reduce_sum(sparse, reduction_axes=1, keep_dims=True),
            v1.sparse.reduce_max_sparse(sparse, 0),
            v1.sparse_merge(sparse, tf.cast(sparse, tf.float32), 9),
            v1.sparse_add(sparse, sparse, thresh=5),
            v1.sparse_slice(sparse, [0, 0], [1, 2]),
        ]
    )
