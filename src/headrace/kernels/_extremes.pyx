"""The greatest or least of each run of rows, and where it is.

NumPy is quick at this only along a long last axis, and which zero it keeps depends on strides.
"""

from libc.math cimport INFINITY, NAN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

ctypedef fused number:
    uint8_t
    int32_t
    int64_t
    uint64_t
    float
    double

cdef enum:
    # Narrow rows are taken several at a time, as one of about this width.
    LANES = 192


cdef inline number better(number old, number new, bint highest) noexcept nogil:
    cdef number best = (new if new > old else old) if highest else (new if new < old else old)
    cdef number other
    cdef uint32_t[2] narrow
    cdef uint64_t[2] wide
    if number is float or number is double:
        # The two orders differ only for zeros and NaN, which their bits then settle.
        other = (old if old > new else new) if highest else (old if old < new else new)
        if number is float:
            memcpy(&narrow[0], &best, 4)
            memcpy(&narrow[1], &other, 4)
            narrow[0] = narrow[0] & narrow[1] if highest else narrow[0] | narrow[1]
            narrow[0] |= -<uint32_t>((old != old) | (new != new))
            memcpy(&best, narrow, 4)
        else:
            memcpy(&wide[0], &best, 8)
            memcpy(&wide[1], &other, 8)
            wide[0] = wide[0] & wide[1] if highest else wide[0] | wide[1]
            wide[0] |= -<uint64_t>((old != old) | (new != new))
            memcpy(&best, wide, 8)
    return best


cdef inline void improve_row(
    number* best, const number* rows, Py_ssize_t count, Py_ssize_t width, bint highest
) noexcept nogil:
    cdef Py_ssize_t row, at
    for row in range(count):
        if highest:
            for at in range(width):
                best[at] = better(best[at], rows[row * width + at], True)
        else:
            for at in range(width):
                best[at] = better(best[at], rows[row * width + at], False)


cdef check_runs(const int64_t[::1] splits, Py_ssize_t runs, Py_ssize_t rows, int least):
    cdef Py_ssize_t run
    if splits.shape[0] != runs + 1:
        raise ValueError("the output does not have a row for each run")
    for run in range(runs):
        if not 0 <= splits[run] <= splits[run + 1] - least <= rows - least:
            raise ValueError(f"run {run} lies outside the values")


def improve(
    const number[:, ::1] values, const int64_t[::1] splits, bint highest, number[:, ::1] out
):
    """Set `out[i]` to the best of itself and the rows from `splits[i]` to `splits[i + 1]`."""
    cdef Py_ssize_t run, at, width = values.shape[1], first, count, together
    cdef number[LANES] lanes
    check_runs(splits, out.shape[0], values.shape[0], 0)
    if out.shape[1] != width:
        raise ValueError("the output does not have the width of the values")
    if not width:
        return
    together = LANES // width
    with nogil:
        for run in range(out.shape[0]):
            first, count = splits[run], splits[run + 1] - splits[run]
            if together > 1 and count >= 2 * together:
                memcpy(lanes, &values[first, 0], together * width * sizeof(number))
                improve_row(lanes, &values[first, 0], count // together, together * width, highest)
                improve_row(&out[run, 0], lanes, together, width, highest)
                first, count = first + count - count % together, count % together
            improve_row(&out[run, 0], &values[first, 0], count, width, highest)
            if number is float or number is double:
                for at in range(width):
                    out[run, at] = NAN if out[run, at] != out[run, at] else out[run, at]


def find(const number[:, ::1] values, const int64_t[::1] splits, bint highest, int64_t[:, ::1] out):
    """Set `out[i]` to the index in run i, which is not empty, of each column's first best value."""
    cdef Py_ssize_t run, first = 0, width = values.shape[1]
    check_runs(splits, out.shape[0], values.shape[0], 1)
    if out.shape[1] != width:
        raise ValueError("the output does not have the width of the values")
    with nogil:
        for run in range(out.shape[0]):
            if width == 1:
                out[run, 0] = find_in_vector(
                    &values[splits[run], 0], splits[run + 1] - splits[run], highest
                )
                continue
            first = 0
            while first < width:
                find_in_columns(
                    &values[splits[run], first], splits[run + 1] - splits[run], width,
                    min(LANES, width - first), highest, &out[run, first],
                )
                first += LANES


cdef inline int64_t find_in_vector(
    const number* items, Py_ssize_t count, bint highest
) noexcept nogil:
    cdef number best = items[0]
    cdef Py_ssize_t at, place = 0
    cdef bint wins
    if number is float or number is double:
        if best != best:
            best = -INFINITY if highest else INFINITY
    for at in range(1, count):
        wins = items[at] > best if highest else items[at] < best
        best, place = items[at] if wins else best, at if wins else place
    return place


cdef inline void find_in_columns(
    const number* rows, Py_ssize_t count, Py_ssize_t stride, Py_ssize_t width, bint highest,
    int64_t* places,
) noexcept nogil:
    cdef number[LANES] best
    cdef Py_ssize_t row, at
    cdef number value, old
    cdef bint wins
    for at in range(width):
        best[at], places[at] = rows[at], 0
        if number is float or number is double:
            if rows[at] != rows[at]:
                best[at] = -INFINITY if highest else INFINITY
    for row in range(1, count):
        for at in range(width):
            value, old = rows[row * stride + at], best[at]
            wins = value > old if highest else value < old
            best[at] = value if wins else old
            places[at] += (row - places[at]) & -<int64_t>wins  # A branch would be guessed wrongly.
