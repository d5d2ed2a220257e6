/* Finds line feeds. Each function writes the offset just past each one to `ends`, stops when
   `room` are written, and returns how many it wrote. */
#ifndef HEADRACE_NEWLINES_H
#define HEADRACE_NEWLINES_H

#include "cpu.h"

static size_t hr_newlines_portable(const uint8_t *data, size_t at, size_t size, int64_t *ends,
                                   size_t room) {
    size_t count = 0;
    const uint8_t *found;
    while (count < room && at < size && (found = memchr(data + at, '\n', size - at)))
        ends[count++] = at = found - data + 1;
    return count;
}

#ifdef HR_X86
HR_VECTOR static inline uint64_t hr_newline_bits(const uint8_t *at) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)at);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\n')));
}

HR_VECTOR static size_t hr_newlines_vector(const uint8_t *data, size_t at, size_t size,
                                           int64_t *ends, size_t room) {
    size_t count = 0;
    for (; at + 64 <= size && count + 64 <= room; at += 64) {
        uint64_t bits = hr_newline_bits(data + at) | hr_newline_bits(data + at + 32) << 32;
        int64_t *out = ends + count;
        count += _mm_popcnt_u64(bits);
        /* Four at a time, found or not: a branch for each line would mostly be mispredicted. */
        do {
            for (int i = 0; i < 4; i++, bits = _blsr_u64(bits)) *out++ = at + _tzcnt_u64(bits) + 1;
        } while (bits);
    }
    return count + hr_newlines_portable(data, at, size, ends + count, room - count);
}
#else
#define hr_newlines_vector hr_newlines_portable
#endif

#endif
