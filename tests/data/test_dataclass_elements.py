import dataclasses
import pickle

import attrs
import numpy as np
import pytest

import headrace as tf


@dataclasses.dataclass(frozen=True, slots=True)
class Sample:
    ids: object
    label: object = None

    def __post_init__(self):
        assert not isinstance(self.ids, tf.TensorSpec)


@attrs.define
class Pair:
    left: object
    right: object


def samples():
    return tf.data.Dataset.range(1, 4).map(lambda n: Sample(tf.range(n), {"odd": n % 2}))


def test_it_goes_through_functions_and_batches():
    longer = samples().filter(lambda sample: tf.size(sample.ids) > 1)
    shifted = longer.map(lambda sample: dataclasses.replace(sample, ids=sample.ids + 1))
    assert shifted.element_spec.ids == tf.TensorSpec([None], tf.int64)
    (batch,) = pickle.loads(pickle.dumps(shifted.padded_batch(2))).as_numpy_iterator()
    assert type(batch) is Sample
    assert batch.ids.tolist() == [[1, 2, 0], [1, 2, 3]] and batch.label["odd"].tolist() == [0, 1]


@pytest.mark.parametrize("kind", [Sample, Pair])
def test_sources_take_one(kind):
    sliced = tf.data.Dataset.from_tensor_slices(kind([1, 2], np.array([3, 4])))
    generated = tf.data.Dataset.from_generator(
        lambda: [kind(1, 3), kind(2, 4)], output_signature=sliced.element_spec
    )
    for dataset in (sliced, generated):
        assert list(dataset.as_numpy_iterator()) == [kind(1, 3), kind(2, 4)]


def test_it_resumes():
    first, second = (samples().as_numpy_iterator() for _ in range(2))
    next(first)
    second.load_state_dict(first.state_dict())
    assert [len(sample.ids) for sample in second] == [2, 3]
