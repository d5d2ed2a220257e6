cdef bint has_vector() noexcept nogil
