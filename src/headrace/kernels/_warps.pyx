"""Reads images of any sizes at places between their pixels, with TensorFlow's rounding."""

from libc.math cimport fabsf
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from ._views cimport Views

import numpy as np

ctypedef fused sample:
    uint8_t
    float

cdef enum Edge:
    CONSTANT, NEAREST, REFLECT, WRAP

EDGES = {"CONSTANT": CONSTANT, "NEAREST": NEAREST, "REFLECT": REFLECT, "WRAP": WRAP}

cdef struct Image:
    char* data
    int64_t height, width, channels, row_bytes


cdef inline Image image_at(Views views, Py_ssize_t i) noexcept nogil:
    cdef const int64_t* shape = views.shape(i)
    return Image(views.data[i], shape[0], shape[1], shape[2], views.strides(i)[0])


cdef check(Views images, Views out, Py_ssize_t count, dtype, bint any_dtype):
    images.require(images.dtype, count, 3, 2)
    out.require(dtype, count, 3, 3)
    out.require_writable()
    if (images.shapes[:, 2] != out.shapes[:, 2]).any():
        raise ValueError("the output does not fit the images")
    if not any_dtype and images.dtype not in (np.uint8, np.float32):
        raise ValueError("expected uint8 or float32")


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
    check(images, out, transforms.shape[0], images.dtype, not bilinear)
    if transforms.shape[1] != 8 or fillers.shape != (out.count,) or fillers.dtype != out.dtype:
        raise ValueError("expected 8 numbers and a filler for each image")
    _, widest, deepest = out.shapes.max(axis=0, initial=1)
    cdef const uint8_t[:, ::1] filler = fillers[:, None].repeat(deepest, 1).view(np.uint8)
    cdef float[:, ::1] places = np.empty((2, widest), np.float32)
    cdef float* xs = &places[0, 0]
    cdef float* ys = &places[1, 0]
    cdef Edge edge = EDGES[fill_mode]
    cdef Image image, to
    cdef int64_t i, y, size
    cdef const char* fill
    cdef char* row
    with nogil:
        for i in range(out.count):
            image, to, fill = image_at(images, i), image_at(out, i), <char*>&filler[i, 0]
            size = image.channels * out.itemsize
            for y in range(to.height):
                locate_row(&transforms[i, 0], y, to.width, &image, edge, xs, ys)
                row = to.data + y * to.width * size
                # With a constant size, the compiler unrolls the loop over one pixel.
                if not bilinear and size == 3:
                    pick_row(image, xs, ys, to.width, 3, fill, row)
                elif not bilinear:
                    pick_row(image, xs, ys, to.width, size, fill, row)
                elif out.itemsize == 1 and size == 3:
                    mix_row(image, xs, ys, to.width, 3, fill, <uint8_t*>row)
                elif out.itemsize == 1:
                    mix_row(image, xs, ys, to.width, image.channels, fill, <uint8_t*>row)
                else:
                    mix_row(image, xs, ys, to.width, image.channels, fill, <float*>row)


cdef packed struct Tap:
    int64_t first, second  # The first is negative for a place outside the image.
    float share


cdef Tap tap_at(
    int64_t at, int64_t count, float start, float end, int64_t size, bint bilinear
) noexcept nogil:
    """The pixels around place `at` of `count` that run from one fraction of an axis to another."""
    cdef float place = 0.5 * (start + end) * (size - 1)
    if count > 1:
        place = start * (size - 1) + at * ((end - start) * (size - 1) / (count - 1))
    if not 0 <= <double>place <= size - 1:
        return Tap(-1, -1, 0)
    if not bilinear:
        return Tap(nearest(place), nearest(place), 0)
    return Tap(whole(place), whole(place) + (place > whole(place)), place - whole(place))


cdef inline void stretch_row(
    const sample* row, const Tap* taps, int64_t width, int64_t channels, bint bilinear, float* out
) noexcept nogil:
    cdef int64_t x, c
    cdef float first, second
    for x in range(width):
        if taps[x].first >= 0:
            for c in range(channels):
                first = row[taps[x].first * channels + c]
                second = row[taps[x].second * channels + c]
                if bilinear:
                    first += (second - first) * taps[x].share
                out[x * channels + c] = first


cdef void crop_one(
    const sample* pixels, Image image, Image to, const float* box, bint bilinear, float outside,
    Tap* taps, float* upper, float* lower,
) noexcept nogil:
    cdef int64_t x, y, side, wanted, depth = to.channels, size = to.width * depth
    cdef int64_t[2] held = [-1, -1]
    cdef float* rows[2]
    cdef const sample* source
    cdef float* out
    cdef Tap tap
    rows[0], rows[1] = upper, lower
    for x in range(to.width):
        taps[x] = tap_at(x, to.width, box[1], box[3], image.width, bilinear)
    for y in range(to.height):
        tap = tap_at(y, to.height, box[0], box[2], image.height, bilinear)
        out = <float*>to.data + y * size
        if tap.first >= 0:
            if held[1] == tap.first:  # One row's lower source is often the next one's upper.
                rows[0], rows[1], held[0], held[1] = rows[1], rows[0], held[1], held[0]
            for side in range(1 + bilinear):
                wanted = tap.second if side else tap.first
                source = <const sample*>(<char*>pixels + wanted * image.row_bytes)
                if held[side] != wanted and depth == 3 and bilinear:
                    stretch_row(source, taps, to.width, 3, True, rows[side])
                elif held[side] != wanted:
                    stretch_row(source, taps, to.width, depth, bilinear, rows[side])
                held[side] = wanted
            upper, lower = rows[0], rows[1]
            for x in range(size):
                out[x] = upper[x] + (lower[x] - upper[x]) * tap.share if bilinear else upper[x]
        for x in range(to.width):
            if tap.first < 0 or taps[x].first < 0:
                for side in range(depth):
                    out[x * depth + side] = outside


def crop(
    Views images not None, Views out not None, const float[:, ::1] boxes, bint bilinear,
    float outside,
):
    """Resize a box (top, left, bottom, right) of each image. Its corners are centres of pixels."""
    check(images, out, boxes.shape[0], np.float32, False)
    if boxes.shape[1] != 4:
        raise ValueError("a box must have 4 numbers")
    _, widest, deepest = out.shapes.max(axis=0, initial=1)
    cdef Tap[::1] taps = np.empty(widest, "i8,i8,f4")
    cdef float[:, ::1] rows = np.zeros((2, widest * deepest), np.float32)
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.count):
            if images.itemsize == 1:
                crop_one(
                    <uint8_t*>images.data[i], image_at(images, i), image_at(out, i), &boxes[i, 0],
                    bilinear, outside, &taps[0], &rows[0, 0], &rows[1, 0],
                )
            else:
                crop_one(
                    <float*>images.data[i], image_at(images, i), image_at(out, i), &boxes[i, 0],
                    bilinear, outside, &taps[0], &rows[0, 0], &rows[1, 0],
                )
