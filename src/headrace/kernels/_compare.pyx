"""Compares strings in pairs."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from .spans cimport check_spans


def equal(
    const uint8_t[::1] left, const int64_t[::1] left_starts, const int64_t[::1] left_lengths,
    const uint8_t[::1] right, const int64_t[::1] right_starts, const int64_t[::1] right_lengths,
    uint8_t[::1] out,
):
    """Set `out[i]` to whether span i of `left` holds the same bytes as span i of `right`."""
    cdef Py_ssize_t i
    cdef int64_t length
    check_spans(left.shape[0], left_starts, left_lengths)
    check_spans(right.shape[0], right_starts, right_lengths)
    if not left_starts.shape[0] == right_starts.shape[0] == out.shape[0]:
        raise ValueError("the spans and the output differ in number")
    for i in range(out.shape[0]):
        length = left_lengths[i]
        out[i] = length == right_lengths[i] and (
            length == 0 or memcmp(&left[left_starts[i]], &right[right_starts[i]], length) == 0
        )
