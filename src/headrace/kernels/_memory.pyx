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
    int64_t hr_allowance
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
    """Let this thread take `size` more bytes (negative: any), and return what it had left."""
    global hr_allowance
    left, hr_allowance = hr_allowance, size
    return left


def charge(size_t size):
    """Count memory that NumPy does not allocate against this thread's allowance."""
    if not hr_charge(size):
        raise MemoryError(f"{size} bytes are more than one chunk may take")
