"""A state fits one pipeline, and loading it touches no other."""

from functools import partial

import pytest
from resuming import outcomes

import headrace as hr
from headrace.data import Dataset

NUMBERS = Dataset.range(9)
ROWS = NUMBERS.map(hr.range)


def listed(dataset):
    return list(outcomes(dataset.as_numpy_iterator()))


def looked_up(keys="ab", values=(0, 1), default=-1):
    entries = hr.lookup.KeyValueTensorInitializer(list(keys), list(values))
    table = hr.lookup.StaticHashTable(entries, default)
    return NUMBERS.map(lambda x: table.lookup(hr.strings.as_string(x)))


def looped(limit):
    def raised(x):
        while x < limit:
            x += 1
        return x

    return NUMBERS.map(raised)


def untraceable(limit):
    def below(x):
        return int(x.numpy()) < limit

    return NUMBERS.map(lambda x: x if hr.executing_eagerly() and below(x) else [x, x][int(x) % 2])


def bucketed(**options):
    return ROWS.bucket_by_sequence_length(hr.size, [20], [2, 2], **options)


def generated(count):
    return Dataset.from_generator(range, hr.int64, args=[count])


DIFFERENCES = {
    "padded_shapes": (lambda size: ROWS.padded_batch(2, [size]), 10, 20),
    "bucket shapes": (lambda size: bucketed(padded_shapes=[size]), 10, 20),
    "bucket padding": (lambda fill: bucketed(padding_values=hr.constant(fill, hr.int64)), 0, 1),
    "bucket boundary": (lambda pad: bucketed(pad_to_bucket_boundary=pad), False, True),
    "table keys": (looked_up, "ab", "ba"),
    "table values": (partial(looked_up, "ab"), (0, 1), (0, 2)),
    "table default": (partial(looked_up, "ab", (0, 1)), -1, -2),
    "loop": (looped, 3, 4),
    "untraceable": (untraceable, 3, 4),
    "outputs": (lambda step: NUMBERS.map(lambda x: (x, x + 1)[::step]), 1, -1),
    "string bounds": (Dataset.from_tensor_slices, ["ab", "c"], ["a", "bc"]),
    "long string": (lambda end: Dataset.from_tensors("x" * 200 + end), "a", "b"),
    "generator arguments": (generated, 3, 4),
}


@pytest.mark.parametrize("name", DIFFERENCES)
def test_a_state_is_refused_if_anything_differs(name):
    build, one, other = DIFFERENCES[name]
    state = iter(build(one)).state_dict()
    iter(build(one)).load_state_dict(state)
    with pytest.raises(hr.errors.InvalidArgumentError, match="another pipeline"):
        iter(build(other)).load_state_dict(state)


def test_what_an_untraceable_function_counts_is_no_difference():
    def build():
        calls, log = 0, []

        def noted(x):
            nonlocal calls
            calls += 1
            log.append(calls)
            return [x, x][int(x) % 2]

        return NUMBERS.map(noted)

    first, second = iter(build()), iter(build())
    next(first)
    second.load_state_dict(first.state_dict())
    assert int(next(second)) == 1


@pytest.mark.parametrize("seed", [None, 3])
def test_loading_leaves_another_dataset_of_the_same_stage_alone(seed, request):
    request.addfinalizer(lambda: hr.random.set_seed(None))

    def pair():
        shuffled = Dataset.range(40).shuffle(40, seed)
        return shuffled.batch(4), shuffled.take(10)

    hr.random.set_seed(2 if seed is None else 1)
    earlier, _ = pair()
    state = [iter(earlier) for _ in range(5)][-1].state_dict()
    orders = []
    for resumes in (False, True):
        hr.random.set_seed(1)
        training, sample = pair()
        iterator = iter(training)
        if resumes:
            iterator.load_state_dict(state)
        orders.append(listed(sample))
    assert orders[0] == orders[1]


def test_later_epochs_follow_on_though_another_dataset_runs_between_them():
    def pair():
        shuffled = Dataset.range(40).shuffle(40)
        return shuffled.batch(4), shuffled.take(10)

    def next_epoch(training, sample):
        listed(sample)
        return listed(training)

    first, second = pair(), pair()
    next_epoch(*first)
    iter(second[0]).load_state_dict(iter(first[0]).state_dict())
    assert next_epoch(*second) == next_epoch(*first)


@pytest.mark.parametrize(
    "fixed", [lambda rows: rows.shuffle(40, None, False), lambda rows: rows.shuffle(40).cache()]
)
def test_an_unseeded_cut_stays_disjoint_after_a_resume(fixed):
    def cut():
        rows = fixed(Dataset.range(40))
        return rows.skip(10).shuffle(5), rows.take(10)

    state = iter(cut()[0]).state_dict()
    training, held_out = cut()
    listed(held_out)
    iterator = training.as_numpy_iterator()
    iterator.load_state_dict(state)
    assert sorted([*iterator, *listed(held_out)]) == list(range(40))
    assert sorted(listed(training) + listed(held_out)) == list(range(40))


def test_a_finished_iterator_stays_finished():
    limit = [2]
    dataset = Dataset.from_generator(lambda: range(limit[0]), hr.int64)
    finished, resumed = iter(dataset), iter(dataset)
    assert len(list(finished)) == 2
    limit[0] = 5
    resumed.load_state_dict(finished.state_dict())
    assert list(resumed) == []
    assert resumed.state_dict() == finished.state_dict()
