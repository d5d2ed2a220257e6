"""A NumPy allocator that recycles large blocks, and can cap what one thread takes.

The system hands out large blocks as untouched pages, and faulting those in costs more than
filling them. A block comes back here only when its array has died, so no live array is reused.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_New
from libc.stdint cimport int64_t

cnp.import_array()

cdef extern from "recycler.h":
    char hr_recycler
    int64_t hr_allowance, hr_charged, hr_most_charged
    void hr_count_iterators(int change)
    void hr_memory_init()
    bint hr_charge(size_t size)

cdef extern from "numpy/arrayobject.h":
    object PyDataMem_SetHandler(object handler)

hr_memory_init()
RECYCLER = PyCapsule_New(<void*>&hr_recycler, "mem_handler", NULL)


def set_allocator(handler):
    """Make NumPy allocate through `handler` in this context, and return the one before."""
    return PyDataMem_SetHandler(handler)


def set_allowance(int64_t size):
    """Let this thread hold `size` more bytes at once (negative: any). Returns the former limit."""
    global hr_allowance, hr_charged, hr_most_charged
    before, hr_allowance = hr_allowance, size
    hr_charged = hr_most_charged = 0
    return before


def most_held():
    """The most bytes that this thread has held at once since its allowance was set."""
    return hr_most_charged


cdef class KeepingBlocks:
    """While one of these exists, freed blocks are kept, up to the most that has been in use."""

    def __cinit__(self):
        hr_count_iterators(1)

    def __dealloc__(self):
        hr_count_iterators(-1)


def charge(size_t size):
    """Count memory that NumPy does not allocate against this thread's allowance."""
    if not hr_charge(size):
        raise MemoryError(f"{size} bytes are more than one chunk may take")
