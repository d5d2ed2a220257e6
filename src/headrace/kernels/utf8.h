/* Counts the characters in spans of UTF-8: the bytes outside 0x80-0xBF, valid or not. */
#ifndef HEADRACE_UTF8_H
#define HEADRACE_UTF8_H

#include "cpu.h"

static inline int hr_starts_char(uint8_t byte) { return (int8_t)byte >= -0x40; }

static inline int32_t hr_chars_in(const uint8_t *at, int64_t length) {
    int32_t count = 0;
    for (int64_t i = 0; i < length; i++) count += hr_starts_char(at[i]);
    return count;
}

static void hr_count_chars_portable(const uint8_t *data, int64_t size, const int64_t *starts,
                                    const int64_t *lengths, int32_t *counts, size_t spans) {
    for (size_t i = 0; i < spans; i++) counts[i] = hr_chars_in(data + starts[i], lengths[i]);
}

#ifdef HR_X86
/* A bit for each of 64 bytes that starts a character. */
HR_VECTOR static inline uint64_t hr_char_bits(const uint8_t *at) {
    const __m256i *halves = (const __m256i *)at, last_trail = _mm256_set1_epi8(-0x41);
    uint64_t low = (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpgt_epi8(_mm256_loadu_si256(halves), last_trail));
    uint64_t high = (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpgt_epi8(_mm256_loadu_si256(halves + 1), last_trail));
    return low | high << 32;
}

HR_VECTOR static void hr_count_chars_vector(const uint8_t *data, int64_t size,
                                            const int64_t *starts, const int64_t *lengths,
                                            int32_t *counts, size_t spans) {
    for (size_t i = 0; i < spans; i++) {
        int64_t at = starts[i], left = lengths[i], count = 0;
        for (; left > 128; at += 64, left -= 64) count += _mm_popcnt_u64(hr_char_bits(data + at));
        if (at + 128 > size) {
            counts[i] = count + hr_chars_in(data + at, left);
            continue;
        }
        /* Reading on into the buffer and masking costs less than a branch on each length. */
        count += _mm_popcnt_u64(_bzhi_u64(hr_char_bits(data + at), left));
        left = (left - 64) & -(int64_t)(left > 64);
        counts[i] = count + _mm_popcnt_u64(_bzhi_u64(hr_char_bits(data + at + 64), left));
    }
}
#else
#define hr_count_chars_vector hr_count_chars_portable
#endif

#endif
