from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef extern from * nogil:
    void __builtin_prefetch(const void*)

cdef enum:
    # Taking the GIL back can cost a thread switch, which is more than a short loop saves.
    WORTH_DROPPING_GIL = 131072


cdef inline int64_t check_spans(
    Py_ssize_t size, const int64_t[::1] starts, const int64_t[::1] lengths
) except -1:
    """Make sure that each span lies in a buffer of `size`, and return their total length."""
    cdef Py_ssize_t count = starts.shape[0]
    cdef int64_t total
    if count != lengths.shape[0]:
        raise ValueError("starts and lengths differ in number")
    if count < WORTH_DROPPING_GIL // 4:
        total = total_within(size, &starts[0], &lengths[0], count)
    else:
        with nogil:
            total = total_within(size, &starts[0], &lengths[0], count)
    if total < 0:
        raise ValueError("a span lies outside its buffer")
    return total


cdef inline int64_t total_within(
    uint64_t size, const int64_t* starts, const int64_t* lengths, Py_ssize_t count
) noexcept nogil:
    """Negative if a span is outside. Any fault sets a top bit, so the loop needs no branch."""
    cdef Py_ssize_t i
    cdef uint64_t start, length, total = 0, faults = 0
    for i in range(count):
        start, length = starts[i], lengths[i]
        faults |= start | length | (size - start) | (size - start - length)
        total += length
    return -1 if faults >> 63 else <int64_t>total


cdef inline void prefetch_if_apart(
    const uint8_t* data, const int64_t* starts, const int64_t* lengths
) noexcept nogil:
    """Fetch the start of the second of two spans if, as after a shuffle, it lies elsewhere."""
    cdef int64_t line, gap = starts[1] - starts[0] - lengths[0]
    if gap < 0 or gap > 64:
        for line in range(min(lengths[1] // 64 + 1, 16)):
            __builtin_prefetch(data + starts[1] + 64 * line)
