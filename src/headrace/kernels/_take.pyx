"""Picks slices by their indices, which it checks in the same pass, for a chunk of any shapes."""

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ._views cimport Views
from .spans cimport WORTH_DROPPING_GIL

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

ctypedef fused index:
    uint8_t
    int16_t
    int32_t
    int64_t


def take(Views params not None, Views indices not None, Py_ssize_t axis, Views out not None):
    """Fill each array of `out` as `np.take` would. Indices are uint8 or signed, and at least 0."""
    if not 0 <= axis < params.rank:
        raise ValueError(f"arrays of rank {params.rank} have no axis {axis}")
    if indices.dtype.kind != ("u" if indices.itemsize == 1 else "i") or not indices.dtype.isnative:
        raise ValueError(f"indices cannot be {indices.dtype}")
    params.require(out.dtype, out.count, params.rank, params.rank)
    indices.require(indices.dtype, out.count, indices.rank, indices.rank)
    out.require(out.dtype, out.count, out.rank, out.rank)
    out.require_writable()
    cdef Py_ssize_t i
    cdef int64_t total = 0, size, count
    for i in range(out.count):
        size = product(params, i, 0, axis) * product(params, i, axis + 1, params.rank)
        if (out.size(i) // size != indices.size(i)) if size else out.size(i):
            raise ValueError("the output does not have a slice for each index")
        total += out.size(i) * out.itemsize
    cdef bint fits = True
    cdef PyThreadState* released = PyEval_SaveThread() if total > WORTH_DROPPING_GIL else NULL
    for i in range(out.count):
        count = indices.size(i)
        if indices.itemsize == 1:
            fits = take_one(params, i, axis, <uint8_t*>indices.data[i], count, out.data[i])
        elif indices.itemsize == 2:
            fits = take_one(params, i, axis, <int16_t*>indices.data[i], count, out.data[i])
        elif indices.itemsize == 4:
            fits = take_one(params, i, axis, <int32_t*>indices.data[i], count, out.data[i])
        else:
            fits = take_one(params, i, axis, <int64_t*>indices.data[i], count, out.data[i])
        if not fits:
            break
    if released:
        PyEval_RestoreThread(released)
    if not fits:
        raise IndexError(f"an index is not in [0, {params.shape(i)[axis]})")


cdef inline int64_t product(
    Views views, Py_ssize_t i, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef int64_t total = 1
    cdef Py_ssize_t axis
    for axis in range(start, stop):
        total *= views.shape(i)[axis]
    return total


cdef bint take_one(
    Views params, Py_ssize_t i, Py_ssize_t axis, const index* picks, int64_t count, char* out
) noexcept nogil:
    """Whether all the indices were in range."""
    cdef int64_t size = params.shape(i)[axis], blocks = product(params, i, 0, axis), _
    cdef int64_t width = product(params, i, axis + 1, params.rank) * params.itemsize
    cdef const char* rows = params.data[i]
    cdef bint fits = True
    if not blocks or not width:
        return copy_rows(rows, size, 0, picks, count, out)
    for _ in range(blocks):
        # A constant width turns each memcpy into a move.
        if width == 1:
            fits = copy_rows(rows, size, 1, picks, count, out)
        elif width == 4:
            fits = copy_rows(rows, size, 4, picks, count, out)
        elif width == 8:
            fits = copy_rows(rows, size, 8, picks, count, out)
        elif width == 16:
            fits = copy_rows(rows, size, 16, picks, count, out)
        else:
            fits = copy_rows(rows, size, width, picks, count, out)
        if not fits:
            break
        rows, out = rows + size * width, out + count * width
    return fits


cdef inline bint copy_rows(
    const char* rows, uint64_t size, int64_t width, const index* picks, int64_t count, char* out
) noexcept nogil:
    cdef int64_t at, pick
    for at in range(count):
        pick = picks[at]
        if <uint64_t>pick >= size:
            return False
        memcpy(out + at * width, rows + pick * width, width)
    return True
