/* Changes of pixels with three channels, in TensorFlow's order of operations. They choose between
   values and never branch, so that the compiler turns each plain loop into vector code. */
#ifndef HEADRACE_COLOURS_H
#define HEADRACE_COLOURS_H

#include <math.h>

#include "fetching.h"

enum { HR_HUE, HR_SATURATION, HR_TO_HSV, HR_FROM_HSV, HR_TO_HSV_64, HR_FROM_HSV_64 };

/* `yes ? a : b` by masks. The compiler makes branches of a chain of plain choices. */
#define HR_DEFINE_PICK(real, bits)                                     \
    HR_INLINE real hr_pick_##real(int yes, real a, real b) {           \
        union { real number; bits pattern; } first = {a}, second = {b}; \
        second.pattern ^= (first.pattern ^ second.pattern) & -(bits)yes; \
        return second.number;                                          \
    }
HR_DEFINE_PICK(float, uint32_t)
HR_DEFINE_PICK(double, uint64_t)

#define PICK(yes, a, b) _Generic((a) + (b), double: hr_pick_double, default: hr_pick_float)(yes, a, b)
#define LARGER(a, b) PICK((a) < (b), b, a)
#define SMALLER(a, b) PICK((b) < (a), b, a)

#define HR_DEFINE_HSV(real, absolute)                                                        \
    HR_INLINE void hr_to_hsv_##real(const real *in, float unused, real *out) {               \
        real red = in[0], green = in[1], blue = in[2];                                       \
        real high = LARGER(red, green), low = SMALLER(red, green);                           \
        high = LARGER(high, blue);                                                           \
        real range = high - SMALLER(low, blue), scale = 1 / range * ((real)1 / 6);           \
        real hue = PICK(green == high, scale * (blue - red) + (real)2 / 6,                   \
                        scale * (red - green) + (real)4 / 6);                                \
        hue = PICK(range > 0, PICK(red == high, scale * (green - blue), hue), 0);            \
        out[0] = PICK(hue < 0, hue + 1, hue);                                                \
        out[1] = PICK(high > 0, range / high, 0);                                            \
        out[2] = high;                                                                       \
    }                                                                                        \
    HR_INLINE void hr_from_hsv_##real(const real *in, float unused, real *out) {             \
        real hue = in[0] * 6, saturation = in[1], value = in[2];                             \
        real pure[] = {absolute(hue - 3) - 1, 2 - absolute(hue - 2), 2 - absolute(hue - 4)}; \
        for (int c = 0; c < 3; c++) {                                                        \
            real share = LARGER(pure[c], 0);                                                 \
            out[c] = (1 - saturation + saturation * SMALLER(share, 1)) * value;              \
        }                                                                                    \
    }
HR_DEFINE_HSV(float, fabsf)
HR_DEFINE_HSV(double, fabs)

#define real float
#define MARK HR_INLINE
#define TYPED(name) name
#define ONLY(yes, a) PICK(yes, a, 0)
#define WHOLE(a) (float)(int)(a)
#define IS_ODD(a) ((int)(a) & 1)
#define ABSOLUTE fabsf
#define ADD_SIXTHS(a, sixths) (float)((a) + (sixths) * (1.0 / 6))
#include "colour_changes.h"

HR_INLINE void hr_hue(const float *in, float turn, float *out) {
    float levels[3];
    hr_turned_hue(in, turn, levels);
    hr_from_levels(levels, out);
}

HR_INLINE void hr_saturation(const float *in, float factor, float *out) {
    float scaled[3];
    hr_scaled_saturation(in, factor, scaled);
    hr_from_saturation(scaled, out);
}

#define HR_EACH_PIXEL(real, change)                                            \
    for (int64_t at = 0; at < 3 * pixels; at += 3)                             \
        change((const real *)in + at, amount, (real *)out + at);               \
    break

HR_INLINE void hr_colours(int change, const void *restrict in, int64_t pixels, float amount,
                          void *restrict out) {
    switch (change) {
    case HR_HUE: HR_EACH_PIXEL(float, hr_hue);
    case HR_SATURATION: HR_EACH_PIXEL(float, hr_saturation);
    case HR_TO_HSV: HR_EACH_PIXEL(float, hr_to_hsv_float);
    case HR_FROM_HSV: HR_EACH_PIXEL(float, hr_from_hsv_float);
    case HR_TO_HSV_64: HR_EACH_PIXEL(double, hr_to_hsv_double);
    case HR_FROM_HSV_64: HR_EACH_PIXEL(double, hr_from_hsv_double);
    }
}

static void hr_colours_portable(int change, const void *in, int64_t pixels, float amount, void *out) {
    hr_colours(change, in, pixels, amount, out);
}

#ifdef HR_X86
HR_VECTOR HR_INLINE __m256 hr_add_sixths(__m256 eight, __m256 sixths) {
#define HR_HALF(k) _mm256_cvtpd_ps(_mm256_cvtps_pd(_mm256_extractf128_ps(eight, k)) + \
                                   _mm256_cvtps_pd(_mm256_extractf128_ps(sixths, k)) * (1.0 / 6))
    return _mm256_set_m128(HR_HALF(1), HR_HALF(0));
}

#define real __m256
#define MARK HR_VECTOR HR_INLINE
#define TYPED(name) name##_of_eight
#define EIGHT(a) ((a) - _mm256_setzero_ps())
#define PICK(yes, a, b) _mm256_blendv_ps(EIGHT(b), EIGHT(a), (__m256)(yes))
#define ONLY(yes, a) _mm256_and_ps((__m256)(yes), EIGHT(a))
#define LARGER(a, b) _mm256_max_ps(b, EIGHT(a))
#define SMALLER(a, b) _mm256_min_ps(b, EIGHT(a))
#define WHOLE(a) _mm256_cvtepi32_ps(_mm256_cvttps_epi32(a))
#define IS_ODD(a) _mm256_slli_epi32(_mm256_cvttps_epi32(a), 31)
#define ABSOLUTE(a) _mm256_andnot_ps(_mm256_set1_ps(-0.f), a)
#define ADD_SIXTHS hr_add_sixths
#include "colour_changes.h"

/* Turns three vectors of pixels into one for each channel, or back: the blend is its own inverse.
   The channels come out with their pixels 1 and 2 places apart, which `hr_turned` mends. */
HR_VECTOR HR_INLINE void hr_sort_channels(const __m256 in[3], __m256 out[3]) {
    for (int c = 0; c < 3; c++) {
        __m256 two = _mm256_blend_ps(in[(3 - c) % 3], in[(4 - c) % 3], 0x92);
        out[c] = _mm256_blend_ps(two, in[(5 - c) % 3], 0x24);
    }
}

HR_VECTOR HR_INLINE __m256 hr_turned(__m256 eight, int by) {
    __m256i places = _mm256_setr_epi32(by, by + 1, by + 2, by + 3, by + 4, by + 5, by + 6, by + 7);
    return _mm256_permutevar8x32_ps(eight, places);
}

HR_VECTOR HR_INLINE void hr_load_channels(const float *pixels, __m256 channels[3]) {
    __m256 mixed[3];
    for (int k = 0; k < 3; k++) mixed[k] = _mm256_loadu_ps(pixels + 8 * k);
    hr_sort_channels(mixed, channels);
    for (int c = 1; c < 3; c++) channels[c] = hr_turned(channels[c], c);
}

HR_VECTOR HR_INLINE void hr_store_channels(const __m256 channels[3], float *pixels) {
    __m256 turned[3] = {channels[0], hr_turned(channels[1], 7), hr_turned(channels[2], 6)}, mixed[3];
    hr_sort_channels(turned, mixed);
    for (int k = 0; k < 3; k++) _mm256_storeu_ps(pixels + 8 * k, mixed[k]);
}

#define HR_EIGHTS_AT_ONCE 32

/* Each step is a loop of its own. One chain of all is too long for the processor to overlap. */
HR_VECTOR HR_INLINE void hr_by_eights(int change, const float *in, int64_t eights, float amount,
                                      float *out) {
    __m256 held[HR_EIGHTS_AT_ONCE][3];
    for (int64_t count; eights; eights -= count, in += 24 * count, out += 24 * count) {
        count = eights < HR_EIGHTS_AT_ONCE ? eights : HR_EIGHTS_AT_ONCE;
        for (int at = 0; at < count; at++) hr_load_channels(in + 24 * at, held[at]);
        for (int at = 0; at < count; at++) {
            for (int line = 0; line < 2; line++) hr_fetch_ahead(out + 24 * at, 48 * line);
            if (change == HR_HUE) hr_turned_hue_of_eight(held[at], amount, held[at]);
            else hr_scaled_saturation_of_eight(held[at], amount, held[at]);
        }
        for (int at = 0; at < count; at++) {
            for (int line = 0; line < 2; line++) hr_fetch_ahead(in + 24 * (count + at), 48 * line);
            if (change == HR_HUE) hr_from_levels_of_eight(held[at], held[at]);
            else hr_from_saturation_of_eight(held[at], held[at]);
        }
        for (int at = 0; at < count; at++) hr_store_channels(held[at], out + 24 * at);
    }
}

HR_VECTOR static void hr_colours_vector(int change, const void *in, int64_t pixels, float amount,
                                        void *out) {
    int64_t done = change == HR_HUE || change == HR_SATURATION ? pixels - pixels % 8 : 0;
    if (change == HR_HUE) hr_by_eights(HR_HUE, in, done / 8, amount, out);
    else hr_by_eights(HR_SATURATION, in, done / 8, amount, out);
    hr_colours(change, (const float *)in + 3 * done, pixels - done, amount, (float *)out + 3 * done);
}
#else
#define hr_colours_vector hr_colours_portable
#endif

/* The changes as loops of a formula, whose blocks hold whole pixels. The second operand has the
   amount, of which only the first is read. */
#define HR_COLOUR_LOOP(name, path, change)                                                         \
    static void name(void *out, const void *in, const void *amount, const void *c, int64_t count) { \
        path(change, in, count / 3, change <= HR_SATURATION ? *(const float *)amount : 0, out);    \
    }
#define HR_COLOUR_LOOPS                                                                            \
    COLOUR(AdjustHue, float32, " float32", HR_HUE)                                                 \
    COLOUR(AdjustSaturation, float32, " float32", HR_SATURATION)                                   \
    COLOUR(RGBToHSV, float32, "", HR_TO_HSV) COLOUR(RGBToHSV, float64, "", HR_TO_HSV_64)           \
    COLOUR(HSVToRGB, float32, "", HR_FROM_HSV) COLOUR(HSVToRGB, float64, "", HR_FROM_HSV_64)

#define COLOUR(op, T, amount, change)                                                              \
    HR_COLOUR_LOOP(hr_##op##_##T, hr_colours_portable, change)                                     \
    HR_COLOUR_LOOP(hr_##op##_##T##_vector, hr_colours_vector, change)
HR_COLOUR_LOOPS
#undef COLOUR

#endif
