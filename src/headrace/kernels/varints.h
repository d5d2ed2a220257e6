/* Protobuf's varints: seven bits to a byte, lowest first, the top bit set in all but the last. */
#ifndef HEADRACE_VARINTS_H
#define HEADRACE_VARINTS_H

#include "cpu.h"

#define HR_SELDOM(condition) __builtin_expect(!!(condition), 0)
#define HR_MORE_BITS 0x8080808080808080u

static inline uint64_t hr_load_word(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* A mask for the lowest 0 to 8 bytes of a word. */
static inline uint64_t hr_low_bytes(size_t count) {
    static const uint64_t masks[] = {
        0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
        UINT64_MAX};
    return masks[count];
}

/* The value of a varint that fills the low bytes of `word`; the other bytes are zero. */
static inline uint64_t hr_varint_value(uint64_t word) {
    word = (word & 0x007f007f007f007fu) | (word & 0x7f007f007f007f00u) >> 1;
    word = (word & 0x00003fff00003fffu) | (word & 0x3fff00003fff0000u) >> 2;
    return (word & 0x0fffffffu) | (word >> 32) << 28;
}

/* Each reader returns where it stopped, or NULL for a varint that is cut short or too long. */
static inline const uint8_t *hr_read_varint(const uint8_t *at, const uint8_t *end, uint64_t *out) {
    uint64_t value = 0;
    if (HR_SELDOM(at == end)) return NULL;
    if (!HR_SELDOM(*at & 0x80)) {
        *out = *at;
        return at + 1;
    }
    for (int shift = 0; shift < 70 && at < end; shift += 7) {
        value |= (uint64_t)(*at & 0x7f) << shift;
        if (*at++ < 0x80) {
            *out = value;
            return at;
        }
    }
    return NULL;
}

/* The same, without a branch for each byte, where lengths are hard to predict. */
static inline const uint8_t *hr_read_value(const uint8_t *at, const uint8_t *end, uint64_t *out) {
    if (end - at < 10) return hr_read_varint(at, end, out);
    uint64_t word = hr_load_word(at), stops = ~word & HR_MORE_BITS;
    if (stops) {
        *out = hr_varint_value(word & (stops ^ (stops - 1)));
        return at + (__builtin_ctzll(stops) + 1) / 8;
    }
    uint64_t tenth = at[8] >> 7;
    if (tenth & at[9] >> 7) return NULL;
    *out = hr_varint_value(word) | (uint64_t)(at[8] & 0x7f) << 56 | (tenth & at[9]) << 63;
    return at + 9 + tenth;
}

static inline int hr_value_size(uint64_t value) {
    return ((63 - __builtin_clzll(value | 1)) * 9 + 73) >> 6;
}

static inline int hr_varint_size(uint64_t value) {
    return HR_SELDOM(value > 0x7f) ? hr_value_size(value) : 1;
}

static inline uint8_t *hr_write_varint(uint8_t *at, uint64_t value) {
    for (; value > 0x7f; value >>= 7) *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

/* The same, without a branch for each byte. It may write rubbish up to eight bytes past `at`. */
static inline uint8_t *hr_write_value(uint8_t *at, uint64_t value, int size) {
    if (size > 8) return hr_write_varint(at, value);
    uint64_t word = (value & 0x0fffffffu) | (value >> 28) << 32;
    word = (word & 0x00003fff00003fffu) | (word & 0x0fffc0000fffc000u) << 2;
    word = (word & 0x007f007f007f007fu) | (word & 0x3f803f803f803f80u) << 1;
    word |= hr_low_bytes(size - 1) & HR_MORE_BITS;
    memcpy(at, &word, sizeof word);
    return at + size;
}

#endif
