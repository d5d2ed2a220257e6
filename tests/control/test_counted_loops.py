"""A long loop over a counter gives the same when its rounds run as a chunk."""

import pickle

import numpy as np
import pytest

import headrace as tf
from headrace.graph import counted_loops

ROWS = np.random.default_rng(0).integers(0, 50, (3, 600, 2), np.int32)


def keeps_rare_rows(rows, count):
    kept = tf.TensorArray(tf.int32, 0, dynamic_size=True, element_shape=[2])
    for at in tf.range(count):
        if rows[at][0] > 2:
            continue
        kept = kept.write(kept.size(), rows[at] * at)
    return kept.stack()


def changes_in_both_branches(rows, count):
    total = 0
    for row in rows[:count]:
        total = total + row[0] if row[1] > 5 else total // 2
    return total


def counts_two_ways(rows, count):
    def body(up, down, total):
        return up + 1, down - 3, (total * 3 + rows[up, 0] + down) % 1009

    return tf.while_loop(lambda up, *_: up < count, body, (0, 7, 0), maximum_iterations=550)


def looks_for_an_end(rows, count):
    at, marks = 0, tf.range(count + 1) < count
    while marks[at]:  # A look at later rounds would fail.
        at += 1
    return at


def nests(rows, count):
    total = 0
    for outer in tf.range(2):
        for at in tf.range(count):
            if rows[at, outer] == 7:
                total += at
    return total


def elements(counts):
    return tf.data.Dataset.from_tensor_slices((ROWS[: len(counts)], counts))


def listed(results):
    return [[np.asarray(leaf).tolist() for leaf in tf.nest.flatten(each)] for each in results]


@pytest.mark.parametrize("counts", [[600], [512, 0, 40]])
@pytest.mark.parametrize(
    "function",
    [keeps_rare_rows, changes_in_both_branches, counts_two_ways, looks_for_an_end, nests],
)
def test_values_are_those_of_plain_calls(function, counts):
    dataset, wanted = elements(counts).map(function), listed(function(*e) for e in elements(counts))
    assert listed(pickle.loads(pickle.dumps(dataset))) == listed(dataset) == wanted


def test_rounds_that_change_nothing_are_skipped(monkeypatch):
    busy, made = counted_loops.Counted._busy, []
    monkeypatch.setattr(
        counted_loops.Counted, "_busy", lambda *a: made.append(busy(*a)) or made[-1]
    )
    (kept,) = elements([100]).map(keeps_rare_rows)
    assert list(map(len, made)) == [len(kept)]


def test_an_error_comes_from_its_own_round():
    seen = []

    def function(rows, count):
        for at in tf.range(count):
            tf.numpy_function(seen.append, [rows[:20][at, 0]], [])
        return count

    with pytest.raises(tf.errors.InvalidArgumentError, match="20"):
        list(elements([30]).map(function))
    assert seen == ROWS[0, :20, 0].tolist()


def test_a_check_in_an_idle_branch_is_made():
    def function(rows, count):
        total = 0
        for at in tf.range(count):
            if at < 3:
                total += at
            else:
                tf.debugging.Assert(at < 25, ["too far"])
        return total

    with pytest.raises(tf.errors.InvalidArgumentError, match="too far"):
        list(elements([30]).map(function))


def test_random_numbers_are_those_of_a_chunk_of_elements():
    def function(_):
        total = 0.0
        for at in tf.range(20):
            if at % 3 == 0:
                total += tf.random.uniform([], seed=1)
        return total

    few, many = (listed(tf.data.Dataset.range(count).map(function)) for count in (2, 12))
    assert few == many[:2]
