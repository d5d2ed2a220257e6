"""Casts where the layout in memory, or the place in a chunk, could change the result."""

import numpy as np
import pytest
from oracle import check_rules

import headrace as tf
from headrace.graph.scope import EAGER
from headrace.kernels import _cpu, _halves
from headrace.values.columns import Stacked

EVERY_HALF = np.arange(2**16, dtype=np.uint16).view(np.float16)


def widened(halves):
    return tf.cast(tf.Tensor.of(halves), tf.float32).numpy()


def test_both_paths_widen_every_half_exactly():
    vector = widened(EVERY_HALF)
    _cpu.set_portable(True)
    try:
        portable = widened(EVERY_HALF)
    finally:
        _cpu.set_portable(False)
    numbers = ~np.isnan(EVERY_HALF)
    assert vector.tobytes() == portable.tobytes()
    assert vector[numbers].tobytes() == EVERY_HALF[numbers].astype(np.float32).tobytes()
    assert np.isnan(vector[~numbers]).all()


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.reshape(20, 30)[::-2, 3:14],
        lambda x: x.reshape(20, 30).T,
        lambda x: x.reshape(20, 10, 3)[:, 1:, :2],
        lambda x: x[::3],
        lambda x: x[5, ...],
        lambda x: np.broadcast_to(x[:9], (4, 9)),
        lambda x: np.frombuffer(b"\0" + x.tobytes(), np.float16, offset=1),
    ],
)
def test_halves_widen_from_any_layout(view):
    halves = view(np.arange(600, dtype=np.float16))
    np.testing.assert_array_equal(widened(halves), halves.astype(np.float32), strict=True)


@pytest.mark.parametrize("rows", [np.zeros((2, 7), "u1"), np.zeros((2, 16), "u1")[:, ::2]])
def test_the_kernel_refuses_rows_that_do_not_fit(rows):
    with pytest.raises(ValueError, match="two bytes for each output"):
        _halves.widen(rows, np.empty((2, 4), np.float32))


@pytest.mark.parametrize("lengths", [[40, 40], [3, 40, 0, 33]])
@pytest.mark.parametrize("dtype", [tf.uint8, tf.int16, tf.uint32, tf.uint64])
def test_overflow_does_not_depend_on_the_chunk(dtype, lengths):
    floats = [np.resize(np.float32([-3, 7e4, 5e9, np.nan, 1]), length) for length in lengths]
    assert check_rules(lambda x: tf.cast(x, dtype), floats)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_flipped_and_transposed_images_come_out_contiguous(dtype):
    planes = np.arange(60, dtype=np.uint8).reshape(3, 4, 5)
    image = tf.cast(tf.transpose(planes, [1, 2, 0])[:, ::-1], dtype).numpy()
    assert image.flags.carray
    expected = planes.transpose(1, 2, 0)[:, ::-1].astype(dtype)
    np.testing.assert_array_equal(image, expected, strict=True)


def test_slicing_and_reshaping_a_chunk_copies_nothing():
    records = np.zeros((5, 13), np.uint8)
    pixels = Stacked(records[:, 1:])
    reshape = tf.ops.Reshape(EAGER, pixels.at(0), [3, 2, 2])
    images = reshape.batch(pixels, Stacked(np.tile([3, 2, 2], (5, 1))))
    assert images.array.shape == (5, 3, 2, 2)
    assert np.shares_memory(images.array, records)
