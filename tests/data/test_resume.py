import json
import os
import shutil
from itertools import islice
from pathlib import Path

import cloudpickle
import pytest
from resuming import (
    PIPELINES,
    every_stage,
    flip_bit,
    number,
    numbers,
    outcomes,
    write_numbers,
    write_samples,
)

import headrace as hr
from headrace.data import Dataset, TFRecordDataset
from headrace.data.engine import lookahead

pytestmark = pytest.mark.filterwarnings("ignore::headrace.errors.DataLossWarning")

STORED = Path(__file__).with_name("stored_state.json")
SMALL, LARGE = (48, 3), (1 << 20, 1)


@pytest.fixture(autouse=True)
def samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_samples()


def set_limits(monkeypatch, chunk_bytes, threads):
    monkeypatch.setattr(hr.limits, "chunk_bytes", chunk_bytes)
    monkeypatch.setattr(hr.limits, "threads", threads)
    monkeypatch.setattr(
        lookahead, "_WORTH_A_THREAD", 0
    )  # So that even these small chunks run ahead.


def state_after(dataset, steps):
    with dataset.as_numpy_iterator() as iterator:
        assert len(list(islice(outcomes(iterator), steps))) == steps
        return json.loads(json.dumps(iterator.state_dict()))


def resumed(dataset, state):
    iterator = dataset.as_numpy_iterator()
    iterator.load_state_dict(state)
    return iterator


def states_and_outcomes(iterator):
    states, given = [json.dumps(iterator.state_dict())], []
    for outcome in outcomes(iterator):
        given.append(outcome)
        states.append(json.dumps(iterator.state_dict()))
    return list(map(json.loads, [*states, json.dumps(iterator.state_dict())])), given


@pytest.mark.parametrize(("before", "after"), [(SMALL, LARGE), (LARGE, SMALL)])
@pytest.mark.parametrize("name", PIPELINES)
def test_resumes_at_every_step(name, before, after, monkeypatch):
    set_limits(monkeypatch, *before)
    dataset = PIPELINES[name]()
    states, expected = states_and_outcomes(dataset.as_numpy_iterator())
    next_epoch = list(outcomes(dataset.as_numpy_iterator()))
    set_limits(monkeypatch, *after)
    for step, state in enumerate(states):
        if step % 4 == 0:
            fresh = PIPELINES[name]()
        assert list(outcomes(resumed(fresh, state))) == expected[step:], step
    assert list(outcomes(fresh.as_numpy_iterator())) == next_epoch


@pytest.mark.parametrize("name", PIPELINES)
def test_resumes_from_the_state_of_a_resumed_iterator(name, monkeypatch):
    first = PIPELINES[name]().as_numpy_iterator()
    state, expected = first.state_dict(), list(outcomes(first))
    dataset, given = PIPELINES[name](), []
    for step in range(len(expected) + 1):
        set_limits(monkeypatch, *(SMALL if step % 3 else LARGE))
        with resumed(dataset, state) as iterator:
            given += islice(outcomes(iterator), 1)
            state = iterator.state_dict()
    assert given == expected


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pickled_pipeline_takes_the_state(name):
    dataset = PIPELINES[name]()
    iterator = dataset.as_numpy_iterator()
    next(outcomes(iterator))
    copy = Dataset(cloudpickle.loads(cloudpickle.dumps(dataset.stage)))
    assert list(outcomes(resumed(copy, iterator.state_dict()))) == list(outcomes(iterator))


def test_prefetch_and_options_may_come_and_go():
    def pipeline(extra):
        return extra(extra(extra(numbers()).shuffle(5, seed=1)).batch(2))

    def tuned(dataset):
        return dataset.prefetch(2).with_options(hr.data.Options()).prefetch(1)

    expected = list(outcomes(pipeline(tuned).as_numpy_iterator()))
    for one, other in [(tuned, lambda dataset: dataset), (lambda dataset: dataset, tuned)]:
        for step in range(len(expected)):
            state = state_after(pipeline(one), step)
            assert list(outcomes(resumed(pipeline(other), state))) == expected[step:]


def test_a_plain_file_is_not_read_again_from_the_start(monkeypatch):
    (name,) = write_numbers([9000], "long")
    set_limits(monkeypatch, 4096, 1)
    dataset = Dataset.list_files(name).interleave(TFRecordDataset, 2).shuffle(50).batch(10)
    state, offsets, preadv = state_after(dataset, 800), [], os.preadv
    iterator = resumed(dataset, state)

    def noting(file, buffers, offset):
        if len(buffers[0]) > 64:  # Only the header is read to tell the compression.
            offsets.append(offset)
        return preadv(file, buffers, offset)

    monkeypatch.setattr(os, "preadv", noting)
    assert len(list(iterator)) == 100
    assert min(offsets) > 0.7 * os.path.getsize(name)


def test_the_state_does_not_grow_with_buffers_or_files():
    write_numbers([20] * 200, "many")
    assert len(json.dumps(state_after(numbers("many-*").shuffle(2000), 1000))) < 1500


@pytest.mark.parametrize(
    ("other", "said"),
    [
        (lambda: numbers().map(lambda x: x * 2).batch(4), "batch_size=3.*batch_size=4"),
        (lambda: numbers().map(lambda x: x * 2), "had batch.* has nothing"),
        (lambda: numbers().map(lambda x: x * 3).batch(3), "another function in map"),
        (lambda: numbers().map(lambda x: x + 2).batch(3), "another function in map"),
        (lambda: numbers("zipped-*").map(lambda x: x * 2).batch(3), "list_files"),
    ],
)
def test_another_pipeline_is_refused(other, said):
    state = state_after(numbers().map(lambda x: x * 2).batch(3), 2)
    with pytest.raises(hr.errors.InvalidArgumentError, match=f"another pipeline.*{said}"):
        resumed(other(), state)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda: flip_bit("part-000", 13), "part-000 has changed"),
        (lambda: flip_bit("part-004", 13), "one of the pipeline's 5 files has changed"),
        (lambda: os.truncate("part-002", 20), "one of the pipeline's 5 files has changed"),
        (lambda: os.remove("part-004"), "one of the pipeline's 5 files has changed"),
    ],
)
def test_changed_files_are_refused(change, said, monkeypatch):
    set_limits(monkeypatch, *SMALL)
    names = Dataset.list_files("part-*", shuffle=False)
    dataset = TFRecordDataset(names).map(number)
    state = state_after(dataset, 6)
    change()
    with pytest.raises(hr.errors.FailedPreconditionError, match=said):
        resumed(dataset, state)


def test_changed_indexed_files_are_refused():
    state = state_after(hr.data.IndexedRecords("part-*").shuffled(), 3)
    flip_bit("part-002", 13)
    with pytest.raises(hr.errors.FailedPreconditionError, match="has changed"):
        resumed(hr.data.IndexedRecords("part-*").shuffled(), state)


def test_a_copy_of_the_files_will_do(tmp_path, monkeypatch):
    state = state_after(numbers(), 12)
    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path / "copy", copy_function=shutil.copyfile))
    assert list(resumed(numbers(), state)) == list(range(12, 30))


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda state: None, "not the state"),
        (lambda state: {"model": state}, "not the state"),
        (lambda state: state | {"version": "1"}, "not the state"),
        (lambda state: state | {"version": 99}, "version 99, which needs a newer"),
        (lambda state: {"version": 1}, "damaged"),
        (lambda state: state | {"position": {"state": [], "skip": 1}}, "damaged"),
        (lambda state: state | {"seeds": [float(seed) for seed in state["seeds"]]}, "damaged"),
        (lambda state: state | {"epoch": object()}, "damaged"),
    ],
)
def test_malformed_state_is_refused_and_the_iterator_goes_on(spoil, said):
    iterator = numbers().shuffle(4).as_numpy_iterator()
    first = next(iterator)
    with pytest.raises(hr.errors.InvalidArgumentError, match=said):
        iterator.load_state_dict(spoil(iterator.state_dict()))
    assert sorted([first, *iterator]) == list(range(30))


def test_a_stored_state_still_loads():
    stored = json.loads(STORED.read_text())
    assert list(outcomes(resumed(every_stage(), stored["state"]))) == stored["rest"]
