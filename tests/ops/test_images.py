import subprocess
import sys

import numpy as np
import pytest
from conformance.cases.image_ops import gif, picture, png, saved
from oracle import check_rules

import headrace as tf
from headrace.ops.images import jpeg

EVEN = [np.roll(picture(12, 10, 3), n) for n in range(4)]
TALLER = [picture(height, 10, 3) for height in (8, 15, 9)]
UNEVEN = [picture(*sides, 3) for sides in ((8, 9), (15, 11), (9, 20))]
METHODS = ["bilinear", "nearest", "bicubic", "area", "lanczos3"]


@pytest.mark.parametrize("images", [EVEN, UNEVEN])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "GIF"])
def test_decoding_a_chunk(images, kind):
    def decode(file):
        return [tf.io.decode_image(file, 3, dtype) for dtype in (tf.uint8, tf.float32)]

    assert check_rules(decode, [saved(image, kind) for image in images])


def test_one_chunk_may_mix_formats():
    files = [saved(picture(2, 3, 3), "JPEG"), saved(picture(2, 3), "PNG"), gif(1)]
    results = check_rules(lambda file: tf.io.decode_jpeg(file, 3), files)
    assert [image.shape for (image,) in results] == [(2, 3, 3)] * 3


def test_jpeg_shapes_of_a_chunk():
    results = check_rules(tf.io.extract_jpeg_shape, [saved(image, "JPEG") for image in UNEVEN])
    assert [tuple(shape) for (shape,) in results] == [image.shape for image in UNEVEN]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "GIF"])
def test_file_that_is_cut_anywhere_is_refused(kind):
    file = saved(picture(9, 8, 3, high=3), kind)
    # A GIF's last two bytes only close it.
    for end in range(0, len(file) - 2 * (kind == "GIF"), 3):
        with pytest.raises(tf.errors.InvalidArgumentError):
            tf.io.decode_image(file[:end])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "GIF"])
def test_changed_byte_gives_pixels_or_an_op_error(kind, monkeypatch):
    monkeypatch.setattr(tf.limits, "max_record_bytes", 1 << 20)
    file, rng, refused = saved(picture(9, 8, 3, high=3), kind), np.random.default_rng(0), 0
    for at in range(len(file)):
        try:
            tf.io.decode_image(file[:at] + rng.bytes(1) + file[at + 1 :])
        except tf.errors.OpError:
            refused += 1
    assert refused


def test_harmless_flaw_does_not_hide_a_fatal_one():
    scans = saved(picture(40, 40, 3), "JPEG", progressive=True).split(b"\xff\xda")
    scans[2] += b"many stray bytes here"
    scans[3] = b"\0\1" + scans[3][2:]
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.io.decode_jpeg(b"\xff\xda".join(scans))


def test_error_names_the_record_and_what_it_holds(tmp_path):
    path = tmp_path / "photos.tfrecord"
    with tf.io.TFRecordWriter(str(path)) as writer:
        for record in (saved(EVEN[0], "JPEG"), b"<html>"):
            writer.write(record)
    with pytest.raises(tf.errors.InvalidArgumentError, match="starts with b'<html>'") as raised:
        list(tf.data.TFRecordDataset(str(path)).map(tf.io.decode_jpeg))
    assert "photos.tfrecord" in raised.value.message


def test_stated_size_past_the_limit_is_refused():
    file = bytearray(saved(EVEN[0], "JPEG"))
    at = file.index(b"\xff\xc0") + 5
    file[at : at + 4] = (60_000).to_bytes(2) * 2
    with pytest.raises(tf.errors.ResourceExhaustedError, match=r"\(60000, 60000, 3\).*max_record"):
        tf.io.decode_jpeg(bytes(file))


def test_added_alpha_is_opaque_at_any_bit_depth():
    image = tf.io.decode_png(png(picture(2, 2, 1, high=4), 2, 0), 4)
    assert image.numpy()[..., 3].tolist() == [[255, 255], [255, 255]]


def test_missing_library_names_the_extra(monkeypatch):
    file = saved(EVEN[0], "JPEG")
    jpeg._bind.cache_clear()
    monkeypatch.setitem(sys.modules, "PIL._imaging", None)
    with pytest.raises(ImportError, match="pip install pillow"):
        tf.io.decode_jpeg(file)


def test_pillow_on_another_libjpeg_says_how_to_get_a_wheel():
    program = """if True:
        import _json, PIL._imaging, headrace
        PIL._imaging.__file__ = getattr(_json, "__file__", "")
        headrace.io.decode_jpeg(b"\\xff\\xd8\\xff")
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ImportError: JPEG files need a Pillow that links to libjpeg-turbo" in done.stderr
    assert "--only-binary" in done.stderr


def test_arguments_that_would_be_ignored_are_refused():
    with pytest.raises(NotImplementedError, match="xmp_metadata"):
        tf.io.encode_jpeg(EVEN[0], xmp_metadata="<x/>")


@pytest.mark.parametrize("images", [EVEN, TALLER, UNEVEN])
@pytest.mark.parametrize("method", METHODS)
def test_resizing_a_chunk(images, method):
    assert check_rules(lambda image: tf.image.resize(image, [11, 6], method), images)


def test_chunk_of_matrices_is_not_taken_for_one_image():
    def resize(x):
        return tf.raw_ops.ResizeBilinear(images=tf.io.parse_tensor(x, tf.uint8), size=[2, 2])

    assert check_rules(resize, [tf.io.serialize_tensor(picture(3, 3)).numpy()] * 2) is None


def augmented(image):
    image = tf.image.resize_with_crop_or_pad(image, 14, 8)
    image = tf.image.random_crop(image, [9, 7, 3])
    image = tf.image.random_flip_up_down(tf.image.random_flip_left_right(image))
    image = tf.image.random_contrast(tf.image.random_brightness(image, 0.2), 0.5, 1.5)
    grey = tf.image.rgb_to_grayscale(tf.image.rot90(tf.image.central_crop(image, 0.6)))
    return tf.image.per_image_standardization(image), tf.image.grayscale_to_rgb(grey)


def test_augmenting_a_chunk_needs_no_loop():
    assert check_rules(augmented, EVEN)


def test_random_flip_turns_about_half_of_a_batch():
    images = np.tile(np.uint8([0, 1]).reshape(1, 1, 2, 1), (400, 1, 1, 1))
    rows = tf.image.random_flip_left_right(images, seed=1).numpy().reshape(400, 2).tolist()
    assert 160 < rows.count([1, 0]) < 240
    assert rows.count([1, 0]) + rows.count([0, 1]) == 400


def test_random_crop_reaches_every_place():
    grid = np.arange(9).reshape(3, 3)
    results = check_rules(lambda x: tf.image.random_crop(x, [2, 2], seed=1), [grid] * 60)
    assert {box[0, 0] for (box,) in results} == {0, 1, 3, 4}


def test_turns_may_differ_between_elements():
    results = check_rules(tf.image.rot90, EVEN, np.int32([0, 1, 2, 3]))
    for turns, (turned,) in enumerate(results):
        np.testing.assert_array_equal(turned, np.rot90(EVEN[turns], turns))
