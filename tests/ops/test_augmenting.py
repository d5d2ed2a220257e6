"""The augmenting ops serve chunks of mixed sizes, and refuse results that are past the limit."""

import struct
import tracemalloc

import numpy as np
import pytest
from conformance.cases.augmenting import BOXES, TRANSFORMS, fractions
from conformance.cases.image_files import animation, layered_gif
from conformance.cases.image_ops import picture, saved
from oracle import check_rules

import headrace as tf

IMAGES = [fractions(*sides, 3) for sides in ((8, 9), (15, 11), (9, 20))]
AMOUNTS = np.float32([0.1, 0.5, 0.9])
FILTER = fractions(3, 2, 3, 2)
HUGE = [60_000, 60_000]


def warped(image, shift, size):
    return tf.raw_ops.ImageProjectiveTransformV3(
        images=image[None],
        transforms=TRANSFORMS[:1] + shift,
        output_shape=size,
        fill_value=shift,
        interpolation="BILINEAR",
    )


def seed_of(amount):
    return tf.cast(tf.stack([amount * 10, 1]), tf.int32)


CHANGES = {
    "hue": tf.image.adjust_hue,
    "saturation": tf.image.adjust_saturation,
    "gamma": tf.image.adjust_gamma,
    "quality": lambda x, by: tf.image.adjust_jpeg_quality(x, tf.cast(by * 100, tf.int32)),
    "hsv": lambda x, by: tf.image.hsv_to_rgb(tf.image.rgb_to_hsv(x) * by),
    "yuv": lambda x, by: tf.image.yuv_to_rgb(tf.image.rgb_to_yuv(x) * by),
    "conv2d": lambda x, by: tf.nn.conv2d(x[None], FILTER * by, 2, "SAME"),
    "blur": lambda x, by: tf.nn.depthwise_conv2d(x[None], FILTER[..., :1] * by, 1, "SAME"),
    "patches": lambda x, _: tf.image.extract_patches(x[None], *[[1, 2, 2, 1]] * 3, "SAME"),
    "warp": lambda x, by: warped(x, by, tf.shape(x)[:2]),
    "crops": lambda x, by: tf.image.crop_and_resize(x[None], BOXES * by, [0] * 4, [5, 4]),
    "outlines": lambda x, by: tf.image.draw_bounding_boxes(x[None], BOXES[None] * by, None),
    "histogram": lambda x, by: tf.histogram_fixed_width(x, tf.stack([0.0, by]), 7),
    "seeded crop": lambda x, by: tf.image.stateless_random_crop(x, [4, 4, 3], seed_of(by)),
    "seeded flip": lambda x, by: tf.image.stateless_random_flip_up_down(x, seed_of(by)),
    "box": lambda x, _: tf.image.sample_distorted_bounding_box(tf.shape(x), BOXES[None, :2]),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_chunk_of_mixed_sizes_needs_no_loop(change):
    assert check_rules(change, IMAGES, AMOUNTS)


def test_each_file_has_its_own_window():
    files = [saved(picture(*image.shape), "JPEG") for image in IMAGES]
    windows = np.int32([[0, 0, 8, 9], [3, 1, 2, 9], [1, 17, 7, 3]])
    results = check_rules(tf.image.decode_and_crop_jpeg, files, windows)
    assert [image.shape for (image,) in results] == [(8, 9, 3), (2, 9, 3), (7, 3, 3)]


def test_each_element_has_its_own_boxes_to_suppress():
    def kept(boxes):
        return tf.image.non_max_suppression(boxes, boxes[:, 0], 5, 0.1)

    assert check_rules(kept, [fractions(count, 4) for count in (9, 0, 30)])


def overwritten(file, mark, offset, content):
    at = file.index(mark) + offset
    return file[:at] + content + file[at + len(content) :]


def huge_jpeg(**options):
    file = saved(picture(9, 9, 3), "JPEG", **options)
    return overwritten(file, b"\x00\x11\x08", 3, struct.pack(">2H", *HUGE))


def huge_gif():
    file = layered_gif((0, 0, picture(2, 2, high=9), None, 0))
    return overwritten(file, b"\0,\0\0\0\0", 6, struct.pack("<2H", *HUGE))


def huge_webp():
    file = animation("WEBP", [picture(4, 4, 3), picture(4, 4, 3) // 2])
    return overwritten(file, b"VP8X", 12, HUGE[0].to_bytes(3, "little") * 2)


PAST_THE_LIMIT = {
    "window": lambda: tf.image.decode_and_crop_jpeg(huge_jpeg(), [0, 0, *HUGE]),
    "scans": lambda: tf.image.decode_and_crop_jpeg(huge_jpeg(progressive=True), [0, 0, 1, 1]),
    "gif": lambda: tf.io.decode_gif(huge_gif()),
    "webp": lambda: tf.io.decode_webp(huge_webp()),
    "warp": lambda: warped(IMAGES[0], 0.0, HUGE),
    "crops": lambda: tf.image.crop_and_resize(IMAGES[0][None], BOXES, [0] * 4, HUGE),
    "patches": lambda: tf.image.extract_patches(
        IMAGES[0][None], [1, *HUGE, 1], [1] * 4, [1] * 4, "SAME"
    ),
    "padding": lambda: tf.nn.conv2d(IMAGES[0][None], FILTER, 1, [[0, 0], HUGE, HUGE, [0, 0]]),
    "margins": lambda: tf.nn.conv2d(IMAGES[0][None], FILTER, 1, "SAME", dilations=60_000),
    "bins": lambda: tf.histogram_fixed_width(IMAGES[0], [0.0, 1.0], 2**31 - 1),
    "classes": lambda: tf.random.categorical([[0.0]], 2**31 - 1),
    "gammas": lambda: tf.random.gamma(HUGE, 1.0),
    "seeds": lambda: tf.random.split([1, 2], 2**31 - 1),
}


@pytest.mark.parametrize("call", PAST_THE_LIMIT.values(), ids=PAST_THE_LIMIT)
def test_size_past_the_limit_is_refused_before_memory_is_taken(call):
    tracemalloc.start()
    try:
        with pytest.raises(tf.errors.ResourceExhaustedError, match="max_record_bytes"):
            call()
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_large_images_are_scaled_and_resized_one_at_a_time():
    def shrunk(image, size):
        return tf.image.resize([tf.image.convert_image_dtype(image, tf.float32)[3:]], size)

    images = [picture(*sides, 3) for sides in ((160, 150), (140, 190), (170, 170))]
    assert check_rules(shrunk, images, np.int32([[9, 9], [20, 31], [5, 1]]))
