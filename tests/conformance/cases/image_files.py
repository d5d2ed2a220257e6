"""Image files as public data sets have them, and windows of JPEG files."""

import io
import struct

import numpy as np
from conformance.answers import error_names
from conformance.cases.image_ops import picture, png, saved
from PIL import Image

WINDOWS = [(0, 0, 37, 50), (0, 0, 1, 1), (5, 7, 20, 30), (16, 16, 16, 16), (17, 33, 20, 17)]
GIF_COLOURS = picture(128, 3) | 1


def segment(marker, body):
    return struct.pack(">BBH", 255, marker, len(body) + 2) + body


def sampled_jpeg(height, width, factors):
    """A JPEG file of made-up coefficients, with (across, down) factors for each component."""
    across, down = np.max(factors, 0).tolist()
    units = -(-width // (8 * across)) * -(-height // (8 * down))
    blocks = picture(units * sum(h * v for h, v in factors), 6, high=14, dtype=int) - 7

    def coded(value):  # The table gives each size its own number, in four bits.
        size = abs(value).bit_length()
        return f"{size:04b}{value % 2**size - (value < 0):0{size}b}"

    bits = "".join("".join(coded(n or 7) for n in block) + "0000" for block in blocks.tolist())
    bits += "1" * (-len(bits) % 8)
    table = bytes([0, 0, 0, 11, *[0] * 12, *range(11)])
    frame = b"".join(bytes([at, h << 4 | v, 0]) for at, (h, v) in enumerate(factors, 1))
    parts = b"".join(bytes([at + 1, 0]) for at in range(len(factors)))
    return b"".join(
        [
            b"\xff\xd8",
            segment(0xDB, bytes([0, *[8] * 64])),
            segment(0xC0, struct.pack(">BHHB", 8, height, width, len(factors)) + frame),
            segment(0xC4, b"\x00" + table + b"\x10" + table),
            segment(0xDA, bytes([len(factors)]) + parts + b"\x00\x3f\x00"),
            int(bits, 2).to_bytes(len(bits) // 8).replace(b"\xff", b"\xff\x00"),
            b"\xff\xd9",
        ]
    )


def layered_gif(*frames):
    """A GIF file. A frame is (top, left, indices, transparent index or None, disposal)."""
    file = b"GIF89a" + struct.pack("<HHBBB", 8, 7, 0xF6, 3, 0) + GIF_COLOURS.tobytes()
    for top, left, indices, clear, disposal in frames:
        file += b"!\xf9\x04" + bytes([disposal << 2 | (clear is not None), 0, 0, clear or 0, 0])
        file += b"," + struct.pack("<4HBB", left, top, *indices.shape[::-1], 0, 7)
        for row in indices:  # Clearing the table keeps each code at a byte.
            file += bytes([len(row) + 1, 128]) + row.tobytes()
        file += b"\x01\x81\x00"
    return file + b";"


def animation(kind, frames, **options):
    file, (first, *rest) = io.BytesIO(), map(Image.fromarray, frames)
    first.save(file, kind, save_all=True, append_images=rest, **options)
    return file.getvalue()


def case_jpeg_windows(tf, tmp):
    colour = picture(37, 50, 3)
    files = [saved(colour, "JPEG", subsampling=each) for each in (0, 1, 2)]
    files += [saved(colour, "JPEG", progressive=True), saved(colour[..., 0], "JPEG")]
    files += [
        saved(picture(37, 50, 4), "JPEG", "CMYK"),
        sampled_jpeg(37, 50, [(1, 2), *[(1, 1)] * 2]),
    ]
    return {
        str(at): [tf.image.decode_and_crop_jpeg(file, window, 3) for window in WINDOWS]
        for at, file in enumerate(files)
    }


def case_jpeg_window_options(tf, tmp):
    file, crop = saved(picture(70, 90, 3), "JPEG"), tf.image.decode_and_crop_jpeg
    return [
        crop(file, [3, 11, 20, 21], ratio=2),
        crop(file, [19, 21, 40, 41], channels=1),
        crop(file, [19, 21, 40, 41], fancy_upscaling=False),
        crop(file, [19, 21, 40, 41], dct_method="INTEGER_ACCURATE"),
        crop(file[:-900], [2, 2, 9, 9]),
    ]


def case_bad_jpeg_windows(tf, tmp):
    file, crop = saved(picture(9, 8, 3), "JPEG"), tf.image.decode_and_crop_jpeg
    windows = [[-1, 0, 2, 2], [0, 0, 0, 2], [8, 0, 2, 2], [0, 7, 2, 2], [0, 0, 2], [[0, 0, 2, 2]]]
    return error_names(
        *[lambda window=window: crop(file, window) for window in windows],
        lambda: crop(saved(picture(9, 8, 3), "PNG"), [0, 0, 2, 2]),
    )


def case_jpeg_with_odd_headers(tf, tmp):
    clean = saved(picture(17, 23, 3), "JPEG")
    files = [
        clean[:11] + b"\0\0" + clean[13:],
        clean[:20] + b"\x00\xff\xd0" + clean[20:],
        clean[:2] + segment(0xEE, b"Adobe\x00\x64\x00\x00\x00\x00\x07") + clean[20:],
        clean[:2] + segment(0xEE, b"Adobe\x00\x64\x00\x00\x00\x00\x00") + clean[20:],
    ]
    return [[tf.io.decode_jpeg(file), tf.io.extract_jpeg_shape(file)] for file in files]


def case_jpeg_of_any_sampling(tf, tmp):
    layouts = [[(4, 2), (1, 1), (1, 1)], [(1, 4), (1, 1), (1, 1)], [(3, 1), (1, 1), (1, 1)]]
    layouts += [[(2, 2), (2, 1), (1, 2)], [(1, 1), (2, 2), (2, 2)], [(2, 2)] + [(1, 1)] * 3]
    return [tf.io.decode_jpeg(sampled_jpeg(37, 45, factors)) for factors in layouts]


def case_jpeg_with_an_acceptable_fraction(tf, tmp):
    cut = saved(picture(64, 16, 3), "JPEG")[:-100]
    return [
        tf.io.decode_jpeg(cut, acceptable_fraction=0.5),
        error_names(lambda: tf.io.decode_jpeg(cut, acceptable_fraction=0.9)),
    ]


def case_webp(tf, tmp):
    colour, clear = picture(9, 11, 3), picture(9, 11, 4)
    files = [saved(colour, "WEBP"), saved(colour, "WEBP", lossless=True)]
    files += [saved(clear, "WEBP", "RGBA"), animation("WEBP", [colour, ~colour, colour // 2])]
    files += [animation("WEBP", [clear, ~clear], lossless=True)]
    return {
        str(at): [
            tf.image.decode_webp(file),
            tf.io.decode_image(file),
            tf.io.decode_image(file, expand_animations=False),
            error_names(
                lambda file=file: tf.image.decode_webp(file[:-9]),
                lambda file=file: tf.image.decode_webp(file, channels=1),
            ),
        ]
        for at, file in enumerate(files)
    }


def case_gif_frames_of_any_place_and_size(tf, tmp):
    patch, whole = picture(2, 3, high=4), picture(7, 8, high=128)
    files = [
        layered_gif((1, 2, patch, None, 1), (0, 0, whole, None, 1)),
        layered_gif((1, 1, patch, None, 1)),
        layered_gif((0, 0, whole, None, 2), (6, 6, patch, None, 3), (9, 9, patch, None, 2)),
        layered_gif((0, 0, whole % 4, 2, 1), (3, 3, patch, 1, 2), (0, 0, patch, None, 1)),
        layered_gif((0, 0, picture(9, 2, high=9), None, 0), (0, 0, picture(2, 9, high=9), None, 0)),
        layered_gif((0, 0, whole, None, 1))[:-1],
    ]
    first = tf.io.decode_image(files[0], expand_animations=False)
    return [first, *map(tf.io.decode_gif, files)]


def case_gif_that_fills_its_table(tf, tmp):
    frames = [picture(90, 100), picture(90, 100, high=2), np.zeros((90, 100), np.uint8)]
    return [tf.io.decode_gif(saved(each, "GIF", interlace=on)) for each in frames for on in (0, 1)]


def case_png_gamma_when_made_grey(tf, tmp):
    results = {}
    stated = [{"gAMA": gamma.to_bytes(4)} for gamma in (45455, 55000, 95100, 97000, 220000, 0)]
    for chunks in [*stated, {"sRGB": b"\0"}, {"sRGB": b"\0", "gAMA": (80000).to_bytes(4)}]:
        files = [png(picture(9, 9, 1), 8, 3, **chunks, PLTE=picture(256, 3).tobytes())]
        for bits in (8, 16):
            samples = picture(30, 30, 3, high=2**bits, dtype=int)
            samples[::2] = samples[::2, :, :1]
            files.append(png(samples, bits, 2, **chunks))
        for at, file in enumerate(files):
            results[f"{chunks} {at}"] = [
                tf.io.decode_png(file, 1, t) for t in (tf.uint8, tf.uint16)
            ]
    return results
