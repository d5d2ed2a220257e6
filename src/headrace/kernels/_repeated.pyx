"""Reads the values of a repeated protobuf field, packed or not, for the other kernels."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from ._cpu cimport has_vector
from .wire cimport DELIMITED, Field, Span, next_field, size_of


cdef extern from "packed_varints.h" nogil:
    ctypedef struct hr_run:
        uint64_t* out
        int64_t room
        int64_t count
    void hr_unpack_init()
    const uint8_t* hr_unpack_vector(const uint8_t*, const uint8_t*, const uint8_t*, hr_run*)
    const uint8_t* hr_unpack_portable(const uint8_t*, const uint8_t*, const uint8_t*, hr_run*)

hr_unpack_init()


cdef int64_t read_varints(
    const uint8_t* at, const uint8_t* end, const uint8_t* readable, uint64_t* out, int64_t room
) noexcept nogil:
    """Count packed varints and write those that have room, or return -1 if they are unsound."""
    cdef hr_run run
    run.out, run.room, run.count = out, room, 0
    if has_vector():
        at = hr_unpack_vector(at, end, readable, &run)
    return run.count if hr_unpack_portable(at, end, end, &run) else -1


cdef bint read_repeated(Span message, int number, int wire_type, Sink* sink) noexcept nogil:
    """Add the values of field `number` to the sink, and say whether the message is sound.

    Protobuf would pass over a value of another wire type, and so lose it. Here it is a fault.
    """
    cdef Field field
    while next_field(&message, &field):
        if field.number != <uint64_t>number:
            continue
        if field.wire_type != DELIMITED and field.wire_type != wire_type:
            return False
        if not take_values(field.body, wire_type, sink):
            return False
    return size_of(message) == 0
