"""Warps images of any sizes by projective transforms, with TensorFlow's rounding."""

from libc.math cimport fabsf
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from ._cpu cimport has_vector
from ._views cimport Views

import numpy as np

cdef extern from "warping.h" nogil:
    ctypedef struct Image "hr_image":
        char* data
        int64_t height, width, channels, row_bytes
    int64_t hr_warp_rgb_bytes(
        Image image, const float* xs, const float* ys, int64_t width, bint bilinear, uint8_t level,
        char* out,
    )

ctypedef fused sample:
    uint8_t
    float

cdef enum Edge:
    CONSTANT, NEAREST, REFLECT, WRAP

EDGES = {"CONSTANT": CONSTANT, "NEAREST": NEAREST, "REFLECT": REFLECT, "WRAP": WRAP}


cdef inline Image image_at(Views views, Py_ssize_t i) noexcept nogil:
    cdef const int64_t* shape = views.shape(i)
    return Image(views.data[i], shape[0], shape[1], shape[2], views.strides(i)[0])


cdef inline int64_t whole(float number) noexcept nogil:
    """The number without its fraction. NaN and the huge become a place outside any image."""
    return <int64_t>number if fabsf(number) < 1e12 else -1000000000000


cdef inline int64_t below(float place) noexcept nogil:
    return whole(place) - (place < whole(place))


cdef inline int64_t nearest(float place) noexcept nogil:
    cdef float rest = place - whole(place)
    return whole(place) + (rest >= 0.5) - (rest <= -0.5)


cdef inline float folded(float place, int64_t size, Edge edge) noexcept nogil:
    """Where a place past the image's edge is read."""
    if 0 <= place <= size - 1:
        return place
    cdef float within = place - <float>(2 * size) * whole(place / (2 * size))
    if size > 1 and edge == REFLECT and place < 0:
        place = within + 2 * size if within < -size else -within - 1
    elif size > 1 and edge == REFLECT:
        place = 2 * size - within - 1 if within >= size else within
    elif size > 1 and edge == WRAP:
        place -= <float>size * (whole(place / (size - 1)) - (place < 0))
    return min(place, size - 1) if place > 0 else 0


cdef void locate_row(
    const float* t, float y, int width, const Image* image, Edge edge, float* xs, float* ys
) noexcept nogil:
    """Where each pixel of a row of the result lies in the image."""
    cdef int x
    cdef float depth, t0 = t[0], t3 = t[3], t6 = t[6], t2 = t[2], t5 = t[5]
    cdef float across = t[1] * y, down = t[4] * y, deep = t[7] * y
    for x in range(width):
        depth = t6 * x + deep + <float>1
        xs[x], ys[x] = (t0 * x + across + t2) / depth, (t3 * x + down + t5) / depth
    if edge == CONSTANT and t6 == 0 and deep == 0:
        return
    for x in range(width):
        if t6 * x + deep + <float>1 == 0:
            xs[x] = ys[x] = -2
        elif edge != CONSTANT:
            xs[x], ys[x] = folded(xs[x], image.width, edge), folded(ys[x], image.height, edge)


cdef inline const char* pixel_at(
    const Image* image, int64_t y, int64_t x, int64_t size, const char* filler
) noexcept nogil:
    if <size_t>y < <size_t>image.height and <size_t>x < <size_t>image.width:
        return image.data + y * image.row_bytes + x * size
    return filler


cdef inline void pick_row(
    Image image, const float* xs, const float* ys, int64_t width, int64_t size,
    const char* filler, char* out,
) noexcept nogil:
    cdef int64_t x
    for x in range(width):
        memcpy(out + x * size, pixel_at(&image, nearest(ys[x]), nearest(xs[x]), size, filler), size)


cdef inline void mix_row(
    Image image, const float* xs, const float* ys, int64_t width, int64_t channels,
    const char* filler, sample* out,
) noexcept nogil:
    cdef int64_t x, c, top, left, size = channels * sizeof(sample)
    cdef const sample* around[4]
    cdef float right, lower, rest_right, rest_lower
    for x in range(width):
        top, left = below(ys[x]), below(xs[x])
        for c in range(4):
            around[c] = <sample*>pixel_at(&image, top + (c >> 1), left + (c & 1), size, filler)
        if not (fabsf(xs[x]) < 1 << 24 and fabsf(ys[x]) < 1 << 24):  # No weights are left.
            memcpy(out + x * channels, around[0], size)
            continue
        right, rest_right = xs[x] - left, <float>(left + 1) - xs[x]
        lower, rest_lower = ys[x] - top, <float>(top + 1) - ys[x]
        for c in range(channels):
            out[x * channels + c] = <sample>(
                rest_lower * (rest_right * around[0][c] + right * around[1][c])
                + lower * (rest_right * around[2][c] + right * around[3][c])
            )


def project(
    Views images not None, Views out not None, const float[:, ::1] transforms, fillers,
    bint bilinear, str fill_mode,
):
    """Warp each image by its row of 8 numbers. `fillers` has a value for what lies outside each."""
    images.require(images.dtype, transforms.shape[0], 3, 2)
    out.require(images.dtype, transforms.shape[0], 3, 3)
    out.require_writable()
    if (images.shapes[:, 2] != out.shapes[:, 2]).any():
        raise ValueError("the output does not fit the images")
    if bilinear and images.dtype not in (np.uint8, np.float32):
        raise ValueError("expected uint8 or float32")
    if transforms.shape[1] != 8 or fillers.shape != (out.count,) or fillers.dtype != out.dtype:
        raise ValueError("expected 8 numbers and a filler for each image")
    _, widest, deepest = out.shapes.max(axis=0, initial=1)
    cdef const uint8_t[:, ::1] filler = fillers[:, None].repeat(deepest, 1).view(np.uint8)
    cdef float[:, ::1] places = np.empty((2, widest), np.float32)
    cdef float* xs
    cdef float* ys
    cdef Edge edge = EDGES[fill_mode]
    cdef Image image, to
    cdef int64_t i, y, size, done, left
    cdef const char* fill
    cdef char* row
    with nogil:
        for i in range(out.count):
            image, to, fill = image_at(images, i), image_at(out, i), <char*>&filler[i, 0]
            size = image.channels * out.itemsize
            for y in range(to.height):
                xs, ys, row = &places[0, 0], &places[1, 0], to.data + y * to.width * size
                locate_row(&transforms[i, 0], y, to.width, &image, edge, xs, ys)
                done = 0
                if size == 3 and has_vector():
                    done = hr_warp_rgb_bytes(image, xs, ys, to.width, bilinear, fill[0], row)
                xs, ys, row, left = xs + done, ys + done, row + done * size, to.width - done
                # With a constant size, the compiler unrolls the loop over one pixel.
                if not bilinear and size == 3:
                    pick_row(image, xs, ys, left, 3, fill, row)
                elif not bilinear:
                    pick_row(image, xs, ys, left, size, fill, row)
                elif out.itemsize == 1 and size == 3:
                    mix_row(image, xs, ys, left, 3, fill, <uint8_t*>row)
                elif out.itemsize == 1:
                    mix_row(image, xs, ys, left, image.channels, fill, <uint8_t*>row)
                elif size == 12:
                    mix_row(image, xs, ys, left, 3, fill, <float*>row)
                else:
                    mix_row(image, xs, ys, left, image.channels, fill, <float*>row)
