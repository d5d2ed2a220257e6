/* Reads an image of RGB bytes at eight places at once, with the bits of the loops in _warps.pyx. */
#ifndef HEADRACE_WARPING_H
#define HEADRACE_WARPING_H

#include "cpu.h"

typedef struct {
    char *data;
    int64_t height, width, channels, row_bytes;
} hr_image;

#ifdef HR_X86
#include "lanes.h"

typedef int32_t hr_ints __attribute__((vector_size(32)));
typedef uint32_t hr_unsigneds __attribute__((vector_size(32)));

/* Each pixel in the low bytes of a word. The last column is read from one byte earlier. */
HR_VECTOR HR_INLINE hr_unsigneds hr_pixels_at(const hr_image *image, hr_ints y, hr_ints x, int filler) {
    hr_ints inside = ((hr_unsigneds)y < (uint32_t)image->height) &
                     ((hr_unsigneds)x < (uint32_t)image->width);
    hr_ints last = inside & (x == (int)image->width - 1);
    hr_ints offsets = (y & inside) * (int)image->row_bytes + (x & inside) * 3 + last;
    __m256i words = _mm256_mask_i32gather_epi32(_mm256_set1_epi32(filler), (const int *)image->data,
                                                (__m256i)offsets, (__m256i)inside, 1);
    return (hr_unsigneds)words >> (hr_unsigneds)(last & 8);
}

HR_VECTOR HR_INLINE hr_ints hr_nearest_places(__m256 places) {
    __m256 signs = _mm256_and_ps(places, _mm256_set1_ps(-0.f));
    __m256 nearly_half = _mm256_or_ps(signs, _mm256_set1_ps(0.49999997f));
    return (hr_ints)_mm256_cvttps_epi32(places + nearly_half);
}

HR_VECTOR HR_INLINE hr_unsigneds hr_mixed_pixels(const hr_image *image, __m256 y, __m256 x, int filler) {
    hr_ints has_weights = (x > -0x1p24f) & (x < 0x1p24f) & (y > -0x1p24f) & (y < 0x1p24f);
    __m256 top = _mm256_floor_ps(y), left = _mm256_floor_ps(x);
    __m256 right = x - left, rest_right = left + 1 - x, lower = y - top, rest_lower = top + 1 - y;
    hr_ints row = (hr_ints)_mm256_cvttps_epi32(top), column = (hr_ints)_mm256_cvttps_epi32(left);
    hr_unsigneds around[4], mixed = {0};
    for (int k = 0; k < 4; k++) around[k] = hr_pixels_at(image, row + k / 2, column + k % 2, filler);
    for (int shift = 0; shift < 24; shift += 8) {
        __m256 levels[4];
        for (int k = 0; k < 4; k++) levels[k] = _mm256_cvtepi32_ps((__m256i)(around[k] >> shift & 255));
        __m256 level = rest_lower * (rest_right * levels[0] + right * levels[1]) +
                       lower * (rest_right * levels[2] + right * levels[3]);
        mixed |= ((hr_unsigneds)_mm256_cvttps_epi32(level) & 255) << shift;
    }
    return (hr_unsigneds)_mm256_blendv_epi8(_mm256_set1_epi32(filler), (__m256i)mixed,
                                            (__m256i)has_weights);
}

/* Fills the start of a row of `width` pixels from these places, and returns how many it has done. */
HR_VECTOR static int64_t hr_warp_rgb_bytes(hr_image image, const float *xs, const float *ys,
                                           int64_t width, int bilinear, uint8_t level, char *out) {
    const int64_t most = 1 << 14, reach = image.row_bytes < 0 ? -image.row_bytes : image.row_bytes;
    if (image.width < 2 || image.width > most || image.height > most || reach > 4 * most) return 0;
    const __m256i packing = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0));
    const int filler = level * 0x010101;
    int64_t at = 0;
    for (; at + 10 <= width; at += 8, out += 24) { /* The second store writes 4 bytes too many. */
        __m256 x = _mm256_loadu_ps(xs + at), y = _mm256_loadu_ps(ys + at);
        hr_unsigneds pixels =
            bilinear ? hr_mixed_pixels(&image, y, x, filler)
                     : hr_pixels_at(&image, hr_nearest_places(y), hr_nearest_places(x), filler);
        hr_store_lanes(out, out + 12, _mm256_shuffle_epi8((__m256i)pixels, packing));
    }
    return at;
}
#else
#define hr_warp_rgb_bytes(image, xs, ys, width, bilinear, level, out) 0
#endif

#endif
