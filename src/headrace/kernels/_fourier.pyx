"""The spectra of short frames of sound. Windows and pads each frame on its way in."""

from libc.stdlib cimport free

from ._cpu cimport has_vector

cdef extern from "<stdlib.h>" nogil:
    void* aligned_alloc(size_t alignment, size_t size)

cdef extern from "fourier.h" nogil:
    enum: HR_LANES
    ctypedef struct hr_fourier:
        size_t length
        size_t size
        const float* window
        const float* roots
        float* scratch
    void hr_fourier_portable(const hr_fourier*, const float** frames, float** spectra)
    void hr_fourier_vector(const hr_fourier*, const float** frames, float** spectra)


def real_spectra(
    const float[:, :, :] frames, const float[::1] window, const float[::1] roots, float[:, ::1] out
):
    """Write a row of pairs for each frame. Frames are contiguous, but may overlap or lie apart.

    `roots` holds exp(-2 pi i k / size) as pairs, and so gives the size of the transform.
    """
    cdef hr_fourier plan
    cdef const float* sources[HR_LANES]
    cdef float* targets[HR_LANES]
    cdef Py_ssize_t group, lane, row, each = frames.shape[1], rows = frames.shape[0] * each
    cdef bint vector = has_vector()
    plan.length, plan.size = frames.shape[2], roots.shape[0] // 2
    if plan.size < 16 or plan.size & (plan.size - 1) or plan.length > plan.size:
        raise ValueError("the size must be a power of two that is at least 16, and holds a frame")
    if window.shape[0] != frames.shape[2] or (plan.length > 1 and frames.strides[2] != 4):
        raise ValueError("the frames must be contiguous, and as long as the window")
    if out.shape[0] != rows or <size_t>out.shape[1] != plan.size + 2:
        raise ValueError("the output does not have a place for each frequency")
    plan.window, plan.roots = &window[0], &roots[0]
    plan.scratch = <float*>aligned_alloc(64, 2 * (plan.size + 2) * HR_LANES * sizeof(float))
    if not plan.scratch:
        raise MemoryError
    with nogil:
        for group in range((rows + HR_LANES - 1) // HR_LANES):
            for lane in range(HR_LANES):
                row = min(group * HR_LANES + lane, rows - 1)  # Spare lanes repeat the last frame.
                sources[lane], targets[lane] = &frames[row // each, row % each, 0], &out[row, 0]
            if vector:
                hr_fourier_vector(&plan, sources, targets)
            else:
                hr_fourier_portable(&plan, sources, targets)
    free(plan.scratch)
