from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from .wire cimport DELIMITED, FIXED32, VARINT, Span, size_of


# Where the values of a repeated field go. All are counted, and the first `room` are written.
# The room after the last value may be overwritten.
cdef struct Sink:
    Span buffer  # all that may be read; the starts of strings count from here
    char* values  # numbers, or the int64 starts of strings
    int64_t* lengths  # of strings
    int64_t room
    int64_t count

cdef int64_t read_varints(
    const uint8_t* at, const uint8_t* end, const uint8_t* readable, uint64_t* out, int64_t room
) noexcept nogil
cdef bint read_repeated(Span message, int number, int wire_type, Sink* sink) noexcept nogil


cdef inline Sink counting_sink(Span buffer) noexcept nogil:
    """A sink without room."""
    cdef Sink sink
    sink.buffer, sink.values, sink.lengths, sink.room, sink.count = buffer, NULL, NULL, 0, 0
    return sink


cdef inline bint take_values(Span body, int wire_type, Sink* sink) noexcept nogil:
    """Add one string, or a run of numbers, and say whether the run is sound."""
    cdef int shift = 2 if wire_type == FIXED32 else 3
    cdef int64_t count = 1, room = max(sink.room - sink.count, 0)
    cdef char* out = sink.values + (sink.count << shift) if room else NULL
    if wire_type == DELIMITED:
        if room:
            (<int64_t*>out)[0], sink.lengths[sink.count] = body.at - sink.buffer.at, size_of(body)
    elif wire_type == VARINT:
        count = read_varints(body.at, body.end, sink.buffer.end, <uint64_t*>out, room)
    else:
        count = size_of(body) >> shift
        if count << shift != size_of(body):
            return False
        if room:
            memcpy(out, body.at, min(count, room) << shift)
    sink.count += count
    return count >= 0
