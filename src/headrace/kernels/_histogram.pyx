"""Counts the values of arrays of any sizes into bins of equal width."""

from libc.stdint cimport int32_t, int64_t

from ._views cimport Views

ctypedef fused number:
    int32_t
    int64_t
    float
    double

cdef enum:
    FEW_LEVELS = 1024


cdef inline int64_t bin_of(double value, double low, double step, int64_t bins) noexcept nogil:
    cdef double place = (value - low) / step
    return bins - 1 if place >= bins - 1 else <int64_t>place if place > 0 else 0


cdef bint count_one(
    const number* values, int64_t size, number low, number high, int64_t bins, int64_t* out
) noexcept nogil:
    """Returns whether every value is a number."""
    cdef double step = <double>high / bins - <double>low / bins
    cdef int64_t at
    cdef int64_t[FEW_LEVELS] tallies
    if number is int32_t:
        # The samples of an image have few levels, so only those need a division.
        if 0 < <int64_t>high - low < min(size, FEW_LEVELS):
            for at in range(high - low + 1):
                tallies[at] = 0
            for at in range(size):
                tallies[min(max(values[at], low), high) - low] += 1
            for at in range(high - low + 1):
                out[bin_of(low + at, low, step, bins)] += tallies[at]
            return True
    for at in range(size):
        if values[at] != values[at]:
            return False
        out[bin_of(values[at], low, step, bins)] += 1
    return True


def count(Views arrays not None, const number[:, ::1] ranges, int64_t[:, ::1] out):
    """Add each array's counts to its row of `out`. The end bins take what is past the range."""
    arrays.require(ranges.base.dtype, out.shape[0], arrays.rank, arrays.rank)
    if ranges.shape[0] != out.shape[0] or ranges.shape[1] != 2 or not out.shape[1]:
        raise ValueError("expected a range and at least one bin for each array")
    cdef Py_ssize_t i
    cdef bint numbers = True
    with nogil:
        for i in range(arrays.count):
            numbers &= count_one(
                <const number*>arrays.data[i], arrays.size(i), ranges[i, 0], ranges[i, 1],
                out.shape[1], &out[i, 0],
            )
    if not numbers:
        raise ValueError("the values must not be NaN")
