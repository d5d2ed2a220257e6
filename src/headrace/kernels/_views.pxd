cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t


@cython.final
cdef class Views:
    cdef readonly Py_ssize_t count, rank, itemsize
    cdef readonly object dtype, shapes
    cdef char** data
    cdef int64_t* _sizes
    cdef int64_t* _strides
    cdef PyObject** _owners
    cdef object _kept
    cdef bint _writable

    cdef inline const int64_t* shape(self, Py_ssize_t i) noexcept nogil:
        return self._sizes + i * self.rank

    cdef inline const int64_t* strides(self, Py_ssize_t i) noexcept nogil:
        return self._strides + i * self.rank

    cdef inline int64_t size(self, Py_ssize_t i) noexcept nogil:
        cdef int64_t total = 1
        cdef Py_ssize_t axis
        for axis in range(self.rank):
            total *= self._sizes[i * self.rank + axis]
        return total

    cpdef bint is_packed(self, Py_ssize_t axes)
    cdef int require(self, dtype, Py_ssize_t count, Py_ssize_t rank, Py_ssize_t packed) except -1
    cdef int require_writable(self) except -1
    cdef Views _derived(self, Py_ssize_t rank)
    cdef int _check_table(self, const int64_t[:, :] table, Py_ssize_t width) except -1
    cdef void _pack(self, Py_ssize_t i) noexcept
