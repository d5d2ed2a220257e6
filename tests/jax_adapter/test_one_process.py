import gc
import json
import os
import subprocess
import sys
import threading
from itertools import islice

import jax
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from resuming import failing, outcomes, plain

import headrace as hr
from headrace.data import Dataset
from headrace.jax import JaxDataset, Ragged, Sparse

jax.config.update("jax_platforms", "cpu")


def by_rows():
    return NamedSharding(Mesh(jax.devices(), "data"), PartitionSpec("data"))


def batches():
    return Dataset.range(40).shuffle(9).batch(4)


@pytest.mark.parametrize("name", ["bool", "uint8", "int32", "bfloat16", "float32", "complex64"])
def test_jax_takes_a_tensor(name):
    tensor = hr.cast(hr.constant([[0, 1], [1, 1]]), getattr(hr, name))[:, ::-1]
    for take in (jax.device_put, jax.numpy.asarray, jax.jit(lambda x: x)):
        array = take(tensor)
        assert isinstance(array, jax.Array)
        assert (array.dtype.name, array.tolist()) == (name, [[1, 0], [1, 1]])


def test_a_tensor_stays_a_leaf_and_can_be_put_with_a_sharding():
    batch = {"ids": hr.constant([1, 2], hr.int64)}
    assert jax.tree.map(lambda leaf: leaf.numpy().tolist(), batch) == {"ids": [1, 2]}
    placed = jax.device_put(batch, by_rows())["ids"]
    assert (placed.sharding, placed.tolist()) == (by_rows(), [1, 2])


def test_jax_takes_a_tensor_that_was_made_before_it_was_imported():
    program = (
        "import headrace, importlib.util; tensor = headrace.constant([1, 2]);"
        "assert importlib.util.find_spec('jax').origin; import jax; print(jax.device_put(tensor))"
    )
    environment = os.environ | {"JAX_PLATFORMS": "cpu"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment) == b"[1 2]\n"


def test_elements_keep_their_structure_and_strings_stay_on_the_host():
    element = {
        "pair": (np.float32([1.5]), np.int64(7)),
        "text": [b"a", b""],
        "sparse": hr.SparseTensor([[0, 2]], [5], [1, 3]),
        "ragged": hr.ragged.constant([[1], [2, 3]]),
    }
    (given,) = JaxDataset(Dataset.from_tensors(element))
    assert (type(given["sparse"]), type(given["ragged"])) == (Sparse, Ragged)
    assert type(given.pop("text")) is np.ndarray
    assert all(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(given))
    assert plain(given) == {
        "pair": [[1.5], 7],
        "sparse": [[[0, 2]], [5], [1, 3]],
        "ragged": [[1, 2, 3], [0, 1, 3]],
    }


def test_each_part_of_an_element_can_have_its_own_sharding():
    pairs = batches().map(lambda x: {"rows": (x, x), "size": hr.size(x)})
    first = next(iter(JaxDataset(pairs, {"rows": by_rows(), "size": None})))
    assert [part.sharding for part in first["rows"]] == [by_rows()] * 2
    assert first["size"] == 4


def test_what_cannot_be_placed_is_refused():
    with pytest.raises(TypeError, match="expected a jax"):
        iter(JaxDataset(batches(), "data"))
    with pytest.raises(TypeError, match="only dense tensors"):
        iter(JaxDataset(Dataset.from_tensors(hr.ragged.constant([[1], []])), by_rows()))
    with pytest.raises(ValueError, match="4294967296 does not fit the int32"):
        list(JaxDataset(Dataset.from_tensors(np.int64([1, 1 << 32]))))


def test_each_pass_is_a_new_epoch_unless_one_is_set():
    dataset = JaxDataset(batches(), steps=12)
    first, second = (plain(list(dataset)) for _ in range(2))
    dataset.set_epoch(0)
    assert second != first == plain(list(dataset)) == plain(list(dataset))
    assert len(dataset) == len(first) == 12


def test_a_state_is_that_of_the_last_element_given_and_later_epochs_follow_on():
    dataset = JaxDataset(batches())
    iterator, states, given = iter(dataset), [], []
    for batch in iterator:
        given.append(batch.tolist())
        states.append(json.dumps(iterator.state_dict()))
    following = plain(list(dataset))
    for step, state in enumerate([*states, json.dumps(iterator.state_dict())]):
        fresh = JaxDataset(batches())
        resumed = iter(fresh)
        next(resumed)
        resumed.load_state_dict(json.loads(state))
        assert plain(list(resumed)) == given[step + 1 :]
        assert plain(list(fresh)) == following


def test_errors_come_in_their_place():
    assert list(outcomes(iter(JaxDataset(failing())))) == list(outcomes(iter(failing())))


@pytest.mark.parametrize("closes", [True, False])
def test_no_thread_is_left_behind(closes):
    gc.collect()
    before = set(threading.enumerate())
    iterator = iter(JaxDataset(batches().repeat()))
    assert len(list(islice(iterator, 3))) == 3
    if closes:
        iterator.close()
        with pytest.raises(hr.errors.CancelledError):
            next(iterator)
    else:
        del iterator
    assert set(threading.enumerate()) <= before
