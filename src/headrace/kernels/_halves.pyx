"""Widens float16 to float32."""

from cpython.pystate cimport PyThreadState
from libc.stdint cimport uint8_t

from ._cpu cimport has_vector
from .spans cimport WORTH_DROPPING_GIL

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

cdef extern from "halves.h" nogil:
    void hr_widen_portable(const uint8_t* halves, size_t count, float* out)
    void hr_widen_vector(const uint8_t* halves, size_t count, float* out)


def widen(const uint8_t[:, :] rows, float[:, ::1] out):
    """Convert rows of float16 bytes. Each row is contiguous, but they may lie anywhere."""
    cdef Py_ssize_t i, count = out.shape[0], width = out.shape[1]
    cdef bint vector = has_vector()
    if rows.shape[0] != count or rows.shape[1] != 2 * width or rows.strides[1] != 1:
        raise ValueError("the rows must be contiguous, and have two bytes for each output")
    cdef PyThreadState* released = (
        PyEval_SaveThread() if 4 * count * width > WORTH_DROPPING_GIL else NULL
    )
    for i in range(count):
        if vector:
            hr_widen_vector(&rows[i, 0], width, &out[i, 0])
        else:
            hr_widen_portable(&rows[i, 0], width, &out[i, 0])
    if released:
        PyEval_RestoreThread(released)
