"""Writes the keys that readers give to records: a prefix, and a number in decimal."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy


def numbered(
    const uint8_t[::1] prefix, const int64_t[::1] numbers, uint8_t[::1] out,
    int64_t[::1] starts, int64_t[::1] lengths,
):
    """Share `out` evenly among the numbers, and write each key at the end of its share."""
    cdef Py_ssize_t i, at, end, width, count = numbers.shape[0], size = prefix.shape[0]
    cdef uint64_t number
    if starts.shape[0] != count or lengths.shape[0] != count or size == 0:
        raise ValueError("there must be a prefix, and a start and a length for each number")
    if count == 0:
        return
    width = out.shape[0] // count
    for i in range(count):
        number = numbers[i]
        at = end = (i + 1) * width
        while number or at == end:
            if end - at + size >= width:
                raise ValueError("the output is too small for the keys")
            at -= 1
            out[at] = c"0" + number % 10
            number //= 10
        at -= size
        memcpy(&out[at], &prefix[0], size)
        starts[i], lengths[i] = at, end - at
