"""Python's builtins on tensors, older spellings, and small names around a parser."""

import numpy as np
from conformance import make
from conformance.cases.dataset import described, events


def rows(tf):
    """Vectors of 0 to 4 integers."""
    return tf.data.Dataset.range(5).map(lambda n: tf.range(n) * 7 + 1)


def case_int_and_float_give_32_bit_tensors(tf, tmp):
    def convert(row):
        total = tf.reduce_sum(row)
        return float(total) * 0.1 + 0.7, int(total) / 3, int(tf.as_string(total)), float(total > 8)

    dataset = rows(tf).map(convert)
    return list(map(described, dataset.element_spec)), list(dataset)


def case_len_in_the_methods_of_a_callable_object(tf, tmp):
    class Parser:
        def third(self, row):
            return len(row) / 3

        def __call__(self, row):
            return self.third(row), row[: len(row) // 2]

    dataset = rows(tf).map(Parser())
    return list(map(described, dataset.element_spec)), list(dataset)


def case_tensor_array_filled_by_a_loop_of_no_rounds(tf, tmp):
    def doubled(row):
        items = tf.TensorArray(tf.int64, size=0, dynamic_size=True)
        for at in tf.range(tf.size(row)):
            items = items.write(at, row[at] * 2)
        return items.stack()

    return list(rows(tf).map(doubled))


def case_python_assert_on_a_tensor(tf, tmp):
    def check(row):
        assert tf.size(row) < 3
        return row

    return list(rows(tf).map(check))


def case_autograph_hints(tf, tmp):
    any_length = tf.TensorShape([None])

    def repeated(row):
        row = tf.concat([row, [0]], 0)
        while tf.size(row) < 6:
            tf.autograph.experimental.set_loop_options(shape_invariants=[(row, any_length)])
            row = tf.concat([row, row], 0)
        return row

    tf.autograph.set_verbosity(0)
    return list(rows(tf).map(repeated).map(tf.autograph.experimental.do_not_convert(tf.size)))


def case_flat_map_of_slices_goes_on_after_an_error(tf, tmp):
    def pairs(row):
        return tf.data.Dataset.from_tensor_slices({"all": row, "start": row[:2] + row[-1]})

    dataset = rows(tf).concatenate(rows(tf).take(3)).flat_map(pairs)
    return dataset.cardinality(), events(tf, dataset)


def case_case_and_switch_case(tf, tmp):
    def choose(n):
        first = tf.case([(n < 1, lambda: n - 9), (n < 3, lambda: n * 2)], default=lambda: -n)
        return first, tf.switch_case(tf.cast(n, tf.int32), {1: lambda: "b", 0: lambda: "a"})

    def exclusive(n):
        return tf.case([(n < 2, lambda: n), (n % 2 == 1, lambda: -n)], exclusive=True)

    numbers = tf.data.Dataset.range(4)
    return list(numbers.map(choose)), events(tf, numbers.map(exclusive))


def case_dimensions_have_values(tf, tmp):
    shape = tf.TensorShape([None, 3])
    values = [size.value for size in shape.dims], list(map(tf.compat.dimension_value, shape.dims))
    return values, tf.TensorShape(shape.dims).as_list(), tf.TensorShape(None).dims


def case_output_shapes_for_padding(tf, tmp):
    dataset = tf.compat.v1.data.Dataset.range(4).map(tf.range)
    return dataset.output_types.name, list(dataset.padded_batch(2, dataset.output_shapes))


def case_divide_no_nan_of_integers(tf, tmp):
    pairs = [(np.array([1, 2], dtype), np.array([0, 3], dtype)) for dtype in ("uint8", "int64")]
    return [tf.math.divide_no_nan(x, y) for x, y in pairs]


def case_parse_example_dataset(tf, tmp):
    records = tf.data.Dataset.from_tensor_slices([make.example({"n": [n]}) for n in range(3)])
    parse = tf.data.experimental.parse_example_dataset({"n": tf.io.FixedLenFeature([], tf.int64)})
    return list(records.batch(2).apply(parse))


def case_dtypes_linalg_and_config(tf, tmp):
    tf.config.set_visible_devices([], "GPU")
    matrix = tf.dtypes.cast([[3, 4], [0, 2]], tf.dtypes.float32)
    devices = [device.name for device in tf.config.experimental.list_physical_devices("CPU")]
    return tf.linalg.norm(matrix, axis=1), tf.linalg.matvec(matrix, [1.0, 2.0], True), devices


def case_logging(tf, tmp):
    logging, before = tf.compat.v1.logging, tf.get_logger().level
    logging.set_verbosity(logging.ERROR)
    logging.info("%d files", 2)
    level = tf.get_logger().level
    tf.get_logger().setLevel(before)
    return level


def case_gfile(tf, tmp):
    gfile = tf.io.gfile
    gfile.makedirs(gfile.join("data", "train"))
    with gfile.GFile(gfile.join("data", "labels.txt"), "w") as file:
        file.write("cat\ndog\n")
    with gfile.GFile("data/labels.txt") as text, gfile.GFile("data/labels.txt", "rb") as raw:
        contents = list(text), raw.read(5)
    return contents, sorted(gfile.listdir("data")), gfile.exists("data/train"), gfile.exists("x")


def case_gfile_listdir_of_a_missing_folder(tf, tmp):
    return tf.io.gfile.listdir("missing")


def case_as_dtype(tf, tmp):
    return [tf.as_dtype(given).name for given in ("half", np.uint16, np.dtype("S3"), 9, tf.bool)]


def case_set_seed_repeats_random_flips(tf, tmp):
    def top_pixels():
        tf.random.set_seed(3)
        flipped = tf.image.random_flip_up_down(np.tile([[[1]], [[2]]], (40, 1, 1, 1)))
        return flipped[:, 0, 0, 0].numpy().tolist()

    first, second = top_pixels(), top_pixels()
    tf.random.set_seed(None)
    return first == second, sorted(set(first))


def case_row_splits_of_a_ragged_batch(tf, tmp):
    return [batch.row_splits for batch in rows(tf).ragged_batch(3)]
