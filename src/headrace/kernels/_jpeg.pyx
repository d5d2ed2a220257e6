"""Decodes and encodes many JPEG files in one call, with libjpeg-turbo.

A file at fault raises `ValueError(message, index)`.
"""

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

import numpy as np

from .spans cimport check_spans

cdef extern from "jpeg.h" nogil:
    ctypedef struct hr_jpeg_errors:
        char* message
    ctypedef struct hr_jpeg_reading:
        hr_jpeg_errors errors
    ctypedef struct hr_jpeg_writing:
        hr_jpeg_errors errors
        uint8_t* files
        size_t size
    ctypedef struct hr_jpeg_options:
        int ratio, fast_dct, fancy_upsampling, recover_truncated
        float acceptable_fraction
    const char* hr_jpeg_bind(const char* path)
    bint hr_jpeg_read_header(hr_jpeg_reading*, const uint8_t* file, size_t size, int64_t* header)
    bint hr_jpeg_decode(
        hr_jpeg_reading*, const uint8_t* file, size_t size, const hr_jpeg_options*,
        const int64_t* box, int channels, uint8_t* out,
    )
    bint hr_jpeg_encode(
        hr_jpeg_writing*, const uint8_t* pixels, int64_t height, int64_t width, int channels,
        int quality,
    )

cdef bint bound = False


def bind(bytes path):
    """Use the libjpeg-turbo that the shared library at `path` uses. Call this first."""
    global bound
    if bound:
        return
    cdef const char* missing = hr_jpeg_bind(path)
    if missing:
        raise LookupError(missing.decode())
    bound = True


cdef check_bound():
    if not bound:
        raise RuntimeError("bind has not been called")


cdef fault(hr_jpeg_errors* errors, Py_ssize_t index):
    return ValueError(errors.message.decode(errors="replace"), index)


def headers(const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths):
    """For each file: its height, width and components, and whether it has several scans."""
    check_bound()
    check_spans(data.shape[0], starts, lengths)
    found = np.empty((starts.shape[0], 4), np.int64)
    cdef int64_t[:, ::1] rows = found
    cdef hr_jpeg_reading reading
    cdef Py_ssize_t i
    for i in range(starts.shape[0]):
        if not hr_jpeg_read_header(&reading, &data[starts[i]], lengths[i], &rows[i, 0]):
            raise fault(&reading.errors, i)
    return found


def decode(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    const int64_t[:, ::1] corners, images, hr_jpeg_options options,
):
    """Fill each image with the part of its file that starts at the (top, left) of its corner."""
    check_bound()
    check_spans(data.shape[0], starts, lengths)
    cdef Py_ssize_t i, done = 0, count = starts.shape[0]
    if len(images) != count or corners.shape[0] != count or corners.shape[1] != 2:
        raise ValueError("the files, corners and images differ in number")
    # Each row has a box, the channels, and the address of the pixels.
    cdef int64_t[:, ::1] jobs = np.empty((count, 6), np.int64)
    cdef uint8_t[:, :, ::1] image
    for i in range(count):
        image = images[i]
        if image.shape[2] != 1 and image.shape[2] != 3:
            raise ValueError("an image must have 1 or 3 channels", i)
        jobs[i, 0], jobs[i, 1] = corners[i, 0], corners[i, 1]
        jobs[i, 2], jobs[i, 3], jobs[i, 4] = image.shape[0], image.shape[1], image.shape[2]
        jobs[i, 5] = <int64_t>&image[0, 0, 0]
    cdef hr_jpeg_reading reading
    with nogil:
        while done < count and hr_jpeg_decode(
            &reading, &data[starts[done]], lengths[done], &options, &jobs[done, 0], jobs[done, 4],
            <uint8_t*>jobs[done, 5],
        ):
            done += 1
    if done < count:
        raise fault(&reading.errors, done)


def encode(images, const int64_t[::1] qualities):
    """The files of grey or RGB images, end to end, and their lengths."""
    check_bound()
    cdef Py_ssize_t i, done = 0, count = qualities.shape[0]
    # Each row has a shape, and the address of the pixels.
    cdef int64_t[:, ::1] jobs = np.empty((count, 4), np.int64)
    cdef int64_t[::1] ends = np.zeros(count + 1, np.int64)
    cdef const uint8_t[:, :, ::1] image
    for i in range(count):
        image = images[i]
        if image.shape[2] != 1 and image.shape[2] != 3:
            raise ValueError("an image must have 1 or 3 channels", i)
        jobs[i, 0], jobs[i, 1], jobs[i, 2] = image.shape[0], image.shape[1], image.shape[2]
        jobs[i, 3] = <int64_t>&image[0, 0, 0]
    cdef hr_jpeg_writing writing
    memset(&writing, 0, sizeof(writing))
    try:
        with nogil:
            while done < count and hr_jpeg_encode(
                &writing, <uint8_t*>jobs[done, 3], jobs[done, 0], jobs[done, 1], jobs[done, 2],
                qualities[done],
            ):
                done += 1
                ends[done] = writing.size
        if done < count:
            raise fault(&writing.errors, done)
        return np.frombuffer(writing.files[: writing.size], np.uint8), np.diff(ends)
    finally:
        free(writing.files)
