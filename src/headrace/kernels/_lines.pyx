"""Splits text into lines."""

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t, uint8_t

from ._cpu cimport has_vector
from .spans cimport WORTH_DROPPING_GIL

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

cdef extern from "newlines.h" nogil:
    size_t hr_newlines_portable(const uint8_t*, size_t at, size_t size, int64_t* ends, size_t room)
    size_t hr_newlines_vector(const uint8_t*, size_t at, size_t size, int64_t* ends, size_t room)


def split(const uint8_t[::1] data, int64_t max_length, int64_t[::1] ends, int64_t[::1] lengths):
    """Note where each line of `data` ends, and its length without the LF or CR LF.

    Stops at a line that is unfinished or too long, and returns the number of lines.
    """
    cdef Py_ssize_t size = data.shape[0], room = min(ends.shape[0], lengths.shape[0])
    cdef Py_ssize_t found, count = 0
    cdef int64_t start = 0, length
    cdef PyThreadState* released = PyEval_SaveThread() if size > WORTH_DROPPING_GIL else NULL
    if has_vector():
        found = hr_newlines_vector(&data[0], 0, size, &ends[0], room)
    else:
        found = hr_newlines_portable(&data[0], 0, size, &ends[0], room)
    while count < found:
        length = ends[count] - 1 - start
        length -= length > 0 and data[start + length - 1] == c"\r"
        if length > max_length:
            break
        lengths[count], start = length, ends[count]
        count += 1
    if released:
        PyEval_RestoreThread(released)
    return count
