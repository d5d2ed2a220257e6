import os
from collections import Counter
from pathlib import Path

import fsspec
import numpy as np
import pytest
from resuming import flip_bit, number, numbers, outcomes, write_numbers, write_samples
from sharing import consumers, run, shares, spread, together

import headrace as hr
from headrace.data import Dataset, Iterator, TextLineDataset, TFRecordDataset
from headrace.records import RecordFile


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shuffled_names():
    return Dataset.list_files("part-*")


def sorted_names():
    return sorted(map(str, Path().glob("part-*")))


READERS = {
    "list": lambda: TFRecordDataset(sorted_names()),
    "list_files": lambda: TFRecordDataset(shuffled_names()),
    "parallel_reads": lambda: TFRecordDataset(shuffled_names(), num_parallel_reads=3),
    "interleave": lambda: shuffled_names().interleave(TFRecordDataset, 4, 2, hr.data.AUTOTUNE),
    "flat_map": lambda: shuffled_names().flat_map(lambda name: TFRecordDataset(name).shuffle(5)),
    "nested": lambda: shuffled_names().flat_map(
        lambda name: TFRecordDataset(name, num_parallel_reads=2)
    ),
    "computed": lambda: (
        Dataset.from_tensor_slices([name[5:] for name in sorted_names()])
        .shuffle(100)
        .interleave(lambda suffix: TFRecordDataset(hr.strings.join(["part-", suffix])), 2)
    ),
    "untraceable": lambda: shuffled_names().flat_map(
        lambda name: TFRecordDataset(name) if name != "" else TFRecordDataset([name, name])
    ),
}
LAYOUTS = {
    "one": [103],
    "uneven": [90, 0, 3, 31, 1],
    "fewer_records_than_consumers": [2],
    "tiny": [1] * 41,
    "many": [3] * 67,
}


@pytest.mark.parametrize("compression", [None, "GZIP"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("reader", READERS)
def test_each_record_comes_once_in_nearly_equal_shares(reader, layout, compression):
    write_numbers(LAYOUTS[layout], compression=compression)
    parts = shares(lambda: READERS[reader]().map(number))
    assert together(parts) == together([range(sum(LAYOUTS[layout]))])
    # Where the names cannot be known ahead, remainders are spread by chance.
    assert spread(parts) <= (12 if reader == "untraceable" else 3)


@pytest.mark.parametrize("counts", [[1000], [700, 10, 290], [10] * 100])
@pytest.mark.parametrize("reader", ["list_files", "interleave"])
def test_no_consumer_reads_the_records_of_another(reader, counts, monkeypatch):
    write_numbers(counts)
    seen, read = [], RecordFile.read

    def noting(*args):
        block = read(*args)
        seen.extend(block.records.to_bytes() if block else ())
        return block

    monkeypatch.setattr(RecordFile, "read", noting)
    assert together(shares(READERS[reader])) == sorted(seen)
    assert len(seen) == 1000


def test_urls_are_split_too():
    (name,) = write_numbers([50])
    fsspec.filesystem("memory").pipe("/splitting/part", Path(name).read_bytes())
    parts = shares(lambda: TFRecordDataset("memory://splitting/part").map(number))
    assert (together(parts), spread(parts)) == (together([range(50)]), 1)


def with_label(name, label):
    return Dataset.zip(TFRecordDataset(name), Dataset.from_tensors(label).repeat())


SAME_ELEMENTS = {
    "range": lambda: Dataset.range(50).shuffle(9).filter(lambda x: x % 5 > 0),
    "slices": lambda: Dataset.from_tensor_slices((np.arange(9), list("abcdefghi"))),
    "one_repeated": lambda: Dataset.from_tensors(7).repeat(20),
    "one_unbatched": lambda: Dataset.from_tensors(np.arange(20)).unbatch(),
    "few_inner": lambda: Dataset.range(20, 22).flat_map(Dataset.range),
    "many_inner": lambda: Dataset.range(80).flat_map(lambda x: Dataset.range(x, x + 1)),
    "text": lambda: TextLineDataset(["lines", "lines.gz"]),
    "headers": lambda: Dataset.list_files("lines*").flat_map(lambda f: TextLineDataset(f).skip(1)),
    "labelled": lambda: Dataset.from_tensor_slices((["part-000", "part-002"], [0, 1])).flat_map(
        with_label
    ),
    "fixed": lambda: hr.data.FixedLengthRecordDataset("fixed", 3, 4),
    "indexed": lambda: hr.data.IndexedRecords("part-*").shuffled(),
    "repeat": lambda: TFRecordDataset(shuffled_names().repeat(2)).cache().repeat(2).prefetch(1),
    "concatenate": lambda: numbers().concatenate(Dataset.range(9)),
    "from_list": lambda: hr.data.experimental.from_list(list(range(21))),
    "sample": lambda: Dataset.sample_from_datasets([numbers(), numbers("zipped-*")]),
    "take": lambda: numbers().take(13),
    "skip": lambda: numbers().shuffle(9, seed=1).skip(13),
    "take_filtered": lambda: numbers().filter(lambda x: x % 2 == 0).take(9),
    "take_batches": lambda: numbers().repeat().batch(4).skip(2).take(9),
    "take_files": lambda: TFRecordDataset(Dataset.list_files("part-*", seed=3).take(4)),
    "enumerate": lambda: numbers().batch(4).enumerate(5),
    "zip": lambda: Dataset.zip(numbers(), TextLineDataset("lines.gz")),
    "generators": lambda: Dataset.range(4).flat_map(
        lambda x: Dataset.from_generator(lambda x: [x, x + 9], hr.int64, args=[x])
    ),
}


@pytest.mark.parametrize("name", SAME_ELEMENTS)
def test_the_shares_add_up_to_the_dataset(name):
    write_samples()
    parts = shares(SAME_ELEMENTS[name])
    assert together(parts) == together([run(SAME_ELEMENTS[name]().stage)])
    assert spread(parts) <= max(4, len(together(parts)) / 10)


@pytest.mark.parametrize("name", SAME_ELEMENTS)
def test_a_share_resumes_at_every_step(name, monkeypatch):
    write_samples()
    monkeypatch.setattr(hr.limits, "chunk_bytes", 64)
    iterator = Iterator(consumers(SAME_ELEMENTS[name], 2, 1)[1], numpy=True)
    states, given = [iterator.state_dict()], []
    for outcome in outcomes(iterator):
        given.append(outcome)
        states.append(iterator.state_dict())
    fresh = Iterator(consumers(SAME_ELEMENTS[name], 2, 1)[1], numpy=True)
    for step, state in enumerate(states):
        fresh.load_state_dict(state)
        assert list(outcomes(fresh)) == given[step:]


def test_a_cut_stays_disjoint_and_complete_whatever_the_consumers():
    write_numbers([40, 25])

    def whole():
        return numbers().shuffle(100, seed=5, reshuffle_each_iteration=False)

    training = shares(lambda: whole().skip(20).shuffle(8))
    validation = shares(lambda: whole().take(20), 1, 1)
    assert together(training + validation) == together([range(65)])


def test_positions_after_unseeded_shuffles_are_agreed_on():
    write_numbers([40, 25, 7])
    stages = consumers(lambda: READERS["interleave"]().map(number).shuffle(20).enumerate())
    first, second = (dict(together(run(stage, epoch) for stage in stages)) for epoch in (0, 1))
    assert sorted(first) == sorted(first.values()) == sorted(second.values()) == list(range(72))
    assert first != second


def test_functions_before_take_run_once_for_each_element():
    write_numbers([60])
    calls = Counter()

    def noted(x):
        calls[int(x)] += 1
        return x

    def build():
        mapped = numbers().map(lambda x: hr.numpy_function(noted, [x], hr.int64))
        return mapped.shuffle(10).repeat().batch(5).take(8)

    assert list(map(len, shares(build))) == [2] * 4
    assert (len(calls), calls.total()) == (40, 40)


@pytest.mark.parametrize("seed", [None, 1])
def test_random_numbers_differ_between_consumers_and_epochs(seed):
    for build in [
        lambda: Dataset.range(80).shuffle(20, seed).map(lambda x: x // 4),
        lambda: Dataset.range(8).map(lambda _: hr.random.uniform([], seed=seed)),
    ]:
        stages = consumers(build, 1, 4)
        assert len({tuple(run(stage, epoch)) for stage in stages for epoch in (0, 1)}) == 8
        assert run(stages[0]) == run(stages[0])


def test_damage_is_reported_once_and_costs_one_record():
    flip_bit(write_numbers([40])[0], 25 * 20 + 13)
    for build in [numbers, lambda: numbers().skip(0)]:
        error, *rest = together(shares(build))
        assert error.startswith("DataLossError: ./part-000: record 25 at byte offset 500")
        assert sorted(rest) == [*range(25), *range(26, 40)]


def test_shard_works_within_one_rank():
    parts = shares(lambda: Dataset.range(30).shard(3, 1), 1, 4)
    assert together(parts) == together([range(1, 30, 3)])


def kept_by_callback(x):
    return hr.numpy_function(lambda x: x > 2, [x], hr.bool)


@pytest.mark.parametrize(
    ("build", "said"),
    [
        (lambda: Dataset.from_generator(lambda: [1], hr.int64).batch(2), "from_generator"),
        (lambda: Dataset.range(9).shard(2, 0), "Remove shard"),
        (lambda: Dataset.range(9).filter(kept_by_callback).take(3), "depend on a callback"),
        (lambda: Dataset.range(9).shuffle(9, None, False).take(3), "Give the shuffle a seed"),
    ],
)
def test_what_cannot_be_split_is_refused(build, said):
    with pytest.raises(ValueError, match=f"cannot be split.*{said}"):
        consumers(build)


def test_a_pipe_is_refused():
    os.mkfifo("pipe")
    for (outcome,) in shares(lambda: TFRecordDataset("pipe")):
        assert "pipe is a pipe or a device" in outcome
