#!/usr/bin/env python3
"""The CPU time that each image op takes for one image, in TensorFlow and in headrace.

Each op is mapped over a dataset that repeats one image of 350 x 350, on one thread. Both libraries
run in turns, and the best pass of each counts.

    pip install ".[bench]"
    python bench/pixels.py [OP ...] [--passes 5] [--images 200]
"""

import argparse
import io
import os
import time

import numpy as np
from PIL import Image

import headrace

SIDE, SIZE = 350, [224, 224]
BLUR = np.full((9, 1, 3, 1), 1 / 9, np.float32)
TURN = [[0.94, -0.34, 70, 0.34, 0.94, -49, 0, 0]]


def resized(method, **options):
    return "bytes", lambda tf, x: tf.image.resize(x, SIZE, method, **options)


def rotated(tf, image):
    return tf.raw_ops.ImageProjectiveTransformV2(
        images=image[None], transforms=TURN, output_shape=[SIDE, SIDE], interpolation="BILINEAR"
    )


def cropped(tf, image):
    return tf.image.crop_and_resize(image[None], [[0.03, 0.02, 0.97, 0.96]], [0], [SIDE, SIDE])


# For each name, the form of its input and the op.
OPS = {
    "decode_jpeg": ("file", lambda tf, x: tf.io.decode_jpeg(x, 3)),
    "decode_and_crop": ("file", lambda tf, x: tf.io.decode_and_crop_jpeg(x, [60, 60, *SIZE], 3)),
    "bilinear": resized("bilinear"),
    "bicubic": resized("bicubic"),
    "lanczos3": resized("lanczos3", antialias=True),
    "area": resized("area"),
    "crop_and_resize": ("floats", cropped),
    "rotate": ("bytes", rotated),
    "contrast": ("floats", lambda tf, x: tf.image.adjust_contrast(x, 1.2)),
    "saturation": ("floats", lambda tf, x: tf.image.adjust_saturation(x, 1.2)),
    "hue": ("floats", lambda tf, x: tf.image.adjust_hue(x, 0.1)),
    "blur": ("floats", lambda tf, x: tf.nn.depthwise_conv2d(x[None], BLUR, [1] * 4, "SAME")),
    "round_clip_cast": (
        "floats",
        lambda tf, x: tf.cast(tf.clip_by_value(tf.round(x), 0, 255), tf.uint8),
    ),
}


def inputs():
    coarse = np.random.default_rng(0).integers(0, 256, (70, 70, 3), np.uint8)
    image, file = Image.fromarray(coarse).resize((SIDE, SIDE), Image.BICUBIC), io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return {"file": file.getvalue(), "bytes": np.array(image), "floats": np.float32(image) / 255}


def microseconds(dataset, count):
    start = time.process_time()
    for _ in dataset:
        pass
    return (time.process_time() - start) / count * 1e6


def mapped(tf, op, image, count):
    # Two different elements, so that neither library can do the work just once.
    options, pair = tf.data.Options(), tf.data.Dataset.from_tensor_slices(tf.stack([image] * 2))
    options.threading.max_intra_op_parallelism = 1
    return pair.cache().repeat().take(count).map(lambda x: op(tf, x)).with_options(options)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("ops", nargs="*", metavar="OP", help=", ".join(OPS))
    parser.add_argument("--passes", type=int, default=5)
    parser.add_argument("--images", type=int, default=200)
    args, forms = parser.parse_args(), inputs()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow

    headrace.limits.threads = 1
    print("| Op | TensorFlow, µs | headrace, µs | Ratio |\n| --- | ---: | ---: | ---: |")
    for name in args.ops or OPS:
        form, op = OPS[name]
        sides = [mapped(tf, op, forms[form], args.images) for tf in (tensorflow, headrace)]
        times = [[microseconds(side, args.images) for side in sides] for _ in range(args.passes)]
        theirs, ours = np.min(times, axis=0)
        print(f"| {name} | {theirs:,.0f} | {ours:,.0f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
