"""Rows times a small matrix, such as a bank of mel filters.

BLAS rounds a row by where it stands, which would make a record's result depend on its chunk, and
it starts threads of its own.
"""

from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from ._cpu cimport has_vector

cdef extern from "products.h" nogil:
    enum: HR_TILE_ROWS
    enum: HR_PANEL
    bint hr_all_finite(const float* values, size_t count)
    void hr_tile_portable(const float** rows, const float* panel, size_t, size_t, float* tile)
    void hr_tile_vector(const float** rows, const float* panel, size_t, size_t, float* tile)

# Some columns of the matrix. Their rows outside [first, end) are all zero.
cdef struct Panel:
    float* values
    Py_ssize_t first
    Py_ssize_t end


cdef bint pack(const float[:, :] matrix, Panel* panels, float* room) noexcept nogil:
    """Cut the matrix into panels, and say whether any starts or ends with zeros."""
    cdef Py_ssize_t at, k, j, depth = matrix.shape[0], width = matrix.shape[1]
    cdef bint banded = False
    cdef Panel* panel
    cdef float value
    for at in range((width + HR_PANEL - 1) // HR_PANEL):
        panel = panels + at
        panel.values, panel.first, panel.end = room + at * depth * HR_PANEL, depth, 0
        for k in range(depth):
            for j in range(HR_PANEL):
                value = matrix[k, at * HR_PANEL + j] if at * HR_PANEL + j < width else 0
                panel.values[k * HR_PANEL + j] = value
                if value != 0:
                    panel.first, panel.end = min(panel.first, k), k + 1
        banded |= panel.end - panel.first < depth
    return banded


cdef void multiply_rows(
    const float* rows, Py_ssize_t count, Py_ssize_t depth, const Panel* panels, bint banded,
    float* out, Py_ssize_t width, bint vector,
) noexcept nogil:
    """At most HR_TILE_ROWS rows."""
    cdef const float* sources[HR_TILE_ROWS]
    cdef float tile[HR_TILE_ROWS * HR_PANEL]
    cdef Py_ssize_t at, row, column, j, first = 0, end = depth
    # Zero times infinity is not zero.
    cdef bint skips = banded and hr_all_finite(rows, count * depth)
    for row in range(HR_TILE_ROWS):
        sources[row] = rows + min(row, count - 1) * depth
    for at in range((width + HR_PANEL - 1) // HR_PANEL):
        if skips:
            first, end = panels[at].first, panels[at].end
        if vector:
            hr_tile_vector(sources, panels[at].values, first, end, tile)
        else:
            hr_tile_portable(sources, panels[at].values, first, end, tile)
        column = at * HR_PANEL
        for row in range(count):
            if width - column >= HR_PANEL:
                memcpy(out + row * width + column, tile + row * HR_PANEL, sizeof(float) * HR_PANEL)
            else:
                for j in range(width - column):
                    out[row * width + column + j] = tile[row * HR_PANEL + j]


def multiply(const float[:, :, ::1] left, const float[:, :, :] right, float[:, :, ::1] out):
    """Set each `out[i]` to `left[i] @ right[i]`."""
    cdef Py_ssize_t i, tile, row, count = left.shape[0], height = left.shape[1]
    cdef Py_ssize_t depth = left.shape[2], width = right.shape[2]
    cdef Py_ssize_t panel_count = (width + HR_PANEL - 1) // HR_PANEL
    cdef bint banded, vector = has_vector()
    if right.shape[0] != count or right.shape[1] != depth:
        raise ValueError("the matrices do not fit each other")
    if out.shape[0] != count or out.shape[1] != height or out.shape[2] != width:
        raise ValueError("the output does not have the shape of the product")
    cdef Panel* panels = <Panel*>malloc(1 + panel_count * (sizeof(Panel) + 4 * HR_PANEL * depth))
    if not panels:
        raise MemoryError
    with nogil:
        for i in range(count):
            banded = pack(right[i], panels, <float*>(panels + panel_count))
            for tile in range((height + HR_TILE_ROWS - 1) // HR_TILE_ROWS):
                row = tile * HR_TILE_ROWS
                multiply_rows(
                    &left[i, row, 0], min(height - row, HR_TILE_ROWS), depth, panels, banded,
                    &out[i, row, 0], width, vector,
                )
    free(panels)
