"""Counts, partitions, matrices, and functions whose results are rounded since last bits differ."""

import numpy as np
from conformance.answers import error_names
from conformance.cases.audio_and_signal import rounded
from conformance.cases.sparse_and_ragged import numbered

IDS = np.array([[1, 4, 1, 0], [3, 3, 3, 1]], np.int32)
SCORES = np.array([[0.5, 2.0, 2.0, -1.0], [3.0, 0.0, 1.5, 0.25]], np.float32)
SQUARE = np.array([[[4, 1, 0], [1, 3, -1], [0, -1, 2]], [[2, 0, 1], [0, 1, 0], [1, 0, 5]]], "f4")


def case_bincount(tf, tmp):
    count, ragged = tf.math.bincount, tf.ragged.constant([[1, 1], [], [0, 2, 1]])
    return [
        count(IDS),
        count(IDS, SCORES, maxlength=4),
        count(IDS, minlength=7, dtype=tf.float32),
        count(IDS, axis=-1),
        count(IDS, axis=-1, maxlength=2, binary_output=True),
        count(IDS[0, :0]),
        count(ragged),
        count(ragged, axis=-1),
        count(tf.sparse.from_dense(IDS), axis=-1),
        tf.compat.v1.bincount(IDS),
        tf.math.confusion_matrix(IDS[0], IDS[1]),
        tf.math.confusion_matrix([0, 1], [1, 1], 3, [0.5, 2], tf.float32),
        tf.math.zero_fraction(IDS),
    ]


def case_order(tf, tmp):
    return [
        tf.math.top_k(SCORES, 2),
        tf.nn.top_k(IDS[0], index_type=tf.int64),
        tf.math.in_top_k([2, 2], SCORES, 1),
        tf.math.in_top_k([9, 2], SCORES, 2),
        tf.compat.v1.nn.in_top_k(SCORES, [0, 2], 2),
        tf.math.invert_permutation([2, 0, 1]),
        [tf.math.is_non_decreasing(x) for x in ([1, 1, 2], [2, 1], [])],
        [tf.math.is_strictly_increasing(x) for x in ([1, 1, 2], [[1], [2]], 3)],
    ]


def case_partitions(tf, tmp):
    return [
        tf.dynamic_partition(SCORES, IDS % 2, 3),
        tf.dynamic_partition([["a"], ["b"], ["c"]], [1, 0, 1], 2),
        tf.dynamic_partition([5, 6], 1, 2),
        tf.dynamic_stitch([[2, 0], 1, [[0]]], [SCORES, SCORES[0] * 2, [[SCORES[1] * 3]]]),
        tf.reverse_sequence(SCORES, [3, 0], 1),
        tf.reverse_sequence(SQUARE, [2, 1, 3], seq_axis=1, batch_axis=2),
        tf.unravel_index([22, 41, 0], [7, 2, 3]),
        tf.unravel_index(np.int64(5), [2, 3]),
        tf.tensor_scatter_nd_sub(IDS, [[0, 1], [0, 1]], [1, 2]),
        tf.tensor_scatter_nd_max(SCORES, [[0], [0]], SCORES[::-1]),
        tf.tensor_scatter_nd_min(IDS, [[1, 0]], [-2]),
        tf.shape_n([IDS, IDS[0]]),
        tf.broadcast_dynamic_shape([3, 1, 0], [2, 1]),
        str(tf.broadcast_static_shape(tf.TensorShape([None, 1]), tf.TensorShape([3]))),
    ]


def case_arithmetic(tf, tmp):
    return [
        [each([7, -7, 7, -7], [2, 2, -2, -2]) for each in (tf.truncatediv, tf.truncatemod)],
        tf.math.xdivy([0.0, 1.0, 3.0], [0.0, 0.0, 2.0]),
        tf.math.xlogy([0.0, 2.0], [0.0, 1.0]),
        tf.math.reciprocal_no_nan([0.0, 4.0]),
        tf.math.nextafter([1.0, 0.5], [2.0, 0.0]),
        tf.math.polyval([2.0, 0.0, 1.0], SCORES),
        tf.scalar_mul(3, IDS),
        tf.reduce_logsumexp([[-np.inf, -np.inf], [1e30, 0.0]], 1),
    ]


def case_smooth_functions(tf, tmp):
    x, math = np.linspace(0.05, 0.95, 7, dtype=np.float32), tf.math
    of_one = "sinh cosh asinh atanh softplus softsign log_sigmoid log_softmax erf erfc erfinv"
    of_one += " erfcinv ndtri lgamma digamma bessel_i0 bessel_i0e bessel_i1 bessel_i1e"
    return rounded(
        *[getattr(math, name)(x) for name in of_one.split()],
        *[each(x + 1, x) for each in (math.xlogy, math.xlog1py, math.igamma, math.igammac)],
        math.acosh(x + 1),
        math.zeta(x + 2, x + 1),
        math.polygamma(1.0, x + 1),
        math.betainc(x, x + 1, x),
        math.reduce_logsumexp(SCORES * 50, 1, True),
        math.reduce_euclidean_norm(SCORES, 0),
        tf.compat.v1.reduce_logsumexp(SCORES, reduction_indices=0),
        tf.clip_by_norm(SCORES, 3.2, [1]),
        *tf.linalg.normalize(SCORES, 1, -1),
    )


def case_diagonals(tf, tmp):
    linalg = tf.linalg
    return numbered(
        [
            *[linalg.band_part(SQUARE, *each) for each in ((0, -1), (-1, 0), (1, 0))],
            *[linalg.diag_part(SCORES, k=k) for k in (0, 1, 3, -1)],
            linalg.diag(IDS),
            linalg.diag([1, 2], k=1, padding_value=9),
            linalg.diag([1, 2], k=-1, num_rows=3, num_cols=4),
            linalg.diag([1, 2], num_rows=3),
            linalg.set_diag(SCORES, [7, 8], k=1),
            linalg.set_diag(SQUARE, [[7, 8], [9, 6]], k=-1),
            linalg.trace(SQUARE),
            linalg.matrix_transpose(SQUARE[:, :2]),
            linalg.adjoint([[1j, 2]]),
            linalg.cross(SQUARE[0], SQUARE[1]),
            tf.compat.v1.matrix_band_part(IDS, 0, 0),
        ]
    )


def case_inverses(tf, tmp):
    linalg, lopsided = tf.linalg, np.triu(SQUARE)
    return rounded(
        linalg.inv(lopsided),
        linalg.inv(lopsided, True),
        linalg.det(SQUARE),
        linalg.cholesky(SQUARE),
        linalg.solve(lopsided, SQUARE[..., :2], True),
    )


def case_mistakes(tf, tmp):
    return error_names(
        lambda: tf.math.bincount([-1, 2]),
        lambda: tf.math.bincount(IDS, IDS, binary_output=True),
        lambda: tf.math.bincount(IDS, axis=1),
        lambda: tf.math.top_k(SCORES, 5),
        lambda: tf.math.invert_permutation([0, 0]),
        lambda: tf.math.confusion_matrix([3], [0], 2),
        lambda: tf.dynamic_partition([1], [2], 2),
        lambda: tf.dynamic_stitch([[-1]], [[1]]),
        lambda: tf.reverse_sequence(SCORES, [5, 0], 1),
        lambda: tf.unravel_index(6, [2, 3]),
        lambda: tf.broadcast_dynamic_shape([2], [3]),
        lambda: tf.linalg.inv(np.zeros((2, 2))),
        lambda: tf.linalg.det(SCORES),
        lambda: tf.linalg.set_diag(SCORES, [1.0]),
    )
