/* Moves the two lanes of an AVX vector from or to two places. GCC before 10 has no names for that. */
#ifndef HEADRACE_LANES_H
#define HEADRACE_LANES_H

#include "cpu.h"

HR_VECTOR HR_INLINE __m256i hr_load_lanes(const void *low, const void *high) {
    __m256i first = _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)low));
    return _mm256_inserti128_si256(first, _mm_loadu_si128((const __m128i *)high), 1);
}

HR_VECTOR HR_INLINE void hr_store_lanes(void *low, void *high, __m256i lanes) {
    _mm_storeu_si128((__m128i *)low, _mm256_castsi256_si128(lanes));
    _mm_storeu_si128((__m128i *)high, _mm256_extracti128_si256(lanes, 1));
}

#endif
