"""Colours, filters, warps, histograms and boxes."""

import itertools

import numpy as np
from conformance.answers import error_names
from conformance.cases.image_ops import picture
from conformance.cases.math_ops import rough

FILL_MODES = ["CONSTANT", "NEAREST", "REFLECT", "WRAP"]
TRANSFORMS = np.float32([
    [0.8, -0.6, 4.5, 0.6, 0.8, -3.25, 0, 0],
    [3.5, 0.1, -30.5, -0.2, -4, 25, 0.01, -0.02],
    [1, 0, -0.5, 0, 1, 2.5, -0.25, 0],
])  # fmt: skip
BOXES = np.float32([[0.1, 0.2, 0.7, 0.9], [0, 0, 1, 1], [0.9, 1.2, -0.3, 0.4], [0.5] * 4])


def fractions(*shape):
    return picture(*shape, high=2**20, dtype=np.float32) / 2**20


def colourful():
    """Also pixels whose channels are equal or out of range, in bytes and in floats."""
    ties = np.float32(list(itertools.product([0, 0.25, 1], repeat=3))).reshape(3, 9, 3)
    return [picture(9, 31, 3), fractions(2, 9, 31, 3), ties, fractions(5, 5, 3) * 300 - 20]


def case_adjust_hue(tf, tmp):
    deltas = [0, 0.13, -0.4, 1, -1]
    return [[tf.image.adjust_hue(image, delta) for delta in deltas] for image in colourful()]


def case_adjust_saturation(tf, tmp):
    factors = [0, 0.4, 1, 2.5, -1]
    return [[tf.image.adjust_saturation(image, by) for by in factors] for image in colourful()]


def case_adjust_gamma(tf, tmp):
    return [
        tf.image.adjust_gamma(picture(4, 4, 3), 0.45, 1.2),
        rough(tf.image.adjust_gamma(fractions(4, 4, 1), 2)),
        rough(tf.image.adjust_gamma(fractions(2, 2, 1), tf.constant(0.7), 3)),
    ]


def case_jpeg_quality(tf, tmp):
    images = [picture(19, 21, 3), picture(9, 9, 1), fractions(16, 16, 3) * 1.2]
    return [
        [
            [tf.image.adjust_jpeg_quality(image, level) for level in (0, 40, 100)]
            for image in images
        ],
        tf.image.adjust_jpeg_quality(images[0], 70, "INTEGER_ACCURATE"),
        tf.raw_ops.EncodeJpegVariableQuality(images=images[0], quality=20),
    ]


def case_colour_spaces(tf, tmp):
    names = ["rgb_to_hsv", "hsv_to_rgb", "rgb_to_yuv", "yuv_to_rgb", "rgb_to_yiq", "yiq_to_rgb"]
    images = [*colourful()[1:], fractions(7, 3)]
    return {
        **{name: [getattr(tf.image, name)(image) for image in images] for name in names},
        "float64": [getattr(tf.image, name)(tf.cast(images[0], tf.float64)) for name in names[:2]],
        "one pixel": tf.image.rgb_to_hsv([0.2, 0.5, 0.3]),
    }


def case_bad_colours(tf, tmp):
    image, rgb = tf.image, fractions(2, 2, 3)
    return error_names(
        lambda: image.adjust_hue(rgb, 1.5),
        lambda: image.adjust_hue(rgb[0], 0.1),
        lambda: image.adjust_hue(rgb[..., :2], 0.1),
        lambda: image.adjust_saturation(rgb, [1.0, 2.0]),
        lambda: image.adjust_contrast(rgb[None], [2.0]),
        lambda: image.adjust_gamma(rgb, -1),
        lambda: image.adjust_jpeg_quality(rgb, 101),
        lambda: image.adjust_jpeg_quality(rgb[None], 50),
        lambda: image.random_hue(rgb, 0.6),
        lambda: image.random_saturation(rgb, 2, 1),
        lambda: image.random_jpeg_quality(rgb, 50, 101),
        lambda: image.flip_left_right(rgb[:0]),
        lambda: image.random_flip_up_down(rgb[:, :0]),
        lambda: image.transpose(rgb[:0]),
    )


def case_stateless_changes(tf, tmp):
    image, rgb, batch = tf.image, fractions(9, 8, 3), picture(6, 2, 2, 1)
    return {
        str(seed): [
            image.stateless_random_brightness(rgb, 0.3, seed),
            image.stateless_random_contrast(rgb, 0.5, 1.5, seed),
            image.stateless_random_hue(rgb, 0.2, seed),
            image.stateless_random_saturation(rgb, 0.5, 1.5, seed),
            image.stateless_random_jpeg_quality(rgb, 30, 90, seed),
            image.stateless_random_crop(rgb, [4, 3, 3], seed),
            [image.stateless_random_flip_left_right(each, seed) for each in (batch, batch[0])],
            [image.stateless_random_flip_up_down(each, seed) for each in (batch, batch[0])],
        ]
        for seed in ([1, 2], [3, 4], [0, 0], [-9, 77])
    }


def case_convolutions(tf, tmp):
    # Sums of small whole numbers are exact, in whatever order a processor makes them.
    images, results = picture(2, 9, 70, 4, high=9, dtype=np.float32), {}
    paddings = ["VALID", "SAME", [[0, 0], [1, 2], [3, 0], [0, 0]]]
    for padding, (stride, dilation) in itertools.product(
        paddings, [(1, 1), (2, 1), (3, 1), (1, 2)]
    ):
        filters, strides = picture(3, 2, 4, 2, high=7, dtype=np.float32) - 3, [1, stride, stride, 1]
        results[f"{padding} {stride} {dilation}"] = [
            tf.nn.conv2d(images, filters, strides, padding, dilations=dilation),
            tf.nn.depthwise_conv2d(images, filters, strides, padding, None, [dilation] * 2),
        ]
    return results


def case_convolution_rounding(tf, tmp):
    return tf.nn.conv2d(fractions(1, 12, 70, 3), fractions(3, 3, 3, 2), 1, "SAME")


def case_convolution_forms(tf, tmp):
    images, filters = picture(1, 4, 5, 4, high=9), picture(2, 2, 4, 2, high=5)
    floats, weights = np.float32(images), np.float32(filters)
    return [
        [tf.nn.conv2d(images.astype(t), filters.astype(t), [1, 2], "SAME") for t in "eid"],
        tf.nn.conv2d(floats, weights[:, :, :2], 1, "VALID"),
        tf.nn.conv2d(floats[None], weights, 1, "VALID"),
        tf.nn.conv2d(floats, weights, [1, 1, 1, 2], "SAME", "NCHW"),
        tf.compat.v1.nn.conv2d(floats, filters=weights, strides=1, padding="VALID"),
        tf.compat.v1.nn.depthwise_conv2d(floats, weights, [1] * 4, "SAME", [1, 2]),
        tf.nn.embedding_lookup(floats[0, 0], [[1, 0], [4, 4]]),
        error_names(
            lambda: tf.nn.conv2d(floats, weights[:, :, :3], 1, "VALID"),
            lambda: tf.nn.conv2d(floats, weights, 0, "VALID"),
            lambda: tf.nn.conv2d(floats, weights, 1, "FULL"),
        ),
    ]


def case_patches(tf, tmp):
    images = picture(2, 7, 8, 3)
    windows = [(2, 3, 1, 1), (3, 3, 2, 1), (2, 2, 1, 3), (7, 8, 9, 1), (8, 2, 1, 1)]
    return [
        [
            tf.image.extract_patches(images, [1, h, w, 1], [1, s, s, 1], [1, r, r, 1], padding)
            for h, w, s, r in windows
            for padding in ("VALID", "SAME")
        ],
        tf.compat.v1.extract_image_patches(images / 2, *[[1, 2, 2, 1]] * 3, "SAME"),
    ]


def case_projective_transforms(tf, tmp):
    return {
        f"{dtype} {mode} {interpolation}": tf.raw_ops.ImageProjectiveTransformV3(
            images=picture(3, 9, 11, depth).astype(dtype),
            transforms=TRANSFORMS,
            output_shape=[12, 10],
            fill_value=128.5,
            interpolation=interpolation,
            fill_mode=mode,
        )
        for dtype, depth in {"uint8": 3, "float32": 2, "int32": 1}.items()
        for mode in FILL_MODES
        for interpolation in ("NEAREST", "BILINEAR")
    }


def case_one_transform_for_all(tf, tmp):
    def warp(transforms, size=(4, 5)):
        return tf.raw_ops.ImageProjectiveTransformV2(
            images=picture(3, 5, 5, 1),
            transforms=transforms,
            output_shape=size,
            interpolation="BILINEAR",
        )

    wrong = [TRANSFORMS[:2], TRANSFORMS[0], TRANSFORMS[:, :6]]
    calls = [lambda each=each: warp(each) for each in wrong]
    return [warp(TRANSFORMS[:1]), error_names(*calls, lambda: warp(TRANSFORMS, [0, 2]))]


def case_crop_and_resize(tf, tmp):
    return {
        f"{images.dtype} {size} {method}": tf.image.crop_and_resize(
            images, BOXES, [1, 0, 1, 0], size, method, -1.5
        )
        for images in (picture(2, 9, 11, 3), fractions(2, 6, 5, 2), picture(2, 1, 4, 1, dtype="i2"))
        for size in ([5, 17], [1, 1], [20, 3])
        for method in ("bilinear", "nearest")
    }


def case_crop_and_resize_edges(tf, tmp):
    images, crop = picture(1, 4, 4, 1), tf.image.crop_and_resize
    return [
        crop(images, BOXES[:0], np.int32([]), [2, 2]),
        tf.compat.v1.image.crop_and_resize(images, BOXES[:1], box_ind=[0], crop_size=[2, 2]),
        error_names(
            lambda: crop(images, BOXES[:1], [1], [2, 2]),
            lambda: crop(images, BOXES, [0], [2, 2]),
            lambda: crop(images, BOXES[:1], [0], [0, 2]),
            lambda: crop(images[0], BOXES[:1], [0], [2, 2]),
            lambda: crop(images, BOXES[:1] * np.inf, [0], [2, 2]),
        ),
    ]


def case_histograms(tf, tmp):
    count, levels = tf.histogram_fixed_width, picture(40, 30, dtype=np.int32)
    return [
        count(levels, [0, 255], 256),
        count(levels, [10, 100], 7),
        count(levels[0].astype(np.int64), [-5, 300], 9),
        count(np.float32([-np.inf, 0.1, 0.3, 0.7, 1, np.inf]), [0, 1], 10),
        count(np.arange(100) / 10, [0.3, 9.3], 30, tf.int64),
        count(np.float32([]), [0, 1], 2),
        tf.histogram_fixed_width_bins(fractions(3, 4) * 7 - 1, [0.0, 5.0], 5),
        error_names(
            lambda: count([np.nan], [0.0, 1.0]),
            lambda: count([1.0], [1.0, 1.0]),
            lambda: count([1.0], [0.0, 1.0], 0),
        ),
    ]


def case_non_max_suppression(tf, tmp):
    boxes, scores = fractions(60, 4), np.round(fractions(61)[1:], 1)
    suppress, raw = tf.image.non_max_suppression, tf.raw_ops
    given = {"boxes": boxes, "scores": scores, "max_output_size": 12}
    limits = {"iou_threshold": 0.1, "score_threshold": 0.75}
    soft = tf.image.non_max_suppression_with_scores(boxes, scores, 20, 0.3, 0.2, 0.5)
    return [
        [suppress(boxes, scores, 99, overlap) for overlap in (0.0, 0.2, 0.5, 1.0)],
        [suppress(boxes, scores, 3, 0.2), suppress(boxes, scores, 0), suppress(boxes[:0], [], 3)],
        [soft[0], rough(soft[1])],
        raw.NonMaxSuppression(**given, iou_threshold=0.2),
        raw.NonMaxSuppressionV2(**given, iou_threshold=0.2),
        raw.NonMaxSuppressionV4(**given, **limits, pad_to_max_output_size=True),
        raw.NonMaxSuppressionV5(**given, **limits, soft_nms_sigma=0.0),
        error_names(
            lambda: suppress(boxes, scores[1:], 3),
            lambda: suppress(boxes[:, :3], scores, 3),
            lambda: suppress(boxes, scores, 3, 1.5),
        ),
    ]


def case_draw_bounding_boxes(tf, tmp):
    boxes = np.concatenate([BOXES, np.sort(fractions(9, 4)) * 1.6 - 0.3])
    draw, both = tf.image.draw_bounding_boxes, np.stack([boxes, boxes[::-1]])
    return [
        [
            draw(fractions(2, 17, 14, depth), both, colours)
            for depth in (1, 3, 4)
            for colours in (None, fractions(3, 4))
        ],
        tf.compat.v1.image.draw_bounding_boxes(np.zeros((1, 4, 4, 1), "float16"), [BOXES[:1]]),
        error_names(
            lambda: draw(fractions(2, 4, 4, 2), both, None),
            lambda: draw(fractions(1, 4, 4, 3), both, None),
            lambda: draw(fractions(2, 4, 4, 3), both, [[1.0, 0.0]]),
        ),
    ]
