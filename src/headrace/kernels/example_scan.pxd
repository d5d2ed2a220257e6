# The first pass over a record: finds the entries that are wanted, and decodes small scalars.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from .features cimport BYTES, FEATURE_LISTS, FEATURES, FLOAT, INT64, NO_KIND, Entry, read_entry
from .wire cimport (
    DELIMITED, MORE_BITS, Field, Span, load_word, low_bytes, next_field, next_message, read_varint,
    size_of, span_of, varint_value,
)


cdef extern from "key_table.h" nogil:
    ctypedef struct Key "hr_key":
        pass
    ctypedef struct KeyTable "hr_key_table":
        pass
    Key hr_key_of(const uint8_t* name, size_t size)
    Key hr_key_in_place(const uint8_t* name, size_t size)
    int32_t hr_key_find(const KeyTable* table, Key key)
    bint hr_key_table_init(KeyTable* table, size_t count)
    void hr_key_add(KeyTable* table, Key key, int32_t number)
    void hr_key_table_free(KeyTable* table)

cdef enum:  # what the scan knows of a feature in the present record
    ABSENT = 0
    PRESENT = 1
    WAITING = 2

cdef enum Outcome:
    FINE
    MALFORMED
    UNLISTED
    MISSING
    WRONG_KIND
    WRONG_COUNT

cdef struct Target:
    int scalar_kind  # NO_KIND unless each record has one value
    char* values
    int64_t* lengths
    Span entry  # the last one with this name, while the feature is WAITING

cdef struct Scan:
    Span buffer
    const KeyTable* tables  # for FEATURES, then for FEATURE_LISTS
    bint sequences
    bint exhaustive
    Target* targets
    int64_t row
    uint8_t* states
    int32_t* waiting
    int32_t waiting_count
    Span unlisted


cdef inline bint split_short_entry(Span rest, Span* key, Span* value) noexcept nogil:
    """Recognise an entry that is a key and then a value, all with lengths of one byte."""
    cdef uint64_t word = load_word(rest.at)
    cdef int64_t size = rest.at[1], key_size = rest.at[3], value_size = size - key_size - 4
    if word & 0x80FF80FFu != 0x000A000Au or value_size <= 0 or size + 2 > size_of(rest):
        return False
    key[0] = span_of(rest.at + 4, key_size)
    value[0] = span_of(key.end + 2, value_size)
    return key.end[0] == 0x12 and key.end[1] == value_size


cdef inline bint take_scalar(Span feature, Target* target, int64_t row, Span buffer) noexcept nogil:
    """Decode a short Feature if it is one packed value of the right kind, and nothing else."""
    cdef int64_t size = size_of(feature) - 4
    cdef Span value = span_of(feature.at + 4, size)
    cdef uint64_t word, kind = target.scalar_kind
    # The kind's tag, the list's length, the values' tag and their length.
    cdef uint64_t header = (kind << 3 | DELIMITED) + 0x0A0200u + size * 0x01000100u
    if size <= 0 or load_word(feature.at) & 0xFFFFFFFFu != header:
        return False
    if kind == INT64:
        if size > 8:
            return read_varint(value.at, value.end, <uint64_t*>target.values + row) == value.end
        word = load_word(value.at) & low_bytes(size)
        (<uint64_t*>target.values)[row] = varint_value(word)
        return word & MORE_BITS == low_bytes(size - 1) & MORE_BITS
    if kind == FLOAT:
        memcpy(target.values + 4 * row, value.at, 4)
        return size == 4
    if kind == BYTES:
        (<int64_t*>target.values)[row] = value.at - buffer.at
        target.lengths[row] = size
    return kind != NO_KIND


cdef inline void put_off(Scan* scan, int32_t number, Span entry) noexcept nogil:
    """Leave an entry until the record ends, since a later one of its name would replace it."""
    scan.targets[number].entry = entry
    if scan.states[number] != WAITING:
        scan.states[number] = WAITING
        scan.waiting[scan.waiting_count] = number
        scan.waiting_count += 1


cdef inline const uint8_t* scan_short_entries(Scan* scan, Span rest) noexcept nogil:
    """Go through features up to the first that needs the general path, and return where it is."""
    cdef Span key, value, buffer = scan.buffer
    cdef KeyTable table = scan.tables[0]
    cdef Target* targets = scan.targets
    cdef uint8_t* states = scan.states
    cdef int64_t row = scan.row
    cdef int32_t number
    # Whole words are loaded, which may reach eight bytes past an entry.
    rest.end = rest.at + min(size_of(rest), max(buffer.end - rest.at - 8, 0))
    while rest.at < rest.end and split_short_entry(rest, &key, &value):
        number = hr_key_find(&table, hr_key_in_place(key.at, size_of(key)))
        if number < 0:
            if scan.exhaustive:
                break
        elif states[number] != WAITING and take_scalar(value, targets + number, row, buffer):
            states[number] = PRESENT
        else:
            put_off(scan, number, span_of(rest.at + 2, rest.at[1]))
        rest.at += 2 + rest.at[1]
    return rest.at


cdef inline Outcome scan_map(Scan* scan, Span rest, int section) noexcept nogil:
    cdef Span body
    cdef Entry entry
    cdef int32_t number
    while True:
        if section == FEATURES:
            rest.at = scan_short_entries(scan, rest)
        if not next_message(&rest, 1, &body):
            return MALFORMED if size_of(rest) else FINE
        if not read_entry(body, &entry):
            return MALFORMED
        # In an Example, a Feature without a kind counts as if it were not there.
        if entry.is_empty and not scan.sequences:
            continue
        number = hr_key_find(
            &scan.tables[section - FEATURES], hr_key_of(entry.key.at, size_of(entry.key))
        )
        if number >= 0:
            put_off(scan, number, body)
        elif scan.exhaustive and not entry.is_empty:
            scan.unlisted = entry.key
            return UNLISTED


cdef inline Outcome scan_record(Scan* scan, Span record) noexcept nogil:
    cdef Field field
    cdef Outcome outcome = FINE
    cdef uint64_t last_section = FEATURE_LISTS if scan.sequences or scan.exhaustive else FEATURES
    scan.waiting_count = 0
    while outcome == FINE and next_field(&record, &field):
        if field.wire_type == DELIMITED and field.number <= last_section:
            outcome = scan_map(scan, field.body, field.number)
    return MALFORMED if outcome == FINE and size_of(record) else outcome
