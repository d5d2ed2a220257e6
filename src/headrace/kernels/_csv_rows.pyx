"""Splits CSV into rows, which end at a LF, CR or CR LF that is not in quotes."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memchr


# The text, and the places of the next quote, CR and LF in it. `size` stands for none.
cdef struct Scan:
    const uint8_t* data
    int64_t size
    int64_t quote
    int64_t cr
    int64_t lf


cdef inline int64_t find(const Scan* scan, uint8_t byte, int64_t known, int64_t at) noexcept nogil:
    """The first such byte from `at` on, given the result of an earlier search."""
    if known >= at:
        return known
    cdef const uint8_t* found = <const uint8_t*>memchr(scan.data + at, byte, scan.size - at)
    return found - scan.data if found else scan.size


cdef inline int64_t after_quoted(Scan* scan, int64_t at) noexcept nogil:
    while True:
        scan.quote = find(scan, c'"', scan.quote, at)
        at = min(scan.quote + 1, scan.size)
        if at == scan.size or scan.data[at] != c'"':
            return at
        at += 1


cdef inline int64_t row_end(Scan* scan, int64_t start, uint8_t delimiter) noexcept nogil:
    cdef int64_t end, at = start
    while True:
        scan.quote = find(scan, c'"', scan.quote, at)
        scan.cr, scan.lf = find(scan, c"\r", scan.cr, at), find(scan, c"\n", scan.lf, at)
        end = min(scan.cr, scan.lf)
        if end <= scan.quote:
            return end
        at = scan.quote + 1
        # A quote within a field opens nothing, so that it spoils only its own row.
        if scan.quote == start or scan.data[scan.quote - 1] == delimiter:
            at = after_quoted(scan, at)


def split(
    const uint8_t[::1] data, uint8_t delimiter, bint quotes, bint keep_blank, bint is_last,
    int64_t[::1] starts, int64_t[::1] lengths,
):
    """Note the spans of as many whole rows as there is room for. The last text needs no line end.

    Returns the number of rows, and the offset of what comes after them.
    """
    cdef Py_ssize_t count = 0, room = min(starts.shape[0], lengths.shape[0])
    cdef int64_t end, after, start = 0, size = data.shape[0]
    cdef Scan scan
    scan.data, scan.size, scan.quote, scan.cr, scan.lf = &data[0], size, -1, -1, -1
    if not quotes:
        scan.quote = size
    with nogil:
        while count < room and start < size:
            end = row_end(&scan, start, delimiter)
            after = end + 1 + (end == scan.cr and end + 1 == scan.lf)
            if after > size and not is_last:
                break  # The row goes on, or its CR may still be followed by a LF.
            if keep_blank or end > start:
                starts[count], lengths[count] = start, end - start
                count += 1
            start = min(after, size)
    return count, start
