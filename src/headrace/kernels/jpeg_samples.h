/* Turns a JPEG file's coefficients into pixels with AVX2. Each step rounds as libjpeg-turbo's does
   with the fast integer transform and smooth upsampling, which are TensorFlow's defaults. */
#ifndef HEADRACE_JPEG_SAMPLES_H
#define HEADRACE_JPEG_SAMPLES_H

#include <math.h>

#include "lanes.h"

#define HR_ROW_SLACK 128 /* The most bytes that are read or written past the end of a row. */

typedef uint16_t hr_words __attribute__((vector_size(32)));

/* Two blocks side by side: a row of each is one vector. The last row takes what is not wanted. */
typedef struct {
    hr_words rows[9];
} hr_block_pair;

/* Where the coefficients of the left block lie in a pair, in the zigzag order of the file. */
static void hr_find_places(uint8_t places[256]) {
    memset(places, 8 * 16, 256);
    for (int diagonal = 0, k = 0; diagonal < 15; diagonal++)
        for (int along = 0; along <= diagonal; along++) {
            int y = diagonal % 2 ? along : diagonal - along, x = diagonal - y;
            if (y < 8 && x < 8) places[k++] = 16 * y + x;
        }
}

/* The factors that the transform of Arai, Agui and Nakajima (1988) leaves out, in 16384ths. */
static void hr_find_scales(const uint8_t *places, int scales[64]) {
    double factors[8];
    for (int k = 0; k < 8; k++) factors[k] = k ? cos(k * M_PI / 16) * M_SQRT2 : 1;
    for (int k = 0; k < 64; k++)
        scales[k] = 16384 * factors[places[k] / 16] * factors[places[k] % 16] + 0.5;
}

/* The words times a factor in 256ths, rounded down. */
HR_VECTOR HR_INLINE hr_words hr_times(hr_words words, int factor) {
    return (hr_words)_mm256_mulhi_epi16((__m256i)(words << 2), _mm256_set1_epi16(factor * 64));
}

HR_VECTOR HR_INLINE void hr_inverse_cosines(hr_words v[8]) {
    hr_words sum = v[0] + v[4], difference = v[0] - v[4], outer = v[2] + v[6];
    hr_words inner = hr_times(v[2] - v[6], 362) - outer;
    hr_words even[4] = {sum + outer, difference + inner, difference - inner, sum - outer}, odd[4];
    hr_words a = v[1] + v[7], b = v[5] + v[3], c = v[1] - v[7], d = v[5] - v[3];
    hr_words shared = hr_times(c + d, 473);
    odd[0] = a + b;
    odd[1] = hr_times(d, -413) - d + shared - odd[0];
    odd[2] = hr_times(a - b, 362) - odd[1];
    odd[3] = shared - hr_times(c, 277) - odd[2];
    for (int k = 0; k < 4; k++) v[k] = even[k] + odd[k], v[7 - k] = even[k] - odd[k];
}

/* Interleaves the first half of the vectors with the second, by words or else bytes. */
HR_VECTOR HR_INLINE void hr_riffle(__m256i *v, int count, int words) {
    __m256i old[8];
    for (int k = 0; k < count; k++) old[k] = v[k];
    for (int k = 0; k < count / 2; k++) {
        __m256i a = old[k], b = old[k + count / 2];
        v[2 * k] = words ? _mm256_unpacklo_epi16(a, b) : _mm256_unpacklo_epi8(a, b);
        v[2 * k + 1] = words ? _mm256_unpackhi_epi16(a, b) : _mm256_unpackhi_epi8(a, b);
    }
}

/* Writes the pair's 8 rows of 16 samples, and leaves it all zeros. */
HR_VECTOR HR_INLINE void hr_pair_to_samples(hr_block_pair *pair, const hr_block_pair *steps,
                                            uint8_t *out, size_t pitch) {
    hr_words v[8];
    __m256i turned[8];
    for (int k = 0; k < 8; k++) v[k] = pair->rows[k] * steps->rows[k], pair->rows[k] = (hr_words){0};
    hr_inverse_cosines(v);
    for (int k = 0; k < 8; k++) turned[k] = (__m256i)v[k];
    for (int round = 0; round < 3; round++) hr_riffle(turned, 8, 1);
    for (int k = 0; k < 8; k++) v[k] = (hr_words)turned[k];
    hr_inverse_cosines(v);
    for (int k = 0; k < 4; k++) {
        __m256i left = _mm256_srai_epi16((__m256i)v[2 * k], 5);
        __m256i right = _mm256_srai_epi16((__m256i)v[2 * k + 1], 5);
        turned[k] = _mm256_packs_epi16(left, right) ^ _mm256_set1_epi8(-128);
    }
    for (int round = 0; round < 3; round++) hr_riffle(turned, 4, 0);
    for (int k = 0; k < 4; k++) {
        __m256i rows = _mm256_permute4x64_epi64(turned[k], 0xd8);
        hr_store_lanes(out + 2 * k * pitch, out + (2 * k + 1) * pitch, rows);
    }
}

HR_VECTOR HR_INLINE hr_words hr_words_at(const void *place) {
    return (hr_words)_mm256_loadu_si256((const __m256i *)place);
}

HR_VECTOR HR_INLINE hr_words hr_widened(const uint8_t *bytes) {
    return (hr_words)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)bytes));
}

/* Mixes two rows of halved chroma 3 to 1, and repeats the ends. A quarter of the later rounding is
   added here, and the 128 that stands for no colour is taken off. */
HR_VECTOR HR_INLINE void hr_mix_chroma(const uint8_t *near, const uint8_t *far, int64_t count,
                                       int rounding, uint16_t *out) {
    for (int64_t x = 0; x < count; x += 16) {
        hr_words sums = hr_widened(near + x) * 3 + hr_widened(far + x) + (uint16_t)(rounding - 512);
        memcpy(out + x, &sums, sizeof sums);
    }
    out[-1] = out[0], out[count] = out[count - 1];
}

/* The next two give the values of 32 pixels: those in even places, and those in odd ones. */
HR_VECTOR HR_INLINE void hr_dealt(const uint8_t *samples, uint16_t zero, hr_words out[2]) {
    hr_words pairs = hr_words_at(samples);
    out[0] = (pairs & 255) - zero, out[1] = (pairs >> 8) - zero;
}

HR_VECTOR HR_INLINE void hr_doubled(const uint16_t *mixed, uint16_t odd_rounding, hr_words out[2]) {
    hr_words thrice = hr_words_at(mixed) * 3;
    out[0] = (hr_words)_mm256_srai_epi16((__m256i)(thrice + hr_words_at(mixed - 1)), 4);
    out[1] = (hr_words)_mm256_srai_epi16((__m256i)(thrice + hr_words_at(mixed + 1) + odd_rounding), 4);
}

HR_VECTOR HR_INLINE hr_words hr_rounded_share(hr_words words, int in_32768ths) {
    return (hr_words)_mm256_mulhrs_epi16((__m256i)words, _mm256_set1_epi16(in_32768ths));
}

HR_VECTOR HR_INLINE hr_words hr_green_share(hr_words cb, hr_words cr) {
    __m256i halves[2] = {(__m256i)cb, (__m256i)cr};
    const __m256i weights = _mm256_set1_epi32(18734 << 16 | (uint16_t)-22554);
    hr_riffle(halves, 2, 1);
    for (int k = 0; k < 2; k++) {
        __m256i sums = _mm256_madd_epi16(halves[k], weights);
        halves[k] = _mm256_srai_epi32(_mm256_add_epi32(sums, _mm256_set1_epi32(32768)), 16);
    }
    return (hr_words)_mm256_packs_epi32(halves[0], halves[1]) - cr;
}

/* Each lane of 16 pixels becomes three of output. Byte j of those is channel j % 3 of pixel j / 3,
   and no two bytes of one channel have the same j % 16: so one shuffle serves all three. */
#define HR_DEALT_PIXEL(c, j) (((j) + 16 - (c)) * 11 % 16 / 2 + ((j) + 16 - (c)) % 2 * 8)
#define HR_IS_CHANNEL(c, j) (-((j) % 3 == (c)))
#define HR_BY_BYTE(F, c)                                                                           \
    _mm256_broadcastsi128_si256(_mm_setr_epi8(F(c, 0), F(c, 1), F(c, 2), F(c, 3), F(c, 4), F(c, 5), \
        F(c, 6), F(c, 7), F(c, 8), F(c, 9), F(c, 10), F(c, 11), F(c, 12), F(c, 13), F(c, 14), F(c, 15)))

HR_VECTOR HR_INLINE void hr_store_pixels(const hr_words y[2], const hr_words cb[2],
                                         const hr_words cr[2], uint8_t *out) {
    const __m256i orders[3] = {HR_BY_BYTE(HR_DEALT_PIXEL, 0), HR_BY_BYTE(HR_DEALT_PIXEL, 1),
                               HR_BY_BYTE(HR_DEALT_PIXEL, 2)};
    const __m256i ones = HR_BY_BYTE(HR_IS_CHANNEL, 1), twos = HR_BY_BYTE(HR_IS_CHANNEL, 2);
    hr_words levels[3][2];
    __m256i channels[3];
    for (int k = 0; k < 2; k++) {
        levels[0][k] = y[k] + cr[k] + hr_rounded_share(cr[k], 13173);
        levels[1][k] = y[k] + hr_green_share(cb[k], cr[k]);
        levels[2][k] = y[k] + cb[k] + hr_rounded_share(cb[k], 25297);
    }
    for (int c = 0; c < 3; c++) {
        __m256i bytes = _mm256_packus_epi16((__m256i)levels[c][0], (__m256i)levels[c][1]);
        channels[c] = _mm256_shuffle_epi8(bytes, orders[c]);
    }
    for (int k = 0; k < 3; k++) {
        __m256i mixed = channels[k] ^ ((channels[k] ^ channels[(k + 1) % 3]) & ones) ^
                        ((channels[k] ^ channels[(k + 2) % 3]) & twos);
        hr_store_lanes(out + 16 * k, out + 48 + 16 * k, mixed);
    }
}

#endif
