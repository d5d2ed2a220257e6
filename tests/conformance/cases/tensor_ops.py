"""Array, math, cast, sparse, string and image ops on tensors, with TensorFlow's dtype rules.

A case whose name ends in `_fails` is meant to raise. Float results are exact only where the
order of operations cannot change them; sines and cosines are compared within a tolerance.
"""

import struct
import zlib

import numpy as np
from conformance import make

CUBE = np.arange(24, dtype=np.int32).reshape(2, 3, 4)
GRID = np.arange(6, dtype=np.int32).reshape(2, 3)


def png(image):
    """An 8-bit PNG of an array of shape (height, width, 1, 3 or 4)."""

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    height, width, depth = image.shape
    header = struct.pack(">IIBBBBB", width, height, 8, {1: 0, 3: 2, 4: 6}[depth], 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def picture(height, width, depth):
    return make.noise(depth, height * width * depth).astype(np.uint8).reshape(height, width, depth)


# Dtypes and conversion


def case_constant_infers_dtypes(tf, tmp):
    values = [
        1,
        2**31,
        0.1,
        [1, 2.5],
        True,
        "é",
        [],
        np.arange(2),
        np.float64(0.1),
        [np.int16(1), np.int16(2)],
    ]
    return [tf.constant(value) for value in values]


def case_constant_with_dtype_and_shape(tf, tmp):
    return [
        tf.constant(0.1, tf.float64),
        tf.constant([1, 2], dtype=tf.float16),
        tf.constant(7, shape=[2, 2]),
        tf.constant([1, 2, 3, 4], tf.uint8, [2, 2]),
        tf.convert_to_tensor([tf.constant(1, tf.int64), 2]),
    ]


def case_constant_float_as_integer_fails(tf, tmp):
    return tf.constant(1.5, tf.int32)


def case_constant_uneven_lists_fails(tf, tmp):
    return tf.constant([[1, 2], [3]])


def case_dtype_properties(tf, tmp):
    kinds = [tf.uint8, tf.int16, tf.int64, tf.float16, tf.float32]
    facts = [
        [t.name, t.size, t.is_integer, t.is_floating, float(t.max), np.dtype(t.as_numpy_dtype).name]
        for t in kinds
    ]
    return (
        facts,
        tf.float32 == np.float32,
        tf.int32 == "int32",
        tf.int32 == tf.int64,
        tf.string.name,
        tf.bool.name,
    )


def case_tensor_as_python_and_numpy(tf, tmp):
    grid = tf.constant(GRID)
    scalars = [
        int(grid[1, 1]),
        float(tf.constant(0.1)),
        bool(grid[0, 0]),
        "abc"[grid[0, 2]],
        len(grid),
    ]
    return (
        scalars,
        list(grid),
        np.asarray(grid),
        type(grid[0, 0].numpy()).__name__,
        isinstance(grid, tf.Tensor),
    )


def case_static_shape(tf, tmp):
    shape = tf.constant(CUBE).shape
    partial = tf.TensorShape([None, 3])
    facts = [
        shape.as_list(),
        shape.rank,
        shape.ndims,
        shape[-1],
        shape[1:].as_list(),
        tuple(shape),
        shape == [2, 3, 4],
    ]
    return (
        facts,
        shape.num_elements(),
        partial.as_list(),
        partial.is_fully_defined(),
        partial.is_compatible_with([5, 3]),
    )


def case_cast_between_integers_wraps(tf, tmp):
    wide = tf.constant([-1, 255, 256, 2**31, -(2**40) - 3], tf.int64)
    return [
        tf.cast(wide, dtype)
        for dtype in (tf.uint8, tf.int8, tf.uint16, tf.int32, tf.uint32, tf.uint64, tf.bool)
    ]


def case_cast_floats(tf, tmp):
    return [
        tf.cast([-1.9, -0.5, 0.5, 2.5, 2.9], tf.int32),
        tf.cast([0.1, 2049.0, 65519.0, 65520.0, 1e-7], tf.float16),
        tf.cast([0.0, -0.0, 0.2, float("nan")], tf.bool),
        tf.cast(tf.constant([2**24 + 1, 2**53 + 1], tf.int64), tf.float32),
        tf.cast(0.1, tf.float64),
        tf.cast([True, False], "float32"),
    ]


def case_cast_string_to_number_fails(tf, tmp):
    return tf.cast(tf.constant("1"), tf.int32)


def case_bitcast(tf, tmp):
    return [
        tf.bitcast(tf.constant([-1], tf.int64), tf.uint64),
        tf.bitcast(tf.constant([1.0, -2.0]), tf.uint8),
        tf.bitcast(tf.constant([[1, 2], [3, 4]], tf.uint8), tf.uint16),
    ]


def case_decode_raw_dtypes_and_byte_order(tf, tmp):
    raw = bytes([1, 0, 0, 60, 0, 192, 128, 63])
    kinds = [
        tf.uint8,
        tf.int8,
        tf.int16,
        tf.uint16,
        tf.int32,
        tf.int64,
        tf.float16,
        tf.float32,
        tf.float64,
    ]
    return [tf.io.decode_raw(raw, kind) for kind in kinds], tf.io.decode_raw(
        raw, tf.int32, little_endian=False
    )


def case_decode_raw_shapes(tf, tmp):
    return [
        tf.io.decode_raw([[b"ab"], [b"c\0"]], tf.uint8),
        tf.io.decode_raw(b"", tf.float32),
        tf.io.decode_raw([b"a", b"bcdef"], out_type=tf.uint8, fixed_length=3),
    ]


def case_decode_raw_partial_value_fails(tf, tmp):
    return tf.io.decode_raw(b"12345", tf.float32)


def case_decode_raw_unequal_strings_fails(tf, tmp):
    return tf.io.decode_raw([b"123", b"4"], tf.uint8)


# Operators


def case_python_and_numpy_operands_take_the_tensor_dtype(tf, tmp):
    small, half, single = (
        tf.constant([200, 3], tf.uint8),
        tf.constant([0.1], tf.float16),
        tf.constant([0.1, 3]),
    )
    return (
        small + 100,
        2 - small,
        small * [2, 3],
        half * 3,
        1 / single,
        single * np.float64([0.1, 7]),
        np.float64([1, 2]) - single,
    )


def case_mixed_tensor_dtypes_fails(tf, tmp):
    return tf.constant([1]) + tf.constant([1], tf.int64)


def case_integer_tensor_times_float_fails(tf, tmp):
    return tf.constant([1, 2]) * 0.5


def case_true_division_dtypes(tf, tmp):
    return [
        tf.constant([1, 100], dtype) / 3
        for dtype in (tf.uint8, tf.int16, tf.int32, tf.int64, tf.float16, tf.float32)
    ]


def case_floor_division_and_remainder(tf, tmp):
    whole, real = tf.constant([7, -7, 7, -7]), tf.constant([7.5, -7.5, 0.25])
    return whole // [2, 2, -2, -2], whole % [2, 2, -2, -2], real // 2, real % 2, real % -2


def case_integer_division_by_zero_fails(tf, tmp):
    return tf.constant([1, 2]) // tf.constant([1, 0])


def case_float_division_by_zero(tf, tmp):
    values = tf.constant([1.0, -1.0, 0.0])
    return (
        values / 0,
        tf.math.divide_no_nan(values, 0.0),
        tf.math.divide_no_nan(values, [3.0, 0.0, 2.0]),
    )


def case_negation_abs_power_and_overflow(tf, tmp):
    whole = tf.constant([-3, 2**31 - 1])
    return (
        -whole,
        abs(whole),
        whole + 1,
        whole[:1] ** 3,
        2 ** tf.constant([0, 10]),
        tf.constant([-1.5]) ** 2,
    )


def case_comparisons(tf, tmp):
    grid, real = tf.constant(GRID), tf.constant([0.1, float("nan")])
    named = [
        op(grid, [0, 4, 2])
        for op in (tf.equal, tf.not_equal, tf.greater, tf.greater_equal, tf.less)
    ]
    return named, grid <= 2, grid < 3, real == 0.1, real != real, tf.constant(["a", "b"]) == "a"


def case_logic(tf, tmp):
    a, b = tf.constant([True, True, False]), tf.constant([[True], [False]])
    return (
        tf.logical_and(a, b),
        tf.logical_or(a, False),
        tf.logical_not(a),
        a & b,
        a | b,
        a ^ True,
        ~b,
    )


def case_shapes_that_do_not_broadcast_fails(tf, tmp):
    return tf.constant(GRID) + tf.constant([1, 2])


# Indexing


def case_slices(tf, tmp):
    cube = tf.constant(CUBE)
    return (
        cube[1],
        cube[-1, 0, -2],
        cube[..., 0],
        cube[:, None, 1, ::-2],
        cube[0, 1:99, 3:1],
        cube[0, tf.newaxis, 2:0:-1, 1],
    )


def case_index_by_tensors_and_masks(tf, tmp):
    grid, one = tf.constant(GRID), tf.constant(1)
    return (
        grid[one],
        grid[:, one : one + 5],
        grid[tf.constant(0, tf.int64)],
        grid[grid > 2],
        grid[tf.constant([False, True])],
    )


def case_index_out_of_range_fails(tf, tmp):
    return tf.constant(GRID)[2]


def case_index_by_a_list_of_rows_fails(tf, tmp):
    return tf.constant(GRID)[np.array([1, 0])]


def case_slice_and_boolean_mask(tf, tmp):
    return [
        tf.slice(CUBE, [1, 0, 2], [1, 2, -1]),
        tf.boolean_mask(GRID, [False, True]),
        tf.boolean_mask(GRID, [True, False, True], axis=1),
        tf.boolean_mask(["a", "b"], [False, False]),
    ]


def case_gather(tf, tmp):
    return [
        tf.gather(GRID, 1),
        tf.gather(GRID, [[2, 0], [1, 1]], axis=-1),
        tf.gather(GRID, [[2], [0]], batch_dims=1),
        tf.gather(["a", "b"], np.int64([1, 1, 0])),
    ]


def case_gather_negative_index_fails(tf, tmp):
    return tf.gather(GRID, [-1])


def case_where(tf, tmp):
    return (
        tf.where(GRID > 2, GRID, -1),
        tf.where([[True], [False]], [0.5, 1.5], 0),
        tf.where(GRID % 2 == 1),
        tf.where(True, "y", "n"),
    )


# Shapes


def case_reshape_shape_size(tf, tmp):
    reshaped = [tf.reshape(GRID, [-1, 2]), tf.reshape([7], []), tf.reshape(tf.zeros([0]), [-1, 3])]
    return reshaped, tf.shape(CUBE), tf.shape("a"), tf.shape(GRID, out_type=tf.int64), tf.size(CUBE)


def case_reshape_wrong_count_fails(tf, tmp):
    return tf.reshape(GRID, [4, -1])


def case_expand_squeeze_transpose(tf, tmp):
    tall = tf.reshape(GRID, [1, 2, 1, 3])
    return (
        tf.expand_dims(GRID, -1),
        tf.squeeze(tall),
        tf.squeeze(tall, [-2]),
        tf.transpose(CUBE),
        tf.transpose(CUBE, [1, 2, 0]),
    )


def case_concat_stack_unstack(tf, tmp):
    return [
        tf.concat([GRID, GRID[:, :1]], -1),
        tf.concat([tf.constant([1], tf.int64), [2, 3]], axis=0),
        tf.stack([GRID, GRID + 10], axis=1),
        tf.stack([tf.constant(0.5), 2]),
        tf.unstack(GRID, axis=1),
    ]


def case_tile_repeat_broadcast(tf, tmp):
    return (
        tf.tile(GRID, [2, 1]),
        tf.repeat(GRID, 2),
        tf.repeat(GRID, [0, 2], axis=0),
        tf.repeat("s", 2),
        tf.broadcast_to([1, 2], [2, 2]),
    )


def case_pad_modes(tf, tmp):
    return [
        tf.pad(GRID, [[1, 0], [0, 2]], constant_values=-1),
        tf.pad(GRID, [[1, 0], [2, 1]], "REFLECT"),
        tf.pad(GRID, [[0, 1], [2, 0]], mode="SYMMETRIC"),
        tf.pad(["a"], [[1, 1]]),
    ]


def case_pad_by_a_negative_amount_fails(tf, tmp):
    return tf.pad([1, 2, 3], [[0, -1]])


def case_ensure_shape_mismatch_fails(tf, tmp):
    return tf.ensure_shape(tf.constant(GRID), [None, 2])


def case_filled_tensors(tf, tmp):
    return [
        tf.zeros([2]),
        tf.zeros([1], tf.string),
        tf.ones((1, 2), tf.bool),
        tf.ones([], tf.int64),
        tf.fill([2], 7),
        tf.fill([1], "s"),
        tf.zeros_like(GRID),
        tf.ones_like(GRID, dtype=tf.float16),
    ]


def case_range(tf, tmp):
    return (
        tf.range(3),
        tf.range(5, 0, -2),
        tf.range(0),
        tf.range(tf.constant(2, tf.int64)),
        tf.range(0, 1, 0.25),
        tf.range(2, dtype=tf.float64),
    )


def case_one_hot(tf, tmp):
    return [
        tf.one_hot([0, 2, -1, 3], 3),
        tf.one_hot(np.uint8([[1, 0]]), 2, dtype=tf.uint8),
        tf.one_hot([0, 1], 3, on_value=5, off_value=-1, axis=0),
    ]


# Math


def case_minimum_maximum_clip_relu(tf, tmp):
    real = tf.constant([-2.5, 0.1, 9.0])
    return (
        tf.minimum(GRID, 2),
        tf.maximum(0, real),
        tf.clip_by_value(real, -1, 1),
        tf.clip_by_value(GRID, [1, 1, 3], 4),
        tf.nn.relu(real),
    )


def case_reductions(tf, tmp):
    return [
        tf.reduce_sum(CUBE, [0, -1]),
        tf.reduce_max(CUBE, 1, keepdims=True),
        tf.reduce_min(GRID),
        tf.reduce_any(GRID > 4, 1),
        tf.reduce_mean([[0.5, 1.0], [2.0, 8.0]], 0),
        tf.math.reduce_sum(GRID, axis=[]),
    ]


def case_reductions_keep_the_dtype(tf, tmp):
    return (
        tf.reduce_sum(np.uint8([200, 100])),
        tf.reduce_mean([1, 2]),
        tf.reduce_mean([-1, -2]),
        tf.reduce_sum(np.int32([2**31 - 1, 1])),
    )


def case_reductions_of_nothing(tf, tmp):
    return [
        op(tf.zeros([0], dtype))
        for op in (tf.reduce_sum, tf.reduce_min, tf.reduce_max)
        for dtype in (tf.int32, tf.float32)
    ]


def case_sine_and_cosine(tf, tmp):
    angles = np.linspace(-7, 7, 29, dtype=np.float32)
    results = [(tf.sin(angles), np.sin(angles)), (tf.cos(angles), np.cos(angles))]
    return [[got.dtype.name, bool(np.allclose(got, wanted, atol=1e-6))] for got, wanted in results]


def case_cond_map_fn_and_nest(tf, tmp):
    return [
        tf.cond(tf.constant(2) > 1, lambda: {"a": tf.constant(1)}, lambda: {"a": tf.constant(0)}),
        tf.map_fn(lambda row: row[::-1] * row[0], tf.constant(GRID)),
        tf.map_fn(tf.strings.length, tf.constant(["ab", ""]), fn_output_signature=tf.int32),
        tf.nest.map_structure(lambda a, b: a + b, {"k": (1, [2])}, {"k": (10, [20])}),
        tf.nest.flatten({"b": 1, "a": (2, {"z": 3, "y": 4})}),
    ]


# Sparse and ragged


def case_sparse_reorder_and_densify(tf, tmp):
    sparse = tf.sparse.reorder(
        tf.SparseTensor([[1, 0], [0, 2], [0, 0]], tf.constant([3, 1, 2], tf.int64), [2, 3])
    )
    words = tf.SparseTensor(indices=[[1]], values=["w"], dense_shape=[3])
    dense = [
        tf.sparse.to_dense(sparse),
        tf.sparse.to_dense(sparse, default_value=-1),
        tf.sparse.to_dense(words),
    ]
    return (
        sparse,
        dense,
        tf.sparse.to_indicator(sparse, 4),
        sparse.shape.as_list(),
        sparse.dtype.name,
    )


def case_sparse_out_of_order_fails(tf, tmp):
    return tf.sparse.to_dense(tf.SparseTensor([[1], [0]], [1, 2], [2]))


def case_ragged_rows(tf, tmp):
    ragged = tf.RaggedTensor.from_row_lengths([1, 2, 3, 4], row_lengths=[1, 0, 3])
    return (
        ragged,
        ragged.to_list(),
        ragged.to_tensor(-1),
        ragged.to_tensor(shape=[3, 2]),
        ragged.row_lengths(),
        ragged[2],
        ragged[1:],
    )


# Strings


def case_strings_length_substr_join(tf, tmp):
    return [
        tf.strings.length(["né", "", "a\0"]),
        tf.strings.length("né", unit="UTF8_CHAR"),
        tf.strings.substr(["abcdef", "xyz"], 1, 3),
        tf.strings.substr("abcdef", -2, 9),
        tf.strings.join([["a", "b"], "z"], separator="/"),
        tf.constant(["a", "b"]) + ".png",
    ]


def case_strings_split(tf, tmp):
    return [
        tf.strings.split(" a \t b\n"),
        tf.strings.split(["a,,b", "", "c"], ","),
        tf.strings.split("a::b::c", sep="::", maxsplit=1),
        tf.strings.bytes_split(["né", ""]),
    ]


def case_strings_and_numbers(tf, tmp):
    return [
        tf.strings.to_number(["0.1", "-2e3", " 7 ", "inf"]),
        tf.strings.to_number(["-12", "007"], tf.int64),
        tf.strings.as_string([1, -20]),
        tf.strings.as_string(7, width=3, fill="0"),
        tf.strings.as_string([0.126, 2.0], precision=2),
    ]


def case_strings_to_number_bad_text_fails(tf, tmp):
    return tf.strings.to_number("1.5", tf.int32)


def case_strings_hash_buckets(tf, tmp):
    return tf.strings.to_hash_bucket_fast(
        [b"x" * size for size in (0, 1, 5, 12, 20, 40, 100)], 2**22 - 1
    )


def case_lookup_table(tf, tmp):
    table = tf.lookup.StaticHashTable(
        tf.lookup.KeyValueTensorInitializer(["cat", "dog"], [4, 9]), default_value=-1
    )
    words = tf.data.Dataset.from_tensor_slices(["dog", "Dog", "cat"])
    return table.lookup(tf.constant([["cat", ""]])), list(words.map(table.lookup).batch(3))


def case_decode_csv(tf, tmp):
    lines = ['1,0.1,"a,""b"""', ",NA,", "-3,2e1,plain"]
    return tf.io.decode_csv(lines, [[9], [0.5], ["none"]], na_value="NA"), tf.io.decode_csv(
        "4;x", [0, ""], field_delim=";"
    )


def case_decode_csv_wrong_field_count_fails(tf, tmp):
    return tf.io.decode_csv(["1,2", "3"], [[0], [0]])


# Images


def case_decode_png_channels(tf, tmp):
    grey, colour, alpha = (png(picture(1, 2, depth)) for depth in (1, 3, 4))
    return [
        tf.io.decode_png(grey),
        tf.io.decode_png(grey, channels=3),
        tf.image.decode_png(alpha),
        tf.io.decode_png(alpha, 3),
        tf.io.decode_image(colour),
        tf.io.decode_jpeg(colour, channels=3),
    ]


def case_decode_image_garbage_fails(tf, tmp):
    return tf.io.decode_image(b"this is no picture")


def case_convert_image_dtype(tf, tmp):
    levels = np.arange(256, dtype=np.uint8)
    return [
        tf.image.convert_image_dtype(levels, tf.float32),
        tf.image.convert_image_dtype(levels[[0, 3, 7, 255]], tf.float32),
        tf.image.convert_image_dtype(np.float32([0, 0.25, 0.5, 0.999, 1]), tf.uint8),
    ]


def case_resize_and_central_crop(tf, tmp):
    image = picture(4, 4, 1)
    return [
        tf.image.resize(image, [2, 2]),
        tf.image.resize(image[:2, :2], (4, 4)),
        tf.image.resize(image, [3, 2], method="nearest"),
        tf.image.central_crop(image, 0.5),
    ]
