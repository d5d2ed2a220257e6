"""Changes the contrast of float32 images of any sizes."""

from libc.stdint cimport int64_t

from ._cpu cimport has_vector
from ._views cimport Views

import numpy as np

cdef extern from "contrast.h" nogil:
    enum: HR_MEANS_IN_A_ROW
    void hr_contrast_portable(const float*, int64_t, int64_t, float, float*, float*)
    void hr_contrast_vector(const float*, int64_t, int64_t, float, float*, float*)


def adjust(Views images not None, Views out not None, const float[::1] factors):
    """Scale each sample's distance from the mean of its channel by its image's factor."""
    images.require(np.float32, factors.shape[0], 3, 3)
    out.require(np.float32, factors.shape[0], 3, 3)
    out.require_writable()
    if not np.array_equal(images.shapes, out.shapes):
        raise ValueError("the output does not fit the images")
    channels = images.shapes[:, 2].max(initial=1)
    cdef float[::1] means = np.empty(HR_MEANS_IN_A_ROW * channels, np.float32)
    cdef Py_ssize_t i
    cdef const int64_t* shape
    contrast = hr_contrast_vector if has_vector() else hr_contrast_portable
    with nogil:
        for i in range(out.count):
            shape = out.shape(i)
            if out.size(i):
                contrast(
                    <float*>images.data[i], shape[0] * shape[1], shape[2], factors[i], &means[0],
                    <float*>out.data[i],
                )
