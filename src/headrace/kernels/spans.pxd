from libc.stdint cimport int64_t, uint8_t

cdef extern from * nogil:
    void __builtin_prefetch(const void*)

cdef enum:
    # Taking the GIL back can cost a thread switch, which is more than a short loop saves.
    WORTH_DROPPING_GIL = 131072


cdef inline int64_t check_spans(
    Py_ssize_t size, const int64_t[::1] starts, const int64_t[::1] lengths
) except -1:
    """Make sure that each span lies in a buffer of `size`, and return their total length."""
    cdef Py_ssize_t i
    cdef int64_t total = 0
    if starts.shape[0] != lengths.shape[0]:
        raise ValueError("starts and lengths differ in number")
    for i in range(starts.shape[0]):
        if starts[i] < 0 or lengths[i] < 0 or lengths[i] > size - starts[i]:
            raise ValueError(f"span {i} lies outside its buffer")
        total += lengths[i]
    return total


cdef inline void prefetch_if_apart(
    const uint8_t* data, const int64_t* starts, const int64_t* lengths
) noexcept nogil:
    """Fetch the start of the second of two spans if, as after a shuffle, it lies elsewhere."""
    cdef int64_t line, gap = starts[1] - starts[0] - lengths[0]
    if gap < 0 or gap > 64:
        for line in range(min(lengths[1] // 64 + 1, 16)):
            __builtin_prefetch(data + starts[1] + 64 * line)
