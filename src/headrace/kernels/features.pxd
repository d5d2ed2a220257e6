# The messages inside an Example or a SequenceExample, read by protobuf's rules: a message that
# occurs twice is merged, and of a Feature's kinds the last one holds.

from libc.stdint cimport int64_t, int64_t

from ._repeated cimport Sink, read_repeated, take_values
from .spans cimport __builtin_prefetch
from .wire cimport (
    DELIMITED, FIXED32, VARINT, Field, Span, next_field, next_message, size_of, span_of, unwrap,
)


cdef enum:  # the fields of a record
    FEATURES = 1
    FEATURE_LISTS = 2

cdef enum:  # the fields of a map's entry
    KEY = 1
    VALUE = 2

cdef enum:  # the fields of a Feature
    NO_KIND = 0
    BYTES = 1
    FLOAT = 2
    INT64 = 3
    UNKNOWN_KIND = 4

cdef struct Entry:
    Span key
    bint has_value
    bint is_empty  # whether the value has no fields

cdef struct Steps:
    Span entry
    Span feature_list


cdef inline bint read_entry(Span body, Entry* entry) noexcept nogil:
    cdef Field field
    entry.key = span_of(body.at, 0)
    entry.has_value, entry.is_empty = False, True
    while next_field(&body, &field):
        if field.number <= VALUE and field.wire_type != DELIMITED:
            return False
        if field.number == KEY:
            entry.key = field.body
        elif field.number == VALUE:
            entry.has_value = True
            entry.is_empty = entry.is_empty and size_of(field.body) == 0
    return size_of(body) == 0


cdef inline int wire_type_of(int kind) noexcept nogil:
    return VARINT if kind == INT64 else FIXED32 if kind == FLOAT else DELIMITED


cdef inline bint read_feature(Span feature, int wanted, int* kind, Sink* sink) noexcept nogil:
    """Merge a Feature into `kind` and the sink, which only counts values of an unwanted kind."""
    cdef Span values = feature
    if kind[0] == NO_KIND and wanted and unwrap(&values, wanted) and unwrap(&values, 1):
        kind[0] = wanted
        return take_values(values, wire_type_of(wanted), sink)
    return read_any_feature(feature, wanted, kind, sink)


cdef inline bint read_any_feature(Span feature, int wanted, int* kind, Sink* sink) noexcept nogil:
    cdef Field field
    cdef int64_t room = sink.room
    cdef int wire_type
    cdef bint sound = True
    while sound and next_field(&feature, &field):
        if field.number > INT64:
            if kind[0] == NO_KIND:
                kind[0] = UNKNOWN_KIND
            continue
        if <int>field.number != kind[0]:
            kind[0], sink.count = field.number, 0
        sink.room = room if kind[0] == wanted else 0
        wire_type = wire_type_of(kind[0])
        sound = field.wire_type == DELIMITED and read_repeated(field.body, 1, wire_type, sink)
    sink.room = room
    return sound and size_of(feature) == 0


cdef inline bint read_entry_feature(Span entry, int wanted, int* kind, Sink* sink) noexcept nogil:
    """`read_feature` on the value of a map's entry."""
    cdef Span feature
    while next_message(&entry, VALUE, &feature):
        if not read_feature(feature, wanted, kind, sink):
            return False
    return size_of(entry) == 0


cdef inline Steps steps_of(Span entry) noexcept nogil:
    cdef Steps steps
    steps.entry, steps.feature_list = entry, span_of(entry.at, 0)
    return steps


cdef inline bint next_step(Steps* steps, Span* feature) noexcept nogil:
    """Take the next Feature of an entry's FeatureList. After False, ask `all_steps_read`."""
    while not next_message(&steps.feature_list, 1, feature):
        if size_of(steps.feature_list):
            return False
        if not next_message(&steps.entry, VALUE, &steps.feature_list):
            return False
    # Each step is found from the one before, so each would wait for memory. They tend to be alike.
    cdef int64_t size = size_of(feature[0]), ahead
    if 128 <= size < 16384 and size_of(steps.feature_list) > 9 * size:
        ahead = 8 * (size + 3)
        __builtin_prefetch(steps.feature_list.at + ahead)
        __builtin_prefetch(steps.feature_list.at + ahead + 15)
    return True


cdef inline bint all_steps_read(Steps* steps) noexcept nogil:
    return size_of(steps.entry) == 0 and size_of(steps.feature_list) == 0
