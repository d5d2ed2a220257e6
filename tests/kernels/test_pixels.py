"""Each pixel kernel gives the same bits on its vector path and on its portable one."""

import numpy as np
import pytest

import headrace as tf
from headrace.kernels import _cpu

SIDES = [(1, 1), (2, 9), (7, 40), (33, 11), (20, 101)]
METHODS = ["bilinear", "bicubic", "area", "lanczos3", "lanczos5", "gaussian", "nearest"]


def images(channels, dtype):
    """Images of several sizes. Their samples have so few levels that many are equal."""
    rng = np.random.default_rng(channels)
    for sides in SIDES:
        levels = rng.integers(0, rng.choice([4, 256]), (*sides, channels))
        yield levels.astype(dtype) if dtype == "uint8" else (levels / 99 - 0.3).astype(dtype)


def check(function, channels=3, dtype="float32"):
    for image in images(channels, dtype):
        vector = function(image).numpy()
        _cpu.set_portable(True)
        try:
            assert vector.tobytes() == function(image).numpy().tobytes()
        finally:
            _cpu.set_portable(False)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("channels", "dtype"), [(3, "uint8"), (1, "float32"), (5, "float32")])
def test_resizing(method, channels, dtype):
    for size in ([1, 1], [13, 29], [40, 8]):
        check(lambda x, size=size: tf.image.resize(x, size, method), channels, dtype)
    check(lambda x: tf.image.resize(x[::-1], [9, 17], method, antialias=True), channels, dtype)


@pytest.mark.parametrize("amount", [0, 0.3, -0.45, 1])
@pytest.mark.parametrize("name", ["adjust_hue", "adjust_saturation", "adjust_contrast"])
def test_colours(name, amount):
    check(lambda image: getattr(tf.image, name)(image, amount))


@pytest.mark.parametrize("name", ["rgb_to_hsv", "hsv_to_rgb", "rgb_to_yuv"])
def test_colour_spaces(name):
    check(getattr(tf.image, name))


@pytest.mark.parametrize("interpolation", ["NEAREST", "BILINEAR"])
@pytest.mark.parametrize("fill_mode", ["CONSTANT", "REFLECT"])
@pytest.mark.parametrize(
    "transform",
    [
        [0.8, -0.6, 4.5, 0.6, 0.8, -3.25, 0, 0],
        [1, 0, -0.5, 0, 1, 0.5, 0, 0],
        [1, 0, 0, 0, 1, 0, -0.25, 0],
        [1e7, 0, -3e7, 0, np.inf, 1, 0, 0],
    ],
)
def test_warping(interpolation, fill_mode, transform):
    def warped(image):
        return tf.raw_ops.ImageProjectiveTransformV3(
            images=tf.image.flip_up_down(image[None]),
            transforms=[transform],
            output_shape=[15, 110],
            fill_value=77,
            interpolation=interpolation,
            fill_mode=fill_mode,
        )

    check(warped, dtype="uint8")


@pytest.mark.parametrize("channels", [1, 3, 5])
@pytest.mark.parametrize(("stride", "dilation"), [(1, 1), (1, 3), (2, 1)])
def test_blur_is_the_sum_of_shifted_images(channels, stride, dilation):
    weights = np.random.default_rng(0).random((3, 5, channels, 1), np.float32)
    margins = [[0, 0], [dilation] * 2, [2 * dilation] * 2, [0, 0]]

    def blurred(image):
        return tf.nn.depthwise_conv2d(image[None], weights, stride, margins, dilations=dilation)

    check(blurred, channels)
    for image in images(channels, "float32"):
        padded, total = np.pad(image[None], margins), np.zeros_like(image[None])
        for y, x in np.ndindex(3, 5):
            moved = padded[:, y * dilation :, x * dilation :][:, : len(image), : image.shape[1]]
            total += moved * weights[y, x, :, 0]
        np.testing.assert_array_equal(blurred(image), total[:, ::stride, ::stride])


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_cropping(dtype):
    boxes = [[0.1, 0.2, 0.7, 0.9], [0, 0, 1, 1], [0.9, 1.2, -0.3, 0.4], [2, 2, 3, 3]]
    check(lambda x: tf.image.crop_and_resize(x[None], boxes, [0] * 4, [7, 40]), dtype=dtype)
