from libc.stdint cimport int64_t, uint8_t

from .wire cimport Span


# Where the values of a repeated field go. All are counted, and the first `room` are written.
# The room after the last value may be overwritten.
cdef struct Sink:
    Span buffer  # all that may be read; the starts of strings count from here
    char* values  # numbers, or the int64 starts of strings
    int64_t* lengths  # of strings
    int64_t room
    int64_t count

cdef bint read_repeated(Span message, int number, int wire_type, Sink* sink) noexcept nogil


cdef inline Sink counting_sink(Span buffer) noexcept nogil:
    """A sink without room."""
    cdef Sink sink
    sink.buffer, sink.values, sink.lengths, sink.room, sink.count = buffer, NULL, NULL, 0, 0
    return sink
