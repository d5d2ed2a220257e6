/* Which old pixels make each resized one along an axis, and with what weights.
   All of it is in TensorFlow's precision and order of operations, which decide the last bits. */
#ifndef HEADRACE_TAPS_H
#define HEADRACE_TAPS_H

#include <math.h>
#include <stdint.h>

typedef enum {
    HR_NEAREST, HR_LINEAR, HR_CUBIC, HR_AREA,
    /* The filters, which widen as an image shrinks if `antialias` is set. */
    HR_TRIANGLE, HR_GAUSSIAN, HR_KEYS_CUBIC, HR_MITCHELL_CUBIC, HR_LANCZOS3, HR_LANCZOS5,
} hr_method;

typedef struct {
    hr_method method;
    int align_corners, half_pixel_centers, antialias;
} hr_sampling;

typedef struct {
    int64_t index;
    float weight;
} hr_tap;

/* New pixel j has taps[ends[j - 1]:ends[j]]. But HR_NEAREST has one for each, and HR_LINEAR two,
   of which the second has its share as its weight. */
typedef struct {
    int64_t before, after;
    hr_tap *taps;
    int64_t *ends;
} hr_axis;

/* The distance between new pixels, in old ones. */
static inline float hr_scale(const hr_sampling *how, int64_t before, int64_t after) {
    if (how->method >= HR_TRIANGLE) return (float)(1 / (double)((float)after / (float)before));
    int ends = how->align_corners && after > 1;
    return (float)(before - ends) / (float)(after - ends);
}

static inline float hr_radius(hr_method filter) {
    static const float radii[] = {1, 1.5f, 2, 2, 3, 5};
    return radii[filter - HR_TRIANGLE];
}

static inline float hr_spread(const hr_sampling *how, float scale) {
    return how->antialias && scale > 1 ? scale : 1;
}

/* The most taps that one new pixel is given. */
static inline int64_t hr_most_taps(const hr_sampling *how, int64_t before, int64_t after) {
    float scale = hr_scale(how, before, after);
    if (how->method < HR_AREA) return 4;
    if (how->method == HR_AREA) return (int64_t)scale + 3;
    return (int64_t)(2 * hr_radius(how->method) * hr_spread(how, scale)) + 3;
}

static inline float hr_filter(hr_method filter, float x) {
    const float pi = 3.14159265359f, radius = hr_radius(filter);
    if (filter >= HR_LANCZOS3) {
        if (x > radius) return 0;
        return x <= 1e-3 ? 1 : radius * sinf(pi * x) * sinf(pi * x / radius) / (pi * pi * x * x);
    }
    if (x >= radius) return 0;
    if (filter == HR_TRIANGLE) return 1 - x;
    if (filter == HR_GAUSSIAN) return (float)exp(-x * x / 0.5);
    if (filter == HR_KEYS_CUBIC)
        return x >= 1 ? ((-0.5f * x + 2.5f) * x - 4) * x + 2 : (1.5f * x - 2.5f) * x * x + 1;
    if (x >= 1) return ((-7.0f / 18 * x + 2) * x - 10.0f / 3) * x + 16.0f / 9;
    return (7.0f / 6 * x - 2) * x * x + 8.0f / 9;
}

static inline hr_tap hr_tap_at(const hr_axis *axis, float place, float weight) {
    int64_t index = place < 0 ? 0 : (int64_t)place;
    return (hr_tap){index < axis->before ? index : axis->before - 1, weight};
}

static inline void hr_normalize(hr_tap *taps, int64_t count) {
    float total = 0;
    for (int64_t k = 0; k < count; k++) total += taps[k].weight;
    float factor = total == 0 ? 0 : 1 / total;
    for (int64_t k = 0; k < count; k++) taps[k].weight *= factor;
}

/* Cubic convolution, with the place rounded to 1/1024 of a pixel. */
static inline int64_t hr_cubic_taps(const hr_axis *axis, float place, int half, hr_tap *taps) {
    float below = floorf(place), offset = rintf((place - below) * 1024) / 1024;
    double a = half ? -0.5 : -0.75;
    for (int k = 0; k < 4; k++) {
        double x = fabs((double)offset - (k - 1));
        double near = ((a + 2) * x - (a + 3)) * x * x + 1;
        double far = ((a * x - 5 * a) * x + 8 * a) * x - 4 * a;
        taps[k] = hr_tap_at(axis, below + (k - 1), (float)(x <= 1 ? near : far));
        if (half && taps[k].index != (int64_t)below + k - 1) taps[k].weight = 0;
    }
    if (half) hr_normalize(taps, 4);
    return 4;
}

/* How much of each old pixel lies between `start` and `stop`. */
static inline int64_t hr_area_taps(const hr_axis *axis, float start, float stop, float scale,
                                   int64_t most, hr_tap *taps) {
    int64_t count = 0;
    for (float cell = floorf(start); cell < stop && count < most; cell++) {
        int cut_before = cell < start, cut_after = cell + 1 > stop;
        float covered = (cut_after ? stop : cell + 1) - (cut_before ? start : cell);
        taps[count++] = hr_tap_at(axis, cell, cut_before && cut_after ? scale : covered);
    }
    return count;
}

static inline int64_t hr_filter_taps(const hr_axis *axis, hr_method filter, float centre,
                                     float spread, int64_t most, hr_tap *taps) {
    float reach = hr_radius(filter) * spread, cell = fmaxf(ceilf(centre - reach - 0.5f), 0);
    float last = fminf(floorf(centre + reach - 0.5f), (float)(axis->before - 1));
    int64_t count = 0;
    for (; cell <= last && count < most; cell++) {
        float distance = fabsf((cell + 0.5f - centre) * (1 / spread));
        taps[count++] = hr_tap_at(axis, cell, hr_filter(filter, distance));
    }
    hr_normalize(taps, count);
    return count;
}

/* Fills the axis for HR_NEAREST or HR_LINEAR, with new pixels that run from one fraction of the old
   axis to another. `ends` says which of them lie inside it. The axis is narrowed to the old pixels
   that are used, and the first of those is returned. */
static int64_t hr_find_box_taps(hr_axis *axis, hr_method method, int64_t before, int64_t after,
                                float start, float stop) {
    int64_t least = before - 1, most = 0, each = method == HR_LINEAR ? 2 : 1;
    float last = before - 1, step = after > 1 ? (stop - start) * last / (after - 1) : 0;
    axis->before = before, axis->after = after;
    for (int64_t j = 0; j < after; j++) {
        float place = after > 1 ? start * last + j * step : 0.5 * (start + stop) * (before - 1);
        axis->ends[j] = place >= 0 && place <= last;
        place = place > last ? last : place > 0 ? place : 0;
        hr_tap *taps = axis->taps + each * j;
        taps[0] = hr_tap_at(axis, method == HR_LINEAR ? place : roundf(place), 0);
        if (method == HR_LINEAR) taps[1] = hr_tap_at(axis, ceilf(place), place - floorf(place));
        if (taps[0].index < least) least = taps[0].index;
        if (taps[each - 1].index > most) most = taps[each - 1].index;
    }
    for (int64_t k = 0; k < each * after; k++) axis->taps[k].index -= least;
    axis->before = most - least + 1;
    return least;
}

/* Fills the axis, which needs room for hr_most_taps for each new pixel, unless it fits already. */
static void hr_find_taps(hr_axis *axis, const hr_sampling *how, int64_t before, int64_t after) {
    if (axis->before == before && axis->after == after) return;
    axis->before = before, axis->after = after;
    float scale = hr_scale(how, before, after), half = how->half_pixel_centers ? 0.5f : 0;
    int64_t most = hr_most_taps(how, before, after);
    hr_tap *next = axis->taps;
    for (int64_t j = 0; j < after; j++) {
        float step = (float)j, centre = (step + half) * scale, place = centre - half;
        hr_tap *found = next;
        int64_t count = 0;
        if (how->method == HR_NEAREST) {
            *next++ = hr_tap_at(axis, how->align_corners ? roundf(centre) : centre, 1);
        } else if (how->method == HR_LINEAR) {
            *next++ = hr_tap_at(axis, place, 0);
            *next++ = hr_tap_at(axis, ceilf(place), place - floorf(place));
        } else if (how->method == HR_CUBIC) {
            count = hr_cubic_taps(axis, place, how->half_pixel_centers, found);
        } else if (how->method == HR_AREA) {
            count = hr_area_taps(axis, step * scale, (step + 1) * scale, scale, most, found);
        } else {
            float spread = hr_spread(how, scale);
            count = hr_filter_taps(axis, how->method, (step + 0.5f) * scale, spread, most, found);
        }
        /* A tap without weight would still spread a NaN or an infinity. */
        for (int64_t k = 0; k < count; k++)
            if (found[k].weight != 0) *next++ = found[k];
        axis->ends[j] = next - axis->taps;
    }
}

#endif
