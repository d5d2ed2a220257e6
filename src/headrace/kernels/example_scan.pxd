# The first pass over a record: finds the entries that are wanted, and decodes small scalars.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from .features cimport FEATURE_LISTS, FEATURES, Entry, read_entry
from .wire cimport DELIMITED, Field, Span, next_field, next_message, size_of


cdef extern from "key_table.h" nogil:
    ctypedef struct Key "hr_key":
        pass
    ctypedef struct KeyTable "hr_key_table":
        Key* keys
    Key hr_key_of(const uint8_t* name, size_t size)
    int32_t hr_key_find(const KeyTable* table, Key key)
    bint hr_key_table_init(KeyTable* table, size_t count)
    void hr_key_table_arrange(KeyTable* table, int32_t count)
    void hr_key_table_free(KeyTable* table)

cdef extern from "short_entries.h" nogil:
    enum:
        ABSENT "HR_ABSENT"
        PRESENT "HR_PRESENT"
    ctypedef struct Target "hr_target":
        char* values
        int64_t* lengths
        int scalar_kind
        const uint8_t* entry_at
        const uint8_t* entry_end
    ctypedef struct Scan "hr_scan":
        const uint8_t* buffer
        const uint8_t* buffer_end
        KeyTable table
        Target* targets
        bint exhaustive
        int64_t row
        uint8_t* states
        int32_t* waiting
        int32_t waiting_count
    void hr_put_off(Scan* scan, int32_t number, const uint8_t* at, const uint8_t* end)
    const uint8_t* hr_scan_short_entries(Scan* scan, const uint8_t* at, const uint8_t* end)

cdef enum Outcome:
    FINE
    MALFORMED
    UNLISTED
    MISSING
    WRONG_KIND
    WRONG_COUNT


cdef inline Outcome scan_map(
    Scan* scan, Span rest, const KeyTable* table, bint sequences, Entry* entry
) noexcept nogil:
    cdef Span body
    cdef int32_t number
    while True:
        if table == &scan.table:
            rest.at = hr_scan_short_entries(scan, rest.at, rest.end)
        if not next_message(&rest, 1, &body):
            return MALFORMED if size_of(rest) else FINE
        if not read_entry(body, entry):
            return MALFORMED
        # In an Example, a Feature without a kind counts as if it were not there.
        if entry.is_empty and not sequences:
            continue
        number = hr_key_find(table, hr_key_of(entry.key.at, size_of(entry.key)))
        if number >= 0:
            hr_put_off(scan, number, body.at, body.end)
        elif scan.exhaustive and not entry.is_empty:
            return UNLISTED


cdef inline Outcome scan_record(
    Scan* scan, Span record, KeyTable* lists, bint sequences, Entry* last
) noexcept nogil:
    """`lists` has the names of feature lists. After UNLISTED, `last` is the entry at fault."""
    cdef Field field
    cdef KeyTable* table
    cdef Outcome outcome = FINE
    cdef uint64_t last_map = FEATURE_LISTS if sequences or scan.exhaustive else FEATURES
    scan.waiting_count = 0
    while outcome == FINE and next_field(&record, &field):
        if field.wire_type == DELIMITED and field.number <= last_map:
            table = &scan.table if field.number == FEATURES else lists
            outcome = scan_map(scan, field.body, table, sequences, last)
    return MALFORMED if outcome == FINE and size_of(record) else outcome
