"""Two JAX processes of two devices each. Each runs this file as a program."""

import os
import warnings

import jax
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from processes import on_two_ranks, report

import headrace as hr
from headrace.data import Dataset
from headrace.jax import JaxDataset


def sharding(shape, *axes):
    mesh = Mesh(np.reshape(jax.devices(), shape), ("hosts", "devices"))
    return NamedSharding(mesh, PartitionSpec(*axes))


def whole(arrays):
    gathered = jax.jit(lambda x: x, out_shardings=sharding((2, 2)))
    return [np.asarray(gathered(array).addressable_data(0)).tolist() for array in arrays]


def with_warnings(dataset):
    with warnings.catch_warnings(record=True, action="always") as said:
        return {"batches": whole(dataset), "said": [str(each.message) for each in said]}


def refusal(dataset, kind=ValueError):
    with pytest.raises(kind) as caught:
        list(dataset)
    return str(caught.value)


def run_process():
    jax.config.update("jax_num_cpu_devices", 2)
    jax.config.update("jax_cpu_collectives_implementation", "gloo")
    address = f"127.0.0.1:{os.environ['MASTER_PORT']}"
    jax.distributed.initialize(
        address,
        2,
        int(os.environ["RANK"]),
        cluster_detection_method="deactivate",
        coordinator_bind_address=address,
    )
    rows, seen = sharding((2, 2), ("hosts", "devices")), {}

    def batches(count=48):
        return Dataset.range(count).shuffle(20).batch(4)

    seen["local"] = [x for batch in JaxDataset(batches()) for x in batch.tolist()]
    dataset = JaxDataset(batches(), rows)
    seen["epochs"] = [with_warnings(dataset) for _ in range(2)]
    first, second = iter(dataset), iter(JaxDataset(batches(), rows))
    next(first)
    second.load_state_dict(first.state_dict())
    seen["resumed"] = [whole(first), whole(second)]
    squares = batches().map(lambda x: hr.stack([x, x], 1))
    seen["columns"] = whole(JaxDataset(squares, sharding((2, 2), "devices", "hosts")))
    seen["uneven"] = with_warnings(JaxDataset(batches(47), rows))
    seen["steps"] = with_warnings(JaxDataset(batches(47).unbatch().batch(4, True), rows, steps=9))
    seen["indivisible"] = refusal(JaxDataset(Dataset.range(6).batch(3), rows))
    seen["shapes"] = refusal(JaxDataset(Dataset.range(8).map(hr.range).padded_batch(2), rows))
    cut = Dataset.range(48).shuffle(48, seed=jax.process_index()).skip(8).batch(4)
    seen["seeds"] = refusal(JaxDataset(cut, rows), hr.errors.FailedPreconditionError)
    report(seen)
    jax.distributed.shutdown()


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return on_two_ranks(__file__, tmp_path_factory.mktemp("jax"))


def test_without_a_sharding_each_process_gets_its_share(seen):
    assert list(map(sorted, seen["local"])) == [list(range(0, 48, 2)), list(range(1, 48, 2))]


def test_global_batches_hold_each_record_once_in_each_epoch(seen):
    assert seen["epochs"][0] == seen["epochs"][1]
    first, second = seen["epochs"][0]
    assert first != second
    for epoch in (first, second):
        assert (np.shape(epoch["batches"]), epoch["said"]) == ((6, 8), [])
        assert sorted(np.ravel(epoch["batches"])) == list(range(48))


def test_each_process_resumes_from_its_own_state(seen):
    original, resumed = seen["resumed"][0]
    assert (len(resumed), resumed) == (5, original)


def test_processes_that_hold_the_same_rows_get_the_same_elements(seen):
    left, right = np.reshape(seen["columns"][0], (-1, 2)).T.tolist()
    assert left == right != sorted(left) == list(range(48))


def test_all_processes_end_together_and_say_what_they_left_out(seen):
    first, second = seen["uneven"]
    assert len(first["batches"]) == len(second["batches"]) == 5
    assert "process 0 left out 4 rows" in first["said"][0]
    assert "process 1 left out a batch of 3 rows" in second["said"][0]


def test_steps_give_all_processes_the_same_number(seen):
    assert [(len(each["batches"]), each["said"]) for each in seen["steps"]] == [(9, [])] * 2


def test_batches_that_make_no_global_array_are_refused_by_all(seen):
    assert all("drop_remainder=True" in text for text in seen["indivisible"])
    assert all("different shapes" in text for text in seen["shapes"])


def test_shares_that_do_not_fit_together_are_refused_by_all(seen):
    assert all("the same seeds" in text for text in seen["seeds"])


if __name__ == "__main__":
    run_process()
