"""Counts and finds the characters in spans of UTF-8."""

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t, uint8_t

from ._cpu cimport has_vector
from .spans cimport WORTH_DROPPING_GIL, check_spans

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

cdef extern from "utf8.h" nogil:
    bint hr_starts_char(uint8_t)
    void hr_count_chars_portable(
        const uint8_t*, int64_t size, const int64_t*, const int64_t*, int32_t*, size_t
    )
    void hr_count_chars_vector(
        const uint8_t*, int64_t size, const int64_t*, const int64_t*, int32_t*, size_t
    )


def count_chars(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    int32_t[::1] counts,
):
    """Write the number of bytes outside 0x80-0xBF in each span to `counts`."""
    cdef Py_ssize_t size = data.shape[0], spans = starts.shape[0]
    cdef int64_t total = check_spans(size, starts, lengths)
    if counts.shape[0] != spans:
        raise ValueError("the output does not have a place for each span")
    cdef PyThreadState* released = PyEval_SaveThread() if total > WORTH_DROPPING_GIL else NULL
    if has_vector():
        hr_count_chars_vector(&data[0], size, &starts[0], &lengths[0], &counts[0], spans)
    else:
        hr_count_chars_portable(&data[0], size, &starts[0], &lengths[0], &counts[0], spans)
    if released:
        PyEval_RestoreThread(released)


def skip_chars(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    const int64_t[::1] counts, int64_t[::1] offsets,
):
    """Write the byte offset that lies `counts` characters into each span, or -1 if there is none.

    A negative count goes back from the end.
    """
    cdef Py_ssize_t i
    cdef int64_t at, left, length
    cdef const uint8_t* text
    check_spans(data.shape[0], starts, lengths)
    if counts.shape[0] != starts.shape[0] or offsets.shape[0] != starts.shape[0]:
        raise ValueError("there must be a count and an offset for each span")
    for i in range(starts.shape[0]):
        text, length, left = &data[starts[i]], lengths[i], counts[i]
        at = length if left < 0 else 0
        while left > 0 and at < length:
            at += 1
            left -= at == length or hr_starts_char(text[at])
        while left < 0 and at > 0:
            at -= 1
            left += at == 0 or hr_starts_char(text[at])
        offsets[i] = -1 if left else at
