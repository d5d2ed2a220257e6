"""Slides a window over images of any sizes, to weigh what it holds or to copy it.

`windows` has the taps, the stride and the dilation, in a row for the rows and one for the columns.
`margins` has the zeros above and to the left of each image.
"""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy, memset

from ._cpu cimport has_vector
from ._views cimport Views

import numpy as np

cdef extern from "convolving.h" nogil:
    enum: HR_CONVOLVED_AT_ONCE, HR_WEIGHTS_IN_A_ROW
    ctypedef struct hr_window_axis:
        int64_t size, results, taps, stride, dilation, before
    ctypedef struct hr_convolution:
        hr_window_axis rows, columns
        int64_t channels, group_channels, out_channels
        bint fused
    int64_t hr_reach(const hr_window_axis*)
    int64_t hr_dealt_span(const hr_window_axis*)
    void hr_convolve_portable(
        int wide, const void*, const void*, const hr_convolution*, void*, int64_t*, void*
    )
    void hr_convolve_vector(
        int wide, const void*, const void*, const hr_convolution*, void*, int64_t*, void*
    )


cdef check(Views images, Views out, windows, margins):
    images.require(images.dtype, len(margins), 3, 3)
    out.require(images.dtype, len(margins), 3, 3)
    out.require_writable()
    if windows.shape != (2, 3) or margins.shape[1:] != (2,):
        raise ValueError("expected a window and margins for two axes")
    if windows.min() < 1 or margins.min(initial=0) < 0:
        raise ValueError("a window's numbers must be positive, and margins not negative")
    if max(windows.max(), margins.max(initial=0), out.shapes.max(initial=0)) >= 1 << 30:
        raise ValueError("a window, a margin or a result is too large")


cdef hr_convolution job_of(
    Views images, Views out, const int64_t[:, :] windows, const int64_t[:, :] margins, Py_ssize_t i
) noexcept nogil:
    cdef hr_convolution job
    cdef hr_window_axis* axis
    cdef int at
    for at in range(2):
        axis = &job.columns if at else &job.rows
        axis.size, axis.results, axis.before = images.shape(i)[at], out.shape(i)[at], margins[i, at]
        axis.taps, axis.stride, axis.dilation = windows[at, 0], windows[at, 1], windows[at, 2]
    job.channels, job.out_channels = images.shape(i)[2], out.shape(i)[2]
    job.group_channels, job.fused = 1, False
    return job


def convolve(
    Views images not None, Views filters not None, Views out not None, windows, margins, bint fused
):
    """Convolve with filters of the axes (row, column, channel within a group, result's channel)."""
    check(images, out, windows, margins)
    filters.require(images.dtype, out.count, 4, 4)
    if images.dtype not in (np.float32, np.float64):
        raise ValueError("expected float32 or float64")
    cdef const int64_t[:, :] window = windows, margin = margins
    cdef const int64_t* shape
    cdef hr_convolution job
    cdef Py_ssize_t i
    cdef object height, span, most_room = 1, most_taps = 1  # These cannot overflow.
    for i in range(out.count):
        job, shape = job_of(images, out, window, margin, i), filters.shape(i)
        if not out.size(i):
            continue
        if (
            shape[0] != window[0, 0] or shape[1] != window[1, 0] or shape[3] != job.out_channels
            or not 0 < shape[2] <= job.channels or job.channels % shape[2]
            or shape[3] % (job.channels // shape[2])
        ):
            raise ValueError("a filter does not fit its image")
        height, span = hr_reach(&job.rows), hr_dealt_span(&job.columns)
        most_room = max(most_room, height * span * window[1, 1] * job.channels)
        most_taps = max(most_taps, filters.size(i))
    most_room += HR_CONVOLVED_AT_ONCE + (0 if fused else most_taps * HR_WEIGHTS_IN_A_ROW)
    room = np.empty(most_room, images.dtype)
    cdef uint8_t[::1] planes = room.view(np.uint8)
    cdef int64_t[::1] offsets = np.empty(most_taps, np.int64)
    loop = hr_convolve_vector if has_vector() else hr_convolve_portable
    with nogil:
        for i in range(out.count):
            job = job_of(images, out, window, margin, i)
            job.group_channels, job.fused = filters.shape(i)[2], fused
            if out.size(i):
                loop(
                    images.itemsize == 8, images.data[i], filters.data[i], &job, &planes[0],
                    &offsets[0], out.data[i],
                )


def patches(Views images not None, Views out not None, windows, margins):
    """Copy the pixels of each window, row by row, into one pixel of the result."""
    check(images, out, windows, margins)
    if (out.shapes[:, 2] != images.shapes[:, 2] * windows[:, 0].prod()).any():
        raise ValueError("the output does not fit the images")
    cdef const int64_t[:, :] window = windows, margin = margins
    cdef hr_convolution job
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.count):
            job = job_of(images, out, window, margin, i)
            if out.size(i):
                copy_patches(images.data[i], &job, job.channels * images.itemsize, out.data[i])


cdef void copy_patches(
    const char* image, const hr_convolution* job, int64_t pixel, char* out
) noexcept nogil:
    cdef hr_window_axis rows = job.rows, columns = job.columns
    cdef int64_t y, x, down, across, row, column, run
    for y in range(rows.results):
        for x in range(columns.results):
            for down in range(rows.taps):
                row, across = y * rows.stride + down * rows.dilation - rows.before, 0
                while across < columns.taps:
                    column, run = x * columns.stride + across * columns.dilation - columns.before, 1
                    if 0 <= row < rows.size and 0 <= column < columns.size:
                        if columns.dilation == 1:
                            run = min(columns.taps - across, columns.size - column)
                        memcpy(out, image + (row * columns.size + column) * pixel, run * pixel)
                    else:
                        memset(out, 0, pixel)
                    out += run * pixel
                    across += run
