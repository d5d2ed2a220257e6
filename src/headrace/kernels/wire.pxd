# Protobuf's wire format: a message is a row of fields, each a tag and then a value.

from libc.stdint cimport int64_t, uint8_t, uint64_t


cdef extern from "varints.h" nogil:
    const uint8_t* read_varint "hr_read_varint" (const uint8_t*, const uint8_t*, uint64_t*)
    int varint_size "hr_varint_size" (uint64_t value)
    int value_size "hr_value_size" (uint64_t value)
    uint8_t* write_value "hr_write_value" (uint8_t* at, uint64_t value, int size)
    uint8_t* write_varint "hr_write_varint" (uint8_t* at, uint64_t value)

cdef enum:
    VARINT = 0
    FIXED64 = 1
    DELIMITED = 2
    GROUP_START = 3
    GROUP_END = 4
    FIXED32 = 5

cdef struct Span:
    const uint8_t* at
    const uint8_t* end

cdef struct Field:
    uint64_t number
    int wire_type
    Span body  # the bytes of the value, without a tag or a length


cdef inline Span span_of(const uint8_t* at, int64_t size) noexcept nogil:
    cdef Span span
    span.at, span.end = at, at + size
    return span


cdef inline int64_t size_of(Span span) noexcept nogil:
    return span.end - span.at


cdef inline bint read_token(const uint8_t* at, const uint8_t* end, Field* field) noexcept nogil:
    """Read one tag and its value. The two ends of a group are tokens without a value."""
    cdef uint64_t tag = 0, size = 0
    at = read_varint(at, end, &tag)
    if at == NULL or tag < 8 or tag >> 32:
        return False
    field.number, field.wire_type = tag >> 3, tag & 7
    if field.wire_type == DELIMITED:
        at = read_varint(at, end, &size)
    elif field.wire_type == VARINT:
        field.body.at, field.body.end = at, read_varint(at, end, &size)
        return field.body.end != NULL
    elif field.wire_type == FIXED32:
        size = 4
    elif field.wire_type == FIXED64:
        size = 8
    elif field.wire_type > FIXED32:
        return False
    if at == NULL or size > <uint64_t>(end - at):
        return False
    field.body = span_of(at, size)
    return True


cdef inline bint skip_group(Field* group, const uint8_t* end) noexcept nogil:
    cdef Field token = group[0]
    cdef int64_t depth = 1
    while depth and read_token(token.body.end, end, &token):
        depth += (token.wire_type == GROUP_START) - (token.wire_type == GROUP_END)
    group.body.end = token.body.end
    return depth == 0 and token.number == group.number


cdef inline bint next_field(Span* rest, Field* field) noexcept nogil:
    """Take a field off `rest`. After False, the message was sound if `rest` is empty."""
    if rest.at == rest.end or not read_token(rest.at, rest.end, field):
        return False
    if field.wire_type == GROUP_END:
        return False
    if field.wire_type == GROUP_START and not skip_group(field, rest.end):
        return False
    rest.at = field.body.end
    return True


cdef inline bint next_message(Span* rest, int number, Span* body) noexcept nogil:
    """Like `next_field`, for the messages in one field. Fields of other numbers are skipped."""
    cdef Field field
    cdef Span before = rest[0]
    while next_field(rest, &field):
        if field.number != <size_t>number:
            continue
        if field.wire_type != DELIMITED:
            rest[0] = before
            return False
        body[0] = field.body
        return True
    return False


cdef inline bint unwrap(Span* message, int number) noexcept nogil:
    """Narrow a message to the body of its only field, if that is DELIMITED and has this number."""
    cdef uint64_t size = 0
    if message.at == message.end or message.at[0] != number << 3 | DELIMITED:
        return False
    cdef const uint8_t* body = read_varint(message.at + 1, message.end, &size)
    if body == NULL or size != <uint64_t>(message.end - body):
        return False
    message.at = body
    return True


cdef inline uint64_t number_in(Field* field) noexcept nogil:
    """The value of a VARINT field."""
    cdef uint64_t value = 0
    read_varint(field.body.at, field.body.end, &value)
    return value


cdef inline int64_t delimited_size(int64_t size) noexcept nogil:
    """The size of a DELIMITED field with a one-byte tag, from that of its body."""
    return 1 + varint_size(size) + size


cdef inline uint8_t* start_delimited(uint8_t* at, int number, int64_t size) noexcept nogil:
    """Write the one-byte tag and the length of a DELIMITED field."""
    at[0] = number << 3 | DELIMITED
    return write_varint(at + 1, size)


cdef inline int check_splits(const int64_t[::1] splits, int64_t rows, int64_t count) except -1:
    """Make sure that `splits` divides a run of `count` values into `rows` fields or messages."""
    cdef int64_t row
    if splits.shape[0] != rows + 1 or splits[0] < 0 or splits[rows] > count:
        raise ValueError("the splits do not fit the rows or the values")
    for row in range(rows):
        if splits[row] > splits[row + 1]:
            raise ValueError("the splits are not in order")
    return 0
