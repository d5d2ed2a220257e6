"""The hash that random streams are made from."""

cimport cython
from libc.stdint cimport uint64_t


@cython.ufunc
cdef uint64_t mixed(uint64_t key, uint64_t counter) noexcept nogil:
    """SplitMix64's output for this state and step."""
    cdef uint64_t bits = key + (counter + 1) * 0x9E3779B97F4A7C15ULL
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return bits ^ bits >> 31
