"""Samples, thins out and outlines boxes, each of which is (top, left, bottom, right).

The boxes of element i are the rows from `splits[i]` up to `splits[i + 1]`.
"""

from libc.math cimport expf, rintf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

import numpy as np

from ._views cimport Views
from .philox cimport check_states, hr_philox, hr_philox_float, hr_philox_start, hr_philox_word

cdef struct Box:
    int64_t top, left, bottom, right

cdef struct Range:
    float low, high

cdef packed struct Candidate:
    float score
    int32_t index, compared  # With how many of the kept boxes.


cdef int check_runs(
    const float[:, ::1] boxes, const int64_t[::1] splits, Py_ssize_t count
) except -1:
    cdef Py_ssize_t i
    if boxes.shape[1] != 4 or splits.shape[0] != count + 1:
        raise ValueError(f"expected boxes of 4 numbers for {count} elements")
    for i in range(count):
        if not 0 <= splits[i] <= splits[i + 1] <= boxes.shape[0]:
            raise ValueError("a run lies outside the boxes")
    return 0


cdef inline int64_t whole(double number) noexcept nogil:
    """Cut to an integer so small that products of two cannot overflow."""
    return <int64_t>max(number, -2147483648.0) if number < 2147483648.0 else 2147483648


cdef inline int64_t width_at(int64_t height, float aspect) noexcept nogil:
    return whole(rintf(height * aspect))


cdef bint propose(
    hr_philox* stream, int64_t rows, int64_t columns, Range areas, float aspect, Box* box
) noexcept nogil:
    """Draw a box of this aspect, with TensorFlow's rounding, if the image has room for one."""
    cdef float least = areas.low * columns * rows, most = areas.high * columns * rows
    cdef int64_t height = whole(rintf(sqrtf(least / aspect)))
    cdef int64_t width, tallest = whole(rintf(sqrtf(most / aspect)))
    if width_at(tallest, aspect) > columns:
        tallest = whole((columns + 0.5 - <float>1e-7) / aspect)
        tallest -= width_at(tallest, aspect) > columns
    tallest = min(tallest, rows)
    height = min(height, tallest)
    if height < tallest:
        height += hr_philox_word(stream) % (tallest - height + 1)
    height += <float>(height * width_at(height, aspect)) < least
    height -= <float>(height * width_at(height, aspect)) > most
    width = width_at(height, aspect)
    if not (0 < height <= rows and 0 < width <= columns):
        return False
    if not least <= <float>(height * width) <= most:
        return False
    box.top = hr_philox_word(stream) % (rows - height) if height < rows else 0
    box.left = hr_philox_word(stream) % (columns - width) if width < columns else 0
    box.bottom, box.right = box.top + height, box.left + width
    return True


cdef inline Box in_pixels(const float* box, int64_t rows, int64_t columns) noexcept nogil:
    return Box(
        whole(box[0] * rows), whole(box[1] * columns), whole(box[2] * rows), whole(box[3] * columns)
    )


cdef bint covers(const Box* crop, Box target, float share) noexcept nogil:
    cdef float area = (target.bottom - target.top) * (target.right - target.left)
    cdef int64_t height = min(crop.bottom, target.bottom) - max(crop.top, target.top)
    cdef int64_t width = min(crop.right, target.right) - max(crop.left, target.left)
    return area >= 1 and <float>(max(height, 0) * max(width, 0)) / area >= share


def sample(
    const uint64_t[:, ::1] states, const int64_t[:, ::1] sides, const float[:, ::1] objects,
    const int64_t[::1] splits, const float[::1] shares, Range aspects, Range areas,
    int64_t attempts,
):
    """A box in pixels for each image that covers its share of some object, else the whole image.

    Objects are given in fractions of the sides. An image without any is its own object.
    """
    cdef Py_ssize_t i, at, count = sides.shape[0]
    check_states(states, count)
    check_runs(objects, splits, count)
    if sides.shape[1] != 2 or shares.shape[0] != count:
        raise ValueError("expected a height, a width and a share for each image")
    found = np.empty((count, 4), np.int64)
    cdef int64_t[:, ::1] out = found
    cdef int64_t rows, columns, left
    cdef hr_philox stream
    cdef Box box, image
    cdef float aspect
    cdef bint good
    with nogil:
        for i in range(count):
            hr_philox_start(&stream, &states[i, 0], 0)
            rows, columns, good = sides[i, 0], sides[i, 1], False
            box = image = Box(0, 0, rows, columns)
            left = attempts if rows > 0 and columns > 0 and areas.low <= areas.high else 0
            while left > 0 and not good:
                left -= 1
                aspect = hr_philox_float(&stream) * (aspects.high - aspects.low) + aspects.low
                if not propose(&stream, rows, columns, areas, aspect, &box):
                    continue
                good = splits[i] == splits[i + 1] and covers(&box, image, shares[i])
                for at in range(splits[i], splits[i + 1]):
                    good |= covers(&box, in_pixels(&objects[at, 0], rows, columns), shares[i])
            (<Box*>&out[i, 0])[0] = box if good else image
    return found


cdef inline float overlap(const float* a, const float* b) noexcept nogil:
    """The intersection of two boxes over their union."""
    cdef float first = (a[2] - a[0]) * (a[3] - a[1]), second = (b[2] - b[0]) * (b[3] - b[1])
    cdef float height = min(a[2], b[2]) - max(a[0], b[0]), width = min(a[3], b[3]) - max(a[1], b[1])
    if first <= 0 or second <= 0 or height <= 0 or width <= 0:
        return 0
    return height * width / (first + second - height * width)


def suppress(
    const float[:, ::1] boxes, float[::1] scores, const int64_t[::1] splits,
    const int64_t[::1] most, const float[:, ::1] settings,
):
    """The boxes that each element keeps, as indices from the start of its run, and their number.

    A row of `settings` has the thresholds of overlap and of score, and a sigma. If that is above
    0, overlap lowers a box's score in place; otherwise overlap past the threshold removes the box.
    """
    cdef Py_ssize_t i, count = most.shape[0]
    check_runs(boxes, splits, count)
    if scores.shape[0] != boxes.shape[0] or settings.shape[0] != count or settings.shape[1] != 3:
        raise ValueError("the scores or the settings do not fit the boxes")
    kept, counts = np.zeros(boxes.shape[0], np.int32), np.empty(count, np.int64)
    cdef int32_t[::1] chosen = kept
    cdef int64_t[::1] numbers = counts
    cdef Candidate[::1] heap = np.empty(boxes.shape[0], "f4,i4,i4")
    with nogil:
        for i in range(count):
            numbers[i] = keep_best(
                &boxes[splits[i], 0], &scores[splits[i]], splits[i + 1] - splits[i], most[i],
                &settings[i, 0], &heap[0], &chosen[splits[i]],
            )
    return kept, counts


cdef inline bint precedes(Candidate a, Candidate b) noexcept nogil:
    return a.score > b.score or (a.score == b.score and a.index < b.index)


cdef void sink(Candidate* heap, Py_ssize_t size, Py_ssize_t at) noexcept nogil:
    cdef Py_ssize_t child
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and precedes(heap[child + 1], heap[child])
        if not precedes(heap[child], heap[at]):
            break
        heap[at], heap[child], at = heap[child], heap[at], child


cdef int64_t keep_best(
    const float* boxes, float* scores, Py_ssize_t count, int64_t most, const float* settings,
    Candidate* heap, int32_t* chosen,
) noexcept nogil:
    cdef float shared, limit = settings[0], least = settings[1], sigma = settings[2]
    cdef Py_ssize_t at, size = 0, kept = 0
    cdef Candidate best
    cdef bint dropped
    for at in range(count):
        if scores[at] > least:
            heap[size] = Candidate(scores[at], at, 0)
            size += 1
    for at in reversed(range(size // 2)):
        sink(heap, size, at)
    while size and kept < most:
        best, dropped = heap[0], False
        for at in reversed(range(best.compared, kept)):
            shared = overlap(boxes + 4 * best.index, boxes + 4 * chosen[at])
            if sigma > 0:
                best.score *= expf(<float>-0.5 / sigma * shared * shared)
            dropped = not best.score > least or (sigma <= 0 and shared > limit)
            if dropped:
                break
        if not dropped and best.score != heap[0].score:
            heap[0] = Candidate(best.score, best.index, kept)
        else:
            if not dropped:
                chosen[kept], scores[best.index] = best.index, best.score
                kept += 1
            size -= 1
            heap[0] = heap[size]
        sink(heap, size, 0)
    return kept


def outline(
    Views images not None, const float[:, ::1] boxes, const int64_t[::1] splits,
    const uint8_t[:, ::1] colours,
):
    """Draw each image's boxes on it. A row of `colours` starts with the bytes of a box's pixels."""
    images.require(images.dtype, images.count, 3, 3)
    images.require_writable()
    check_runs(boxes, splits, images.count)
    deepest = images.shapes[:, 2].max(initial=0)
    if colours.shape[0] != boxes.shape[0] or colours.shape[1] < deepest * images.itemsize:
        raise ValueError("each box needs a colour with as many channels as its image")
    cdef int64_t i, at, x, y, height, width, size
    cdef Box box
    with nogil:
        for i in range(images.count):
            height, width = images.shape(i)[0], images.shape(i)[1]
            size = images.shape(i)[2] * images.itemsize
            for at in range(splits[i], splits[i + 1]):
                box = in_pixels(&boxes[at, 0], height - 1, width - 1)
                for y in range(max(box.top, 0), min(box.bottom + 1, height)):
                    x = max(box.left, 0)
                    while x <= min(box.right, width - 1):
                        if y == box.top or y == box.bottom or x == box.left or x == box.right:
                            memcpy(images.data[i] + (y * width + x) * size, &colours[at, 0], size)
                            x += 1
                        else:
                            x = box.right
