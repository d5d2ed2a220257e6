"""Windows, groups, scans and their kin resume at every step, and keep their meaning in a split."""

import json

import numpy as np
import pytest
from resuming import failing, numbers, outcomes, write_samples

import headrace as hr
from headrace.data import Dataset, Iterator, TFRecordDataset
from headrace.data.splitting import Share, split


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_samples()


def noise(x):
    return x * 1000 + hr.random.uniform([], 0, 1000, hr.int64)


def episodes(change=lambda steps: steps):
    """Each element is a dataset, and the longer ones have an error."""

    def steps(count):
        return change(Dataset.range(count).map(lambda x: count * 10 + x + 0 * (1 // (x - 5))))

    return failing(9).map(steps)


def pair(window):
    return window.batch(2)


def itself(inner):
    return inner


def grouped(dataset):
    return dataset.group_by_window(
        lambda x: x * x % 11, lambda _, window: window.batch(2), None, lambda key: key % 4 + 1
    )


IN_ORDER = {
    "window": lambda: numbers().window(4, 3, 2).flat_map(lambda window: window.batch(4)),
    "scan": lambda: numbers().scan(np.int64(0), lambda total, x: (total + x, total)),
    "scan_of_text": lambda: TFRecordDataset("part-000").scan("", lambda a, b: (a + b, a)),
    "take_while": lambda: numbers().take_while(lambda x: x < 19).repeat(2),
    "choose": lambda: Dataset.choose_from_datasets(
        [Dataset.range(-9, 0), numbers()], Dataset.random(3).map(lambda n: n % 2), False
    ),
    "counter": lambda: Dataset.zip(Dataset.counter(3), Dataset.random(1)).take(11),
}
PIPELINES = {
    **IN_ORDER,
    "few_windows": lambda: Dataset.range(9).window(3).interleave(lambda w: w.batch(3), 1),
    "steps": lambda: episodes().flat_map(lambda steps: steps.window(2, 1).flat_map(pair)),
    "listed": lambda: Dataset.from_tensor_slices([numbers(), Dataset.range(3)]).flat_map(itself),
    "window_of_errors": lambda: failing(20).window(3, 1).flat_map(itself),
    "window_past_errors": lambda: failing(46).window(2, 5, 2, True).interleave(itself, 2),
    "random_steps": lambda: episodes(lambda s: s.shuffle(3).map(noise)).shuffle(3).flat_map(itself),
    "random_reduce": lambda: episodes(lambda steps: steps.shuffle(9)).map(
        lambda steps: steps.reduce(np.int64(0), lambda total, x: total * 3 + noise(x))
    ),
    "group_by_window": lambda: grouped(failing(60)),
    "scan_of_errors": lambda: failing().scan(
        np.int64(0), lambda a, x: (a + noise(x), a // (x - 5))
    ),
    "scan_of_datasets": lambda: episodes().scan(
        Dataset.range(2), lambda before, steps: (steps, before.cardinality())
    ),
    "choose_errors": lambda: Dataset.choose_from_datasets(
        [failing(12), numbers().take(9)], Dataset.random().map(lambda n: n % 5 // 2), False
    ),
    "rebatch": lambda: failing(40).batch(3).rebatch([4, 1]).rebatch(3),
    "assert_cardinality": lambda: failing(9).apply(hr.data.experimental.assert_cardinality(6)),
}


@pytest.mark.parametrize(("before", "after"), [(48, 1 << 20), (1 << 20, 48)])
@pytest.mark.parametrize("name", PIPELINES)
def test_resumes_at_every_step(name, before, after, monkeypatch):
    monkeypatch.setattr(hr.limits, "chunk_bytes", before)
    iterator = PIPELINES[name]().as_numpy_iterator()
    states, expected = [json.dumps(iterator.state_dict())], []
    for outcome in outcomes(iterator):
        expected.append(outcome)
        states.append(json.dumps(iterator.state_dict()))
    monkeypatch.setattr(hr.limits, "chunk_bytes", after)
    fresh = PIPELINES[name]()
    for step, state in enumerate(states):
        resumed = fresh.as_numpy_iterator()
        resumed.load_state_dict(json.loads(state))
        assert list(outcomes(resumed)) == expected[step:], step


def shares(build, consumers=3):
    stages = [split(build().stage, Share(at, consumers, 0, 1)) for at in range(consumers)]
    return [list(outcomes(Iterator(stage, numpy=True, epoch=0))) for stage in stages]


@pytest.mark.parametrize("name", IN_ORDER)
def test_consumers_together_get_the_elements_of_the_whole(name):
    whole, parts = outcomes(IN_ORDER[name]().as_numpy_iterator()), shares(IN_ORDER[name])
    assert sorted(repr(each) for part in parts for each in part) == sorted(map(repr, whole))
    assert all(parts)


@pytest.mark.parametrize("regroup", [grouped, lambda dataset: dataset.batch(4).rebatch([3, 2])])
def test_each_consumer_groups_its_own_share(regroup):
    parts = shares(lambda: regroup(Dataset.range(99)))
    for at, part in enumerate(parts):
        assert sorted(x for batch in part for x in batch) == list(range(at, 99, 3))


def test_groups_of_an_endless_input_are_endless():
    assert grouped(Dataset.counter()).cardinality() == hr.data.INFINITE_CARDINALITY
    assert grouped(Dataset.range(9)).cardinality() == hr.data.UNKNOWN_CARDINALITY


@pytest.mark.parametrize(
    ("step", "looped"),
    [
        (lambda total, x: total + x * 0.1, ""),
        (lambda mean, x: mean * 0.9 + x * 0.1, ", and steps its state through AddV2, Mul"),
    ],
)
def test_scan_on_chunks_gives_the_bits_of_a_loop(step, looped):
    values, state, expected = np.linspace(-3, 7, 300, dtype=np.float32), np.float32(0), []
    for value in values:
        expected.append(state - value)
        state = step(state, value)
    scanned = Dataset.from_tensor_slices(values).scan(0.0, lambda a, x: (step(a, x), a - x))
    assert list(scanned.as_numpy_iterator()) == expected
    assert scanned.explain().endswith(f"runs on whole chunks{looped}")


def test_a_counter_of_floats_rounds_at_each_step():
    counted = Dataset.counter(0.1, 0.1, hr.float32).take(99)
    assert list(counted.as_numpy_iterator()) == list(np.full(99, 0.1, np.float32).cumsum())


@pytest.mark.parametrize("drop", [False, True])
@pytest.mark.parametrize(("shift", "stride", "size"), [(1, 1, 4), (3, 2, 4), (5, 1, 4), (1, 1, 9)])
def test_batches_of_sliding_windows_share_no_memory(shift, stride, size, drop):
    series = np.arange(600).reshape(300, 2)
    windows = Dataset.from_tensor_slices(series).window(4, shift, stride)
    found = list(windows.flat_map(lambda window: window.batch(size, drop)).as_numpy_iterator())
    for each in found:
        each += 1
    expected = [series[at::stride][:4] + 1 for at in range(0, 300, shift)]
    expected = [each.tolist() for each in expected if len(each) == size or not drop]
    assert [each.tolist() for each in found] == expected
