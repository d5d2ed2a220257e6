"""Our own decoder of plain JPEG files gives what libjpeg-turbo gives, and leaves the rest to it."""

import io
import platform

import numpy as np
import pytest

import headrace as tf
from headrace.kernels import _cpu, _jpeg

Image = pytest.importorskip("PIL.Image")
has_own_decoder = pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs AVX2")


@pytest.fixture
def by_library(monkeypatch):
    """For each call, how many files the library decoded."""
    counts, decode = [], _jpeg.decode
    monkeypatch.setattr(_jpeg, "decode", lambda *given: counts.append(decode(*given)))
    return counts


def saved(rng, height, width, grey=False, **options):
    pixels = rng.integers(0, rng.choice([4, 40, 256]), (height, width, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if grey else pixels).save(file, "JPEG", **options)
    return file.getvalue()


def outcome(file, window, channels):
    try:
        return tf.image.decode_and_crop_jpeg(file, window, channels).numpy().tobytes()
    except tf.errors.OpError as error:
        return error.message


def check(file, window, channels=3):
    ours = outcome(file, window, channels)
    _cpu.set_portable(True)
    try:
        assert ours == outcome(file, window, channels)
    finally:
        _cpu.set_portable(False)


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize("subsampling", [0, 1, 2])
@pytest.mark.parametrize("restart_interval", [0, 3])
def test_windows_of_any_file(grey, subsampling, restart_interval):
    rng = np.random.default_rng([grey, subsampling, restart_interval])
    options = {"subsampling": subsampling, "restart_marker_blocks": restart_interval}
    for at in range(25):
        sides, quality = rng.integers(1, 80, 2), int(rng.integers(1, 101))
        file = saved(rng, *sides, grey, quality=quality, optimize=at % 2 == 0, **options)
        corner = rng.integers(sides)
        check(file, [0, 0, *sides], 3)
        check(file, [*corner, *rng.integers(sides - corner) + 1], 3 if at % 3 else 1)


def test_damage_at_any_byte():
    rng = np.random.default_rng(0)
    file = saved(rng, 20, 35, quality=60, optimize=True, restart_marker_blocks=2)
    for at in range(len(file)):
        check(file[:at] + rng.bytes(1) + file[at + 1 :], [1, 3, 12, 30])
        check(file[:at], [1, 3, 5, 30])


def test_tables_may_change_within_a_chunk():
    rng = np.random.default_rng(1)
    files = [saved(rng, 30, 20 + at, at % 5 == 0, optimize=at % 3 > 0) for at in range(12)]
    images = tf.data.Dataset.from_tensor_slices(files).map(tf.io.decode_jpeg)
    for file, image in zip(files, images.as_numpy_iterator(), strict=True):
        np.testing.assert_array_equal(image, tf.io.decode_jpeg(file))


@has_own_decoder
def test_only_unusual_files_and_options_need_the_library(by_library):
    rng = np.random.default_rng(2)
    for options in ({}, {"subsampling": 0}, {"grey": True}, {"restart_marker_rows": 1}):
        tf.io.decode_jpeg(saved(rng, 40, 50, quality=98, **options))
    tf.io.decode_jpeg(saved(rng, 40, 50, progressive=True))
    tf.io.decode_jpeg(saved(rng, 40, 50), dct_method="INTEGER_ACCURATE")
    assert by_library == [0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("subsampling", [0, 1, 2])
def test_coefficients_overflow_as_in_the_library(subsampling):
    rng = np.random.default_rng(subsampling)
    file = bytearray(saved(rng, 37, 43, quality=100, subsampling=subsampling))
    steps = file.index(b"\xff\xdb") + 5
    file[steps : steps + 64] = rng.integers(200, 256, 64, np.uint8).tobytes()
    check(bytes(file), [0, 0, 37, 43])


def test_one_window_serves_a_whole_chunk(by_library):
    files = tf.data.Dataset.from_tensor_slices([saved(np.random.default_rng(0), 40, 40)] * 8)
    crops = files.map(lambda file: tf.image.decode_and_crop_jpeg(file, [3, 5, 20, 30]))
    assert len(list(crops)) == 8
    assert len(by_library) == 1
