/* The fast path through a map of features, for entries of under 128 bytes in the usual form:

       0A size  0A key_size key  12 feature_size  [kind list_size 0A value_size value]

   The part in brackets is decoded at once if it holds the one value that its target wants. */
#ifndef HEADRACE_SHORT_ENTRIES_H
#define HEADRACE_SHORT_ENTRIES_H

#include "key_table.h"

enum { HR_ABSENT, HR_PRESENT, HR_WAITING };
enum { HR_BYTES_TAG = 0x0a, HR_FLOAT_TAG = 0x12, HR_INT64_TAG = 0x1a };

typedef struct {
    char *values;
    int64_t *lengths;
    int scalar_kind;                      /* zero unless each record has one value */
    const uint8_t *entry_at, *entry_end;  /* the last entry of this name, while it is waiting */
} hr_target;

typedef struct {
    const uint8_t *buffer, *buffer_end;
    hr_key_table table;
    hr_target *targets;
    int exhaustive;
    int64_t row;
    uint8_t *states; /* for each target, in this row */
    int32_t *waiting, waiting_count;
} hr_scan;

/* Leaves an entry until the record ends, since a later one of its name would replace it. */
static inline void hr_put_off(hr_scan *scan, int32_t number, const uint8_t *at,
                              const uint8_t *end) {
    scan->targets[number].entry_at = at;
    scan->targets[number].entry_end = end;
    if (scan->states[number] != HR_WAITING) scan->waiting[scan->waiting_count++] = number;
    scan->states[number] = HR_WAITING;
}

static inline int hr_take_scalar(const hr_scan *scan, const hr_target *target,
                                 const uint8_t *feature, ptrdiff_t feature_size) {
    const uint8_t *value = feature + 4;
    ptrdiff_t size = feature_size - 4, header = (uint32_t)hr_load_word(feature);
    if (HR_SELDOM(size <= 0 || header != 0x000a0202 + size * 0x01000100 + 8 * target->scalar_kind))
        return 0;
    if (feature[0] == HR_INT64_TAG) {
        uint64_t *out = (uint64_t *)target->values + scan->row;
        if (size > 8) return hr_read_value(value, value + size, out) == value + size;
        uint64_t mask = hr_low_bytes(size), word = hr_load_word(value) & mask;
        *out = hr_varint_value(word);
        return ((word ^ mask >> 8) & HR_MORE_BITS) == 0;
    }
    if (feature[0] == HR_FLOAT_TAG) {
        memcpy(target->values + 4 * scan->row, value, 4);
        return size == 4;
    }
    if (feature[0] != HR_BYTES_TAG) return 0;
    ((int64_t *)target->values)[scan->row] = value - scan->buffer;
    target->lengths[scan->row] = size;
    return 1;
}

/* Returns the first entry that needs the general path. Kept apart so that it gets the registers. */
__attribute__((noinline, unused)) static const uint8_t *
hr_scan_short_entries(hr_scan *restrict scan, const uint8_t *at, const uint8_t *end) {
    /* Whole words are loaded, which may reach eight bytes past an entry. */
    if (scan->buffer_end - end < 8) end = end - at > 8 ? end - 8 : at;
    while (at < end) {
        ptrdiff_t size = at[1], key_size = at[3], feature_size = size - key_size - 4;
        if (HR_SELDOM(((uint32_t)hr_load_word(at) & 0x00ff80ff) != 0x000a000a)) break;
        if (HR_SELDOM(feature_size <= 0 || size + 2 > end - at)) break;
        const uint8_t *feature = at + key_size + 6, *next = at + size + 2;
        if (HR_SELDOM((uint16_t)hr_load_word(feature - 2) != (0x12 | feature_size << 8))) break;
        int32_t number = hr_key_find(&scan->table, hr_key_in_place(at + 4, key_size));
        if (number >= 0) {
            if (HR_SELDOM(scan->states[number] == HR_WAITING ||
                          !hr_take_scalar(scan, &scan->targets[number], feature, feature_size)))
                hr_put_off(scan, number, at + 2, next);
            else
                scan->states[number] = HR_PRESENT;
        } else if (scan->exhaustive) {
            break;
        }
        at = next;
    }
    return at;
}

#endif
