"""Arithmetic on rows and indices, for which NumPy needs several passes, and the GIL."""

cimport numpy as cnp
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from .spans cimport WORTH_DROPPING_GIL

cnp.import_array()

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

ctypedef fused index:
    uint8_t
    int8_t
    int32_t
    int64_t

cdef enum:
    # So many bytes are filled and then marked while they are in the first cache.
    MARKED_AT_ONCE = 16384


def all_same(cnp.ndarray array not None):
    """Whether the array has the same bytes at each index of its first axis."""
    cdef Py_ssize_t count = len(array)
    if count < 2 or array.strides[0] == 0:
        return True
    array = cnp.PyArray_GETCONTIGUOUS(array)
    cdef size_t size = cnp.PyArray_NBYTES(array), row = size // count
    return memcmp(array.data, array.data + row, size - row) == 0


def counted_up(const int64_t[:] starts, const int64_t[:] lengths, int64_t step):
    """For each row in turn, `lengths[i]` numbers from `starts[i]` on, `step` apart."""
    cdef Py_ssize_t i
    cdef cnp.npy_intp total = 0
    cdef int64_t at, length
    cdef uint64_t number
    if starts.shape[0] != lengths.shape[0]:
        raise ValueError("starts and lengths differ in number")
    for i in range(lengths.shape[0]):
        if lengths[i] < 0:
            raise ValueError("a length is negative")
        if lengths[i] > (<int64_t>1 << 59) - total:
            raise MemoryError("the rows are too long")
        total += lengths[i]
    cdef cnp.ndarray numbers = cnp.PyArray_EMPTY(1, &total, cnp.NPY_INT64, False)
    cdef uint64_t* out = <uint64_t*>numbers.data
    cdef PyThreadState* released = PyEval_SaveThread() if 8 * total > WORTH_DROPPING_GIL else NULL
    for i in range(lengths.shape[0]):
        number, length = starts[i], min(max(lengths[i], 0), total)
        for at in range(length):
            out[at] = number
            number += <uint64_t>step
        out += length
        total -= length
    if released:
        PyEval_RestoreThread(released)
    return numbers


def offsets(
    const int64_t[:, :] indices, const int64_t[:] counts, const int64_t[:, :] shapes,
    int64_t[::1] out,
):
    """Turn each index into an offset in its shape, of which the i-th has `counts[i]` indices.

    Returns the place of the first index that lies outside its shape, or -1.
    """
    cdef Py_ssize_t i, axis, at = 0, stop = 0, rank = shapes.shape[1]
    cdef uint64_t offset
    if indices.shape[1] != rank or counts.shape[0] != shapes.shape[0]:
        raise ValueError("the indices do not fit the shapes")
    for i in range(counts.shape[0]):
        if not 0 <= counts[i] <= min(indices.shape[0], out.shape[0]) - at:
            raise ValueError("the counts do not fit the indices")
        stop += counts[i]
        while at < stop:
            offset = 0
            for axis in range(rank):
                if not 0 <= indices[at, axis] < shapes[i, axis]:
                    return at
                offset = offset * shapes[i, axis] + indices[at, axis]
            out[at] = offset
            at += 1
    return -1


def one_hot(const index[::1] indices, bytes on not None, bytes off not None, uint8_t[::1] out):
    """Fill a row for each index with the item `off`, but for `on` at the index if that is in it."""
    cdef Py_ssize_t size = len(on), count = indices.shape[0]
    if not size or len(off) != size:
        raise ValueError("on_value and off_value must be scalars")
    if not count or not out.shape[0]:
        return
    cdef Py_ssize_t depth = out.shape[0] // size // count, i, first = 0, stop, at
    if depth * size * count != out.shape[0]:
        raise ValueError("the output does not have a row for each index")
    cdef const char* mark = on
    cdef const char* filler = off
    cdef bint one_byte = off.count(off[:1]) == size
    cdef uint8_t* place
    with nogil:
        while first < count:
            stop = min(count, first + MARKED_AT_ONCE // (depth * size) + 1)
            place = &out[first * depth * size]
            if one_byte:
                memset(place, filler[0], (stop - first) * depth * size)
            else:
                for at in range((stop - first) * depth):
                    put(place + at * size, filler, size)
            for i in range(first, stop):
                if 0 <= indices[i] < depth:
                    put(place + ((i - first) * depth + indices[i]) * size, mark, size)
            first = stop


cdef inline void put(uint8_t* place, const char* item, Py_ssize_t size) noexcept nogil:
    # A constant size turns memcpy into a move.
    if size == 4:
        memcpy(place, item, 4)
    elif size == 1:
        memcpy(place, item, 1)
    else:
        memcpy(place, item, size)
