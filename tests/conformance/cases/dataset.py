"""tf.data sources and transformations: contents, order, shapes and where errors surface.

A case whose name ends in `_fails` is meant to raise. The `per_record` cases hold for a map
function that sees one record at a time, and break if it is quietly handed a whole batch.
"""

import collections
import itertools

import numpy as np
from conformance import make


def arrays(dataset):
    return list(dataset.as_numpy_iterator())


def ints(dataset):
    return [element.tolist() for element in dataset.as_numpy_iterator()]


def events(tf, dataset, most=30):
    """Each element in turn, with the class name in place of an error, reading on after it."""
    seen, iterator = [], iter(dataset)
    for _ in range(most):
        try:
            seen.append(next(iterator))
        except StopIteration:
            break
        except tf.errors.OpError as error:
            seen.append(type(error).__name__)
    return seen


def lettered(tmp, sizes, compression=""):
    """Files a, b, c, ... holding the records a0, a1, ..., b0, ..."""
    return [
        make.tfrecord(tmp / name, [f"{name}{n}".encode() for n in range(size)], compression)
        for name, size in zip("abcdefgh", sizes, strict=False)
    ]


def lists(tf, tmp, rows):
    """A dataset of int64 vectors of any lengths, parsed from a file."""
    path = make.tfrecord(tmp / "lists", [make.example({"x": np.int64(row)}) for row in rows])
    spec = {"x": tf.io.FixedLenSequenceFeature([], tf.int64, allow_missing=True)}
    return tf.data.TFRecordDataset(path).map(
        lambda record: tf.io.parse_single_example(record, spec)["x"]
    )


def squares(tf, tmp, count=3):
    """Matrices of 3 by 3, so that a batch of three has the same size along every axis."""
    rows = make.noise(1, count * 9, 20).reshape(count, 9)
    path = make.tfrecord(tmp / "squares", [make.example({"x": row}) for row in rows])
    spec = {"x": tf.io.FixedLenFeature([3, 3], tf.int64)}
    return tf.data.TFRecordDataset(path).map(
        lambda record: tf.io.parse_single_example(record, spec)["x"]
    )


def one_bad_record(tf, tmp, **options):
    """The numbers 0 to 6, where record 3 lacks its feature."""
    path = make.tfrecord(
        tmp / "mixed", [make.example({"y" if n == 3 else "x": [n]}) for n in range(7)]
    )
    spec = {"x": tf.io.FixedLenFeature([], tf.int64)}
    return tf.data.TFRecordDataset(path).map(
        lambda record: tf.io.parse_single_example(record, spec)["x"], **options
    )


def described(spec):
    return [spec.dtype.name, None if spec.shape.rank is None else spec.shape.as_list()]


# Sources


def case_tfrecord_every_way_to_name_files(tf, tmp):
    paths = lettered(tmp, [2, 0, 1])
    forms = [
        paths[0],
        tmp / "c",
        paths,
        tf.constant(paths),
        np.array(paths),
        tf.data.Dataset.from_tensor_slices(paths),
    ]
    return [arrays(tf.data.TFRecordDataset(form)) for form in forms]


def case_tfrecord_compressions(tf, tmp):
    return [
        arrays(tf.data.TFRecordDataset(lettered(tmp, [2, 1], kind), kind))
        for kind in ("", "GZIP", "ZLIB")
    ]


def case_tfrecord_parallel_reads_order(tf, tmp):
    paths = lettered(tmp, [3, 1, 0, 2, 2])
    return [
        arrays(tf.data.TFRecordDataset(paths, num_parallel_reads=count)) for count in (1, 2, 3, 8)
    ]


def case_tfrecord_missing_file_is_met_while_reading(tf, tmp):
    first, last = lettered(tmp, [2, 1])
    return events(tf, tf.data.TFRecordDataset([first, str(tmp / "absent"), last]), most=3)


def case_tfrecord_damaged_record_after_good_ones(tf, tmp):
    data = make.framed([b"one", b"two", b"three"]).replace(b"three", b"thrEe")
    return events(tf, tf.data.TFRecordDataset(make.file(tmp / "a", data)), most=3)


def case_text_lines(tf, tmp):
    plain = make.file(tmp / "a.txt", b"one\r\n\n two \nno newline")
    packed = make.file(tmp / "b.gz", "é\nlast\n".encode(), "GZIP")
    return arrays(tf.data.TextLineDataset([plain, plain]).skip(1)), arrays(
        tf.data.TextLineDataset(packed, "GZIP")
    )


def case_fixed_length_header_and_footer(tf, tmp):
    paths = [
        make.file(tmp / "a", b"HHab\0cd\0F"),
        make.file(tmp / "b", b"HHF"),
        make.file(tmp / "c", b"HH\0\0\0F"),
    ]
    return arrays(tf.data.FixedLengthRecordDataset(paths, 3, header_bytes=2, footer_bytes=1))


def case_fixed_length_leftover_bytes_fails(tf, tmp):
    return arrays(
        tf.data.FixedLengthRecordDataset(make.file(tmp / "a", b"1234567"), record_bytes=3)
    )


def case_list_files_sorted_or_shuffled(tf, tmp):
    for name in ["p-10.rec", "p-2.rec", "P-3.rec", "p-1.txt", "q-1.rec"]:
        make.file(tmp / name, b"")

    def names(pattern, **options):
        return [
            path.rpartition(b"/")[2]
            for path in arrays(tf.data.Dataset.list_files(pattern, **options))
        ]

    return (
        names("*.rec", shuffle=False),
        names(["q*", "p-?.*"], shuffle=False),
        sorted(names("[pq]-1*")),
    )


def case_list_files_no_match_fails(tf, tmp):
    return arrays(tf.data.Dataset.list_files("nothing-*"))


def case_slices_of_nested_structures(tf, tmp):
    data = ({"n": [1, 2], "s": ["a", "b"]}, np.float64([[1, 2], [3, 4]]), [0.1, 2])
    return arrays(tf.data.Dataset.from_tensor_slices(data))


def case_slices_of_unequal_lengths_fails(tf, tmp):
    return arrays(tf.data.Dataset.from_tensor_slices(([1, 2], [1, 2, 3])))


def case_range_forms(tf, tmp):
    return [arrays(tf.data.Dataset.range(*args)) for args in ([2], [3, 5], [5, 0, -2], [4, 1])]


# map and filter


def case_map_unpacks_tuples_and_converts_results(tf, tmp):
    Pair = collections.namedtuple("Pair", "left right")
    pairs = tf.data.Dataset.from_tensor_slices(([1, 2], [10, 20]))
    named = pairs.map(lambda a, b: Pair(b, a)).map(lambda pair: pair.left - pair.right)
    mixed = pairs.map(lambda a, b: [a + b, 1.5, "k", np.uint8([1, 2]), None])
    return arrays(named), arrays(mixed), type(next(iter(mixed))).__name__


def case_map_binds_python_values_when_it_is_called(tf, tmp):
    dataset, scale = tf.data.Dataset.range(3), {"by": 2}
    for offset in (10, 100):
        dataset = dataset.map(lambda x: x * scale["by"] + offset)  # noqa: B023
    scale["by"] = 1000
    return ints(dataset)


def case_map_in_parallel_keeps_order(tf, tmp):
    dataset = tf.data.Dataset.range(3000).map(lambda x: x * 3, num_parallel_calls=tf.data.AUTOTUNE)
    return ints(dataset.prefetch(2)) == list(range(0, 9000, 3))


def case_map_python_if_on_a_tensor(tf, tmp):
    def step(x):
        if x % 2 == 0 and x > 0:
            y = x // 2
        elif x == 0:
            y = x - 1
        else:
            y = 3 * x + 1
        return y

    return ints(tf.data.Dataset.range(6).map(step).batch(4))


def case_map_python_loop_and_len_on_a_tensor(tf, tmp):
    def checksum(row):
        total = tf.constant(0, tf.int64)
        for value in row:
            total = total * 10 + value
        return total, len(row)

    return arrays(lists(tf, tmp, [[1, 2, 3], [], [4]]).map(checksum).batch(3))


def case_filter_then_batch(tf, tmp):
    dataset = tf.data.Dataset.from_tensor_slices({"n": range(7), "s": list("abacada")})
    return arrays(dataset.filter(lambda row: (row["s"] == "a") & (row["n"] != 2)).batch(2))


def case_filter_with_a_vector_fails(tf, tmp):
    return arrays(tf.data.Dataset.from_tensor_slices([[1, 2]]).filter(lambda x: x > 0))


def case_numpy_function_runs_once_per_record(tf, tmp):
    counter = itertools.count()

    def measure(record):
        return (
            np.int32(next(counter)),
            type(record).__name__,
            np.frombuffer(record, np.uint8)[::-1].copy(),
        )

    records = tf.data.TFRecordDataset(lettered(tmp, [3]))
    dataset = records.map(
        lambda record: tuple(tf.numpy_function(measure, [record], [tf.int32, tf.string, tf.uint8]))
    )
    return arrays(dataset.batch(2)), described(dataset.element_spec[0])


def case_py_function_receives_tensors(tf, tmp):
    def double(row):
        return row.numpy().tolist() * 2

    return arrays(
        lists(tf, tmp, [[1], [2, 3]]).map(lambda row: tf.py_function(double, [row], tf.int64))
    )


# Batching


def case_batch_remainders_and_nesting(tf, tmp):
    numbers = tf.data.Dataset.range(5)
    return [
        ints(d)
        for d in (
            numbers.batch(2),
            numbers.batch(2, True),
            numbers.batch(9, True),
            numbers.batch(2, True).batch(2),
        )
    ]


def case_batch_of_unequal_shapes_fails(tf, tmp):
    return arrays(lists(tf, tmp, [[1, 2, 3], [4]]).batch(2))


def case_batch_of_sparse_rows(tf, tmp):
    path = make.tfrecord(
        tmp / "a", [make.example({"x": np.int64(row)}) for row in ([1], [], [2, 3], [4])]
    )
    spec = {"x": tf.io.VarLenFeature(tf.int64)}
    return list(
        tf.data.TFRecordDataset(path)
        .map(lambda record: tf.io.parse_single_example(record, spec))
        .batch(3)
    )


def case_padded_batch_to_the_longest(tf, tmp):
    rows = lists(tf, tmp, [[1], [2, 3, 4], [], [5, 6], []])
    return arrays(
        rows.map(lambda x: {"x": x, "s": tf.strings.as_string(x), "n": tf.size(x)}).padded_batch(2)
    )


def case_padded_batch_with_shapes_and_values(tf, tmp):
    rows = lists(tf, tmp, [[1], [2, 3], [4]]).map(
        lambda x: (tf.cast(x, tf.int32), tf.cast(x[:, None] * x, tf.float32))
    )
    return arrays(rows.padded_batch(2, padded_shapes=([3], [None, 2]), padding_values=(-1, 0.5)))


def case_padded_batch_row_too_long_fails(tf, tmp):
    return arrays(lists(tf, tmp, [[1], [2, 3, 4]]).padded_batch(2, [2]))


def case_bucket_by_sequence_length(tf, tmp):
    rows = lists(tf, tmp, [[n] * n for n in (1, 4, 2, 5, 3, 1, 2)])
    return ints(rows.bucket_by_sequence_length(lambda x: tf.shape(x)[0], [2, 4], [3, 2, 2]))


def case_unbatch_uneven_rows(tf, tmp):
    return arrays(
        lists(tf, tmp, [[1, 2], [], [3, 4, 5]])
        .map(lambda x: (x, {"twice": x * 2}))
        .unbatch()
        .batch(4)
    )


# Order


def case_interleave_cycles_and_blocks(tf, tmp):
    files = tf.data.Dataset.from_tensor_slices(lettered(tmp, [4, 1, 0, 3, 2]))
    settings = [(1, 2), (2, 1), (2, 2), (3, 1), (3, 3)]
    return [
        b" ".join(arrays(files.interleave(tf.data.TFRecordDataset, *setting)))
        for setting in settings
    ]


def case_interleave_in_parallel_keeps_order(tf, tmp):
    def run(n):
        return tf.data.Dataset.range(10 * n, 10 * n + n % 4)

    return ints(
        tf.data.Dataset.range(1, 8).interleave(
            run, cycle_length=3, block_length=2, num_parallel_calls=2
        )
    )


def case_flat_map_with_captured_tensors(tf, tmp):
    def scaled(row):
        return tf.data.Dataset.from_tensor_slices(row).map(lambda x: x * row[0]).take(2)

    return ints(lists(tf, tmp, [[2, 3, 4], [5]]).flat_map(scaled))


def case_shard_take_skip(tf, tmp):
    numbers = tf.data.Dataset.range(7)
    variants = [
        numbers.shard(3, 1),
        numbers.skip(2).shard(2, 0).take(2),
        numbers.take(-1),
        numbers.skip(-1),
        numbers.take(0),
    ]
    return [ints(dataset) for dataset in variants]


def case_shard_index_out_of_range_fails(tf, tmp):
    return ints(tf.data.Dataset.range(4).shard(2, 2))


def case_repeat_around_batch(tf, tmp):
    numbers = tf.data.Dataset.range(3)
    variants = [
        numbers.repeat(2).batch(2),
        numbers.batch(2).repeat(2),
        numbers.repeat().take(5),
        numbers.repeat(0),
    ]
    return [ints(dataset) for dataset in [*variants, numbers.take(0).repeat()]]


def case_zip_enumerate_concatenate(tf, tmp):
    numbers, records = tf.data.Dataset.range(5), tf.data.TFRecordDataset(lettered(tmp, [2]))
    return [
        arrays(tf.data.Dataset.zip(numbers, records)),
        arrays(tf.data.Dataset.zip({"n": numbers, "pair": (records, numbers.skip(3))})),
        arrays(records.concatenate(records.take(1)).enumerate(start=5).batch(2)),
    ]


def case_shuffle_properties(tf, tmp):
    numbers = tf.data.Dataset.range(200)
    fresh, frozen = (
        numbers.shuffle(200, seed=1),
        numbers.shuffle(200, seed=1, reshuffle_each_iteration=False),
    )
    epochs, near = ints(numbers.shuffle(50).repeat(2)), ints(numbers.shuffle(10))
    return {
        "each epoch is whole": sorted(epochs[:200]) == sorted(epochs[200:]) == list(range(200)),
        "epochs differ": ints(fresh) != ints(fresh),
        "frozen epochs agree": ints(frozen) == ints(frozen),
        "a seed repeats": ints(numbers.shuffle(50, seed=3)) == ints(numbers.shuffle(50, seed=3)),
        "stays within the buffer": all(value < at + 10 for at, value in enumerate(near)),
        "a buffer of one keeps order": ints(numbers.shuffle(1)) == list(range(200)),
    }


def case_cache_outlives_the_file(tf, tmp):
    dataset = tf.data.TFRecordDataset(lettered(tmp, [3])).cache()
    first = arrays(dataset)
    (tmp / "a").unlink()
    return first, arrays(dataset.batch(2))


def case_iterators_are_independent_and_batches_stay_valid(tf, tmp):
    dataset = squares(tf, tmp, 6).map(lambda x: x[0]).batch(2).prefetch(1)
    first, second = iter(dataset), dataset.as_numpy_iterator()
    kept = [next(first), next(second), next(first), next(first), next(second)]
    return kept, next(first, "done")


def case_options_and_apply(tf, tmp):
    options = tf.data.Options()
    options.deterministic = False
    dataset = tf.data.Dataset.range(6).with_options(options).map(lambda x: -x, num_parallel_calls=3)
    return sorted(ints(dataset.apply(lambda inner: inner.batch(4).unbatch()))), tf.data.AUTOTUNE


# What a dataset knows before it runs


def case_element_spec_through_a_pipeline(tf, tmp):
    records = tf.data.TFRecordDataset(lettered(tmp, [1]))
    raw = records.map(lambda record: tf.io.decode_raw(record, tf.uint8))
    pairs = raw.map(lambda x: tf.reshape(x, [-1, 2]))
    stages = [
        records,
        raw,
        pairs,
        pairs.batch(4),
        squares(tf, tmp).batch(2, True),
        raw.padded_batch(2, [5]),
        pairs.unbatch(),
    ]
    return [described(stage.element_spec) for stage in stages], raw.element_spec == tf.TensorSpec(
        [None], tf.uint8
    )


def case_cardinality_and_len(tf, tmp):
    numbers = tf.data.Dataset.range(7)
    known = [
        numbers.batch(2),
        numbers.batch(2, True),
        numbers.shard(3, 0),
        numbers.repeat(2).skip(3),
        numbers.repeat().take(4),
    ]
    other = [
        numbers.repeat(),
        numbers.filter(lambda x: x > 0),
        tf.data.TFRecordDataset(lettered(tmp, [1])).take(1),
    ]
    return [len(dataset) for dataset in known], [dataset.cardinality() for dataset in other]


def case_len_of_a_file_dataset_fails(tf, tmp):
    return len(tf.data.TFRecordDataset(lettered(tmp, [2])))


def case_numpy_iterator_types(tf, tmp):
    dataset = tf.data.Dataset.from_tensor_slices((["a"], [1], [[1.0]]))
    return [
        [type(part).__name__ for part in next(d.as_numpy_iterator())]
        for d in (dataset, dataset.batch(1))
    ]


# One record at a time


def case_per_record_reshape_with_minus_one(tf, tmp):
    def views(x):
        return tf.reshape(x, [-1]), tf.reshape(x, [-1, 1])[-1], tf.reshape(x[0], [1, -1])

    return arrays(squares(tf, tmp).map(views).batch(3))


def case_per_record_shape_and_size(tf, tmp):
    def measure(x):
        return tf.shape(x), tf.shape(x[1:])[0], tf.size(x), len(x.shape), x.shape[0]

    return arrays(squares(tf, tmp, 5).map(measure).batch(4))


def case_per_record_axes(tf, tmp):
    def moves(x):
        return (
            tf.transpose(x),
            tf.concat([x[:1], x[2:]], 0),
            tf.stack([x[0], x[1]], -1),
            tf.expand_dims(x[:, 0], -2),
            x[::-1, -1],
        )

    return arrays(squares(tf, tmp).map(moves).batch(3))


def case_per_record_broadcasting(tf, tmp):
    def mix(x):
        return x + x[0], x * x[0, 0], x[0] - np.int64([[1], [2]]), tf.where(x[0, 0] > 4, x[1], x[2])

    return arrays(squares(tf, tmp).map(mix).batch(3))


def case_per_record_reductions(tf, tmp):
    def totals(x):
        return (
            tf.reduce_sum(x),
            tf.reduce_max(x, 0),
            x - tf.reduce_min(x, -1, keepdims=True),
            tf.reduce_any(x > 16),
        )

    return arrays(squares(tf, tmp).map(totals).batch(3))


def case_per_record_indices_from_the_data(tf, tmp):
    def pick(x):
        at = x[0] % 3
        return (
            x[at[0]],
            tf.gather(x[1], at),
            tf.gather([10, 20, 30], at[1]),
            tf.one_hot(at, 3, axis=0),
            x[2, at[2] :][0],
        )

    return arrays(squares(tf, tmp).map(pick).batch(3))


def case_per_record_squeeze_in_a_batch_of_one(tf, tmp):
    return arrays(squares(tf, tmp).map(lambda x: tf.squeeze(x[:1, :2, None])).batch(2))


def case_per_record_shapes_differ_until_the_end(tf, tmp):
    def summary(x):
        return (
            tf.pad(x, [[0, 4 - tf.shape(x)[0]]]),
            x[-1],
            tf.reduce_sum(tf.boolean_mask(x, x % 2 == 1)),
            tf.reduce_min(x),
        )

    return arrays(lists(tf, tmp, [[1, 2, 3], [4], [5, 6, 7, 8], [9, 10]]).map(summary).batch(3))


def case_per_record_raw_bytes_of_different_lengths(tf, tmp):
    path = make.tfrecord(tmp / "a", [bytes(range(1, size + 1)) for size in (2, 6, 4)])

    def columns(record):
        return tf.reduce_sum(tf.reshape(tf.io.decode_raw(record, tf.uint8), [-1, 2]), axis=0)

    return arrays(tf.data.TFRecordDataset(path).map(columns).batch(3))


def case_per_record_cond_skips_the_other_branch(tf, tmp):
    def first(x):
        return tf.cond(tf.size(x) > 0, lambda: 100 // x[0], lambda: tf.constant(-1, tf.int64))

    return ints(lists(tf, tmp, [[5], [], [7, 0]]).map(first).batch(3))


def case_per_record_reshape_that_fits_only_the_batch_fails(tf, tmp):
    return arrays(
        lists(tf, tmp, [[1, 2, 3], [4, 5, 6]]).map(lambda x: tf.reshape(x, [-1, 2])).batch(2)
    )


def case_per_record_error_in_mid_stream(tf, tmp):
    return [
        events(tf, one_bad_record(tf, tmp, **options))
        for options in ({}, {"num_parallel_calls": 4})
    ]


def case_per_record_error_after_whole_batches(tf, tmp):
    return events(tf, one_bad_record(tf, tmp).batch(2).prefetch(4), most=2)


def case_per_record_bad_record_that_is_never_reached(tf, tmp):
    return ints(one_bad_record(tf, tmp).take(3).batch(8))


def case_per_record_bad_record_filtered_out_first(tf, tmp):
    rows = lists(tf, tmp, [[1, 2], [3], [4, 5]]).filter(lambda x: tf.size(x) == 2)
    return ints(rows.map(lambda x: tf.reshape(x, [2, 1])[1]).batch(4))


def case_per_record_ignore_errors_drops_one_record(tf, tmp):
    return ints(one_bad_record(tf, tmp).ignore_errors().batch(4))


def case_ignore_errors_moves_on_from_a_cut_file(tf, tmp):
    cut = make.file(tmp / "cut", make.framed([b"x0", b"x1", b"x2"])[:-3])
    return arrays(tf.data.TFRecordDataset([cut, *lettered(tmp, [2])]).ignore_errors())
