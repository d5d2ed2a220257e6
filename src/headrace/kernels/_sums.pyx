"""Sums of floats, added in an order that depends only on how many there are.

NumPy's order depends on strides, which would make a record's sum depend on its chunk. The order
here is that of TensorFlow on 256-bit vectors, so that most sums agree with it in every bit.
"""

from cython cimport floating
from libc.stdint cimport int64_t

cdef enum:
    VECTOR_BYTES = 32
    UNROLLED = 4
    VECTORS_IN_LEAF = 1024


cdef floating sum_in_lanes(const floating* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t width = VECTOR_BYTES // sizeof(floating), at = 0, lane, vector
    cdef floating[UNROLLED * 8] lanes
    cdef floating rest = 0
    if count < width:  # As for a pixel's channels: no lane would be used.
        for lane in range(count):
            rest += values[lane]
        return rest
    if count > width * VECTORS_IN_LEAF:
        at = ((count + 1) // 2 + width - 1) // width * width
        return sum_in_lanes(values, at) + sum_in_lanes(values + at, count - at)
    for lane in range(UNROLLED * width):
        lanes[lane] = 0
    while count - at >= UNROLLED * width:
        for lane in range(UNROLLED * width):
            lanes[lane] += values[at + lane]
        at += UNROLLED * width
    for vector in range(1, UNROLLED):
        for lane in range(width):
            lanes[lane] += lanes[vector * width + lane]
    while count - at >= width:
        for lane in range(width):
            lanes[lane] += values[at + lane]
        at += width
    for lane in range(at, count):
        rest += values[lane]
    while width > 1:
        width //= 2
        for lane in range(width):
            lanes[lane] += lanes[width + lane]
    return rest + lanes[0]


def sum_runs(const floating[:, ::1] values, const int64_t[::1] splits, floating[:, ::1] out):
    """Set `out[i]` to the sum of the rows of `values` from `splits[i]` to `splits[i + 1]`."""
    cdef Py_ssize_t run, row, column, width = values.shape[1]
    if splits.shape[0] != out.shape[0] + 1 or out.shape[1] != width:
        raise ValueError("the output does not have a row for each run")
    for run in range(out.shape[0]):
        if not 0 <= splits[run] <= splits[run + 1] <= values.shape[0]:
            raise ValueError(f"run {run} lies outside the values")
    with nogil:
        for run in range(out.shape[0]):
            if width == 1:
                out[run, 0] = sum_in_lanes(&values[splits[run], 0], splits[run + 1] - splits[run])
                continue
            for column in range(width):
                out[run, column] = 0
            for row in range(splits[run], splits[run + 1]):
                for column in range(width):
                    out[run, column] += values[row, column]
