from libc.stdint cimport uint32_t, uint64_t

cdef extern from "philox.h" nogil:
    ctypedef struct hr_philox:
        pass
    void hr_philox_start(hr_philox* stream, const uint64_t* state, uint64_t skipped)
    uint32_t hr_philox_word(hr_philox* stream)
    float hr_philox_float(hr_philox* stream)
    double hr_philox_double(hr_philox* stream)
    void hr_normal_floats(hr_philox* stream, float* pair)
    void hr_normal_doubles(hr_philox* stream, double* pair)
    double hr_philox_gamma(hr_philox* stream, double alpha)


cdef inline int check_states(const uint64_t[:, ::1] states, Py_ssize_t count) except -1:
    if states.shape[0] != count or states.shape[1] != 3:
        raise ValueError(f"expected a key and a counter for each of {count} elements")
    return 0
