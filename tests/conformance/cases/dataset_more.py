"""More of tf.data: generators, folds, ragged and sparse batches, and the TensorFlow 1 forms."""

import numpy as np
from conformance import make
from conformance.cases.dataset import arrays, described, events, ints, lettered, lists


def failing(tf, count, at):
    """The numbers below `count`, with an error in place of one."""
    return tf.data.Dataset.range(count).map(lambda x: x + 0 * (1 // (x - at)))


def raised(function):
    try:
        function()
    except Exception as error:
        return type(error).__name__
    return None


def case_from_tensors(tf, tmp):
    dataset = tf.data.Dataset.from_tensors(({"a": [1, 2]}, "s", np.float64(2)))
    return arrays(dataset.repeat(2)), arrays(dataset.repeat(3).batch(2)), len(dataset)


def case_from_generator_with_a_signature(tf, tmp):
    def rows(count, word):
        for n in range(count):
            yield {"row": list(range(n)), "word": word}, n / 2

    spec = {"row": tf.TensorSpec([None], tf.int16), "word": tf.TensorSpec([], tf.string)}
    signature = spec, tf.TensorSpec([], tf.float64)
    dataset = tf.data.Dataset.from_generator(rows, args=(3, "é"), output_signature=signature)
    return arrays(dataset), arrays(dataset.repeat(2).padded_batch(4)), dataset.cardinality()


def case_from_generator_with_types(tf, tmp):
    dataset = tf.data.Dataset.from_generator(lambda: [(1, [2.5]), (2, [])], (tf.int64, tf.float32))
    shaped = tf.data.Dataset.from_generator(lambda: [[1, 2]], tf.int32, [2])
    return arrays(dataset), described(dataset.element_spec[1]), described(shaped.element_spec)


def case_from_generator_errors(tf, tmp):
    def broken(error):
        yield 1
        raise error

    spec = tf.TensorSpec([], tf.int32)
    sources = [lambda: [1, [2]], lambda: broken(KeyError()), lambda: broken(ValueError())]
    made = [tf.data.Dataset.from_generator(source, output_signature=spec) for source in sources]
    return [events(tf, dataset, most=2) for dataset in made]


def case_reduce(tf, tmp):
    numbers = tf.data.Dataset.range(5)

    def step(state, x):
        return {"sum": state["sum"] + x, "seen": state["seen"] + 1}

    return [
        numbers.reduce(np.int64(0), lambda total, x: total + x),
        numbers.reduce({"sum": np.int64(0), "seen": 0}, step),
        numbers.take(0).reduce(1.5, lambda state, _: state * 2),
        raised(lambda: numbers.reduce(0, lambda state, x: x)),
    ]


def case_reduce_and_single_element_inside_map(tf, tmp):
    def folded(n):
        inner = tf.data.Dataset.range(n + 1)
        total = inner.reduce(np.int64(0), lambda state, x: state + x * n)
        return total, inner.batch(9).get_single_element()

    return arrays(tf.data.Dataset.range(3).map(folded))


def case_get_single_element(tf, tmp):
    numbers = tf.data.Dataset.range(3)
    wrong = [raised(dataset.get_single_element) for dataset in (numbers, numbers.take(0))]
    return numbers.batch(3).get_single_element(), wrong


def case_ragged_batch(tf, tmp):
    rows = lists(tf, tmp, [[1, 2], [], [3]])
    mixed = rows.map(lambda x: {"x": x, "n": tf.size(x), "pairs": tf.stack([x, x], 1)})
    older = rows.apply(tf.data.experimental.dense_to_ragged_batch(2, row_splits_dtype=tf.int32))
    inner = rows.map(lambda x: (tf.stack([x, x]), x[:, None] * x))
    return list(mixed.ragged_batch(2)), list(older), list(inner.ragged_batch(3))


def case_ragged_and_sparse_slices_and_unbatch(tf, tmp):
    ragged = tf.RaggedTensor.from_row_lengths([1, 2, 3], [2, 0, 1])
    sparse = tf.SparseTensor([[0, 1], [2, 0]], [7, 8], [3, 2])
    slices = tf.data.Dataset.from_tensor_slices((ragged, sparse))
    return list(slices), list(slices.batch(2)), list(slices.batch(2).unbatch()), arrays(slices)


def case_sample_from_datasets(tf, tmp):
    low, high = tf.data.Dataset.range(300), tf.data.Dataset.range(1000, 1100)
    mixed = ints(tf.data.Dataset.sample_from_datasets([low, high], [0.9, 0.1], seed=1))
    stopped = ints(tf.data.Dataset.sample_from_datasets([low, high], None, 1, True))
    return {
        "each keeps its order": [n for n in mixed if n < 1000] == list(range(300)),
        "all arrive": len(mixed),
        "weights count": 5 < sum(n >= 1000 for n in mixed[:200]) < 45,
        "stops early": 100 < len(stopped) < 300,
        "weight of 0": ints(tf.data.Dataset.sample_from_datasets([low, high.take(2)], [0.0, 1.0])),
    }


def case_experimental_forms(tf, tmp):
    old, numbers = tf.data.experimental, tf.data.Dataset.range(5)
    files = tf.data.Dataset.from_tensor_slices(lettered(tmp, [3, 1, 2]))
    return [
        arrays(files.apply(old.parallel_interleave(tf.data.TFRecordDataset, 2, 2))),
        ints(numbers.apply(old.map_and_batch(lambda x: -x, 2, drop_remainder=True))),
        ints(failing(tf, 4, 1).apply(old.ignore_errors())),
        sorted(ints(numbers.apply(old.shuffle_and_repeat(3, 2)))),
        [old.cardinality(numbers), old.INFINITE_CARDINALITY, old.UNKNOWN_CARDINALITY],
    ]


def case_options(tf, tmp):
    first, second = tf.data.Options(), tf.data.Options()
    first.experimental_deterministic = False
    first.threading.private_threadpool_size = 3
    first.experimental_optimization.map_parallelization = True
    second.threading.private_threadpool_size = 1
    second.autotune.enabled = False
    second.experimental_distribute.auto_shard_policy = tf.data.experimental.AutoShardPolicy.OFF
    dataset = tf.data.Dataset.range(2).with_options(first).map(abs).with_options(second)
    merged = dataset.options()
    misspelled = raised(lambda: setattr(first, "determinstic", True))
    return merged.deterministic, merged.threading.private_threadpool_size, misspelled, ints(dataset)


def case_errors_through_each_stage(tf, tmp):
    bad, numbers = failing(tf, 7, 3), tf.data.Dataset.range(10, 20)
    stages = {
        "batch": bad.batch(2),
        "padded": bad.padded_batch(4),
        "take": bad.take(4),
        "enumerate": bad.enumerate().map(lambda at, x: at * 10 + x),
        "zip": tf.data.Dataset.zip(bad, numbers).map(lambda a, b: a * 100 + b),
        "repeat": bad.skip(2).take(2).repeat(2),
        "filter": bad.filter(lambda x: x % 2 == 0),
        "outer": bad.flat_map(lambda x: tf.data.Dataset.from_tensors(x)),
        "inner": numbers.take(2).interleave(lambda _: failing(tf, 3, 1), 2),
        "prefetch": bad.prefetch(2),
    }
    return {
        name: [each if isinstance(each, str) else each.numpy().tolist() for each in events(tf, d)]
        for name, d in stages.items()
    }


def case_bad_arguments(tf, tmp):
    numbers = tf.data.Dataset.range(3)
    builds = [
        lambda: numbers.batch(0),
        lambda: numbers.shuffle(0),
        lambda: tf.data.Dataset.range(0, 3, 0),
        lambda: numbers.interleave(tf.data.Dataset.range, 0),
        lambda: numbers.concatenate(numbers.map(lambda x: tf.cast(x, tf.int32))),
        lambda: numbers.unbatch(),
        lambda: numbers.padded_batch(2, [3]),
        lambda: numbers.padded_batch(2, padding_values=1),
        lambda: numbers.filter(lambda x: x),
        lambda: tf.data.Dataset.from_tensor_slices(1),
        lambda: tf.data.Dataset.zip([numbers, numbers]),
        lambda: tf.data.TFRecordDataset([1]),
        lambda: tf.data.TFRecordDataset(numbers),
        lambda: numbers.map(lambda a, b: a),
    ]
    return [raised(lambda build=build: list(build())) for build in builds]


def case_parameters_that_are_tensors_of_an_outer_element(tf, tmp):
    def inner(n):
        return tf.data.Dataset.range(n * 2).skip(n - 1).repeat(n).batch(n).cache().repeat(2)

    paths = [make.tfrecord(tmp / "a", [b"x"], "GZIP"), make.tfrecord(tmp / "b", [b"y"])]
    files = tf.data.Dataset.from_tensor_slices((paths, ["GZIP", ""]))
    patterns = tf.data.Dataset.from_tensor_slices(["b*", "a*"])
    return [
        ints(tf.data.Dataset.range(1, 3).flat_map(inner)),
        arrays(files.flat_map(tf.data.TFRecordDataset)),
        arrays(patterns.flat_map(tf.data.Dataset.list_files)),
    ]


def case_bucket_options(tf, tmp):
    rows = lists(tf, tmp, [[n] * n for n in (1, 4, 2, 3, 1, 2)])

    def bucketed(**options):
        return rows.bucket_by_sequence_length(tf.size, [3, 6], [3, 2, 2], **options)

    return [
        ints(bucketed(pad_to_bucket_boundary=True, padding_values=np.int64(-1))),
        ints(bucketed(drop_remainder=True, padded_shapes=[4])),
        described(bucketed().element_spec),
    ]


def case_padded_batch_of_matrices_and_strings(tf, tmp):
    rows = lists(tf, tmp, [[1], [2, 3], []])
    both = rows.map(lambda x: (x[:, None] * x, tf.strings.as_string(x[None] + x[:, None])))
    return [
        arrays(both.padded_batch(3, padding_values=(np.int64(9), "-"))),
        arrays(rows.padded_batch(2, tf.constant([-1], tf.int64), drop_remainder=True)),
    ]


def case_cardinalities(tf, tmp):
    numbers = tf.data.Dataset.range(6)
    datasets = [
        numbers.batch(2, True).unbatch(),
        numbers.concatenate(numbers).cache().prefetch(1),
        numbers.concatenate(numbers.repeat()),
        tf.data.Dataset.zip(numbers.repeat(), numbers).enumerate(),
        numbers.repeat().skip(2),
        numbers.skip(9).repeat(),
        numbers.interleave(tf.data.Dataset.range),
        numbers.shuffle(2).padded_batch(4),
        tf.data.Dataset.range(9, 0, -4, output_type=tf.float32),
    ]
    return [int(dataset.cardinality()) for dataset in datasets], arrays(datasets[-1])


def case_iterator_methods(tf, tmp):
    iterator = iter(tf.data.Dataset.range(2))
    seen = [iterator.get_next(), next(iterator), described(iterator.element_spec)]
    return seen, raised(iterator.get_next), raised(lambda: next(iterator))


def case_one_shot_iterator(tf, tmp):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        records = v1.data.TFRecordDataset(lettered(tmp, [3]))
        dataset = records.map(lambda r: {"raw": tf.io.decode_raw(r, tf.uint8), "r": r}).batch(2)
        batch = v1.data.make_one_shot_iterator(dataset).get_next()
        seen = [session.run(batch), session.run(batch), described(batch["raw"])]
        return seen, raised(lambda: session.run(batch))


def case_initializable_iterator_with_feeds(tf, tmp):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        data, scale = v1.placeholder(tf.int32, [None]), v1.placeholder(tf.int32, [])
        dataset = v1.data.Dataset.from_tensor_slices(data).map(lambda x: x * scale)
        iterator = dataset.make_initializable_iterator()
        item = iterator.get_next()
        seen = [raised(lambda: session.run(item))]
        for factor in (2, 3):
            session.run(iterator.initializer, {data: [5, 6], scale: factor})
            seen += [session.run(item), session.run(item)]
        return seen


def case_callback_errors_and_forms(tf, tmp):
    def raising(error):
        def callback(x):
            raise error

        return lambda x: tf.numpy_function(callback, [x], tf.int64)

    @tf.py_function(Tout=[tf.float32, tf.string])
    def described_number(x):
        return float(x) / 2, f"n{int(x)}"

    one = tf.data.Dataset.range(1)
    wrong_dtype = one.map(lambda x: tf.numpy_function(np.float64, [x], tf.float32))
    failures = [events(tf, one.map(raising(error)), 1) for error in (ValueError(), KeyError())]
    return failures, events(tf, wrong_dtype, 1), arrays(one.map(described_number))


def case_function_with_a_signature(tf, tmp):
    @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
    def halved(x):
        return x / 2 if tf.reduce_sum(x) > 2 else x, 1

    rows = tf.data.Dataset.from_tensor_slices([[1.0, 0.0], [4.0, 2.0]])
    return halved([1, 3]), arrays(rows.map(halved)), raised(lambda: halved(tf.constant([1])))
