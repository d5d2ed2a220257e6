"""Finds the fields in rows of CSV."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp, memset

from .spans cimport check_spans


cpdef enum Fault:
    NO_FAULT
    WRONG_COUNT
    BARE_QUOTE
    BARE_LINE_BREAK
    LONE_QUOTE
    OPEN_QUOTE


cdef struct Dialect:
    uint8_t ends_bare_field[256]
    uint8_t delimiter
    bint quotes
    const uint8_t* missing
    int64_t missing_size


cdef struct Field:
    int64_t start
    int64_t length
    int64_t after
    bint escaped


cdef inline Fault read_bare(
    const Dialect* dialect, const uint8_t* data, int64_t at, int64_t end, Field* field
) noexcept nogil:
    field.start, field.escaped = at, False
    while at < end and not dialect.ends_bare_field[data[at]]:
        at += 1
    field.length, field.after = at - field.start, at + 1
    if at == end or data[at] == dialect.delimiter:
        return NO_FAULT
    return BARE_QUOTE if data[at] == c'"' else BARE_LINE_BREAK


cdef Fault read_quoted(
    const Dialect* dialect, const uint8_t* data, int64_t at, int64_t end, Field* field
) noexcept nogil:
    field.start, field.escaped = at, False
    while at < end:
        if data[at] != c'"':
            at += 1
        elif at + 1 == end or data[at + 1] == dialect.delimiter:
            field.length, field.after = at - field.start, at + 2
            return NO_FAULT
        elif data[at + 1] == c'"':
            at, field.escaped = at + 2, True
        else:
            return LONE_QUOTE
    return OPEN_QUOTE


cdef inline int64_t noted_length(
    const Dialect* dialect, const uint8_t* data, const Field* field
) noexcept nogil:
    if field.length and field.length == dialect.missing_size:
        if memcmp(data + field.start, dialect.missing, field.length) == 0:
            return 0
    return -field.length if field.escaped else field.length


def find_fields(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    uint8_t delimiter, bint quotes, bytes missing, const int64_t[::1] selected,
    int64_t[:, ::1] field_starts, int64_t[:, ::1] field_lengths,
    Py_ssize_t most=0, bint blank_is_field=False,
):
    """Note the spans of each row's fields, at [column, row]: all, or only the `selected` ones.

    A field equal to `missing` gets the length 0, and one with doubled quotes a negated length.
    With `most`, a row that has more fields than that is a fault, even if they are not selected.
    Returns a Fault, with the row that has it and how many of its fields come before it.
    """
    cdef Py_ssize_t row = 0, rows = starts.shape[0], columns = field_starts.shape[0]
    cdef Py_ssize_t seen = 0, kept, wanted = selected.shape[0]
    cdef int64_t at, end
    cdef Dialect dialect
    cdef Field field
    cdef Fault fault = NO_FAULT
    check_spans(data.shape[0], starts, lengths)
    if field_starts.shape[1] != rows or field_lengths.shape[1] != rows:
        raise ValueError("the outputs do not have a place for each row")
    if field_lengths.shape[0] != columns or wanted not in (0, columns):
        raise ValueError("the outputs do not have a place for each column")
    dialect.delimiter, dialect.quotes = delimiter, quotes
    dialect.missing, dialect.missing_size = missing, len(missing)
    memset(dialect.ends_bare_field, 0, 256)
    dialect.ends_bare_field[c'"'] = quotes
    dialect.ends_bare_field[c"\r"] = dialect.ends_bare_field[c"\n"] = True
    dialect.ends_bare_field[delimiter] = True

    with nogil:
        for row in range(rows):
            at, end, seen, kept = starts[row], starts[row] + lengths[row], 0, 0
            while at <= end and (kept < wanted or not wanted or most):
                # TensorFlow passes over line breaks where a field is about to start.
                while at < end and (data[at] == c"\r" or data[at] == c"\n"):
                    at += 1
                if at == end and (
                    data[end - 1] != delimiter if lengths[row] else not blank_is_field
                ):
                    break
                if at < end and dialect.quotes and data[at] == c'"':
                    fault = read_quoted(&dialect, &data[0], at + 1, end, &field)
                else:
                    fault = read_bare(&dialect, &data[0], at, end, &field)
                if fault:
                    break
                if kept < columns and (not wanted or selected[kept] == seen):
                    field_starts[kept, row] = field.start
                    field_lengths[kept, row] = noted_length(&dialect, &data[0], &field)
                    kept += 1
                at, seen = field.after, seen + 1
            if not fault and ((kept if wanted else seen) != columns or 0 < most < seen):
                fault = WRONG_COUNT
            if fault:
                break
    return fault, row, seen


def undouble(uint8_t[::1] data, const int64_t[::1] starts, int64_t[::1] lengths):
    """In place, make one quote of each pair in these spans, and shorten their lengths."""
    cdef Py_ssize_t row
    cdef int64_t at, end, kept
    check_spans(data.shape[0], starts, lengths)
    with nogil:
        for row in range(starts.shape[0]):
            at, kept, end = starts[row], starts[row], starts[row] + lengths[row]
            while at < end:
                data[kept] = data[at]
                at, kept = at + 1 + (data[kept] == c'"'), kept + 1
            lengths[row] = kept - starts[row]
