"""Image files, resizing, cropping and adjusting."""

import io
import struct
import zlib

import numpy as np
from conformance import make
from conformance.answers import error_names
from conformance.cases.math_ops import rough
from PIL import Image

SIZES = [(3, 4), (7, 9), (20, 13), (1, 1), (14, 2)]


def picture(*shape, high=256, dtype=np.uint8):
    return make.noise(3, int(np.prod(shape)), high).astype(dtype).reshape(shape)


def saved(pixels, kind, mode=None, **options):
    """A file that Pillow writes."""
    file, (height, width) = io.BytesIO(), pixels.shape[:2]
    mode = mode or {2: "L", 3: "RGB"}[pixels.ndim]
    Image.frombytes(mode, (width, height), pixels.tobytes()).save(file, kind, **options)
    return file.getvalue()


def png(samples, bits, colour_type, interlaced=False, **extra_chunks):
    """A PNG file of any bit depth. An interlaced one must have 2 x 2 pixels."""
    height, width, _ = samples.shape
    rows = [samples[0, :1], samples[0, 1:], samples[1]] if interlaced else samples
    packed = b""
    for row in rows:
        every_bit = np.unpackbits(row.astype(">u2").reshape(-1, 1).view(np.uint8), axis=1)
        packed += b"\0" + np.packbits(every_bit[:, -bits:]).tobytes()
    header = struct.pack(">IIBBBBB", width, height, bits, colour_type, 0, 0, interlaced)
    chunks = {"IHDR": header, **extra_chunks, "IDAT": zlib.compress(packed), "IEND": b""}
    file = b"\x89PNG\r\n\x1a\n"
    for name, content in chunks.items():
        named = name.encode() + content
        file += len(content).to_bytes(4) + named + zlib.crc32(named).to_bytes(4)
    return file


def gif(count):
    frames = [Image.fromarray(picture(2, 3, high=4) * 60 + 9 * n) for n in range(count)]
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:])
    return file.getvalue()


def case_jpeg_layouts(tf, tmp):
    colour, grey = picture(21, 35, 3), picture(9, 17)
    files = [saved(colour, "JPEG", subsampling=each) for each in (0, 1, 2)]
    files += [saved(colour, "JPEG", progressive=True), saved(grey, "JPEG")]
    return [[tf.io.decode_jpeg(file, channels) for channels in (0, 1, 3)] for file in files]


def case_jpeg_options(tf, tmp):
    file = saved(picture(37, 50, 3), "JPEG")
    return [
        [tf.io.decode_jpeg(file, ratio=ratio) for ratio in (2, 4, 8)],
        tf.io.decode_jpeg(file, fancy_upscaling=False),
        tf.io.decode_jpeg(file, dct_method="INTEGER_ACCURATE"),
        tf.io.decode_image(file),
        tf.io.decode_png(file),
    ]


def case_jpeg_in_cmyk(tf, tmp):
    file = saved(picture(8, 9, 4), "JPEG", "CMYK")
    return [
        tf.io.decode_jpeg(file),
        tf.io.decode_jpeg(file.replace(b"Adobe", b"Other"), 3),
        tf.io.extract_jpeg_shape(file),
        error_names(lambda: tf.io.decode_jpeg(file, 1)),
    ]


def case_damaged_jpeg(tf, tmp):
    file = saved(picture(40, 40, 3), "JPEG")
    cuts = [file[:end] for end in (0, 3, 100, 700, -20, -2)]
    return [
        error_names(*[lambda cut=cut: tf.io.decode_jpeg(cut) for cut in cuts]),
        tf.io.decode_jpeg(file[:-200], try_recover_truncated=True, acceptable_fraction=0.5)[:30],
        tf.io.decode_jpeg(file.replace(b"\xff\xda", b"stray\xff\xda")),
        tf.io.decode_jpeg(file[:-2] + b"stray bytes here" + file[-2:]),
        tf.io.decode_jpeg(file + b"after the end"),
    ]


def case_jpeg_header(tf, tmp):
    files = [saved(picture(5, 6, 3), "JPEG"), saved(picture(2, 1), "JPEG"), gif(1), b""]
    return [
        tf.io.extract_jpeg_shape(files[0]),
        tf.image.extract_jpeg_shape(files[1], tf.int64),
        error_names(lambda: tf.io.extract_jpeg_shape(files[2])),
        tf.io.is_jpeg(files),
    ]


def case_encode_jpeg(tf, tmp):
    colour = picture(17, 20, 3)
    return [
        tf.io.encode_jpeg(colour),
        tf.io.encode_jpeg(colour[..., :1], "grayscale", quality=30),
        tf.io.encode_jpeg(colour, "rgb", progressive=True, chroma_downsampling=False),
        tf.io.encode_jpeg(colour, optimize_size=True, density_unit="cm", x_density=7),
        error_names(
            lambda: tf.io.encode_jpeg(colour, "grayscale"),
            lambda: tf.io.encode_jpeg(colour[..., :2]),
            lambda: tf.io.encode_jpeg(colour[0]),
            lambda: tf.io.encode_jpeg(colour, quality=101),
        ),
    ]


def case_png_of_each_kind(tf, tmp):
    results = {}
    for colour_type, depth in {0: 1, 4: 2, 2: 3, 6: 4}.items():
        for bits in (8, 16):
            file = png(picture(3, 5, depth, high=2**bits, dtype=int), bits, colour_type)
            for dtype in (tf.uint8, tf.uint16):
                results[f"{colour_type} {bits} {dtype.name}"] = [
                    tf.io.decode_png(file, channels, dtype) for channels in (0, 1, 3, 4)
                ]
    return results


def case_png_with_few_bits(tf, tmp):
    files = [png(picture(2, 5, 1, high=2**bits), bits, 0) for bits in (1, 2, 4)]
    return [[tf.io.decode_png(file), tf.io.decode_png(file, 3, tf.uint16)] for file in files]


def case_png_with_palette(tf, tmp):
    indices, colours = picture(2, 5, 1, high=4), picture(4, 3).tobytes()
    files = [png(indices, 8, 3, PLTE=colours), png(indices, 2, 3, PLTE=colours, tRNS=b"\0\x80")]
    return [[tf.io.decode_png(file, channels) for channels in (0, 1, 3, 4)] for file in files]


def case_png_with_clear_colour(tf, tmp):
    samples = picture(4, 4, 3, high=2)
    files = [png(samples, 8, 2, tRNS=b"\0\0\0\0\0\1"), png(samples[..., :1], 1, 0, tRNS=b"\0\1")]
    return [[tf.io.decode_png(file, channels) for channels in (0, 4)] for file in files]


def case_interlaced_png(tf, tmp):
    return tf.io.decode_png(png(picture(2, 2, 3), 8, 2, interlaced=True))


def case_damaged_png(tf, tmp):
    file = png(picture(4, 4, 3), 8, 2)
    flipped = file[:50] + bytes([file[50] ^ 1]) + file[51:]
    broken = [file[:8], file[:40], file[:-20], file[:-12], flipped, png(picture(1, 1, 1), 8, 3)]
    return error_names(*[lambda each=each: tf.io.decode_png(each) for each in broken])


def case_encode_png(tf, tmp):
    images = [picture(3, 4, depth) for depth in (1, 2, 3, 4)]
    deep = picture(3, 2, 3, high=2**16, dtype=np.uint16)
    return [
        [tf.io.decode_png(tf.io.encode_png(image)) for image in images],
        tf.io.decode_png(tf.image.encode_png(deep, compression=0), dtype=tf.uint16),
        tf.shape(tf.io.encode_png(picture(2, 3, 4, 1))),
        error_names(lambda: tf.io.encode_png(picture(2, 2, 5))),
    ]


def case_gif(tf, tmp):
    return [
        tf.io.decode_gif(gif(3)),
        tf.io.decode_image(gif(1)),
        tf.io.decode_image(gif(2), 3, expand_animations=False),
        tf.io.decode_jpeg(gif(1)),
        tf.io.decode_gif(png(picture(1, 2, 3), 8, 2)),
        error_names(
            lambda: tf.io.decode_png(gif(2)),
            lambda: tf.io.decode_image(gif(1), 1),
            lambda: tf.io.decode_gif(gif(1)[:30]),
        ),
    ]


def case_bmp(tf, tmp):
    files = [saved(picture(2, 3), "BMP"), saved(picture(3, 5, 3), "BMP")]
    files.append(saved(picture(2, 2, 4), "BMP", "RGBA"))
    return [
        [[tf.io.decode_bmp(file, channels) for channels in (0, 3, 4)] for file in files],
        tf.io.decode_image(files[1]),
        error_names(
            lambda: tf.io.decode_bmp(files[1][:-5]),
            lambda: tf.io.decode_jpeg(files[1]),
            lambda: tf.io.decode_bmp(gif(1)),
        ),
    ]


def case_decode_image_dtypes(tf, tmp):
    colour = picture(4, 4, 3)
    files = {kind: saved(colour, kind) for kind in ("JPEG", "PNG", "BMP")} | {"GIF": gif(2)}
    dtypes = (tf.uint16, tf.float32, tf.int32, tf.float64)
    return {
        kind: [tf.io.decode_image(file, dtype=dtype) for dtype in dtypes]
        for kind, file in files.items()
    }


def case_decoding_mistakes(tf, tmp):
    file = saved(picture(4, 4, 3), "JPEG")
    return error_names(
        lambda: tf.io.decode_jpeg([file]),
        lambda: tf.io.decode_jpeg(file, 4),
        lambda: tf.io.decode_jpeg(file, ratio=3),
        lambda: tf.io.decode_jpeg(file, dct_method="FLOAT"),
        lambda: tf.io.decode_png(png(picture(1, 1, 1), 8, 0), 2),
        lambda: tf.io.decode_image(b""),
    )


def resized_each_way(resize):
    images = [picture(7, 9, 3), picture(2, 5, 6, 1) / np.float32(7), picture(4, 3, 5, dtype=int)]
    return [[resize(image, size) for size in SIZES] for image in images]


def case_resize_in_every_bit(tf, tmp):
    return {
        method: resized_each_way(lambda image, size, m=method: tf.image.resize(image, size, m))
        for method in ("bilinear", "nearest", "bicubic", "area")
    }


def case_resize_with_antialias(tf, tmp):
    return {
        method: [tf.image.resize(picture(7, 9, 3), size, method, antialias=True) for size in SIZES]
        for method in ("bilinear", "bicubic", "nearest")
    }


def case_resize_with_filters(tf, tmp):
    image = picture(7, 9, 1) / np.float32(2550)
    return {
        method: [
            rough(tf.image.resize(image, size, method, antialias=antialias))
            for size, antialias in (((3, 4), True), ((3, 4), False), ((9, 2), True))
        ]
        for method in ("lanczos3", "lanczos5", "gaussian", "mitchellcubic")
    }


def case_version_1_resize(tf, tmp):
    image = tf.compat.v1.image
    return {
        f"{method} {align}": resized_each_way(
            lambda pixels, size, m=method, a=align: image.resize_images(pixels, size, m, a)
        )
        for method in range(4)
        for align in (False, True)
    }


def case_other_version_1_names(tf, tmp):
    image, batch = tf.compat.v1.image, picture(1, 4, 6, 3)
    return [
        image.resize_bilinear(batch, [3, 3], half_pixel_centers=True),
        image.resize_nearest_neighbor(batch, [5, 2], align_corners=True),
        image.resize_bicubic(batch, [2, 2]),
        image.resize_area(batch, [2, 2]),
        image.resize_image_with_pad(batch[0], 5, 3),
        image.resize_image_with_crop_or_pad(batch[0], 5, 3),
        image.transpose_image(batch),
    ]


def case_resize_keeping_proportions(tf, tmp):
    image = picture(7, 10, 3)
    return [
        [tf.image.resize(image, size, preserve_aspect_ratio=True) for size in SIZES],
        [tf.image.resize_with_pad(image, *size) for size in SIZES[:3]],
        tf.image.resize_with_pad(image[None], 9, 4, tf.image.ResizeMethod.NEAREST_NEIGHBOR),
    ]


def case_cropping_and_padding(tf, tmp):
    return [
        [
            [tf.image.central_crop(image, fraction) for fraction in (0.3, 0.875, 1)],
            tf.image.crop_to_bounding_box(image, 1, 2, 3, 4),
            tf.image.pad_to_bounding_box(image, 1, 0, 9, 11),
            [tf.image.resize_with_crop_or_pad(image, *size) for size in SIZES],
            tf.image.random_crop(image, image.shape),
        ]
        for image in (picture(7, 10, 3), picture(2, 6, 7, 1) / np.float32(3))
    ]


def case_flips_and_turns(tf, tmp):
    return [
        [
            tf.image.flip_left_right(image),
            tf.image.flip_up_down(image),
            tf.image.transpose(image),
            [tf.image.rot90(image, k) for k in (0, 1, 2, -1)],
        ]
        for image in (picture(2, 3, 3), picture(2, 2, 3, 1) / np.float32(3))
    ]


def case_convert_between_all_dtypes(tf, tmp):
    sources = [
        np.uint8([0, 1, 128, 255]),
        np.int16([0, 200, 32767]),
        np.uint16([255, 256, 65535]),
        np.int32([0, 2**24, 2**31 - 1]),
        np.float32([-0.5, 0, 0.3, 1, 2]),
    ]
    dtypes = (tf.uint8, tf.int8, tf.uint16, tf.int32, tf.float32, tf.float64)
    convert = tf.image.convert_image_dtype
    return [[convert(source, dtype, saturate=True) for dtype in dtypes] for source in sources]


def case_colours(tf, tmp):
    image = picture(9, 7, 3)
    return [
        tf.image.rgb_to_grayscale(image),
        rough(tf.image.rgb_to_grayscale(image / np.float32(255))),
        tf.image.grayscale_to_rgb(tf.constant(image[None, ..., :1])),
        [tf.image.adjust_brightness(each, 0.2) for each in (image, image / np.float32(255))],
        tf.image.adjust_contrast(image, 1.7),
        tf.image.adjust_contrast(picture(2, 5, 3, 2) / np.float32(255), 0.3),
        tf.image.random_brightness(image, 0.0),
    ]


def case_standardization(tf, tmp):
    images = [picture(8, 8, 3), picture(2, 3, 5, 1), np.full((2, 2, 1), 7, np.int32)]
    return [tf.image.per_image_standardization(image) for image in images]


def case_mistakes(tf, tmp):
    image = picture(4, 4, 3)
    return error_names(
        lambda: tf.image.resize(image[0], [2, 2]),
        lambda: tf.image.resize(image, [2, 0]),
        lambda: tf.image.resize(image, [2.5, 2]),
        lambda: tf.image.resize(image, 2),
        lambda: tf.image.resize(image, [2, 2], "best"),
        lambda: tf.image.central_crop(image, 0),
        lambda: tf.image.crop_to_bounding_box(image, 2, 0, 3, 1),
        lambda: tf.image.crop_to_bounding_box(image, tf.constant(2), 0, 3, 1),
        lambda: tf.image.pad_to_bounding_box(image, 1, 0, 4, 4),
        lambda: tf.image.resize_with_crop_or_pad(image, 0, 4),
        lambda: tf.image.random_crop(image, [5, 4, 3]),
        lambda: tf.image.flip_left_right(image[0]),
        lambda: tf.image.per_image_standardization(image[0]),
        lambda: tf.image.grayscale_to_rgb(tf.constant(image)),
        lambda: tf.image.random_contrast(image, 1, 1),
        lambda: tf.image.random_brightness(image, -1),
        lambda: tf.image.convert_image_dtype(image, tf.bool),
    )


def case_static_shapes(tf, tmp):
    with tf.Graph().as_default():
        file = tf.compat.v1.placeholder(tf.string, [])
        side = tf.compat.v1.placeholder(tf.int32, [])
        image, anything = tf.io.decode_jpeg(file, 3), tf.io.decode_image(file, 3)
        results = [
            image,
            anything,
            tf.io.decode_png(file),
            tf.io.decode_gif(file),
            tf.io.decode_image(file, 1, expand_animations=False),
            tf.image.resize(image, [8, side]),
            tf.image.resize(image, [8, 8], preserve_aspect_ratio=True),
            tf.image.resize_with_pad(image, 8, 6),
            tf.image.resize_with_crop_or_pad(image, 8, 6),
            tf.image.resize_with_crop_or_pad(anything, 8, 6),
            tf.image.central_crop(image, 0.5),
            tf.image.crop_to_bounding_box(image, side, 0, 4, side),
            tf.image.random_crop(anything, [4, 4, 3]),
            tf.image.random_flip_left_right(image),
            tf.image.rot90(image, side),
            tf.image.rgb_to_grayscale(image),
            tf.image.random_contrast(image, 0.5, 1.5),
            tf.image.per_image_standardization(image),
        ]
        mistakes = error_names(lambda: tf.image.resize(anything, [8, 8]))
    return [str(result.shape) for result in results], mistakes
