"""Chooses once, for all kernels, between vector instructions and portable C."""

import os

cdef extern from "cpu.h":
    bint hr_cpu_has_vector()

cdef bint vector = hr_cpu_has_vector() and os.environ.get("HEADRACE_PORTABLE", "0") in ("", "0")


cdef bint has_vector() noexcept nogil:
    return vector


def uses_vector():
    """Whether the kernels take their vector paths."""
    return vector


def set_portable(bint portable):
    """Force the portable paths, or go back to the best that the processor has."""
    global vector
    vector = not portable and hr_cpu_has_vector()
