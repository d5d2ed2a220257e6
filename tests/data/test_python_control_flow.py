import functools

import numpy as np
import pytest

import headrace as tf

ROWS = [[3, 1, 2], [], [5], [4, 4, 6, 8]]
SCALE = 2


def rows():
    flat = np.int64([value for row in ROWS for value in row])
    ends = np.cumsum([0, *map(len, ROWS)])
    bounds = tf.data.Dataset.from_tensor_slices((ends[:-1], ends[1:]))
    return bounds.map(lambda start, stop: tf.constant(flat)[start:stop])


def values(dataset):
    return [element.tolist() for element in dataset.as_numpy_iterator()]


def test_if_is_traced_and_keeps_static_shapes():
    def pair(x):
        if x % 2 == 0:
            return tf.stack([x, x])
        return tf.stack([x, -x])

    dataset = tf.data.Dataset.range(4).map(pair)
    assert dataset.element_spec == tf.TensorSpec([2], tf.int64)
    assert values(dataset) == [[0, 0], [1, -1], [2, 2], [3, -3]]
    assert "map(pair): runs on whole chunks" in dataset.explain()


def test_branches_of_other_shapes_keep_what_they_share():
    def grid(x):
        return tf.zeros([2, 3]) if x > 0 else tf.zeros([5, 3])

    assert tf.data.Dataset.range(2).map(grid).element_spec.shape == [None, 3]


def test_branches_of_other_dtypes_are_refused_when_built():
    with pytest.raises(TypeError, match="both branches"):
        tf.data.Dataset.range(2).map(lambda x: x if x > 0 else 0.5)


def test_a_callback_before_an_if_runs_once_for_each_element():
    calls = []

    def noted(x):
        calls.append(int(x))
        return x

    def step(x):
        y = tf.ensure_shape(tf.numpy_function(noted, [x], tf.int64), [])
        return y if y > 1 else -y

    assert values(tf.data.Dataset.range(4).map(step)) == [0, -1, 2, 3]
    assert calls == [0, 1, 2, 3]


def test_len_of_an_unknown_size_is_a_tensor():
    def helper(x):
        return tf.range(len(x))

    dataset = rows().map(lambda x: (len(x), helper(x)))
    assert [(n, r.tolist()) for n, r in dataset.as_numpy_iterator()] == [
        (len(row), list(range(len(row)))) for row in ROWS
    ]
    assert "eagerly" not in dataset.explain()


def collatz(x):
    steps = 0
    while x > 1:
        x = x // 2 if x % 2 == 0 else 3 * x + 1
        steps += 1
    return steps


def test_while_runs_on_chunks():
    dataset = tf.data.Dataset.range(1, 30).map(collatz)
    assert values(dataset) == [collatz(n) for n in range(1, 30)]
    assert dataset.element_spec == tf.TensorSpec([], tf.int32)
    assert "map(collatz): runs on whole chunks" in dataset.explain()


def test_for_with_an_early_return():
    def first_even(x):
        for value in x:
            if value % 2 == 0:
                return value
        return tf.constant(-1, tf.int64)

    assert values(rows().map(first_even)) == [2, -1, -1, 4]


def test_for_over_a_range_tensor_and_a_python_sum():
    def total(x):
        result = 0
        for at in range(tf.shape(x)[0]):
            result += x[at]
        return result

    dataset = rows().map(total)
    assert values(dataset) == [6, 0, 5, 22]
    assert dataset.element_spec.dtype == tf.int64


def test_many_conditions_still_give_a_static_shape():
    def bits(x):
        count = tf.zeros([2], tf.int64)
        for place in range(10):
            if x // 2**place % 2 == 1:
                count += 1
        return count

    dataset = tf.data.Dataset.range(1000, 1024).map(bits)
    assert dataset.element_spec.shape == [2]
    assert values(dataset) == [[n.bit_count()] * 2 for n in range(1000, 1024)]


@pytest.mark.parametrize("traceable", [True, False])
def test_functions_made_in_a_loop_keep_their_own_values(traceable, monkeypatch):
    class Settings:
        shift = None

    settings, table, datasets = Settings(), {"by": 1}, []
    for offset in (10, 100):
        settings.shift = offset

        def step(x, factor):
            while not traceable and x > 1:
                x -= 1
            if x > 0:
                return x * SCALE * factor * table["by"] + offset + settings.shift  # noqa: B023
            return x

        datasets.append(tf.data.Dataset.range(2).map(functools.partial(step, factor=3)))
    table["by"] = settings.shift = 1000
    monkeypatch.setitem(globals(), "SCALE", 1000)
    assert [values(dataset) for dataset in datasets] == [[0, 26], [0, 206]]


def test_interleave_may_choose_between_datasets():
    def inner(n):
        if n % 2 == 0:
            return tf.data.Dataset.range(n)
        return tf.data.Dataset.from_tensors(-n).map(lambda x: x * n)

    dataset = tf.data.Dataset.range(5).flat_map(inner)
    assert values(dataset) == [-1, 0, 1, -9, 0, 1, 2, 3]
    assert "called for each element" in dataset.explain()


def test_an_untraceable_inner_function_sees_outer_tensors():
    def inner(n):
        return tf.data.Dataset.range(1, 3).map(lambda x: collatz(x + n))

    assert values(tf.data.Dataset.range(2).flat_map(inner)) == [0, 1, 1, 7]


def test_explain_names_the_ops_that_loop():
    outer = rows().map(lambda x: tf.strings.as_string(x)[None] + tf.strings.as_string(x)[:, None])
    dataset = outer.filter(lambda x: tf.size(x) > 0).map(
        lambda x: tf.py_function(len, [x], "int32")
    )
    assert values(dataset.batch(9)) == [[3, 1, 4]]
    assert "runs on chunks, but loops in Add" in outer.explain().splitlines()[-1]
    assert dataset.batch(1).explain().splitlines()[-2:] == [
        "map(<lambda>): loops over elements, on demand, because of a callback or state in "
        "EagerPyFunc",
        "batch(batch_size=1, drop_remainder=False)",
    ]


@pytest.mark.parametrize(
    ("build", "error", "text"),
    [
        (lambda d: d.map(lambda x: tf.GradientTape()), AttributeError, "numpy_function"),
        (lambda d: d.map(lambda x: x.numpy()), AttributeError, "numpy_function"),
        (lambda d: d.snapshot("x"), AttributeError, "snapshot"),
    ],
)
def test_what_is_missing_fails_when_the_pipeline_is_built(build, error, text):
    with pytest.raises(error, match=text):
        build(tf.data.Dataset.range(3))


def test_int_float_and_len_are_traced_in_methods_and_in_the_users_modules(tmp_path, monkeypatch):
    (tmp_path / "row_helpers.py").write_text("def half(x):\n    return x[: int(len(x) / 2)]\n")
    monkeypatch.syspath_prepend(tmp_path)
    helpers = __import__("row_helpers")

    class Parser:
        def size(self, x):
            return float(len(x))

        def __call__(self, x):
            return self.size(helpers.half(x))

    dataset = rows().map(Parser())
    assert values(dataset) == [len(row) // 2 for row in ROWS]
    assert dataset.explain().endswith("runs on whole chunks")


def test_int_stays_a_class_where_the_function_uses_it_as_one():
    dataset = rows().map(lambda x: int(tf.size(x)) + isinstance(3, int))
    assert values(dataset) == [len(row) + 1 for row in ROWS]


def test_flat_map_of_slices_runs_on_chunks_and_has_no_known_length():
    pairs = tf.data.Dataset.from_tensor_slices([[1, 2], [3, 4]])
    dataset = pairs.flat_map(tf.data.Dataset.from_tensor_slices)
    assert values(dataset) == [1, 2, 3, 4]
    assert dataset.cardinality() == tf.data.UNKNOWN_CARDINALITY
    assert "flat_map(from_tensor_slices): runs on whole chunks" in dataset.explain()
