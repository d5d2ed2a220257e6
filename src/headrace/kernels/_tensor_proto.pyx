"""Reads and writes the framing of TensorProtos, a column of them at a time."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from ._repeated cimport Sink, counting_sink, read_repeated
from .spans cimport check_spans
from .wire cimport (
    DELIMITED, FIXED32, VARINT, Field, Span, check_splits, delimited_size, next_field, next_message,
    number_in, size_of, span_of, start_delimited, varint_size, write_varint,
)


cdef enum:  # field numbers
    DTYPE = 1
    SHAPE = 2
    CONTENT = 4
    DIM = 2
    SIZE = 1

cdef enum:
    MAX_RANK = 32

cdef struct Header:
    int64_t dtype, rank
    int64_t sizes[MAX_RANK]
    Span content


class Malformed(Exception):
    """Holds the row of a record that is no TensorProto."""


cdef bint read_shape(Span shape, Header* header) noexcept nogil:
    cdef Span dim
    cdef Field field
    cdef int64_t size
    while next_message(&shape, DIM, &dim):
        size = 0
        while next_field(&dim, &field):
            if field.number == SIZE and field.wire_type == VARINT:
                size = number_in(&field)
        if size_of(dim) or size < 0 or header.rank == MAX_RANK:
            return False
        header.sizes[header.rank] = size
        header.rank += 1
    return size_of(shape) == 0


cdef bint read_header(Span record, Header* header) noexcept nogil:
    cdef Field field
    header.dtype, header.rank, header.content = 0, 0, span_of(record.at, 0)
    while next_field(&record, &field):
        if field.number == DTYPE and field.wire_type == VARINT:
            header.dtype = number_in(&field)
        elif field.number == CONTENT and field.wire_type == DELIMITED:
            header.content = field.body
        elif field.number == SHAPE and field.wire_type == DELIMITED:
            if not read_shape(field.body, header):
                return False
        elif field.number in (DTYPE, SHAPE, CONTENT):
            return False
    return size_of(record) == 0


def read_headers(const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths):
    """The dtype codes, ranks, starts and lengths of raw contents, and shapes filled up with 1."""
    cdef Py_ssize_t row, axis, rows = starts.shape[0], highest = 0
    cdef Header header
    check_spans(data.shape[0], starts, lengths)
    cdef int64_t[:, ::1] facts = np.empty((4, rows), np.int64)
    for row in range(rows):
        if not read_header(span_of(&data[starts[row]], lengths[row]), &header):
            raise Malformed(row)
        facts[0, row], facts[1, row] = header.dtype, header.rank
        facts[2, row], facts[3, row] = header.content.at - &data[0], size_of(header.content)
        highest = max(highest, header.rank)
    cdef int64_t[:, ::1] shapes = np.empty((rows, highest), np.int64)
    for row in range(rows):
        read_header(span_of(&data[starts[row]], lengths[row]), &header)
        for axis in range(highest):
            shapes[row, axis] = header.sizes[axis] if axis < header.rank else 1
    return (*facts.base, shapes.base)


def read_lists(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths, int number,
    int wire_type,
):
    """The bytes of one repeated field's values, the lengths if they are strings, and splits."""
    cdef Py_ssize_t row, rows = starts.shape[0]
    cdef Sink sink = counting_sink(span_of(&data[0], data.shape[0]))
    check_spans(data.shape[0], starts, lengths)
    cdef int64_t[::1] splits = np.zeros(rows + 1, np.int64)
    for row in range(rows):
        if not read_repeated(span_of(&data[starts[row]], lengths[row]), number, wire_type, &sink):
            raise Malformed(row)
        splits[row + 1] = sink.count
    cdef uint8_t[::1] values = np.empty(sink.count * (4 if wire_type == FIXED32 else 8), np.uint8)
    cdef int64_t[::1] sizes = np.empty(sink.count if wire_type == DELIMITED else 0, np.int64)
    sink.values, sink.lengths, sink.room, sink.count = <char*>&values[0], &sizes[0], sink.count, 0
    for row in range(rows):
        read_repeated(span_of(&data[starts[row]], lengths[row]), number, wire_type, &sink)
    return values.base, sizes.base, splits.base


cdef inline int64_t dim_size(int64_t size) noexcept nogil:
    return 1 + varint_size(size) if size else 0


cdef int64_t shape_size(const int64_t* sizes, Py_ssize_t rank) noexcept nogil:
    cdef int64_t total = 0
    cdef Py_ssize_t axis
    for axis in range(rank):
        total += delimited_size(dim_size(sizes[axis]))
    return total


cdef inline uint8_t* write_number(uint8_t* at, int number, int64_t value) noexcept nogil:
    at[0] = number << 3 | VARINT
    return write_varint(at + 1, value)


def write(
    int dtype, const int64_t[:, ::1] shapes, int number, const int64_t[::1] splits,
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
):
    """TensorProtos end to end, and their lengths. Each has its share of the spans in `number`."""
    cdef Py_ssize_t row, axis, i, rows = shapes.shape[0], rank = shapes.shape[1]
    cdef int64_t total = 0
    check_spans(data.shape[0], starts, lengths)
    check_splits(splits, rows, starts.shape[0])
    cdef int64_t[::1] sizes = np.empty(rows, np.int64)
    for row in range(rows):
        sizes[row] = 1 + varint_size(dtype) + delimited_size(shape_size(&shapes[row, 0], rank))
        for i in range(splits[row], splits[row + 1]):
            sizes[row] += delimited_size(lengths[i])
        total += sizes[row]
    cdef uint8_t[::1] out = np.empty(total, np.uint8)
    cdef uint8_t* at = &out[0]
    for row in range(rows):
        at = write_number(at, DTYPE, dtype)
        at = start_delimited(at, SHAPE, shape_size(&shapes[row, 0], rank))
        for axis in range(rank):
            at = start_delimited(at, DIM, dim_size(shapes[row, axis]))
            if shapes[row, axis]:
                at = write_number(at, SIZE, shapes[row, axis])
        for i in range(splits[row], splits[row + 1]):
            at = start_delimited(at, number, lengths[i])
            memcpy(at, &data[starts[i]], lengths[i])
            at += lengths[i]
    return out.base, sizes.base
