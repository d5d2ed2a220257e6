"""Resizes images of any sizes, which have the axes (row, column, channel)."""

from libc.stdint cimport int64_t

from ._cpu cimport has_vector
from ._views cimport Views

import numpy as np

cdef extern from "resize.h" nogil:
    enum: HR_SCRATCH_ROWS
    ctypedef enum hr_method:
        HR_NEAREST, HR_LINEAR, HR_CUBIC, HR_AREA, HR_TRIANGLE, HR_GAUSSIAN, HR_KEYS_CUBIC
        HR_MITCHELL_CUBIC, HR_LANCZOS3, HR_LANCZOS5
    ctypedef struct hr_sampling:
        hr_method method
        bint align_corners, half_pixel_centers, antialias
    ctypedef struct hr_tap:
        pass
    ctypedef struct hr_axis:
        int64_t before, after
        hr_tap* taps
        int64_t* ends
    ctypedef struct hr_resizing:
        hr_sampling how
        hr_axis rows, columns
        const char* source
        char* out
        int64_t source_stride, out_stride, channels, itemsize, pitch
        float* scratch
        float byte_scale
        bint is_box
    int64_t hr_most_taps(const hr_sampling* how, int64_t before, int64_t after)
    void hr_find_taps(hr_axis* axis, const hr_sampling* how, int64_t before, int64_t after)
    int64_t hr_find_box_taps(
        hr_axis* axis, hr_method method, int64_t before, int64_t after, float start, float stop
    )
    void hr_fill_outside(const hr_resizing* job, float level)
    void hr_pick_pixels(const hr_resizing* job)
    void hr_blend_portable(hr_resizing* job)
    void hr_blend_vector(hr_resizing* job)

FILTERS = {
    "triangle": HR_TRIANGLE,
    "gaussian": HR_GAUSSIAN,
    "keyscubic": HR_KEYS_CUBIC,
    "mitchellcubic": HR_MITCHELL_CUBIC,
    "lanczos3": HR_LANCZOS3,
    "lanczos5": HR_LANCZOS5,
}
cdef dict METHODS = {
    "nearest": HR_NEAREST, "bilinear": HR_LINEAR, "bicubic": HR_CUBIC, "area": HR_AREA, **FILTERS
}


def resize(
    Views images not None, Views out not None, str method, bint align_corners=False,
    bint half_pixel_centers=False, bint antialias=False, float byte_scale=1,
):
    """Fill each array of `out` from its image. But for "nearest", uint8 or float32 give float32.

    Each uint8 sample is multiplied by `byte_scale` as it is read.
    """
    cdef hr_resizing job
    job.how = hr_sampling(METHODS[method], align_corners, half_pixel_centers, antialias)
    job.is_box, job.byte_scale = False, byte_scale
    _memory = prepare(&job, images, out)
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.count):
            hr_find_taps(&job.rows, &job.how, images.shape(i)[0], out.shape(i)[0])
            hr_find_taps(&job.columns, &job.how, images.shape(i)[1], out.shape(i)[1])
            run(&job, images, out, i, 0, 0)


def crop(
    Views images not None, Views out not None, const float[:, ::1] boxes, str method, float outside
):
    """Resize a box (top, left, bottom, right) of each image. Its corners are centres of pixels."""
    cdef hr_resizing job
    job.how = hr_sampling(HR_NEAREST if method == "nearest" else HR_LINEAR, False, False, False)
    job.is_box, job.byte_scale = True, 1
    out.require(np.float32, boxes.shape[0], 3, 2)
    if boxes.shape[1] != 4:
        raise ValueError("a box must have 4 numbers")
    _memory = prepare(&job, images, out)
    cdef Py_ssize_t i, at
    cdef int64_t[2] corner
    with nogil:
        for i in range(out.count):
            for at in range(2):
                corner[at] = hr_find_box_taps(
                    &job.columns if at else &job.rows, job.how.method, images.shape(i)[at],
                    out.shape(i)[at], boxes[i, at], boxes[i, at + 2],
                )
            run(&job, images, out, i, corner[0], corner[1])
            hr_fill_outside(&job, outside)


cdef void run(
    hr_resizing* job, Views images, Views out, Py_ssize_t i, int64_t top, int64_t left
) noexcept nogil:
    job.source_stride, job.channels = images.strides(i)[0], out.shape(i)[2]
    job.source = images.data[i] + top * job.source_stride + left * job.channels * job.itemsize
    job.out, job.out_stride = out.data[i], out.strides(i)[0]
    if job.how.method == HR_NEAREST:
        hr_pick_pixels(job)
    elif has_vector():
        hr_blend_vector(job)
    else:
        hr_blend_portable(job)


cdef tuple prepare(hr_resizing* job, Views images, Views out):
    """Check the arrays, and give the job memory, which lasts as long as what is returned."""
    cdef bint picks = job.how.method == HR_NEAREST
    taken = images.dtype if picks or images.dtype == np.uint8 else np.float32
    images.require(taken, out.count, 3, 2)
    out.require(images.dtype if picks else np.float32, images.count, 3, 2)
    out.require_writable()
    cdef Py_ssize_t i
    cdef int64_t longest = 0
    for i in range(out.count):
        if not images.size(i) or not out.size(i) or images.shape(i)[2] != out.shape(i)[2]:
            raise ValueError("the images must not be empty, and must keep their channels")
        longest = max(longest, max(images.shape(i)[1], out.shape(i)[1]) * out.shape(i)[2])
    # An odd number of cache lines keeps the rows from evicting one another.
    job.itemsize, job.pitch = images.itemsize, (longest + 8 + 15) // 16 * 16 | 16
    cdef float[::1] scratch = np.zeros(1 if picks else HR_SCRATCH_ROWS * job.pitch, np.float32)
    job.scratch = &scratch[0]
    rows = room_for(&job.rows, &job.how, images, out, 0)
    return scratch, rows, room_for(&job.columns, &job.how, images, out, 1)


cdef int64_t[::1] room_for(hr_axis* axis, hr_sampling* how, Views images, Views out, int at):
    """Give the axis memory that holds the taps of any one image, and return it."""
    cdef int64_t ends = 1, taps = 0, after
    cdef Py_ssize_t i
    for i in range(out.count):
        after = out.shape(i)[at]
        ends = max(ends, after)
        taps = max(taps, after * hr_most_taps(how, images.shape(i)[at], after))
    cdef int64_t[::1] room = np.empty(ends + taps * sizeof(hr_tap) // sizeof(int64_t), np.int64)
    axis.before = axis.after = 0
    axis.ends, axis.taps = &room[0], <hr_tap*>(&room[0] + ends)
    return room
