/* Four rows times a panel of 16 columns. Each sum takes its terms in order, with one rounding for
   each, so both functions give the same bits wherever a row stands. */
#ifndef HEADRACE_PRODUCTS_H
#define HEADRACE_PRODUCTS_H

#include <math.h>

#include "cpu.h"

#define HR_TILE_ROWS 4
#define HR_PANEL 16

static void hr_tile_portable(const float **rows, const float *panel, size_t first, size_t end,
                             float *tile) {
    float sums[HR_TILE_ROWS * HR_PANEL] = {0};
    for (size_t k = first; k < end; k++)
        for (int i = 0; i < HR_TILE_ROWS; i++)
            for (int j = 0; j < HR_PANEL; j++)
                sums[i * HR_PANEL + j] =
                    fmaf(rows[i][k], panel[k * HR_PANEL + j], sums[i * HR_PANEL + j]);
    for (int i = 0; i < HR_TILE_ROWS * HR_PANEL; i++) tile[i] = sums[i] + 0.0f; /* Never -0. */
}

static inline int hr_all_finite(const float *values, size_t count) {
    uint32_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, 4);
        carries |= (bits & 0x7f800000) + 0x00800000;
    }
    return !(carries >> 31);
}

#ifdef HR_X86
/* Every processor with AVX2 and BMI2 also has FMA. */
__attribute__((target("avx2,fma"))) static void hr_tile_vector(const float **rows,
                                                               const float *panel, size_t first,
                                                               size_t end, float *tile) {
    __m256 zero = _mm256_setzero_ps(), sums[2 * HR_TILE_ROWS];
    for (int i = 0; i < 2 * HR_TILE_ROWS; i++) sums[i] = zero;
    for (size_t k = first; k < end; k++) {
        __m256 left = _mm256_loadu_ps(panel + k * HR_PANEL);
        __m256 right = _mm256_loadu_ps(panel + k * HR_PANEL + 8);
        for (int i = 0; i < HR_TILE_ROWS; i++) {
            __m256 factor = _mm256_set1_ps(rows[i][k]);
            sums[2 * i] = _mm256_fmadd_ps(factor, left, sums[2 * i]);
            sums[2 * i + 1] = _mm256_fmadd_ps(factor, right, sums[2 * i + 1]);
        }
    }
    for (int i = 0; i < 2 * HR_TILE_ROWS; i++)
        _mm256_storeu_ps(tile + 8 * i, _mm256_add_ps(sums[i], zero));
}
#else
#define hr_tile_vector hr_tile_portable
#endif

#endif
