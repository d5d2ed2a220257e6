"""Sparse and ragged tensors, alone and in Datasets."""

import numpy as np
from conformance.cases.text import tried

ROWS = [[3, 1, 4], [], [1, 5], [9]]
NESTED = [[[1, 2], [3]], [], [[], [4, 5, 6], [7]]]


def described(tensor):
    return [tensor, str(tensor.shape)] if hasattr(tensor, "shape") else tensor


def numbered(results):
    return {f"{at:02}": described(result) for at, result in enumerate(results)}


def matrix(tf):
    return tf.SparseTensor([[0, 1], [0, 3], [2, 0]], [5, 2, 7], [3, 4])


def pairs(tf):
    return tf.RaggedTensor.from_row_lengths(np.arange(6).reshape(3, 2), [2, 0, 1])


def case_sparse_conversions(tf, tmp):
    sparse = matrix(tf)
    return numbered(
        [
            tf.sparse.from_dense([[0.0, 1.5], [2.0, 0.0]]),
            tf.sparse.from_dense(["", "a"]),
            tf.sparse.reshape(sparse, [2, -1, 2]),
            tf.sparse.to_indicator(sparse, 8),
            tf.sparse.to_dense(tf.SparseTensor([[1]], ["a"], [2]), "?"),
            tf.sparse.to_dense(tf.SparseTensor([[1], [0]], [1, 2], [2]), validate_indices=False),
            tf.sparse.to_dense(tf.SparseTensor(np.zeros((0, 2), np.int64), [], [2, 0])),
            tf.sparse.map_values(tf.add, sparse, 1),
            tf.cast(sparse, tf.float32) * 2.0,
            tf.shape(sparse),
            tf.size(sparse, tf.int64),
            tf.rank(sparse),
        ]
    )


def case_sparse_mistakes(tf, tmp):
    def dense(indices, values, shape):
        return tf.sparse.to_dense(tf.SparseTensor(indices, values, shape))

    parts = [([[2]], [1], [2]), ([[-1]], [1], [2]), ([[0], [0]], [1, 2], [2]), ([[0]], [1, 2], [2])]
    parts += [([[0, 0]], [1], [2]), ([0], [1], [2])]
    return [
        [tried(dense, *each) for each in parts],
        [tried(tf.sparse.reshape, matrix(tf), shape) for shape in ([5], [-1, -1], [5, -1])],
        tried(tf.sparse.to_dense, tf.constant([1])),
        tried(tf.sparse.to_indicator, matrix(tf), 7),
    ]


def case_v1_sparse_to_dense(tf, tmp):
    densify = tf.compat.v1.sparse_to_dense
    return [
        densify(1, [3], 5),
        densify([0, 2], [4], [1.5, 2.5], -1.0),
        densify([[0, 1], [1, 0]], [2, 2], 1),
        tf.compat.v1.sparse_tensor_to_dense(matrix(tf)),
    ]


def case_fed_and_fetched_in_a_session(tf, tmp):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        fed = tf.compat.v1.sparse_placeholder(tf.int32)
        value = tf.compat.v1.SparseTensorValue([[0, 1]], [4], [1, 3])
        results = session.run([fed, tf.sparse.to_dense(fed), pairs(tf)], {fed: value})
        return [results, [type(each).__name__ for each in results], results[2].to_list()]


def case_ragged_factories(tf, tmp):
    make, values = tf.RaggedTensor, [3, 1, 4, 1]
    return numbered(
        [
            make.from_row_splits(values, np.array([0, 0, 3, 4], np.int32)),
            make.from_row_starts(values, [0, 3]),
            make.from_row_limits(values, [1, 4]),
            make.from_value_rowids(values, [0, 0, 2, 2]),
            make.from_value_rowids(values, [0, 0, 2, 2], nrows=5),
            make.from_uniform_row_length(tf.ragged.constant(ROWS), 2),
            make.from_nested_row_lengths(values, [[2, 0, 1], [1, 1, 2]]),
            make.from_nested_row_splits(values, [[0, 2], [0, 1, 4]]),
            make.from_tensor([[1, 0], [0, 0]]),
            make.from_tensor([[1, 0, 2, 0], [0, 0, 0, 0]], padding=0),
            make.from_tensor([["a", ""], ["", "b"]], padding=""),
            make.from_tensor([[1, 2], [3, 4], [5, 6]], lengths=[1, -1, 9]),
            make.from_tensor(np.ones((2, 1, 2)), ragged_rank=2, row_splits_dtype=tf.int32),
            make.from_sparse(tf.SparseTensor([[0, 0], [0, 1], [2, 0]], [1, 2, 3], [4, 5])),
        ]
    )


def case_ragged_mistakes(tf, tmp):
    make, values = tf.RaggedTensor, [3, 1, 4]
    return [
        [tried(make.from_row_lengths, values, each) for each in ([1], [4, -1], [[3]], [1.5])],
        [tried(make.from_row_splits, values, each) for each in ([1, 3], [0, 2, 1, 3], [0, 2], [])],
        [tried(make.from_value_rowids, values, each) for each in ([1, 0, 1], [-1, 0, 0])],
        tried(make.from_sparse, matrix(tf)),
        tried(tf.ragged.constant, [[1], 2]),
        tried(tf.ragged.constant, [[1, [2]]]),
        tried(tf.add, tf.ragged.constant([[1], [2, 3]]), tf.ragged.constant([[1, 2], [3]])),
    ]


def case_ragged_constant(tf, tmp):
    constant = tf.ragged.constant
    return numbered(
        [
            constant([1, 2]),
            constant([]),
            constant([[], []]),
            constant(NESTED, tf.float64, row_splits_dtype=tf.int32),
            constant([[[1, 2]], [], [[3, 4], [5, 6]]], ragged_rank=1),
            constant([[], []], tf.int32, ragged_rank=1, inner_shape=(2,)),
            constant([np.array([1, 2]), np.array([3])]),
            constant([[1], [2.5]]),
        ]
    )


def case_ragged_accessors(tf, tmp):
    def facts(ragged):
        parts = [ragged.flat_values, ragged.nested_row_splits, ragged.value_rowids()]
        sizes = [ragged.nrows(), ragged.row_lengths(2), ragged.row_starts(), ragged.row_limits()]
        bounds = [ragged.bounding_shape(), ragged.bounding_shape(1), ragged.bounding_shape([0, 2])]
        lists = [repr(ragged.to_list()), repr(ragged.numpy()), list(ragged)]
        return numbered([parts, sizes, bounds, lists, ragged.ragged_rank, ragged.to_sparse()])

    return {"nested": facts(tf.ragged.constant(NESTED)), "pairs": facts(pairs(tf))}


def case_ragged_to_tensor(tf, tmp):
    shapes = [None, [None, 1, None], [4, None, 1], [1, 3, 4], [0, 0, 0]]
    results = [
        tried(ragged.to_tensor, 9, shape=shape)
        for ragged in (tf.ragged.constant(NESTED), pairs(tf))
        for shape in shapes
    ]
    words = tf.ragged.constant([["a"], [], ["b", "c"]])
    return numbered(
        [*results, pairs(tf).to_tensor([8, 9]), words.to_tensor(), words.to_tensor("?")]
    )


def case_ragged_indexing(tf, tmp):
    at = np.s_
    keys = [0, -1, at[2, 1], at[1:], at[::-2], at[:, :1], at[:, -2:], at[:, ::-1], at[:, 5:]]
    keys += [at[..., :1], at[..., None], at[None], at[:, None], at[0, 1:], at[:, 0], 7]
    keys += [at[tf.constant(2), : tf.constant(2)], at[:, 2:0:-1]]
    tensors = {"rows": tf.ragged.constant(ROWS), "nested": tf.ragged.constant(NESTED)}
    return {
        name: numbered(tried(ragged.__getitem__, key) for key in keys)
        for name, ragged in {**tensors, "pairs": pairs(tf)}.items()
    }


def case_ragged_elementwise(tf, tmp):
    rows = tf.ragged.constant(ROWS)
    return numbered(
        [
            *[1 - rows, rows * tf.ragged.constant(ROWS), rows / 2, rows // 2 % 2, -(rows**2)],
            *[(rows > 1) & ~(rows >= 5), rows == 1, tf.constant(2) + rows, tf.divide(rows, 4)],
            rows + tf.constant([[1], [2], [3], [4]]),
            pairs(tf) * np.array([1, 10]),
            tf.sqrt(tf.cast(rows, tf.float32)),
            tf.maximum(rows, 3),
            tf.clip_by_value(rows, 2, 4),
            tf.where(rows > 2, rows, 0),
            tf.ones_like(rows),
            tf.ragged.map_flat_values(tf.one_hot, rows, depth=2),
        ]
    )


def case_ragged_array_functions(tf, tmp):
    rows, nested = tf.ragged.constant(ROWS), tf.ragged.constant(NESTED)
    return numbered(
        [
            *[tf.concat([rows, rows + 1], axis) for axis in (0, 1)],
            *[tf.concat([nested, nested], axis) for axis in (0, 1, -1)],
            tf.concat([tf.fill([4, 1], 0), rows], 1),
            *[tf.gather(nested, indices) for indices in (2, [2, 0, 0])],
            tf.gather(tf.range(10) * 2, rows),
            tf.expand_dims(rows, -1),
            *[tf.stack([rows, rows[:, 1:]], axis) for axis in (0, 1)],
            *[tf.size(nested), tf.rank(nested), tf.shape(rows)[0], tf.shape(pairs(tf))[2]],
        ]
    )


def case_ragged_reductions(tf, tmp):
    functions = [tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_min, tf.reduce_prod]
    rows, nested = tf.ragged.constant(ROWS), tf.ragged.constant(NESTED, tf.float32)
    calls = [(rows, None), (rows, 0), (rows, 1), (rows, -1, True), (nested, 2), (nested, [1, 2])]
    results = {
        str(at): numbered(function(*call) for call in [*calls, (pairs(tf), 1)])
        for at, function in enumerate(functions)
    }
    return {**results, "truth": [tf.reduce_any(rows > 4, 1), tf.reduce_all(rows > 1, 1)]}


def case_datasets_slice_and_batch(tf, tmp):
    results = {}
    tensors = {"rows": tf.ragged.constant(ROWS), "nested": tf.ragged.constant(NESTED)}
    for name, tensor in {**tensors, "pairs": pairs(tf), "sparse": matrix(tf)}.items():
        rows = tf.data.Dataset.from_tensor_slices(tensor)
        stages = [rows, rows.batch(2), rows.batch(1).batch(2), rows.batch(2).unbatch()]
        results[name] = [[repr(each.element_spec), list(each)] for each in stages]
        results[name].append(list(rows.batch(2).as_numpy_iterator()))
    return results


def case_ragged_tensors_inside_map(tf, tmp):
    def parse(line):
        letters = tf.strings.bytes_split(tf.strings.split(line))
        return letters[:, :2], letters.to_tensor("_"), tf.strings.reduce_join(letters[::-1], 1)

    lines = tf.data.Dataset.from_tensor_slices(["the mill race", "", "a weir"]).map(parse)
    return [repr(lines.element_spec), list(lines), list(lines.map(lambda a, b, c: a).batch(2))]
