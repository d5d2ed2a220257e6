"""Inflates many small strings on several threads, none of which needs the GIL between strings."""

from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport INT32_MAX, int64_t, uint8_t, uint32_t, uintptr_t
from libc.string cimport memcpy

from .spans cimport check_spans

import numpy as np

cdef extern from "inflate.h" nogil:
    ctypedef struct hr_inflate_state:
        pass
    ctypedef struct hr_isal:
        pass
    enum:
        HR_UNUSUAL
        HR_NO_ROOM
    int64_t hr_fetch_add(int64_t* counter, int64_t n)
    int64_t hr_load(int64_t* counter)
    void hr_relax()
    int64_t hr_inflate(
        const hr_isal*, hr_inflate_state*, bint gzip,
        const uint8_t* data, size_t size, uint8_t* out, uint32_t room,
    )

cdef enum:
    # Some tens of microseconds: about what going to sleep and being woken would cost.
    SPINS = 2000


cdef class Library:
    """The addresses of ISA-L's functions, in the order of `hr_isal`."""

    cdef hr_isal functions

    def __init__(self, uintptr_t init, uintptr_t inflate, uintptr_t adler32, uintptr_t crc32):
        cdef uintptr_t[4] addresses = [init, inflate, adler32, crc32]
        memcpy(&self.functions, addresses, sizeof(hr_isal))


cdef class Batch:
    """Strings that threads claim one at a time and inflate, each into buffers of its own."""

    cdef Library library
    cdef bint gzip
    cdef const uint8_t[::1] data
    cdef const int64_t[::1] starts, lengths
    cdef int64_t[::1] sizes
    cdef uintptr_t[::1] addresses
    cdef int64_t count, claimed, settled
    cdef list buffers

    def __init__(
        self, Library library, bint gzip,
        const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    ):
        check_spans(data.shape[0], starts, lengths)
        self.library, self.gzip, self.count = library, gzip, starts.shape[0]
        self.data, self.starts, self.lengths = data, starts, lengths
        self.sizes = np.full(self.count, HR_UNUSUAL, np.int64)
        self.addresses = np.empty(self.count, np.uintp)
        self.buffers = []

    def work(self, int64_t room, int64_t max_room):
        """Inflate strings until none is unclaimed, into buffers from `room` to `max_room` bytes.

        A string that is damaged, unusual or too large for a buffer is passed over.
        """
        cdef uint8_t[::1] out
        cdef int64_t row, first
        if not 0 < room <= max_room <= INT32_MAX:
            raise ValueError("the buffer sizes are out of range")
        cdef hr_inflate_state* state = <hr_inflate_state*>PyMem_RawMalloc(sizeof(hr_inflate_state))
        if not state:
            raise MemoryError()
        try:
            row = hr_fetch_add(&self.claimed, 1)
            while row < self.count:
                out, first = np.empty(room, np.uint8), row
                self.buffers.append(out)
                with nogil:
                    row = self.fill(state, row, &out[0], room)
                if row == first and room == max_room:
                    row = self.settle()
                room = min(4 * room, max_room)
        except BaseException:
            hr_fetch_add(&self.claimed, self.count)  # Stops the other threads.
            raise
        finally:
            PyMem_RawFree(state)

    cdef inline int64_t settle(self) noexcept nogil:
        """Count one string as dealt with, and claim the next."""
        hr_fetch_add(&self.settled, 1)
        return hr_fetch_add(&self.claimed, 1)

    cdef int64_t fill(
        self, hr_inflate_state* state, int64_t row, uint8_t* out, int64_t room
    ) noexcept nogil:
        """Go on from a claimed row, and return the first claimed one that does not fit."""
        cdef int64_t size
        while row < self.count:
            size = hr_inflate(
                &self.library.functions, state, self.gzip,
                &self.data[self.starts[row]], self.lengths[row], out, room,
            )
            if size == HR_NO_ROOM:
                return row
            if size != HR_UNUSUAL:
                self.sizes[row], self.addresses[row] = size, <uintptr_t>out
                out += size
                room -= size
            row = self.settle()
        for _ in range(SPINS):
            if hr_load(&self.settled) == self.count:
                break
            hr_relax()
        return row

    @property
    def done(self):
        """Whether every string has been dealt with."""
        return hr_load(&self.settled) == self.count

    def passed_over(self, int64_t max_size):
        """The rows that have no content yet, or more than `max_size` bytes of it."""
        cdef int64_t row
        return [row for row in range(self.count) if not 0 <= self.sizes[row] <= max_size]

    def put(self, int64_t row, const uint8_t[::1] content):
        """Supply the content of a row that was passed over."""
        if not 0 <= row < self.count:
            raise IndexError(row)
        self.buffers.append(content)
        self.sizes[row], self.addresses[row] = content.shape[0], <uintptr_t>&content[0]

    def collect(self):
        """All the content end to end, and the size of each."""
        cdef int64_t row, total = 0
        for row in range(self.count):
            if self.sizes[row] < 0:
                raise ValueError(f"row {row} has no content")
            total += self.sizes[row]
        joined = np.empty(total, np.uint8)
        cdef uint8_t[::1] out = joined
        total = 0
        for row in range(self.count):
            memcpy(&out[total], <const uint8_t*>self.addresses[row], self.sizes[row])
            total += self.sizes[row]
        return joined, self.sizes.base
