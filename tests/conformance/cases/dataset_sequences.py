"""Stages that follow the order of their input, endless sources, and subclasses of Dataset."""

import numpy as np
from conformance.answers import error_names
from conformance.cases.dataset import arrays, described, events, ints
from conformance.cases.dataset_more import failing


def case_scan(tf, tmp):
    numbers = tf.data.Dataset.range(40).map(lambda n: tf.cast(n, tf.float32) / 7)

    def smooth(state, x):
        mean = state["mean"] * 0.9 + tf.square(x) * 0.1
        return {"mean": mean, "seen": state["seen"] + 1}, (x - mean, state["seen"])

    total = numbers.apply(tf.data.experimental.scan(0.1, lambda sum, x: (sum + x, sum)))
    delayed = numbers.scan((0.0, 1.0), lambda state, x: ((state[1], x), state[0]))
    smoothed = numbers.scan({"mean": 0.0, "seen": 0}, smooth)
    return [arrays(each.batch(40)) for each in (total, delayed, smoothed)], len(total)


def case_scan_with_a_state_that_changes_shape(tf, tmp):
    def grow(seen, n):
        seen = tf.concat([seen, [n]], 0)[-3:]
        return seen, seen

    def restart(total, n):
        if n % 3 == 0:
            total = total * 0
        return total + n, total

    numbers = tf.data.Dataset.range(7)
    grown = numbers.scan(tf.zeros([0], tf.int64), grow)
    text = numbers.scan("", lambda text, n: (text + tf.strings.as_string(n), text))
    rows = numbers.scan(np.int64([1, 2]), lambda state, n: (state + n, state))
    restarted = numbers.scan(np.int64(0), restart)
    return ints(grown), described(grown.element_spec), arrays(text), ints(rows), ints(restarted)


def case_scan_errors_leave_the_state(tf, tmp):
    numbers = tf.data.Dataset.range(6)
    return (
        events(tf, failing(tf, 6, 2).scan(np.int64(0), lambda sum, n: (sum + n, sum + n))),
        events(tf, numbers.scan(np.int64(0), lambda sum, n: (sum + n, sum // (n - 3)))),
        error_names(
            lambda: numbers.scan(0, lambda sum, n: (n, n)),
            lambda: numbers.scan(0, lambda sum, n: n),
            lambda: numbers.scan(0, lambda sum, n: (sum, n, n)),
        ),
    )


def case_take_while(tf, tmp):
    numbers = tf.data.Dataset.range(9)
    pairs = numbers.enumerate(5).take_while(lambda at, n: at < 7)
    return (
        [arrays(pairs), pairs.cardinality()],
        ints(numbers.repeat().apply(tf.data.experimental.take_while(lambda n: n != 3)).repeat(2)),
        events(tf, failing(tf, 9, 1).take_while(lambda n: n < 3)),
        events(tf, failing(tf, 9, 4).take_while(lambda n: n < 3)),
        error_names(lambda: numbers.take_while(lambda n: n)),
    )


def case_choose_from_datasets(tf, tmp):
    Dataset = tf.data.Dataset
    inputs = [Dataset.range(2), Dataset.range(10, 14), failing(tf, 3, 1)]
    turns = Dataset.range(3).repeat()
    listed = Dataset.from_tensor_slices(np.int64([1, 1, 0, 3, -1, 1]))
    return (
        events(tf, Dataset.choose_from_datasets(inputs, turns)),
        events(tf, Dataset.choose_from_datasets(inputs, turns, stop_on_empty_dataset=False)),
        events(tf, tf.data.experimental.choose_from_datasets(inputs, turns)),
        events(tf, Dataset.choose_from_datasets(inputs, listed)),
        Dataset.choose_from_datasets(inputs, turns).cardinality(),
        Dataset.choose_from_datasets([turns, turns], turns).cardinality(),
        error_names(
            lambda: Dataset.choose_from_datasets([], turns),
            lambda: Dataset.choose_from_datasets(inputs, Dataset.from_tensors(0)),
            lambda: Dataset.choose_from_datasets([turns, Dataset.from_tensors("a")], turns),
        ),
    )


def case_counter(tf, tmp):
    counters = [
        tf.data.Dataset.counter(),
        tf.data.Dataset.counter(3, -2, tf.int32),
        tf.data.Dataset.counter(4, 0),
        tf.data.experimental.Counter(2**40, 5),
    ]
    return [(arrays(each.take(3).batch(3)), each.cardinality()) for each in counters]


def case_random(tf, tmp):
    fixed = tf.data.Dataset.random(seed=4)
    anew = tf.data.Dataset.random(seed=4, rerandomize_each_iteration=True).take(4)
    many = np.array(ints(tf.data.experimental.RandomDataset(5).take(999)))
    return (
        [described(fixed.element_spec), fixed.cardinality()],
        ints(fixed.take(4)) == ints(fixed.take(4)) == ints(fixed.take(4).repeat(2))[4:],
        ints(anew) == ints(anew),
        [bool(many.min() >= 0), bool(2**31 < many.max() < 2**32), len(set(many.tolist()))],
    )


def case_random_numbers_of_a_seed(tf, tmp):
    return [ints(tf.data.Dataset.random(seed).skip(2).take(7)) for seed in (0, 4, 2**40)]


def case_rebatch(tf, tmp):
    found = []
    for batches in [tf.data.Dataset.range(12).batch(4, True), tf.data.Dataset.range(11).batch(4)]:
        for sizes in (2, 5, [2, 2], [3, 1, 2], [2, 0, 3]):
            for drop in (False, True):
                each = batches.rebatch(sizes, drop_remainder=drop)
                found.append(str([ints(each), each.element_spec.shape, int(each.cardinality())]))
    return found[:10], found[10:]


def case_rebatch_mistakes(tf, tmp):
    return error_names(
        lambda: tf.data.Dataset.range(4).rebatch(2),
        lambda: tf.data.Dataset.range(4).batch(2).rebatch([[1]]),
    )


def case_assert_cardinality(tf, tmp):
    def asserted(dataset, count):
        return dataset.apply(tf.data.experimental.assert_cardinality(count))

    unknown = tf.data.Dataset.range(3).filter(lambda _: True)
    return (
        [events(tf, asserted(unknown, count), most=4) for count in (3, 2, 4, -1)],
        [asserted(unknown, count).batch(2).cardinality() for count in (3, 9, -1)],
        ints(asserted(unknown.repeat(), -1).take(4)),
        events(tf, asserted(failing(tf, 3, 1), 2)),
        events(tf, asserted(failing(tf, 3, 1), 3), most=4),
    )


def case_subclasses(tf, tmp):
    class Doubling(tf.data.Dataset):
        def doubled(self):
            return self.map(lambda x: x * 2)

    class Squares(tf.data.Dataset):
        def __init__(self, count):
            self._whole = tf.data.Dataset.range(count).map(tf.square)
            super().__init__(self._whole._variant_tensor)

        def _inputs(self):
            return []

        @property
        def element_spec(self):
            return self._whole.element_spec

    def adopted(dataset):
        dataset.__class__ = type("Doubling", (Doubling, type(dataset)), {})
        return dataset

    numbers = tf.data.Dataset.range(3).apply(adopted)
    return ints(numbers.doubled()), isinstance(numbers, Doubling), ints(Squares(4).batch(3))
