"""Moves spans of bytes: end to end, into padded rows, or into Python objects."""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy, memmove, memset

from ._cpu cimport has_vector
from .spans cimport WORTH_DROPPING_GIL, check_spans, prefetch_if_apart

cnp.import_array()

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

cdef extern from "streaming.h" nogil:
    bint hr_can_stream(const uint8_t* out, size_t size, size_t width)
    void hr_stream_row(uint8_t* out, const uint8_t* data, size_t size, size_t width, uint8_t filler)
    void hr_end_stream()


def gather(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    uint8_t[::1] out,
):
    """Copy the spans of `data` to `out`, end to end. Ascending spans may move within a buffer."""
    if gather_to_start(data, starts, lengths, out) != out.shape[0]:
        raise ValueError("the output does not have the size of the spans")


cpdef int64_t gather_to_start(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    uint8_t[::1] out,
) except -1:
    """As `gather`, but `out` may be longer. Returns how much of it was filled."""
    cdef int64_t total = check_spans(data.shape[0], starts, lengths), at = 0
    cdef Py_ssize_t i
    if total > out.shape[0]:
        raise ValueError("the output is too short for the spans")
    if total == 0:
        return 0
    cdef PyThreadState* released = PyEval_SaveThread() if total > WORTH_DROPPING_GIL else NULL
    for i in range(starts.shape[0]):
        if i + 4 < starts.shape[0]:
            prefetch_if_apart(&data[0], &starts[i + 3], &lengths[i + 3])
        memmove(&out[at], &data[starts[i]], lengths[i])
        at += lengths[i]
    if released:
        PyEval_RestoreThread(released)
    return total


def gather_padded(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    uint8_t[::1] out, Py_ssize_t width, const uint8_t[::1] filler, bint final=False,
):
    """Copy each span to a row of `width` bytes, cut short or filled up with copies of `filler`.

    `final` says that the output will not be read soon, so that it need not pass through the cache.
    """
    cdef Py_ssize_t count = starts.shape[0], step = filler.shape[0]
    check_spans(data.shape[0], starts, lengths)
    if step == 0 or width < 0 or width % step or (width and out.shape[0] // width != count):
        raise ValueError("the output does not have a row for each span")
    if width == 0:
        return
    cdef bint vector = final and has_vector()
    cdef PyThreadState* released = (
        PyEval_SaveThread() if out.shape[0] > WORTH_DROPPING_GIL else NULL
    )
    pad_rows(&data[0], &starts[0], &lengths[0], count, &out[0], width, &filler[0], step, vector)
    if released:
        PyEval_RestoreThread(released)


def pad_batches(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    list outs, const uint8_t[::1] filler,
):
    """As `gather_padded`, into several arrays in turn, which have equally many rows."""
    cdef tuple held = tuple(outs)
    cdef Py_ssize_t i, count = len(held), step = filler.shape[0]
    cdef cnp.ndarray out
    check_spans(data.shape[0], starts, lengths)
    if step == 0 or count == 0 or starts.shape[0] < count or starts.shape[0] % count:
        raise ValueError("the spans cannot be shared out among the outputs")
    cdef Py_ssize_t rows = starts.shape[0] // count
    cdef cnp.npy_intp[2] shape = [count, 2]
    cdef cnp.npy_intp[:, ::1] rooms = cnp.PyArray_EMPTY(2, shape, cnp.NPY_INTP, False)
    for i in range(count):
        out = <cnp.ndarray?>held[i]
        if not cnp.PyArray_ISCARRAY(out) or cnp.PyArray_NBYTES(out) % (rows * step):
            raise ValueError("an output does not have a row for each of its spans")
        rooms[i, 0] = <cnp.npy_intp>cnp.PyArray_DATA(out)
        rooms[i, 1] = cnp.PyArray_NBYTES(out) // rows
    cdef bint vector = has_vector()
    with nogil:
        for i in range(count):
            pad_rows(
                &data[0], &starts[i * rows], &lengths[i * rows], rows, <uint8_t*>rooms[i, 0],
                rooms[i, 1], &filler[0], step, vector,
            )


cdef void pad_rows(
    const uint8_t* data, const int64_t* starts, const int64_t* lengths, Py_ssize_t count,
    uint8_t* out, Py_ssize_t width, const uint8_t* filler, Py_ssize_t step, bint may_stream,
) noexcept nogil:
    cdef Py_ssize_t i, at, kept
    cdef uint8_t* row
    cdef bint one_byte = True
    for i in range(step):
        one_byte = one_byte and filler[i] == filler[0]
    cdef bint streams = may_stream and one_byte and hr_can_stream(out, count * width, width)
    if width == 1:  # As for pixels that are stored as a string each.
        for i in range(count):
            out[i] = data[starts[i]] if lengths[i] else filler[0]
        return
    for i in range(count):
        row, kept = out + i * width, min(lengths[i], width)
        if streams:
            hr_stream_row(row, data + starts[i], kept, width, filler[0])
            continue
        if kept:
            memcpy(row, data + starts[i], kept)
        if kept == width:
            continue
        if one_byte:
            memset(row + kept, filler[0], width - kept)
        else:
            for at in range(kept, width):
                row[at] = filler[at % step]
    if streams:
        hr_end_stream()


def copy_final(const uint8_t[:, :] rows, uint8_t[:, ::1] out):
    """Copy rows that will not be read soon past the cache, if that pays. Says whether it did."""
    cdef Py_ssize_t i, count = out.shape[0], width = out.shape[1]
    if rows.shape[0] != count or rows.shape[1] != width:
        raise ValueError("the output does not have the shape of the rows")
    if rows.strides[1] != 1 or not has_vector():
        return False
    if not hr_can_stream(&out[0, 0], count * width, width):
        return False
    with nogil:
        for i in range(count):
            hr_stream_row(&out[i, 0], &rows[i, 0], width, width, 0)
        hr_end_stream()
    return True


def to_bytes(const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths):
    """A list with a bytes object for each span."""
    cdef Py_ssize_t i
    check_spans(data.shape[0], starts, lengths)
    return [
        PyBytes_FromStringAndSize(<const char*>&data[starts[i]], lengths[i])
        for i in range(starts.shape[0])
    ]
