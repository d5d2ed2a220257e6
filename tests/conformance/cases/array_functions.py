"""The array functions at their edges: dtypes, empty tensors, strings, errors and static shapes."""

import numpy as np

CUBE = np.arange(24, dtype=np.int32).reshape(2, 3, 4)
GRID = np.arange(6, dtype=np.int32).reshape(2, 3)
WORDS = [["a", "bb", ""], ["c\0", "é", "a"]]
WILD = [np.nan, np.inf, -np.inf, -1.5, -200, 300, 7e4, -7e4, 3e9, -3e9, 5e9, 1e19, 2e19]


def outcomes(*calls):
    """What each call gives, or the class of its error."""
    found = {}
    for number, call in enumerate(calls):
        try:
            found[f"{number:02}"] = call()
        except Exception as error:
            found[f"{number:02}"] = type(error).__name__
    return found


def static(tf, shapes, *functions):
    """The static shapes that each function gives in a graph, on floats of these shapes."""

    def build(function):
        with tf.Graph().as_default():
            inputs = [tf.compat.v1.placeholder(tf.float32, shape) for shape in shapes]
            number = tf.compat.v1.placeholder(tf.int32, [])
            return [str(out.shape) for out in tf.nest.flatten(function(*inputs, number))]

    return outcomes(*[lambda function=function: build(function) for function in functions])


def case_conversion(tf, tmp):
    one = tf.constant(1)
    return outcomes(
        lambda: tf.convert_to_tensor([one, 2]),
        lambda: tf.convert_to_tensor([[1, 2], [one, 4]]),
        lambda: tf.convert_to_tensor([one, 2], tf.int64),
        lambda: tf.convert_to_tensor([one, 2], tf.float32),
        lambda: tf.convert_to_tensor([one, 2.5]),
        lambda: tf.convert_to_tensor([tf.constant(1.5), 2]),
        lambda: tf.convert_to_tensor([tf.constant("a"), "b"]),
        lambda: tf.convert_to_tensor([tf.constant([1, 2]), np.array([3, 4])]),
        lambda: tf.convert_to_tensor(one, tf.int64),
        lambda: tf.convert_to_tensor(range(3)),
        lambda: tf.convert_to_tensor([np.zeros(2), np.ones(2)]),
        lambda: tf.convert_to_tensor([np.arange(2), np.arange(2)]),
        lambda: tf.convert_to_tensor([np.int64(1), np.int64(2)]),
        lambda: tf.convert_to_tensor([np.int64(1), 2]),
        lambda: tf.convert_to_tensor([np.float32(1), 2.5]),
        lambda: tf.convert_to_tensor(np.int64(1)),
        lambda: tf.convert_to_tensor(tf.TensorShape([2, 3])),
        lambda: tf.convert_to_tensor(1.5, dtype_hint=tf.int32),
        lambda: tf.convert_to_tensor(None),
        lambda: tf.constant([1, "a"]),
        lambda: tf.constant(True, tf.int32),
        lambda: tf.constant(1, tf.bool),
        lambda: tf.constant(300, tf.uint8),
        lambda: tf.constant(2**40, tf.int32),
        lambda: tf.constant(1j),
        lambda: tf.constant([[], []], tf.string),
        lambda: tf.constant(np.array([1.5]), tf.int32),
        lambda: tf.constant([1, 2, 3], shape=[2, 2]),
        lambda: tf.constant([1, 2, 3, 4], shape=[-1, 2]),
        lambda: tf.constant(bytearray(b"ab")),
    )


def case_cast_floats_that_do_not_fit(tf, tmp):
    targets = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
    with np.errstate(over="ignore"):
        inputs = [np.resize(WILD, 45).astype(name) for name in ("float16", "float32", "float64")]
    results = {f"{x.dtype} {name}": tf.cast(x, name) for x in inputs for name in targets}
    del results["float64 uint8"]  # From 32768 on, TensorFlow gives 0 and headrace 255.
    return results


def case_cast(tf, tmp):
    return outcomes(
        lambda: tf.cast(np.float64(1609.4999791910675), tf.float16),
        lambda: tf.cast(tf.cast(-1312817199, tf.bfloat16), tf.float32),
        lambda: tf.cast(np.array([1 + 2j, 3j]), tf.float32),
        lambda: tf.cast([1.5], tf.complex64),
        lambda: tf.cast(np.float16([0, 6e-8, 65504, -np.inf]), tf.float64),
        lambda: tf.cast(np.zeros((0, 2), np.float16), tf.uint8),
        lambda: tf.cast(1, tf.string),
        lambda: tf.cast("a", tf.string),
        lambda: tf.saturate_cast([-3.5, 7.9, 300.0, 1e30], tf.uint8),
        lambda: tf.saturate_cast([-1e30, 1e30, 5.5], tf.int32),
        lambda: tf.saturate_cast([-1e30, 1e30, 5.5], tf.float16),
        lambda: tf.saturate_cast([-5, 70000], tf.uint16),
        lambda: tf.saturate_cast(np.uint8([200]), tf.int8),
        lambda: tf.saturate_cast(np.float16([-np.inf, 6e4]), tf.int16),
        lambda: tf.saturate_cast([-5, 70000], tf.float16),
        lambda: tf.saturate_cast([-np.inf, np.inf], tf.float64),
        lambda: tf.bitcast(1.0, tf.int32),
        lambda: tf.bitcast(tf.transpose(GRID), tf.int64),
        lambda: tf.bitcast(tf.transpose(GRID), tf.uint16),
        lambda: tf.bitcast(GRID, tf.int64),
    )


def case_shapes(tf, tmp):
    empty = np.zeros((0, 4), np.int32)
    return outcomes(
        lambda: [tf.shape(WORDS, tf.int64), tf.size(CUBE), tf.rank(CUBE), tf.shape(1)],
        lambda: [tf.reshape([7], []), tf.reshape(WORDS, [3, -1])],
        lambda: tf.reshape(GRID, tf.TensorShape([3, 2])),
        lambda: tf.reshape(GRID, [tf.constant(3, tf.int64), -1]),
        lambda: tf.reshape(empty, [-1, 2]),
        lambda: tf.reshape(empty, [0, -1]),
        lambda: tf.reshape(GRID, [-1, -1]),
        lambda: tf.reshape(GRID, [-2, 3]),
        lambda: tf.reshape(GRID, [None, 3]),
        lambda: tf.reshape(GRID, [2.0, 3.0]),
        lambda: [tf.expand_dims("a", 0), tf.expand_dims(GRID, [-2])],
        lambda: tf.expand_dims(GRID, 3),
        lambda: [tf.squeeze([[[1], [2]]]), tf.squeeze([[["a"]]], [0, -1]), tf.squeeze([[1]], 0)],
        lambda: tf.squeeze(GRID, 0),
        lambda: [tf.transpose(WORDS), tf.transpose(CUBE, [1, -1, 0]), tf.transpose(5)],
        lambda: tf.transpose(GRID, [0, 0]),
        lambda: tf.transpose(GRID, [0]),
        lambda: tf.ensure_shape(GRID, [None, 3]),
        lambda: tf.ensure_shape(GRID, [3, None]),
    )


def case_indexing(tf, tmp):
    cube, words, one = tf.constant(CUBE), tf.constant(WORDS), tf.constant(1, tf.int64)
    return outcomes(
        lambda: [words[0, 1], words[::-1, None, -1], words[..., :0], cube[()], cube[...]],
        lambda: [cube[one], cube[one:, :one], cube[np.int64(1), np.array(2)], cube[: 2**40]],
        lambda: [cube[0, 0, -99:99], cube[0, 0, 99:-99:-3], cube[0, 0, ::one]],
        lambda: cube[[1, 2]],
        lambda: [cube[np.array([False, True])], words[tf.constant(GRID > 2)]],
        lambda: cube[tf.constant([True])],
        lambda: cube[0, 0, 0, 0],
        lambda: cube[::0],
        lambda: cube[..., 0, ...],
        lambda: cube[1.0],
        lambda: cube[tf.constant([0, 1])],
        lambda: cube[np.array([0, 1])],
        lambda: cube["a"],
        lambda: tf.constant(1)[0],
        lambda: tf.constant(1)[None],
        lambda: [tf.slice(WORDS, [1, 1], [-1, 2]), tf.slice(GRID, [2, 0], [0, -1])],
        lambda: tf.slice(GRID, [0, 2], [1, 2]),
        lambda: tf.slice(GRID, [-1, 0], [1, 1]),
        lambda: tf.slice(GRID, [0], [1]),
        lambda: tf.strided_slice(CUBE, [1, 0], [2, 2]),
        lambda: tf.strided_slice(CUBE, [1, 2], [0, 0], [1, -1], end_mask=2, shrink_axis_mask=1),
    )


def case_joining_and_splitting(tf, tmp):
    wide = tf.constant([1], tf.int64)
    return outcomes(
        lambda: [tf.concat([WORDS, [["x"], ["y"]]], -1), tf.concat([[0], wide, []], 0)],
        lambda: [tf.concat(tf.constant(GRID), 0), tf.concat([GRID], 1)],
        lambda: tf.concat([[1.5], [2]], 0),
        lambda: tf.concat([wide, tf.constant([1])], 0),
        lambda: tf.concat([GRID, CUBE], 0),
        lambda: tf.concat([GRID, GRID], 2),
        lambda: tf.concat([1, 2], 0),
        lambda: tf.concat([tf.TensorShape([2, 3]), [4]], 0),
        lambda: [tf.stack([1, 2.5]), tf.stack([wide, [2]], 1), tf.stack(WORDS, -1), tf.stack([])],
        lambda: tf.stack([GRID, GRID], 3),
        lambda: tf.stack([wide, tf.constant([1, 2], tf.int64)]),
        lambda: [tf.unstack(WORDS, axis=-1), tf.unstack(GRID, 2), tf.unstack(GRID[:0])],
        lambda: tf.unstack(GRID, 3),
        lambda: tf.unstack(GRID, axis=2),
        lambda: [tf.split(CUBE, 2, -1), tf.split(WORDS, [1, -1, 0], 1), tf.split(GRID, 1)],
        lambda: tf.split(GRID, 2, 1),
        lambda: tf.split(GRID, [1, 1], 1),
        lambda: tf.split(GRID, [-1, -1], 1),
        lambda: tf.split(GRID, [4, -1], 1),
        lambda: tf.split(GRID, tf.constant(2)),
    )


def case_filling(tf, tmp):
    return outcomes(
        lambda: [tf.zeros(2), tf.zeros([], tf.string), tf.ones((1, 2), bool), tf.ones(())],
        lambda: [tf.zeros_like(WORDS), tf.ones_like(GRID, tf.half), tf.zeros_like(WORDS, "int8")],
        lambda: tf.zeros([-1]),
        lambda: tf.zeros([None, 2]),
        lambda: [tf.fill([2], "a"), tf.fill([], 1.5), tf.fill(2, True)],
        lambda: tf.fill([2], [1, 2]),
        lambda: [tf.range(3.0), tf.range(5, 0, -2), tf.range(1, 2, 0.3), tf.range(0)],
        lambda: [tf.range(tf.constant(2, tf.int64)), tf.range(tf.constant(2), dtype=tf.float32)],
        lambda: tf.range(0.1, 0.5, 0.1, tf.float64),
        lambda: tf.range(2.5, dtype=tf.int32),
        lambda: tf.range(3, 1),
        lambda: tf.range(1, 3, 0),
        lambda: [tf.linspace(0.1, 0.9, 7), tf.linspace(1.0, 2.0, 1), tf.linspace(0, 10, 4)],
        lambda: tf.linspace([0.0, 5.0], 1.0, 3, axis=-1),
        lambda: tf.linspace(0.0, 1.0, 0),
        lambda: [tf.eye(2), tf.eye(2, 3, [1], tf.bool), tf.eye(tf.constant(3), 1)],
        lambda: [tf.sequence_mask([[1], [3]]), tf.sequence_mask(2, 3, tf.float32)],
        lambda: [tf.sequence_mask([-1]), tf.sequence_mask(np.array([], np.int64))],
        lambda: tf.meshgrid([1, 2], [3, 4, 5], [6]),
        lambda: [tf.meshgrid([1, 2], [3], indexing="ij"), tf.meshgrid([1.5, 2])],
    )


def case_one_hot(tf, tmp):
    return outcomes(
        lambda: [tf.one_hot([-1, 1, 2], 2), tf.one_hot(GRID, 2, axis=1), tf.one_hot(0, 0)],
        lambda: [tf.one_hot(np.uint8([255]), 2), tf.one_hot(1, 2, True, False)],
        lambda: [tf.one_hot([1], 2, "y", "n"), tf.one_hot([1], 2, 5), tf.one_hot(1, 2, None, 0.5)],
        lambda: tf.one_hot([1], 2, 5, 0, dtype=tf.float32),
        lambda: tf.one_hot([1], 2, 5, 0.5),
        lambda: tf.one_hot([1], 2, "y"),
        lambda: tf.one_hot([1.0], 2),
        lambda: tf.one_hot([1], -1),
        lambda: tf.one_hot([1], 2, axis=2),
    )


def case_picking(tf, tmp):
    return outcomes(
        lambda: [tf.gather(WORDS, 1), tf.gather(CUBE, [[3], [0]], axis=-1)],
        lambda: tf.gather(CUBE, [[2, 0], [1, 1]], batch_dims=1),
        lambda: tf.gather(CUBE, [[3, 0], [1, 1]], axis=2, batch_dims=1),
        lambda: tf.gather(GRID, [2, 0], axis=1, batch_dims=1),
        lambda: tf.gather(GRID, [[2], [0]], axis=1, batch_dims=-1),
        lambda: tf.gather(GRID, [-1]),
        lambda: tf.gather(GRID, [[0]] * 3, batch_dims=1),
        lambda: [tf.gather_nd(WORDS, [[1, 1], [0, 0]]), tf.gather_nd(CUBE, [1, 2])],
        lambda: tf.gather_nd(CUBE, [[[2]], [[0]]], batch_dims=1),
        lambda: tf.gather_nd(GRID, np.zeros((2, 0), np.int32)),
        lambda: tf.gather_nd(GRID, [[0, 3]]),
        lambda: [tf.boolean_mask(CUBE, [True, False, True], 1), tf.boolean_mask(WORDS, GRID > 3)],
        lambda: tf.boolean_mask([1, 2], [0, 3]),
        lambda: tf.boolean_mask(GRID, [True]),
        lambda: tf.boolean_mask(GRID, True),
        lambda: [tf.where(GRID), tf.where([0.0]), tf.where(GRID > 2, WORDS, "-")],
        lambda: tf.where([True, False], 1, tf.constant(2.5)),
        lambda: tf.where([1, 0], 1, 2),
        lambda: tf.where([True], 1),
    )


def case_searching(tf, tmp):
    return outcomes(
        lambda: [tf.unique(["b", "a", "b"]), tf.unique([0.0, -0.0, np.nan, np.nan]), tf.unique([])],
        lambda: tf.unique_with_counts([5, 1, 5, 5, 3], tf.int64),
        lambda: tf.unique(GRID),
        lambda: [tf.searchsorted([1, 3, 3], [0, 3, 4], side) for side in ("left", "right")],
        lambda: tf.searchsorted(GRID, [[1], [9]], out_type=tf.int64),
        lambda: tf.searchsorted([1.0, 2.0], [np.nan], "right"),
        lambda: tf.searchsorted([1, 2], [[1], [2]]),
        lambda: tf.searchsorted([1, 2], [1], "middle"),
    )


def case_placing(tf, tmp):
    return outcomes(
        lambda: [tf.pad(WORDS, [[0, 0], [1, 0]]), tf.pad(["a"], [[0, 1]], constant_values="-")],
        lambda: [tf.pad(WORDS, [[1, 1], [0, 2]], "reflect"), tf.pad([True], [[1, 0]])],
        lambda: tf.pad([1.0], [[1, 0]], constant_values=-0.0),
        lambda: tf.pad([1], [[1, 0]], "REFLECT"),
        lambda: tf.pad([1], [[-1, 0]]),
        lambda: tf.pad(GRID, [[1, 0]]),
        lambda: tf.pad([1], [[1, 0]], "EDGE"),
        lambda: [tf.tile(WORDS, [1, 2]), tf.tile(GRID, [0, 1])],
        lambda: tf.tile(GRID, [2]),
        lambda: tf.tile([1], [-1]),
        lambda: [tf.repeat(WORDS, [1, 0, 2], -1), tf.repeat(GRID, [2], 0), tf.repeat(3, 2, 0)],
        lambda: tf.repeat(GRID, [1, 2, 3], 0),
        lambda: [tf.broadcast_to("a", [2]), tf.broadcast_to(GRID[:1], [0, 3])],
        lambda: tf.broadcast_to(GRID, [3]),
        lambda: [tf.reverse(WORDS, [-1]), tf.reverse(CUBE, [0, 2]), tf.reverse(GRID, [])],
        lambda: tf.reverse(GRID, 0),
        lambda: tf.reverse(GRID, [1, -1]),
        lambda: [tf.roll(WORDS, 4, 1), tf.roll(GRID, [1, -1, -1], [0, 1, 1]), tf.roll([], 1, 0)],
        lambda: tf.roll(GRID, [1, 1], 0),
        lambda: [tf.scatter_nd([[1], [1]], GRID, [3, 3]), tf.scatter_nd([[0, 1]], [True], [1, 2])],
        lambda: tf.scatter_nd([[3]], [1], [3]),
        lambda: tf.scatter_nd([[0]], [1, 2], [3]),
        lambda: tf.scatter_nd(np.array([[1]]), [1], [3]),
        lambda: tf.tensor_scatter_nd_update(WORDS, [[0, 1], [1, 2]], ["x", "y"]),
        lambda: tf.tensor_scatter_nd_update(GRID, [[-1]], [[1, 2, 3]]),
        lambda: tf.tensor_scatter_nd_add(GRID, [[1], [1]], GRID),
    )


def case_tensorflow_1_forms(tf, tmp):
    v1 = tf.compat.v1
    return outcomes(
        lambda: [v1.to_int32([1.9]), v1.to_int64(True), v1.to_float(1), v1.to_double(0.5)],
        lambda: [v1.shape(GRID, None, tf.int64), v1.size(GRID, "n"), v1.transpose(GRID, None, "t")],
        lambda: [v1.expand_dims([1], dim=1), v1.squeeze([[1]], squeeze_dims=[0])],
        lambda: v1.expand_dims([1], 0, dim=1),
        lambda: [v1.where([True, False], GRID, -GRID), v1.where(False, "a", "b"), v1.where([True])],
        lambda: v1.where([True, False], [1, 2], 0),
        lambda: v1.where([True, False, True], GRID, GRID),
        lambda: [v1.gather(GRID, [2], None, "g", 1), v1.batch_gather(GRID, [[2], [0]])],
        lambda: v1.pad([1], [[1, 0]], "CONSTANT", "p", 7),
        lambda: [v1.zeros_like(tensor=GRID), v1.ones_like(GRID, optimize=False)],
        lambda: v1.boolean_mask(GRID, [True, False, True], "m", 1),
        lambda: v1.convert_to_tensor(1, preferred_dtype=tf.int64),
    )


def case_static_shapes_through_shape_tensors(tf, tmp):
    return static(
        tf,
        [[None, 2, 6]],
        lambda x, n: tf.reshape(x, [tf.shape(x)[0], 12]),
        lambda x, n: tf.reshape(x, [-1, tf.shape(x)[2]]),
        lambda x, n: tf.reshape(x, tf.concat([tf.shape(x)[:2], [3, 2]], 0)),
        lambda x, n: tf.reshape(x, tf.stack(tf.unstack(tf.shape(x))[::-1])),
        lambda x, n: tf.zeros(tf.cast(tf.shape(x), tf.int64)),
        lambda x, n: tf.reshape(x[0], [n, 4]),
        lambda x, n: tf.reshape(x[0], [5, -1]),
        lambda x, n: [tf.fill([n, 2], 0), tf.range(tf.size(x[0])), tf.range(n), tf.ones_like(x)],
        lambda x, n: [tf.broadcast_to(x, [n, 2, 6]), tf.tile(x, [1, 2, n]), tf.eye(n, 3)],
    )


def case_static_shapes(tf, tmp):
    return static(
        tf,
        [[None, 2, 6], None],
        lambda x, y, n: [x[:3, :1, ::4], x[n, :n], x[..., None, 0], y[0], x[:, n:, :]],
        lambda x, y, n: x[:, 2],
        lambda x, y, n: [tf.slice(x, [n, 0, 2], [3, -1, -1]), tf.slice(y, [0, 0], [2, -1])],
        lambda x, y, n: [tf.concat([x, x], 2), tf.concat([x, y], 1), tf.stack([x, y], -1)],
        lambda x, y, n: tf.concat([x, x[:, :1]], 2),
        lambda x, y, n: [tf.split(x, 3, 2), tf.split(x, [1, -1]), tf.split(x, [1, -1], 2)],
        lambda x, y, n: tf.unstack(x),
        lambda x, y, n: [tf.squeeze(x), tf.squeeze(x, 0), tf.expand_dims(y, 0), tf.transpose(x)],
        lambda x, y, n: [tf.transpose(y, [1, 0]), tf.transpose(y), tf.shape(y)],
        lambda x, y, n: [tf.pad(x, [[1, 1], [0, 1], [2, 0]]), tf.pad(y, [[1, 1]])],
        lambda x, y, n: tf.pad(x, [[0, n], [0, 0], [1, 1]]),
        lambda x, y, n: [tf.gather(x, [[0]], axis=1), tf.gather_nd(x, [[0, 1]]), tf.gather(y, 0)],
        lambda x, y, n: [tf.where(x > 0), tf.boolean_mask(x, x[:, :, 0] > 0), tf.where(y > 0)],
        lambda x, y, n: [tf.one_hot([n], 4, axis=0), tf.one_hot(n, n), tf.sequence_mask([n], 5)],
        lambda x, y, n: [tf.repeat(x, 2, 1), tf.repeat(x, [1, 2], 1), tf.repeat(x[0], 2)],
        lambda x, y, n: [tf.unique(x[0, 0]), tf.bitcast(x, tf.uint8), tf.linspace(0.0, 1.0, 4)],
        lambda x, y, n: [tf.meshgrid(x[0, 0], x[:, 0, 0]), tf.scatter_nd([[0]], [1], [n])],
        lambda x, y, n: tf.ensure_shape(x, [None, 3, 6]),
        lambda x, y, n: tf.where(x > 0, x, n),
    )
