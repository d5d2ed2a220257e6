"""Collects the values of one field from protobuf messages of any type."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from ._repeated cimport Sink, counting_sink, take_values
from .spans cimport check_spans
from .wire cimport DELIMITED, FIXED32, Field, Span, next_field, span_of


cdef bint take_field(Span message, uint64_t number, int wire_type, Sink* sink) noexcept nogil:
    """Numbers may come packed or one by one. A value of another wire type is passed over."""
    cdef Field field
    while next_field(&message, &field):
        if field.number == number and field.wire_type in (wire_type, DELIMITED):
            if not take_values(field.body, wire_type, sink):
                return False
    return message.at == message.end


def collect(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    uint64_t number, int wire_type,
    int64_t[::1] counts, uint8_t[::1] values, int64_t[::1] value_lengths,
):
    """Count each message's values, and write as many as there are `value_lengths`.

    `values` takes 4 bytes for a FIXED32, and else 8: a number, or where in `data` a string starts.
    Returns the index of the first message that is not sound, or -1.
    """
    cdef Py_ssize_t row, bad = -1
    cdef int64_t before
    cdef Sink sink = counting_sink(span_of(&data[0], data.shape[0]))
    check_spans(data.shape[0], starts, lengths)
    sink.room = value_lengths.shape[0]
    if counts.shape[0] != starts.shape[0]:
        raise ValueError("the output does not have a place for each message")
    if values.shape[0] < sink.room * (4 if wire_type == FIXED32 else 8):
        raise ValueError("the output does not have a place for each value")
    sink.values, sink.lengths = <char*>&values[0], &value_lengths[0]
    with nogil:
        for row in range(starts.shape[0]):
            before = sink.count
            if not take_field(span_of(&data[starts[row]], lengths[row]), number, wire_type, &sink):
                bad = row
                break
            counts[row] = sink.count - before
    return bad
