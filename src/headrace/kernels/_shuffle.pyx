"""The one step of a sliding shuffle that cannot be done on whole arrays."""

from libc.stdint cimport int64_t


def exchange(int64_t[::1] slots, const int64_t[::1] picks, int64_t first, int64_t[::1] out):
    """Put `first`, `first + 1`, ... into the picked slots in turn, and what was there into `out`.

    A pick past the last slot sends the number straight to `out`.
    """
    cdef Py_ssize_t i
    cdef int64_t slot
    if out.shape[0] != picks.shape[0]:
        raise ValueError("the output does not have a place for each pick")
    for i in range(picks.shape[0]):
        slot = picks[i]
        if 0 <= slot < slots.shape[0]:
            out[i] = slots[slot]
            slots[slot] = first + i
        else:
            out[i] = first + i
