"""The buffer protocol for a class written in Python, which has no way of its own before 3.12."""

cimport cython
from cpython.buffer cimport PyObject_GetBuffer

cdef extern from *:
    """
    #define drop_owner(view) Py_CLEAR((view)->obj)
    """
    void drop_owner(Py_buffer* view)


@cython.auto_pickle(False)
cdef class Exporter:
    """Offers the buffer of whatever its `_exported()` returns."""

    def __getbuffer__(self, Py_buffer* view, int flags):
        # Cython has put in None as the owner. That must be the object whose memory is viewed.
        drop_owner(view)
        PyObject_GetBuffer(self._exported(), view, flags)
