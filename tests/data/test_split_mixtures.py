"""Under a split, every consumer draws from every input, however small or filtered that is."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest
from resuming import number, numbers, write_numbers
from sharing import consumers, run, shares, spread, together

import headrace as hr
from headrace.data import Dataset, Iterator, TFRecordDataset
from headrace.data.splitting import balancing
from headrace.data.stages.take import Take

DRAWS = 600


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_numbers([1000])
    write_numbers([3], "tiny")


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """Large inputs, or many consumers, cannot afford to be dealt by position."""
    if request.param == "large":
        monkeypatch.setattr(balancing, "_CHEAP_BYTES", 0)
        monkeypatch.setattr(balancing, "_MOST_TAKING_TURNS", 0)


def first_draws(build, count=DRAWS):
    return [run(Take(stage, count)) for stage in consumers(build)]


def is_rare(x):
    return x < 100


def rare_by_callback(x):
    return hr.ensure_shape(hr.numpy_function(is_rare, [x], hr.bool), [])


def common():
    return numbers().filter(lambda x: x >= 100)


RARE = {
    "filtered": lambda: numbers().filter(is_rare).repeat(),
    "filtered later": lambda: numbers().repeat().shuffle(9).filter(is_rare),
    "cached": lambda: numbers().filter(is_rare).cache().shuffle(9).repeat(),
    "callback": lambda: numbers().take(400).filter(rare_by_callback).cache().repeat(),
    "in a pattern": lambda: Dataset.range(100).filter(lambda x: x % 4 == 0).repeat(),
    "tiny": lambda: numbers("tiny-*").repeat(),
    "tiny, by its name": lambda: TFRecordDataset(Dataset.list_files("tiny-*").repeat()).map(number),
}


@pytest.mark.parametrize("rare", RARE)
def test_each_consumer_keeps_the_weights(rare, either_size):
    def build():
        return Dataset.sample_from_datasets([RARE[rare](), common().repeat()], [0.3, 0.7], seed=1)

    drawn = first_draws(build)
    assert all(len(each) == DRAWS for each in drawn)
    assert all(140 < sum(map(is_rare, each)) < 220 for each in drawn)
    assert set(filter(is_rare, together(drawn))) == set(
        islice(RARE[rare]().take(300).as_numpy_iterator(), 300)
    )


@pytest.mark.parametrize("rare", ["filtered", "filtered later", "cached", "tiny"])
def test_a_mixture_resumes(rare, either_size):
    def build():
        return Dataset.sample_from_datasets([RARE[rare](), common().shuffle(5).repeat()])

    first, second = (Iterator(Take(consumers(build)[2], 680), numpy=True) for _ in range(2))
    for _ in range(4):
        second.load_state_dict(first.state_dict())
        assert list(islice(second, 170)) == list(islice(first, 170))


@pytest.mark.parametrize("name", ["tiny", "tiny, by its name", "filtered", "filtered later"])
def test_repeat_goes_on_in_every_consumer_and_favours_no_element(name, either_size):
    counts = Counter(together(first_draws(RARE[name])))
    assert counts.total() == 4 * DRAWS
    assert max(counts.values()) <= 1.5 * min(counts.values())


def test_a_tiny_file_that_is_repeated_some_times_is_shared_evenly():
    parts = shares(lambda: numbers("tiny-*").repeat(8))
    assert (together(parts), spread(parts)) == (together([[0, 1, 2] * 8]), 0)


def test_a_consumer_with_a_share_repeats_just_that():
    drawn = list(map(set, first_draws(lambda: numbers().shuffle(9).repeat())))
    assert together(drawn) == together([range(1000)])


def test_repeating_nothing_ends(either_size):
    def build():
        return Dataset.sample_from_datasets([numbers().filter(lambda x: x < 0).repeat()])

    assert shares(build) == [[]] * 4
    assert shares(lambda: numbers().filter(lambda x: x < 0).repeat()) == [[]] * 4


def test_a_finite_mixture_gives_each_record_once_and_every_consumer_some_of_each_input():
    parts = shares(lambda: Dataset.sample_from_datasets([numbers().filter(is_rare), common()]))
    assert together(parts) == together([range(1000)])
    assert [sum(map(is_rare, part)) for part in parts] == [25] * 4


def stopping():
    return Dataset.sample_from_datasets([numbers().filter(is_rare), common()], None, 1, True)


def test_no_consumer_stops_on_an_input_before_the_others():
    assert [sum(map(is_rare, part)) for part in shares(stopping)] == [25] * 4


def test_an_empty_share_of_a_large_finite_input_is_reported(monkeypatch):
    monkeypatch.setattr(balancing, "_CHEAP_BYTES", 0)
    with pytest.warns(UserWarning, match="leaves nothing for worker 1 of 2 in rank 1 of 2"):
        run(consumers(stopping)[3])


def test_endless_files_keep_equal_turns_in_every_consumer():
    write_numbers([3000, 2, 40, 900, 500, 500, 70, 1000, 1], "class")

    def build():
        def labelled(label, name):
            return TFRecordDataset(name).repeat().map(lambda _: label)

        return Dataset.list_files("class-*", shuffle=False).enumerate().interleave(labelled, 9)

    for labels in first_draws(build, 90):
        assert np.bincount(labels).tolist() == [10] * 9


@pytest.mark.parametrize(
    "choices", [lambda: Dataset.range(2).repeat(), lambda: Dataset.random(1).map(lambda x: x % 2)]
)
def test_each_consumer_follows_steady_choices_through_its_own_share(choices):
    def build():
        inputs = [numbers(), numbers().map(lambda x: -1 - x)]
        return Dataset.choose_from_datasets(inputs, choices(), stop_on_empty_dataset=False)

    parts = shares(build)
    assert together(parts) == together([range(-1000, 1000)])
    assert all(70 < sum(x < 0 for x in part[:200]) < 130 for part in parts)


def test_choices_that_change_over_time_keep_their_positions():
    def build():
        inputs = [numbers().repeat(), Dataset.from_tensors(np.int64(-1)).repeat()]
        late = Dataset.counter().map(lambda step: hr.cast(step >= 40, hr.int64))
        return Dataset.choose_from_datasets(inputs, late)

    assert together(first_draws(build, 15)) == together([range(40), [-1] * 20])
