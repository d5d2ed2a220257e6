"""Datasets as elements: windows, groups, the steps of episodes, and ops on them inside `map`."""

import numpy as np
from conformance.answers import error_names
from conformance.cases.dataset import arrays, described, events, ints
from conformance.cases.dataset_more import failing


def episodes(tf, lengths=(3, 1, 0, 4, 2)):
    """As in RLDS: a number, and a dataset of steps that is decoded as it is read."""

    def episode(number, length):
        stored = {"at": tf.range(length), "text": tf.strings.as_string(tf.range(length) + 10)}
        steps = tf.data.Dataset.from_tensor_slices(stored).map(
            lambda step: {"at": step["at"], "value": tf.strings.to_number(step["text"]) * 0.5}
        )
        return {"number": number, "steps": steps}

    return tf.data.Dataset.from_tensor_slices(list(lengths)).enumerate().map(episode)


def case_window_arguments(tf, tmp):
    found = []
    for count in (0, 2, 7, 8):
        for arguments in [(3,), (3, 1), (2, 5), (3, 2, 2), (1, 1, 4), (2, 1, 3)]:
            for drop in (False, True):
                windows = tf.data.Dataset.range(count).window(*arguments, drop_remainder=drop)
                found.append(str([len(windows), [ints(window) for window in windows]]))
    return [found[at : at + 12] for at in range(0, len(found), 12)]


def case_window_mistakes(tf, tmp):
    numbers = tf.data.Dataset.range(3)
    return error_names(
        lambda: list(numbers.window(0)),
        lambda: list(numbers.window(2, 0)),
        lambda: list(numbers.window(2, 1, 0)),
        lambda: list(numbers.window(2).as_numpy_iterator()),
        lambda: numbers.window(2).padded_batch(2),
        lambda: numbers.window(2).map(lambda window: window + 1),
    )


def case_window_has_a_dataset_for_each_leaf(tf, tmp):
    rows = tf.data.Dataset.from_tensor_slices(({"a": np.eye(5), "b": list("vwxyz")}, np.arange(5)))
    windows = rows.window(2, 1, drop_remainder=True)
    spec = windows.element_spec[0]["a"]
    pairs = windows.flat_map(lambda named, n: tf.data.Dataset.zip((named, n)).batch(2))
    first = next(iter(windows))
    return (
        [type(spec).__name__, described(spec.element_spec), len(first[1])],
        spec == tf.data.DatasetSpec(tf.TensorSpec([5], tf.float64)),
        spec.value_type is tf.data.Dataset and isinstance(first[1], tf.data.Dataset),
        [arrays(first[0]["b"]), arrays(pairs), pairs.cardinality()],
    )


def case_windows_of_uneven_and_sparse_elements(tf, tmp):
    uneven = tf.data.Dataset.range(5).map(tf.range).window(3, 2)
    sparse = tf.data.Dataset.range(1, 5).map(lambda n: tf.SparseTensor([[n - 1]], [n], [4]))
    return (
        arrays(uneven.flat_map(lambda window: window.padded_batch(3))),
        events(tf, uneven.flat_map(lambda window: window.batch(3))),
        list(sparse.window(2, 1).flat_map(lambda window: window.batch(2))),
    )


def case_an_error_takes_the_place_of_its_windows(tf, tmp):
    return [
        events(tf, failing(tf, 9, 4).window(*arguments).flat_map(lambda window: window.batch(9)))
        for arguments in [(3,), (3, 1), (2, 1, 2)]
    ]


def case_windows_pass_through_other_stages(tf, tmp):
    windows = tf.data.Dataset.range(7).window(2)
    later = windows.skip(1).cache().repeat(2).prefetch(1).concatenate(windows.take(1))
    return (
        ints(later.flat_map(lambda window: window.batch(2))),
        ints(windows.interleave(lambda window: window, 3)),
        sorted(ints(windows.shuffle(9).flat_map(lambda window: window.batch(2)))),
        ints(windows.batch(3).unbatch().flat_map(lambda window: window)),
        ints(windows.window(2).flat_map(lambda w: w.flat_map(lambda each: each).batch(9))),
        ints(windows.filter(lambda window: window.cardinality() == 1).flat_map(lambda w: w)),
    )


def case_steps_of_episodes(tf, tmp):
    dataset = episodes(tf)
    spec = dataset.element_spec["steps"].element_spec
    return (
        [described(spec["at"]), described(spec["value"])],
        [(episode["number"], len(episode["steps"])) for episode in dataset],
        [arrays(episode["steps"].batch(9)) for episode in dataset],
        arrays(dataset.flat_map(lambda episode: episode["steps"]).batch(99)),
        ints(dataset.map(lambda episode: episode["steps"].cardinality())),
        ints(dataset.map(lambda episode: episode["steps"].skip(1).batch(2).cardinality())),
        ints(dataset.map(lambda episode: episode["steps"].filter(lambda _: True).cardinality())),
    )


def case_transformations_of_steps(tf, tmp):
    Dataset = tf.data.Dataset

    def flattened(change):
        def inner(episode):
            return change(episode["steps"].map(lambda step: step["at"]), episode["number"])

        return str([np.asarray(each).tolist() for each in arrays(episodes(tf).flat_map(inner))])

    def sliding(steps, _):
        return steps.window(2, 1, drop_remainder=True).flat_map(lambda window: window.batch(2))

    return [
        flattened(change)
        for change in [
            lambda steps, number: steps.batch(2),
            lambda steps, number: steps.batch(number + 1, drop_remainder=True),
            lambda steps, number: steps.map(lambda at: at + tf.cast(number, tf.int32) * 10),
            lambda steps, number: steps.filter(lambda at: at % 2 == 0),
            lambda steps, number: steps.skip(1).take(number),
            lambda steps, number: Dataset.zip(steps, steps.skip(1)),
            lambda steps, number: steps.enumerate(number),
            lambda steps, number: steps.concatenate(Dataset.from_tensors(-1).repeat(2)),
            lambda steps, number: steps.batch(3).unbatch().repeat(2).prefetch(1),
            lambda steps, number: steps.scan(0, lambda total, at: (total + at, total)),
            lambda steps, number: steps.take_while(lambda at: at < 2),
            sliding,
        ]
    ]


def case_reduce_and_batch_inside_map(tf, tmp):
    def summary(episode):
        steps = episode["steps"]
        total = steps.reduce(0.0, lambda total, step: total * 0.5 + step["value"])
        seen = steps.reduce(tf.zeros([0], tf.int32), lambda ats, s: tf.concat([ats, [s["at"]]], 0))
        return total, seen, steps.reduce(episode["number"], lambda count, _: count + 1)

    whole = episodes(tf).map(lambda episode: episode["steps"].batch(9).get_single_element())
    return arrays(episodes(tf).map(summary)), events(tf, whole)


def case_an_error_in_a_step_comes_in_its_place(tf, tmp):
    def episode(n):
        return tf.data.Dataset.range(n).map(lambda x: 6 // (x - 1))

    nested = tf.data.Dataset.range(5).map(episode)
    return (
        events(tf, nested.flat_map(lambda steps: steps)),
        events(tf, nested.flat_map(lambda steps: steps.take(1))),
        [len(steps) for steps in nested],
    )


def case_different_datasets_in_one_place(tf, tmp):
    Dataset = tf.data.Dataset
    low, high = Dataset.range(3), Dataset.range(10, 14).map(lambda x: x * 2)
    listed = Dataset.from_tensor_slices([low, high, low.take(1)])
    chosen = Dataset.range(3).map(lambda n: tf.cond(n == 1, lambda: high, lambda: low.skip(n)))
    spec = tf.data.DatasetSpec(tf.TensorSpec([], tf.int64))
    generated = Dataset.from_generator(lambda: [high, low], output_signature=spec)
    return (
        [len(listed), ints(listed.interleave(lambda each: each, 2))],
        [ints(each.flat_map(lambda inner: inner)) for each in (chosen, generated)],
        ints(Dataset.from_tensors({"inner": high}).flat_map(lambda each: each["inner"])),
    )


def case_endless_inner_datasets(tf, tmp):
    nested = tf.data.Dataset.range(1, 4).map(lambda n: tf.data.Dataset.range(n).repeat())
    huge = tf.data.Dataset.range(3).map(lambda n: tf.data.Dataset.range(n, 10**15))
    return (
        ints(nested.flat_map(lambda each: each.take(4))),
        ints(nested.skip(1).flat_map(lambda each: each).take(5)),
        ints(huge.flat_map(lambda each: each).take(3)),
        ints(nested.map(lambda each: each.cardinality())),
    )


def case_group_by_window(tf, tmp):
    numbers = tf.data.Dataset.from_tensor_slices(np.int64([5, -2, 3, 8, 0, 7, 7, -4, 1, 2, 9, 6]))

    def keyed(key, window):
        return window.batch(9).map(lambda batch: tf.concat([[key], batch], 0))

    old = tf.data.experimental.group_by_window(lambda n: -(n % 3), keyed, window_size=3)
    sized = numbers.group_by_window(lambda n: n % 3, keyed, window_size_func=lambda key: key + 1)
    pairs = numbers.enumerate().group_by_window(lambda at, n: n % 2, lambda _, w: w.batch(4), 4)
    return ints(numbers.apply(old)), ints(sized), arrays(pairs), sized.cardinality()


def case_group_by_window_mistakes(tf, tmp):
    def batch(_, window):
        return window.batch(9)

    numbers = tf.data.Dataset.range(4)
    return (
        error_names(
            lambda: numbers.group_by_window(lambda n: n, batch),
            lambda: numbers.group_by_window(lambda n: n, batch, 2, lambda key: 2),
            lambda: numbers.group_by_window(lambda n: tf.cast(n, tf.int32), batch, 2),
            lambda: numbers.group_by_window(lambda n: [n, n], batch, 2),
            lambda: numbers.group_by_window(lambda n: n, lambda key, window: key, 2),
        ),
        events(tf, numbers.group_by_window(lambda n: n % 2, batch, None, lambda key: key * 2)),
        events(tf, failing(tf, 8, 3).group_by_window(lambda n: n % 2, batch, 2)),
        ints(numbers.group_by_window(lambda n: 0, batch, 3)),
    )


def case_windows_in_a_session(tf, tmp):
    v1 = tf.compat.v1
    with tf.Graph().as_default():
        size = v1.placeholder(tf.int64, [])
        windows = tf.data.Dataset.range(5).window(size, 2).flat_map(lambda w: w.batch(size))
        iterator = v1.data.make_initializable_iterator(windows)
        batch = iterator.get_next()
        with v1.Session() as session:
            session.run(iterator.initializer, {size: 3})
            return [session.run(batch) for _ in range(3)]
