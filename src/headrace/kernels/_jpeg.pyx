"""Decodes and encodes many JPEG files in one call, with libjpeg-turbo or to its bits.

A file at fault raises `ValueError(message, index)`.
"""

from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

import numpy as np

from ._cpu cimport has_vector
from ._views cimport Views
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

cdef extern from "jpeg_plain.h" nogil:
    ctypedef struct hr_plain_jpeg:
        pass
    hr_plain_jpeg* hr_new_plain_jpeg()
    void hr_free_plain_jpeg(hr_plain_jpeg*)
    bint hr_decode_plain_jpeg(
        hr_plain_jpeg*, const uint8_t* file, size_t size, const int64_t* box, int channels,
        uint8_t* out,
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


cdef check_images(Views images, Py_ssize_t count):
    images.require(np.uint8, count, 3, 3)
    cdef Py_ssize_t i
    for i in range(count):
        if images.shape(i)[2] != 1 and images.shape(i)[2] != 3:
            raise ValueError("an image must have 1 or 3 channels", i)


def decode(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    const int64_t[:, ::1] corners, Views images not None, hr_jpeg_options options,
):
    """Fill each image with the part of its file that starts at the (top, left) of its corner.

    Returns how many of the files went through the library.
    """
    check_bound()
    check_spans(data.shape[0], starts, lengths)
    cdef Py_ssize_t done = 0, count = starts.shape[0]
    check_images(images, count)
    images.require_writable()
    cdef const int64_t[:, ::1] boxes = np.column_stack([corners, images.shapes[:, :2]])
    if boxes.shape[1] != 4:
        raise ValueError("a corner must have 2 numbers")
    cdef hr_jpeg_reading reading
    cdef hr_plain_jpeg* plain = NULL
    cdef const uint8_t* file
    cdef uint8_t* out
    cdef Py_ssize_t channels, by_library = 0
    with nogil:
        if has_vector() and options.ratio == 1 and options.fast_dct and options.fancy_upsampling:
            plain = hr_new_plain_jpeg()
        while done < count:
            file, out = &data[starts[done]], <uint8_t*>images.data[done]
            channels = images.shape(done)[2]
            if not plain or not hr_decode_plain_jpeg(
                plain, file, lengths[done], &boxes[done, 0], channels, out
            ):
                by_library += 1
                if not hr_jpeg_decode(
                    &reading, file, lengths[done], &options, &boxes[done, 0], channels, out
                ):
                    break
            done += 1
        hr_free_plain_jpeg(plain)
    if done < count:
        raise fault(&reading.errors, done)
    return by_library


def encode(Views images not None, const int64_t[::1] qualities):
    """The files of grey or RGB images, end to end, and their lengths."""
    check_bound()
    cdef Py_ssize_t done = 0, count = qualities.shape[0]
    check_images(images, count)
    cdef int64_t[::1] ends = np.zeros(count + 1, np.int64)
    cdef hr_jpeg_writing writing
    memset(&writing, 0, sizeof(writing))
    try:
        with nogil:
            while done < count and hr_jpeg_encode(
                &writing, <uint8_t*>images.data[done], images.shape(done)[0],
                images.shape(done)[1], images.shape(done)[2], qualities[done],
            ):
                done += 1
                ends[done] = writing.size
        if done < count:
            raise fault(&writing.errors, done)
        return np.frombuffer(writing.files[: writing.size], np.uint8), np.diff(ends)
    finally:
        free(writing.files)
