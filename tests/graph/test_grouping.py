import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

ROWS = [np.arange(at % 4, dtype=np.float32) + at for at in range(32)]
FUNCTIONS = {
    "new first axis": lambda x: tf.cast(x[None] * 2, tf.int32),
    "outer difference": lambda x: tf.reduce_sum(x[:, None] - x[None], 0),
    "stack and transpose": lambda x: tf.transpose(tf.stack([x, x + 1])),
    "matrix product": lambda x: tf.matmul(x[:, None], [[1.0, 2.0]]),
    "branch": lambda x: tf.cond(tf.reduce_sum(x) > 20, lambda: x[None], lambda: x[None] + 1),
    "random": lambda x: tf.random.shuffle(tf.stack([x, -x])),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_ops_that_need_equal_shapes_run_on_groups(name):
    assert check_rules(FUNCTIONS[name], ROWS * 4) is not None


def test_frames_are_decoded_without_a_loop_though_some_records_have_none():
    def decode(frames):
        return tf.reshape(tf.cast(tf.io.decode_raw(frames, tf.uint8), tf.float32), [-1, 2])

    clips = [np.array([b"ab"] * (at % 3), object) for at in range(24)]
    assert check_rules(decode, clips)[2][0].tolist() == [[97, 98], [97, 98]]


def test_inputs_that_are_grouped_in_two_ways():
    def joined(x):
        return tf.concat([x[None], tf.boolean_mask(x, x > 9)[None]], 1)

    assert check_rules(joined, ROWS * 4, loops=["ConcatV2"]) is not None


def test_one_bad_group_fails_the_chunk():
    assert check_rules(lambda x: tf.reshape(x[None], [-1, 2]), ROWS) is None
