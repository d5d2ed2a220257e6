from libc.stdint cimport int32_t, int64_t

from .example_scan cimport KeyTable


cdef enum:  # as Layout in records/examples/parser.py
    FIXED, ROWS, STEPS, RAGGED_STEPS

cdef struct Request:
    int kind
    int layout
    bint required
    int64_t size  # of one record, row or step
    int rank
    Py_ssize_t shape[33]  # its first size is left for the number of records, rows or steps


cdef class Requests:
    cdef KeyTable tables[2]
    cdef Request* items
    cdef int32_t* required
    cdef int32_t count, required_count
    cdef bint sequences, exhaustive
    cdef list names  # The tables point into these.

    cdef add(self, bytes name, int kind, int layout, tuple shape, bint required)
