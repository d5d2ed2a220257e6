"""A hash table that finds a span's place in a list of spans, by its bytes."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from .spans cimport check_spans


cdef inline uint64_t hashed(const uint8_t* text, int64_t size) noexcept nogil:
    """A hash whose top bits depend on every byte."""
    cdef uint64_t word, mixed = size, odd = 0x9E3779B97F4A7C15ULL
    while size >= 8:
        memcpy(&word, text, 8)
        mixed = (mixed ^ word) * odd
        mixed ^= mixed >> 32
        text, size = text + 8, size - 8
    word = 0
    while size:
        size -= 1
        word = word << 8 | text[size]
    return (mixed ^ word << 8) * odd


@cython.final
cdef class SpanIndex:
    """Built once from the keys, and then only read, so that threads can share it."""

    cdef const uint8_t[::1] data
    cdef const int64_t[::1] starts, lengths
    cdef int32_t[::1] cells
    cdef int bits

    def __init__(
        self, const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths
    ):
        cdef Py_ssize_t i
        cdef int32_t* cell
        check_spans(data.shape[0], starts, lengths)
        if starts.shape[0] >= 1 << 29:
            raise ValueError("a table cannot have so many keys")
        self.data, self.starts, self.lengths = data, starts, lengths
        self.bits = (2 * len(starts) + 1).bit_length()
        self.cells = np.full(1 << self.bits, -1, np.int32)
        for i in range(starts.shape[0]):
            cell = self.cell_of(&data[starts[i]], lengths[i])
            if cell[0] < 0:
                cell[0] = i

    cdef inline int32_t* cell_of(self, const uint8_t* text, int64_t size) noexcept nogil:
        """The cell that has this key's place, or else the free one where it would go."""
        cdef size_t at = hashed(text, size) >> (64 - self.bits)
        cdef int32_t place = self.cells[at]
        while place >= 0:
            if self.lengths[place] == size:
                if memcmp(&self.data[self.starts[place]], text, size) == 0:
                    break
            at = (at + 1) & (self.cells.shape[0] - 1)
            place = self.cells[at]
        return &self.cells[at]

    def find(self, const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths):
        """For each span, the place of the first key that equals it, or -1."""
        cdef Py_ssize_t i
        check_spans(data.shape[0], starts, lengths)
        if self.bits == 0:
            raise ValueError("the index has not been built")
        places = np.empty(starts.shape[0], np.int64)
        cdef int64_t[::1] out = places
        with nogil:
            for i in range(starts.shape[0]):
                out[i] = self.cell_of(&data[starts[i]], lengths[i])[0]
        return places
