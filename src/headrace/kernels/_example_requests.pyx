"""The features that the Example parser takes, prepared once for any number of calls."""

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t

from .example_scan cimport hr_key_of, hr_key_table_arrange, hr_key_table_free, hr_key_table_init
from .features cimport BYTES, INT64


cdef void* zeroed(size_t count, size_t size) except NULL:
    cdef void* memory = PyMem_Calloc(count + 1, size)
    if memory == NULL:
        raise MemoryError
    return memory


cdef class Requests:
    """What to take from records. It never changes, so threads can share it."""

    def __cinit__(self, list requests, bint sequences, bint exhaustive):
        """Each request is a name, a kind, a layout, a shape and whether it is required."""
        self.count, self.sequences, self.exhaustive = len(requests), sequences, exhaustive
        self.items = <Request*>zeroed(self.count, sizeof(Request))
        self.required = <int32_t*>zeroed(self.count, sizeof(int32_t))
        self.names = []
        for section in range(2):
            if not hr_key_table_init(&self.tables[section], self.count):
                raise MemoryError
        for name, kind, layout, shape, required in requests:
            self.add(name, kind, layout, shape, required)
        for section in range(2):
            hr_key_table_arrange(&self.tables[section], self.count)

    def __dealloc__(self):
        for section in range(2):
            hr_key_table_free(&self.tables[section])
        PyMem_Free(self.items)
        PyMem_Free(self.required)

    cdef add(self, bytes name, int kind, int layout, tuple shape, bint required):
        cdef int32_t number = len(self.names)
        cdef Request* request = &self.items[number]
        if not (BYTES <= kind <= INT64 and FIXED <= layout <= RAGGED_STEPS and len(shape) <= 32):
            raise ValueError(f"feature {name!r} has a bad kind, layout or rank")
        size = 1
        for axis, each in enumerate(shape):
            request.shape[axis + 1] = each
            size *= each
        request.kind, request.layout, request.required = kind, layout, required
        request.size, request.rank = size, len(shape) + 1
        if (layout == ROWS and size <= 0) or (layout == RAGGED_STEPS and shape):
            raise ValueError(f"feature {name!r} cannot have the shape {shape}")
        self.names.append(name)
        self.tables[layout >= STEPS].keys[number] = hr_key_of(name, len(name))
        if required:
            self.required[self.required_count] = number
            self.required_count += 1
