"""The kernels that resize, warp, convolve and recolour images, and those that work on boxes."""

import math
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import numpy as np
from inputs import size

import headrace as tf

_METHODS = ["nearest", "bilinear", "bicubic", "area", "lanczos3", "lanczos5", "mitchellcubic"]
_WILD = [0, 1, -1, 0.5, 1e7, -1e12, 3e38, math.inf, math.nan]


def generate(rng: Random) -> dict[str, Any]:
    return {
        "seed": rng.getrandbits(32),
        "shape": [1 + size(rng, 20), 1 + size(rng, 40), rng.choice([1, 2, 3, 3, 3, 4, 5])],
        "sides": [1 + size(rng, 20), 1 + size(rng, 40)],
    }


def _numbers(rng: Random, *shape: int) -> np.ndarray:
    chance = rng.choice([0, 0, 0.1])
    values = [
        rng.choice(_WILD) if rng.random() < chance else rng.uniform(-0.3, 1.3)
        for _ in range(math.prod(shape))
    ]
    return np.float32(values).reshape(shape)


def _outcome(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """The op's result, with all NaNs alike. Their bits depend on the order of an instruction."""
    try:
        results = [each.numpy() for each in tf.nest.flatten(function(*arguments, **keywords))]
    except (tf.errors.OpError, ValueError) as error:
        return str(error)
    return [np.where(each == each, each, np.nan) for each in results]


def run(seed: int, shape: list[int], sides: list[int]) -> Iterator:
    rng, images = Random(seed), tf.image
    floats, boxes = _numbers(rng, 1, *shape), _numbers(rng, 1 + size(rng, 8), 4)
    some = rng.choice([floats, np.random.default_rng(seed).integers(0, 256, floats.shape, "u1")])
    taps, strides, rates = ([1, 1 + size(rng, 4), 1 + size(rng, 4), 1] for _ in range(3))
    strides, padding = rng.choice([strides, [1] * 4]), rng.choice(["SAME", "VALID"])
    filters = _numbers(rng, *taps[1:3], shape[2], rng.choice([1, 1, 2]))
    yield _outcome(images.resize, some, sides, rng.choice(_METHODS), antialias=rng.random() < 0.5)
    yield _outcome(
        images.crop_and_resize, some, boxes, [0] * len(boxes), sides, rng.choice(_METHODS[:2])
    )
    yield _outcome(
        tf.raw_ops.ImageProjectiveTransformV2,
        images=some,
        transforms=_numbers(rng, 1, 8) * np.float32([1, 1, -1, 1, 1, -1, 0.1, 0.01]),
        output_shape=sides,
        interpolation=rng.choice(["NEAREST", "BILINEAR"]),
        fill_mode=rng.choice(["CONSTANT", "NEAREST", "REFLECT", "WRAP"]),
    )
    for convolve in (tf.nn.conv2d, tf.nn.depthwise_conv2d):
        yield _outcome(convolve, floats, filters, strides, padding, dilations=rates)
    yield _outcome(images.extract_patches, some, taps, strides, rates, padding)
    for adjust in (images.adjust_hue, images.adjust_saturation, images.adjust_contrast):
        yield _outcome(adjust, floats, _numbers(rng))
    yield _outcome(images.rgb_to_hsv, floats)
    yield _outcome(tf.histogram_fixed_width, floats, _numbers(rng, 2), sides[1])
    yield _outcome(images.draw_bounding_boxes, floats, boxes[None], None)
    yield _outcome(
        images.non_max_suppression_with_scores, boxes, boxes[:, 0], sides[0], *_numbers(rng, 3)
    )
    yield _outcome(
        images.stateless_sample_distorted_bounding_box, shape, boxes[None].clip(0, 1), sides
    )
    yield _outcome(tf.random.stateless_categorical, boxes, sides[0], sides)
    yield _outcome(tf.random.stateless_gamma, [2, 4], sides, boxes[0])
    yield _outcome(tf.random.stateless_truncated_normal, shape, sides)
