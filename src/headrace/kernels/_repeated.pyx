"""Reads the values of a repeated protobuf field, packed or not, for the other kernels."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ._cpu cimport has_vector
from .wire cimport DELIMITED, FIXED32, VARINT, Field, Span, next_field, size_of


cdef extern from "packed_varints.h" nogil:
    ctypedef struct hr_run:
        uint64_t* out
        int64_t room
        int64_t count
    void hr_unpack_init()
    const uint8_t* hr_unpack_vector(const uint8_t*, const uint8_t*, const uint8_t*, hr_run*)
    const uint8_t* hr_unpack_portable(const uint8_t*, const uint8_t*, const uint8_t*, hr_run*)

hr_unpack_init()


cdef inline bint take_varints(Span body, Sink* sink) noexcept nogil:
    cdef hr_run run
    run.out, run.room, run.count = <uint64_t*>sink.values, sink.room, sink.count
    if has_vector():
        body.at = hr_unpack_vector(body.at, body.end, sink.buffer.end, &run)
    body.at = hr_unpack_portable(body.at, body.end, body.end, &run)
    sink.count = run.count
    return body.at != NULL


cdef inline bint take_fixed(Span body, int shift, Sink* sink) noexcept nogil:
    cdef int64_t count = size_of(body) >> shift, kept = min(count, sink.room - sink.count)
    if kept > 0:
        memcpy(sink.values + (sink.count << shift), body.at, kept << shift)
    sink.count += count
    return count << shift == size_of(body)


cdef inline void take_string(Span body, Sink* sink) noexcept nogil:
    if sink.count < sink.room:
        (<int64_t*>sink.values)[sink.count] = body.at - sink.buffer.at
        sink.lengths[sink.count] = size_of(body)
    sink.count += 1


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
        if wire_type == DELIMITED:
            take_string(field.body, sink)
        elif wire_type == VARINT:
            if not take_varints(field.body, sink):
                return False
        elif not take_fixed(field.body, 2 if wire_type == FIXED32 else 3, sink):
            return False
    return size_of(message) == 0
