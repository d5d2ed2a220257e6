"""Resizes and flips images, which have the axes (image, row, column, channel)."""

from libc.stdint cimport int64_t, uint8_t

import numpy as np

cdef extern from "pixels.h" nogil:
    enum: HR_LANES
    void hr_mix_pixels(
        const float* row, const int64_t* left, const int64_t* right, const float* shares,
        Py_ssize_t width, Py_ssize_t channels, float* out,
    )
    void hr_pick_pixels(
        const uint8_t* row, const int64_t* columns, Py_ssize_t width, size_t size, uint8_t* out
    )

ctypedef fused sample:
    uint8_t
    float


cdef check_indices(const int64_t[:, ::1] indices, Py_ssize_t rows, Py_ssize_t count, int64_t size):
    """Make sure that a table has this shape, and holds only indices below `size`."""
    cdef Py_ssize_t i, j
    if indices.shape[0] != rows or indices.shape[1] != count:
        raise ValueError("a table of indices does not fit the output")
    for i in range(rows):
        for j in range(count):
            if not 0 <= indices[i, j] < size:
                raise ValueError("an index lies outside the image")


def pick(
    const uint8_t[:, :, :, ::1] images, const int64_t[:, ::1] rows, const int64_t[:, ::1] columns,
    uint8_t[:, :, :, ::1] out,
):
    """Set `out[i, y, x]` to `images[i, rows[i, y], columns[i, x]]`."""
    cdef Py_ssize_t i, y, size = images.shape[3]
    if out.shape[0] != images.shape[0] or out.shape[3] != size:
        raise ValueError("the output does not fit the images")
    check_indices(rows, out.shape[0], out.shape[1], images.shape[1])
    check_indices(columns, out.shape[0], out.shape[2], images.shape[2])
    with nogil:
        for i in range(out.shape[0]):
            for y in range(out.shape[1]):
                hr_pick_pixels(
                    &images[i, rows[i, y], 0, 0], &columns[i, 0], out.shape[2], size,
                    &out[i, y, 0, 0],
                )


def bilinear(
    const sample[:, :, :, ::1] images,
    const int64_t[:, ::1] rows, const float[::1] row_shares,
    const int64_t[:, ::1] columns, const float[::1] column_shares,
    float[:, :, :, ::1] out,
):
    """Mix pairs of columns, then pairs of rows. A share is the weight of a pair's second index."""
    cdef Py_ssize_t i, y, at, side, width = out.shape[2], channels = images.shape[3]
    cdef Py_ssize_t source_size = images.shape[2] * channels, size = width * channels
    if out.shape[0] != images.shape[0] or out.shape[3] != channels:
        raise ValueError("the output does not fit the images")
    if row_shares.shape[0] != out.shape[1] or column_shares.shape[0] != width:
        raise ValueError("the shares do not fit the output")
    check_indices(rows, 2, out.shape[1], images.shape[1])
    check_indices(columns, 2, width, images.shape[2])
    cdef float[:, ::1] scratch = np.zeros((3, max(source_size, size) + HR_LANES), np.float32)
    cdef float* widened = &scratch[2, 0]
    cdef float* mixed[2]
    cdef int64_t held[2]
    cdef const sample* source
    cdef float* target
    cdef float share
    mixed[0], mixed[1] = &scratch[0, 0], &scratch[1, 0]
    with nogil:
        for i in range(out.shape[0]):
            held[0] = held[1] = -1
            for y in range(out.shape[1]):
                # One output row's lower source is often the next one's upper.
                if held[1] == rows[0, y]:
                    mixed[0], mixed[1], held[0], held[1] = mixed[1], mixed[0], held[1], held[0]
                for side in range(2):
                    if held[side] == rows[side, y]:
                        continue
                    held[side], source = rows[side, y], &images[i, rows[side, y], 0, 0]
                    for at in range(source_size):
                        widened[at] = source[at]
                    hr_mix_pixels(
                        widened, &columns[0, 0], &columns[1, 0], &column_shares[0], width,
                        channels, mixed[side],
                    )
                target, share = &out[i, y, 0, 0], row_shares[y]
                for at in range(size):
                    target[at] = mixed[0][at] + (mixed[1][at] - mixed[0][at]) * share


def weigh(
    const sample[:, :, ::1] source, const int64_t[:, ::1] indices, const float[:, ::1] weights,
    float[:, :, ::1] out,
):
    """Set `out[i, j]` to the sum, in order of k, of `weights[j, k] * source[i, indices[j, k]]`."""
    cdef Py_ssize_t i, j, k, at, size = source.shape[2]
    cdef const sample* taken
    cdef float* target
    cdef float weight
    if out.shape[0] != source.shape[0] or out.shape[2] != size or out.shape[1] != weights.shape[0]:
        raise ValueError("the output does not fit the source")
    check_indices(indices, weights.shape[0], weights.shape[1], source.shape[1])
    with nogil:
        for i in range(out.shape[0]):
            for j in range(out.shape[1]):
                target = &out[i, j, 0]
                for at in range(size):
                    target[at] = 0
                for k in range(weights.shape[1]):
                    taken, weight = &source[i, indices[j, k], 0], weights[j, k]
                    if weight != 0:
                        for at in range(size):
                            target[at] += weight * taken[at]
