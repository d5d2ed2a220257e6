"""Python's rules for an index, applied to the shapes of a whole chunk."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint64_t

cnp.import_array()

ctypedef fused bound:
    int32_t
    int64_t

cdef enum:
    BEGIN, END, STRIDE, IS_INDEX


def windows(
    const int64_t[:, :] shapes, const int64_t[:, ::1] places, const bound[:, :] begin,
    const bound[:, :] end, const bound[:, :] strides,
):
    """The starts, lengths and steps that an index leaves of each shape, for `Views.boxes`.

    `places` has a row for each axis: where in a row of `begin`, `end` and `strides` its bounds are,
    with -1 for one that is left out, and whether it takes one position and no slice.
    """
    cdef Py_ssize_t i, axis, count = shapes.shape[0], rank = shapes.shape[1]
    if places.shape[0] != rank or places.shape[1] != 4:
        raise ValueError("the places do not fit the shapes")
    if not begin.shape[0] == end.shape[0] == strides.shape[0] == count:
        raise ValueError("the bounds do not fit the shapes")
    for axis in range(rank):
        if (
            places[axis, BEGIN] >= begin.shape[1] or places[axis, END] >= end.shape[1]
            or places[axis, STRIDE] >= strides.shape[1]
            or places[axis, IS_INDEX] and places[axis, BEGIN] < 0
        ):
            raise ValueError("a place lies outside the bounds")
    cdef cnp.npy_intp[3] dims = [3, count, rank]
    cdef cnp.ndarray tables = cnp.PyArray_EMPTY(3, dims, cnp.NPY_INT64, False)
    cdef int64_t* out = <int64_t*>tables.data
    cdef int64_t size, start, stop, step, length, low, high
    cdef const int64_t* place
    for i in range(count):
        for axis in range(rank):
            size, place = shapes[i, axis], &places[axis, 0]
            step = 1 if place[STRIDE] < 0 else strides[i, place[STRIDE]]
            if step == 0 or size < 0:
                raise ValueError("a stride must not be 0, nor a size negative")
            if place[IS_INDEX]:
                start, length = begin[i, place[BEGIN]], 1
                if not -size <= start < size:
                    raise ValueError(f"index {start} is outside an axis of size {size}")
                start = clamped(start, size, 0, size)
            else:
                low, high = (0, size) if step > 0 else (-1, size - 1)
                start, stop = (low, high) if step > 0 else (high, low)
                if place[BEGIN] >= 0:
                    start = clamped(begin[i, place[BEGIN]], size, low, high)
                if place[END] >= 0:
                    stop = clamped(end[i, place[END]], size, low, high)
                length = steps_within(stop - start if step > 0 else start - stop, step)
            out[0], out[count * rank], out[2 * count * rank] = max(start, 0), length, step
            out += 1
    return tables[0], tables[1], tables[2]


cdef inline int64_t clamped(int64_t at, int64_t size, int64_t low, int64_t high) noexcept:
    return min(max(at + size if at < 0 else at, low), high)


cdef inline int64_t steps_within(int64_t span, int64_t step) noexcept:
    if span <= 0 or step == 1:
        return max(span, 0)
    return <uint64_t>(span - 1) // (<uint64_t>step if step > 0 else -<uint64_t>step) + 1
