/* Widens float16 to float32. Both functions are exact, and make a signalling NaN quiet. */
#ifndef HEADRACE_HALVES_H
#define HEADRACE_HALVES_H

#include "cpu.h"

static void hr_widen_portable(const uint8_t *halves, size_t count, float *out) {
    for (size_t i = 0; i < count; i++) {
        uint16_t half;
        memcpy(&half, halves + 2 * i, 2);
        uint32_t magnitude = half & 0x7fff, bits;
        if (magnitude < 0x0400) { /* Zero or subnormal: a multiple of 2^-24. */
            float small = (float)magnitude * 0x1p-24f;
            memcpy(&bits, &small, 4);
        } else if (magnitude < 0x7c00) { /* Normal: the exponent's bias goes from 15 to 127. */
            bits = (magnitude << 13) + ((127 - 15) << 23);
        } else { /* Infinity or NaN. */
            bits = magnitude << 13 | (magnitude == 0x7c00 ? 0x7f800000 : 0x7fc00000);
        }
        bits |= (uint32_t)(half & 0x8000) << 16;
        memcpy(out + i, &bits, 4);
    }
}

#ifdef HR_X86
HR_VECTOR static void hr_widen_vector(const uint8_t *halves, size_t count, float *out) {
    size_t i = 0;
    for (; i + 8 <= count; i += 8) {
        __m128i eight = _mm_loadu_si128((const __m128i *)(halves + 2 * i));
        _mm256_storeu_ps(out + i, _mm256_cvtph_ps(eight));
    }
    hr_widen_portable(halves + 2 * i, count - i, out + i);
}
#else
#define hr_widen_vector hr_widen_portable
#endif

#endif
