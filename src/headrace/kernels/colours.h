/* Changes of pixels with three channels, in TensorFlow's order of operations. They choose between
   values and never branch, so that the compiler turns each loop into vector code. */
#ifndef HEADRACE_COLOURS_H
#define HEADRACE_COLOURS_H

#include <math.h>

#include "cpu.h"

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

/* The colour at `hue`, from 0 up to 6, whose channels have these three levels. */
HR_INLINE void hr_place_levels(float hue, float low, float middle, float high, float *out) {
    out[0] = PICK((hue >= 1) & (hue < 5), PICK((hue >= 2) & (hue < 4), low, middle), high);
    out[1] = PICK(hue < 4, PICK((hue >= 1) & (hue < 3), high, middle), low);
    out[2] = PICK(hue < 2, low, PICK((hue >= 3) & (hue < 5), high, middle));
}

/* `turn` is from -1 to 1. */
HR_INLINE void hr_hue(const float *in, float turn, float *out) {
    float red = in[0], green = in[1], blue = in[2];
    float less = PICK(red < green, red, green), more = PICK(red < green, green, red);
    float low = SMALLER(less, blue), high = LARGER(more, blue);
    float middle = PICK(blue < less, less, SMALLER(blue, more));
    float share = (middle - low) / (high - low), rest = 1 - share;
    float greenish = PICK(blue < less, 1 + rest, PICK(blue > more, 3 + rest, 2 + share));
    float reddish = PICK(blue < less, share, PICK(blue > more, 4 + share, 5 + rest));
    float hue = PICK(high == low, 0, PICK(red < green, greenish, reddish)) + turn * 6;
    hue += PICK(hue < 0, 6, 0);
    hue -= PICK(hue >= 12, 12, PICK(hue >= 6, 6, 0));
    int sector = PICK(hue >= 0, hue, 0);
    share = PICK(sector & 1, 1 - (hue - sector), hue - sector);
    hr_place_levels(hue, low, low + share * (high - low), high, out);
}

HR_INLINE void hr_saturation(const float *in, float factor, float *out) {
    float red = in[0], green = in[1], blue = in[2];
    float high = LARGER(green, blue), low = SMALLER(green, blue);
    high = LARGER(red, high);
    float range = high - SMALLER(red, low), saturation = PICK(high > 0, range / high, 0) * factor;
    float lean = PICK(red == high, green - blue, PICK(green == high, blue - red, red - green));
    float sixths = PICK(red == high, 0, PICK(green == high, 2, 4));
    float hue = 1 / (6 * range) * lean + sixths * (1.0 / 6);
    hue = PICK(range <= 0, 0, hue);
    hue = (hue + PICK(hue < 0, 1, 0)) * 6;
    saturation = LARGER(0, saturation);
    float chroma = SMALLER(1, saturation) * high;
    float phase = hue - PICK(hue >= 4, 4, PICK(hue >= 2, 2, 0));
    low = high - chroma;
    /* As in TensorFlow, a hue that has been rounded up to a whole turn gives grey. */
    float middle = PICK(hue < 6, chroma * (1 - fabsf(phase - 1)) + low, low);
    hr_place_levels(hue, low, middle, PICK(hue < 6, chroma + low, low), out);
}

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
HR_VECTOR static void hr_colours_vector(int change, const void *in, int64_t pixels, float amount,
                                        void *out) {
    hr_colours(change, in, pixels, amount, out);
}
#else
#define hr_colours_vector hr_colours_portable
#endif

#endif
