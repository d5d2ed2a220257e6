"""Encodes columns of values as Examples: one pass for the sizes, and one for the bytes."""

import numpy as np

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from .features cimport BYTES, FEATURES, FLOAT, INT64, KEY, VALUE
from .spans cimport check_spans
from .wire cimport check_splits, delimited_size, start_delimited, value_size, write_value


cdef enum:
    # A copy of fixed size is much faster than an exact one, so the output has this much to spare.
    SLACK = 16
    AROUND_NUMBER = 10  # bytes of tags and lengths in the entry for one number

cdef struct Source:
    const char* name
    int64_t name_size
    char name_start[SLACK]
    int kind
    const int64_t* integers
    const float* floats
    const uint8_t* data
    const int64_t* starts
    const int64_t* lengths
    const int64_t* splits  # NULL where each row has `width` values
    int64_t width
    bint is_number  # one for each row, under a name that fits in `name_start`
    const uint8_t* present  # NULL where every row has the feature

cdef struct Sizes:  # of the bodies of the messages around one row's values
    int64_t first, stop  # which values those are
    int64_t packed, value_list, feature, entry


cdef inline Sizes measure(const Source* source, int64_t row) noexcept nogil:
    cdef Sizes sizes
    cdef int64_t i
    sizes.first = source.splits[row] if source.splits else row * source.width
    sizes.stop = source.splits[row + 1] if source.splits else sizes.first + source.width
    sizes.packed = sizes.value_list = 0
    if source.kind == FLOAT:
        sizes.packed = 4 * (sizes.stop - sizes.first)
    elif source.kind == INT64:
        for i in range(sizes.first, sizes.stop):
            sizes.packed += value_size(source.integers[i])
    else:
        for i in range(sizes.first, sizes.stop):
            sizes.value_list += delimited_size(source.lengths[i])
    if sizes.packed:
        sizes.value_list = delimited_size(sizes.packed)
    sizes.feature = delimited_size(sizes.value_list)
    sizes.entry = delimited_size(source.name_size) + delimited_size(sizes.feature)
    return sizes


cdef inline int64_t number_size(const Source* source, int64_t row) noexcept nogil:
    return 4 if source.kind == FLOAT else value_size(source.integers[row])


cdef inline int64_t entry_size(const Source* source, int64_t row) noexcept nogil:
    if source.is_number:
        return AROUND_NUMBER + source.name_size + number_size(source, row)
    return delimited_size(measure(source, row).entry)


cdef inline uint8_t* put(uint8_t* at, const void* data, int64_t size) noexcept nogil:
    if size:
        memcpy(at, data, size)
    return at + size


cdef inline uint8_t* write_number(uint8_t* at, const Source* source, int64_t row) noexcept nogil:
    """`write_entry` for a short name and one number, where every length takes one byte."""
    cdef int64_t size = number_size(source, row)
    # The tags and lengths before the name, and those between it and the number.
    cdef uint64_t before = 0x0A080A + (size << 8) + source.name_size * 0x01000100
    cdef uint64_t between = 0x0A02020412ULL + (source.kind << 19) + size * 0x010001000100ULL
    memcpy(at, &before, 4)
    memcpy(at + 4, source.name_start, SLACK)
    at += 4 + source.name_size
    memcpy(at, &between, 8)
    if source.kind == FLOAT:
        return put(at + 6, source.floats + row, 4)
    return write_value(at + 6, source.integers[row], size)


cdef inline uint8_t* write_entry(uint8_t* at, const Source* source, Sizes sizes) noexcept nogil:
    cdef int64_t i
    at = start_delimited(at, 1, sizes.entry)
    at = start_delimited(at, KEY, source.name_size)
    memcpy(at, source.name_start, SLACK)
    if source.name_size > SLACK:
        memcpy(at, source.name, source.name_size)
    at = start_delimited(at + source.name_size, VALUE, sizes.feature)
    at = start_delimited(at, source.kind, sizes.value_list)
    if sizes.packed:
        at = start_delimited(at, 1, sizes.packed)
    if source.kind == FLOAT:
        return put(at, source.floats + sizes.first, sizes.packed)
    for i in range(sizes.first, sizes.stop):
        if source.kind == INT64:
            at = write_value(at, source.integers[i], value_size(source.integers[i]))
        else:
            at = start_delimited(at, 1, source.lengths[i])
            at = put(at, source.data + source.starts[i], source.lengths[i])
    return at


cdef int64_t take_values(Source* source, values) except -1:
    cdef const int64_t[::1] integers, starts, lengths
    cdef const float[::1] floats
    cdef const uint8_t[::1] data
    if source.kind == INT64:
        integers = values
        source.integers = &integers[0]
        return integers.shape[0]
    if source.kind == FLOAT:
        floats = values
        source.floats = &floats[0]
        return floats.shape[0]
    if source.kind != BYTES:
        raise ValueError(f"{source.kind} is no kind of Feature")
    data, starts, lengths = values
    check_spans(data.shape[0], starts, lengths)
    source.data, source.starts, source.lengths = &data[0], &starts[0], &lengths[0]
    return starts.shape[0]


cdef take_column(Source* source, int64_t rows, tuple column):
    cdef const int64_t[::1] splits
    cdef const uint8_t[::1] present
    cdef bytes name
    name, source.kind, values, splits, present = column
    source.name, source.name_size = name, len(name)
    memcpy(source.name_start, source.name, min(len(name), SLACK))
    cdef int64_t count = take_values(source, values)
    if splits is None:
        source.width = count // max(rows, 1)
        if source.width * rows != count:
            raise ValueError("the values do not divide into the rows")
        source.is_number = source.width == 1 and source.kind != BYTES and len(name) <= SLACK
    else:
        check_splits(splits, rows, count)
        source.splits = &splits[0]
    if present is not None:
        if present.shape[0] != rows:
            raise ValueError("the presence flags do not fit the rows")
        source.present = &present[0]


cdef write_all(const Source* sources, Py_ssize_t count, int64_t rows):
    cdef int64_t[::1] sizes = np.zeros(rows, np.int64), lengths = np.empty(rows, np.int64)
    cdef int64_t row, total = 0
    cdef Py_ssize_t i
    with nogil:
        for i in range(count):
            for row in range(rows):
                if sources[i].present == NULL or sources[i].present[row]:
                    sizes[row] += entry_size(sources + i, row)
        for row in range(rows):
            lengths[row] = delimited_size(sizes[row])
            total += lengths[row]
    cdef uint8_t[::1] out = np.empty(total + SLACK, np.uint8)
    cdef uint8_t* at = &out[0]
    with nogil:
        for row in range(rows):
            at = start_delimited(at, FEATURES, sizes[row])
            for i in range(count):
                if sources[i].present != NULL and not sources[i].present[row]:
                    continue
                if sources[i].is_number:
                    at = write_number(at, sources + i, row)
                else:
                    at = write_entry(at, sources + i, measure(sources + i, row))
    return out.base[:total], lengths.base


def encode(tuple columns, int64_t rows):
    """The Examples end to end, and their lengths.

    Each column is a name, a kind, flat values (strings as spans), splits or None, and uint8
    presence flags or None. Nobody may write to those during the call.
    """
    cdef Py_ssize_t i, count = len(columns)
    if rows < 0:
        raise ValueError("the number of rows is negative")
    cdef Source* sources = <Source*>PyMem_Calloc(count + 1, sizeof(Source))
    if sources == NULL:
        raise MemoryError
    try:
        for i in range(count):
            take_column(sources + i, rows, columns[i])
        return write_all(sources, count, rows)
    finally:
        PyMem_Free(sources)
