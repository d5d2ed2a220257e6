"""An index or a size past int32 keeps its value."""

import numpy as np
import pytest

import headrace as tf

BIG = 2**32 + 2
ROW = np.arange(6, dtype=np.int32)


@pytest.mark.parametrize(
    "pick",
    [
        lambda: tf.gather(ROW, BIG),
        lambda: tf.gather(ROW, np.array([BIG])),
        lambda: tf.gather(ROW, [tf.constant(1), BIG]),
        lambda: tf.gather(ROW, [0], axis=BIG - 2),
        lambda: tf.gather_nd(ROW, [[BIG]]),
        lambda: tf.slice(ROW, [BIG], [1]),
        lambda: tf.slice(ROW, tf.constant([0]), [BIG]),
        lambda: tf.scatter_nd([[BIG]], [1], [4]),
        lambda: tf.tensor_scatter_nd_update(ROW, [[BIG]], [9]),
        lambda: tf.reverse(ROW, [BIG - 2]),
        lambda: tf.reduce_sum(ROW, BIG - 2),
        lambda: tf.shape(tf.zeros([BIG, 0])),
    ],
)
def test_what_is_out_of_range_is_refused(pick):
    with pytest.raises(tf.errors.InvalidArgumentError):
        pick()


@pytest.mark.parametrize(
    "make",
    [
        lambda: tf.ones([BIG, 0]),
        lambda: tf.fill(np.array([BIG, 0]), 1),
        lambda: tf.zeros(tf.TensorShape([BIG, 0])),
        lambda: tf.zeros_like(tf.zeros([BIG, 0])),
        lambda: tf.broadcast_to(tf.zeros([1, 0]), [BIG, 0]),
        lambda: tf.pad(tf.zeros([0, 0]), [[0, BIG], [0, 0]]),
        lambda: tf.reshape(tf.zeros([0]), [BIG, tf.constant(0)]),
        lambda: tf.tile(tf.zeros([1, 0]), [BIG, 1]),
        lambda: tf.random.uniform([BIG, 0]),
    ],
)
def test_a_size_is_kept(make):
    assert make().shape == [BIG, 0]


def test_an_end_past_int32_takes_the_rest():
    assert tf.strided_slice(ROW, [4], [BIG]).numpy().tolist() == [4, 5]


def test_an_integer_past_int64_is_refused():
    with pytest.raises(ValueError, match="too large for int64"):
        tf.constant(2**63, tf.int64)


def test_a_hint_casts_the_tensors_in_a_list():
    mixed = [1, tf.constant(1)]
    assert tf.convert_to_tensor(mixed, dtype_hint=tf.int64).dtype is tf.int64
    assert tf.RaggedTensor.from_row_lengths([7, 8], mixed).row_splits.dtype is tf.int64
    assert tf.convert_to_tensor([tf.constant("a")], dtype_hint=tf.int64).dtype is tf.string
