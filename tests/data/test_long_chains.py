"""Pipelines that are built in a loop run, resume, split and pickle like short ones."""

import json
import pickle
import sys
from itertools import islice

import pytest

import headrace as tf
from headrace.data import Dataset
from headrace.data.engine.depth import MOST_STAGES_IN_A_ROW

STEPS = {
    "append": (600, lambda dataset, n: dataset.concatenate(Dataset.range(n, n + 1))),
    "prepend": (600, lambda dataset, n: Dataset.range(n, n + 1).concatenate(dataset)),
    "map": (400, lambda dataset, n: dataset.map(lambda x: x + 1)),
    "mixed": (120, lambda dataset, n: dataset.concatenate(Dataset.range(n, n + 1)).skip(1)),
    "longest": (MOST_STAGES_IN_A_ROW - 2, lambda dataset, n: dataset.take(9)),
}
EXPECTED = {
    "append": [0, 1, 2, 3, *range(600)],
    "prepend": [*reversed(range(600)), 0, 1, 2, 3],
    "map": [400, 401, 402, 403],
    "mixed": [116, 117, 118, 119],
    "longest": [0, 1, 2, 3],
}


@pytest.fixture(autouse=True)
def usual_recursion_limit():
    before = sys.getrecursionlimit()
    yield
    sys.setrecursionlimit(before)


def chain(name):
    (count, step), dataset = STEPS[name], Dataset.range(4)
    for n in range(count):
        dataset = step(dataset, n)
    return dataset


@pytest.mark.parametrize("name", STEPS)
def test_a_long_chain(name):
    dataset, expected = chain(name), EXPECTED[name]
    assert len(dataset) == len(expected)
    assert "range(" in dataset.explain()
    iterator, half = dataset.prefetch(1).as_numpy_iterator(), len(expected) // 2
    assert list(islice(iterator, half)) == expected[:half]
    resumed = pickle.loads(pickle.dumps(dataset)).as_numpy_iterator()
    resumed.load_state_dict(json.loads(json.dumps(iterator.state_dict())))
    assert list(resumed) == expected[half:]


def test_one_stage_too_many_is_refused_when_it_is_added():
    with pytest.raises(ValueError, match="at most 2000 stages in a row"):
        chain("longest").map(tf.abs).map(tf.abs)


def test_concatenations_do_not_count_towards_the_limit():
    dataset = one = Dataset.range(1)
    for _ in range(5000):
        dataset = dataset.concatenate(one)
    assert len(list(dataset)) == 5001
