"""Each array op on a chunk equals the op on each element, and does not loop."""

from functools import partial

import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

EQUAL, UNEQUAL, WITH_EMPTY = [4, 4, 4, 4], [3, 5, 2, 4], [3, 0, 2, 1]
NUMBERS = np.array([1, 0, 2, 1], np.int32)
v1 = tf.compat.v1


def elements(lengths, tail, kind):
    rng = np.random.default_rng(len(tail))
    numbers = [rng.integers(0, 5, (length, *tail)) for length in lengths]
    return [each.astype(kind) for each in numbers]


def filler(x):
    return "-" if x.dtype == tf.string else 9


def rows(x):
    return tf.shape(x)[0]


def every_other(x):
    return tf.range(rows(x)) % 2 == 0


def table(x):
    return tf.constant(elements([6], x.shape[1:], "S1" if x.dtype == tf.string else "i4")[0])


# Functions of an element `x` of rank 1 or 2, and of a small number `n` that differs between them.
ANY_RANK = {
    "measures": lambda x, n: (tf.shape(x), tf.size(x, tf.int64), tf.rank(x)),
    "ensure_shape": lambda x, n: tf.ensure_shape(x, [None, *x.shape[1:]]),
    "reshape": lambda x, n: (tf.reshape(x, [-1]), tf.reshape(x, [tf.size(x), 1])),
    "expand and squeeze": lambda x, n: tf.squeeze(tf.expand_dims(x, 1), 1),
    "fixed slices": lambda x, n: (x[:2], x[1:], x[:99], x[::-1], x[-2::-2], x[3:1], x[..., None]),
    "moving slices": lambda x, n: (x[:n], x[n:], x[n : n + 1], x[-n::2], x[n::-1], table(x)[:n]),
    "slice": lambda x, n: tf.slice(x, [rows(x) // 2, *[0] * (x.ndim - 1)], [-1] * x.ndim),
    "concat": lambda x, n: tf.concat([table(x)[:1], x, x[:n], table(x)[n : n + 2]], 0),
    "stack": lambda x, n: tf.stack([x, x[::-1]], 1),
    "split": lambda x, n: tf.split(x, [rows(x) // 2, -1]),
    "like": lambda x, n: (tf.zeros_like(x), tf.ones_like(x, tf.float16)),
    "fill": lambda x, n: (tf.fill([n, 2], filler(x)), tf.fill(tf.shape(x), n), tf.fill(n, 1)),
    "range": lambda x, n: (tf.range(n, 9, rows(x) + 1), tf.range(0.5, tf.cast(n + 1, float), 0.3)),
    "gather rows": lambda x, n: tf.gather(x, tf.range(rows(x))[::-2]),
    "gather from a table": lambda x, n: [tf.gather(table(x), at) for at in (n, tf.range(n))],
    "gather_nd": lambda x, n: tf.gather_nd(x, tf.where(every_other(x))),
    "boolean_mask": lambda x, n: (x[every_other(x)], x[x == x[::-1]]),
    "where": lambda x, n: (tf.where(n > 0, x, filler(x)), v1.where(every_other(x), x, x[::-1])),
    "pad to a length": lambda x, n: tf.pad(
        x, [[0, 6 - rows(x)], *[[1, 0]] * (x.ndim - 1)], constant_values=filler(x)
    ),
    "pad unevenly": lambda x, n: tf.pad(x, [[n, 1], *[[0, 0]] * (x.ndim - 1)]),
    "pad evenly": lambda x, n: tf.pad(x, [[1, 2]] * x.ndim),
    "tile": lambda x, n: (tf.tile(x, [2] * x.ndim), tf.tile(x, [n, *[2] * (x.ndim - 1)])),
    "repeat": lambda x, n: [tf.repeat(x, by, 0) for by in (2, n, tf.range(rows(x)))],
    "broadcast": lambda x, n: tf.broadcast_to(table(x)[n], [rows(x), *x.shape[1:]]),
    "reverse": lambda x, n: (tf.reverse(x, [0]), tf.reverse(x, [-1])),
    "roll": lambda x, n: (tf.roll(x, 1, 0), tf.roll(x, [n, -n], [0, -1])),
    "unique": lambda x, n: tf.unique_with_counts(tf.reshape(x, [-1])),
    "scatter": lambda x, n: tf.tensor_scatter_nd_update(
        x, tf.where(every_other(x)), x[::-1][every_other(x)]
    ),
}
# These fail on an element that is too short.
NEEDS_ROWS = {
    "indices": lambda x, n: (x[0], x[-1], x[n - 1], x[None, n - 1]),
    "gather": lambda x, n: (tf.gather(x, [[1], [0]]), tf.gather(x, n // 2)),
    "crop": lambda x, n: tf.slice(x, [n // 2, *[0] * (x.ndim - 1)], [1] * x.ndim),
}
MATRICES = {
    "columns": lambda x, n: (x[:, 0], x[1:, ::-1], x[:n, None, 1:], x[:, n : n + 2]),
    "reshape": lambda x, n: (tf.reshape(x, [-1, 2]), tf.reshape(x[1:], [-1, 2, 2])),
    "transpose": lambda x, n: tf.transpose(tf.reshape(x, [-1, 2, 2]), [0, 2, 1]),
    "concat": lambda x, n: tf.concat([x, x[:, :1]], -1),
    "pieces": lambda x, n: (tf.unstack(x, axis=1), tf.split(x, 2, 1), tf.split(x, [1, 3], 1)),
    "gather": lambda x, n: tf.gather(x, [3, 0], axis=1),
    "mask": lambda x, n: tf.boolean_mask(x, [True, False, True, True], 1),
    "repeat": lambda x, n: tf.repeat(x, [0, 1, 2, 1], 1),
    "mirror": lambda x, n: tf.pad(x, [[0, 0], [2, 3]], "REFLECT"),
}
INTEGERS = {
    "cast": lambda x, n: tf.cast(tf.cast(x, tf.float16), tf.float32),
    "bitcast": lambda x, n: tf.bitcast(tf.bitcast(x[::-1], tf.uint8), tf.float32),
    "one_hot": lambda x, n: (tf.one_hot(x - 1, 3), tf.one_hot(x, 4, "y", "n", 1), tf.one_hot(n, 2)),
    "coordinates": lambda x, n: tf.where(x),
    "sequence_mask": lambda x, n: (tf.sequence_mask(x, 3), tf.sequence_mask(n)),
    "scatter_nd": lambda x, n: tf.scatter_nd(x[..., None], x, [n + 5]),
    "searchsorted": lambda x, n: (
        tf.searchsorted([1, 2, 2], tf.reshape(x, [-1]), "right"),
        tf.searchsorted(tf.reshape(x, [-1]), [n, 3]),
    ),
}
IMAGES = {
    "crop": lambda x, n: (x[n : n + 2, 2 - n : 4 - n], x[n + 1 :: -1][:2, n], x[:, :, n]),
    "box": lambda x, n: tf.slice(x, [n, 2 - n, 0], [2, 2, -1]),
    "backwards": lambda x, n: x[:, n + 1 : n - 5 : -1],
    "axes": lambda x, n: (tf.transpose(x), tf.squeeze(x[:1]), tf.expand_dims(x, 0), tf.unstack(x)),
    "stack": lambda x, n: tf.stack([x, table(x)[:4]]),
    "gather": lambda x, n: (
        tf.gather(x, [n, 0], axis=1),
        tf.gather(x, tf.fill([4, 2], n), axis=2, batch_dims=1),
        tf.gather(table(x), [n], axis=2),
    ),
    "gather_nd": lambda x, n: (tf.gather_nd(x, [n, 1]), tf.gather_nd(x, tf.fill([4, 1], n), 1)),
    "mirror": lambda x, n: tf.pad(x, [[1, 2], [4, 0], [0, 0]], "SYMMETRIC"),
}

on_any_dtype = pytest.mark.parametrize("kind", ["i4", "S1"])
on_any_lengths = pytest.mark.parametrize("lengths", [EQUAL, UNEQUAL, WITH_EMPTY], ids=str)
on_any_rank = pytest.mark.parametrize("tail", [(), (4,)], ids=str)


@on_any_dtype
@on_any_lengths
@on_any_rank
@pytest.mark.parametrize("name", ANY_RANK)
def test_along_the_first_axis(name, tail, lengths, kind):
    assert check_rules(ANY_RANK[name], elements(lengths, tail, kind), NUMBERS)


@on_any_dtype
@on_any_lengths
@on_any_rank
@pytest.mark.parametrize("name", NEEDS_ROWS)
def test_a_short_element_fails_the_chunk(name, tail, lengths, kind):
    results = check_rules(NEEDS_ROWS[name], elements(lengths, tail, kind), NUMBERS)
    assert (results is None) == (lengths is WITH_EMPTY)


@on_any_dtype
@on_any_lengths
@pytest.mark.parametrize("name", MATRICES)
def test_along_later_axes(name, lengths, kind):
    assert check_rules(MATRICES[name], elements(lengths, (4,), kind), NUMBERS)


@on_any_lengths
@on_any_rank
@pytest.mark.parametrize("name", INTEGERS)
def test_on_integers(name, tail, lengths):
    assert check_rules(INTEGERS[name], elements(lengths, tail, "i4"), NUMBERS)


@on_any_dtype
@pytest.mark.parametrize("name", IMAGES)
def test_on_images(name, kind):
    assert check_rules(IMAGES[name], elements(EQUAL, (4, 3), kind), NUMBERS)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, n: tf.reshape(x, [-1, 2]),
        lambda x, n: tf.ensure_shape(x, [3]),
        lambda x, n: tf.pad(x, [[0, 4 - rows(x)]]),
        lambda x, n: tf.fill([n - 1], 0),
        lambda x, n: tf.range(1, n),
        lambda x, n: tf.tile(x, [n - 1]),
        lambda x, n: tf.repeat(x, n - 1),
        lambda x, n: tf.gather(x, n - 1),
        lambda x, n: tf.gather(x, tf.range(n + 1)),
        lambda x, n: tf.stack([x, x[:4]], 1),
        lambda x, n: tf.split(x, 2),
        lambda x, n: tf.boolean_mask(x, x[:4] > 0),
        lambda x, n: tf.tensor_scatter_nd_update(x, [[n]], [0]),
    ],
)
def test_one_bad_element_fails_the_chunk(function):
    assert check_rules(function, elements(UNEQUAL, (), "i4"), NUMBERS) is None


@pytest.mark.parametrize(
    ("function", "op"),
    [
        (lambda x, n: tf.transpose(x), "Transpose"),
        (lambda x, n: x[None], "StridedSlice"),
        (lambda x, n: x[:, :n], "StridedSlice"),
        (lambda x, n: x[:: n + 1], "StridedSlice"),
        (lambda x, n: tf.reshape(x, [2, -1]), "Reshape"),
        (lambda x, n: tf.stack([x, x]), "Pack"),
        (lambda x, n: tf.pad(x, [[0, 0], [n, 0]]), "Pad"),
        (lambda x, n: tf.tile(x, [1, n]), "Tile"),
    ],
)
def test_irregular_results_come_from_the_loop(function, op):
    assert check_rules(function, elements(UNEQUAL, (4,), "i4"), NUMBERS, loops=[op])


def random_index(rng, n):
    """One position of a key, whose bounds are open, fixed or depend on `n`."""

    def bound():
        fixed = int(rng.integers(-5, 6))
        return [None, fixed, fixed + n, fixed - n][rng.integers(4)]

    if rng.random() < 0.3:
        return [None, 0, -1, n - 1][rng.integers(4)]
    return slice(bound(), bound(), int(rng.choice([1, 1, 2, -1, -3])))


@pytest.mark.parametrize("lengths", [EQUAL, UNEQUAL], ids=str)
def test_random_keys_index_as_numpy_does(lengths):
    def indexed(seed, x, n):
        rng = np.random.default_rng(seed)
        return x[tuple(random_index(rng, n) for _ in range(rng.integers(1, 4)))]

    values = elements(lengths, (4, 3), "i4")
    for seed in range(150):
        results = check_rules(partial(indexed, seed), values, NUMBERS, loops=["StridedSlice"])
        for (result,), x, n in zip(results, values, NUMBERS, strict=True):
            np.testing.assert_array_equal(result, indexed(seed, x, n), strict=True)
