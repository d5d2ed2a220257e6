"""Changes the hue, the saturation or the colour space of images of any sizes."""

from libc.stdint cimport int64_t

from ._cpu cimport has_vector
from ._views cimport Views

import numpy as np

cdef extern from "colours.h" nogil:
    enum: HR_HUE, HR_SATURATION, HR_TO_HSV, HR_FROM_HSV, HR_TO_HSV_64, HR_FROM_HSV_64
    void hr_colours_portable(int change, const void*, int64_t pixels, float amount, void*)
    void hr_colours_vector(int change, const void*, int64_t pixels, float amount, void*)

CHANGES = {
    ("AdjustHue", "float32"): HR_HUE,
    ("AdjustSaturation", "float32"): HR_SATURATION,
    ("RGBToHSV", "float32"): HR_TO_HSV,
    ("HSVToRGB", "float32"): HR_FROM_HSV,
    ("RGBToHSV", "float64"): HR_TO_HSV_64,
    ("HSVToRGB", "float64"): HR_FROM_HSV_64,
}


def change(str name, Views images not None, Views out not None, const float[::1] amounts):
    """Apply the op of this name to each array of pixels, with its amount."""
    cdef int chosen = CHANGES[name, images.dtype.name]
    cdef Py_ssize_t i
    images.require(images.dtype, amounts.shape[0], images.rank, images.rank)
    out.require(images.dtype, amounts.shape[0], images.rank, images.rank)
    out.require_writable()
    if not np.array_equal(images.shapes, out.shapes):
        raise ValueError("the output does not fit the images")
    loop = hr_colours_vector if has_vector() else hr_colours_portable
    with nogil:
        for i in range(out.count):
            loop(chosen, images.data[i], out.size(i) // 3, amounts[i], out.data[i])
