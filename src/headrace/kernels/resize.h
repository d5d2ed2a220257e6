/* Resizes one image, a few rows at a time, so that what lies between its two passes stays in cache.
   The vector types are the compiler's own, and the code is compiled for each kind of processor. */
#ifndef HEADRACE_RESIZE_H
#define HEADRACE_RESIZE_H

#include "cpu.h"
#include "taps.h"

#define HR_LANES 4 /* The channels of a pixel that are done at once. */
#define HR_BAND 4  /* The rows that are done at once along a row, which share their taps. */
#define HR_STRIP 32 /* The samples that are summed at once down the columns, in registers. */
typedef float hr_pixel __attribute__((vector_size(HR_LANES * sizeof(float))));

/* Rows are contiguous, of floats or else bytes. `scratch` has 2 * HR_BAND rows, `pitch` floats
   apart, each with room for a row of either image and HR_LANES floats more. */
typedef struct {
    hr_sampling how;
    hr_axis rows, columns;
    const char *source;
    char *out;
    int64_t source_stride, out_stride, channels, itemsize, pitch;
    float *scratch;
} hr_resizing;

HR_INLINE hr_pixel hr_pixel_at(const float *samples) {
    hr_pixel pixel;
    memcpy(&pixel, samples, sizeof pixel);
    return pixel;
}

HR_INLINE const char *hr_source_row(const hr_resizing *job, int64_t y) {
    return job->source + y * job->source_stride;
}

HR_INLINE float *hr_out_row(const hr_resizing *job, int64_t y) {
    return (float *)(job->out + y * job->out_stride);
}

HR_INLINE void hr_widen_row(const hr_resizing *job, int64_t y, float *restrict out) {
    const uint8_t *restrict row = (const uint8_t *)hr_source_row(job, y);
    int64_t size = job->columns.before * job->channels;
    if (job->itemsize > 1) memcpy(out, row, size * sizeof(float));
    else for (int64_t at = 0; at < size; at++) out[at] = row[at];
}

HR_INLINE void hr_mix_pairs(const hr_axis *columns, int64_t channels, const float *restrict row,
                            float *restrict out) {
    const hr_tap *pair = columns->taps;
    for (int64_t x = columns->after; x--; pair += 2, out += channels) {
        for (int64_t c = 0; c < channels; c += HR_LANES) {
            hr_pixel left = hr_pixel_at(row + pair[0].index * channels + c);
            left += (hr_pixel_at(row + pair[1].index * channels + c) - left) * pair[1].weight;
            memcpy(out + c, &left, sizeof left);
        }
    }
}

/* Mixes pairs of columns, and then pairs of rows. */
HR_INLINE void hr_bilinear(const hr_resizing *job, int64_t channels) {
    int64_t size = job->columns.after * channels, held[2] = {-1, -1};
    float *widened = job->scratch, *mixed[2] = {widened + job->pitch, widened + 2 * job->pitch};
    for (int64_t y = 0; y < job->rows.after; y++) {
        const hr_tap *pair = job->rows.taps + 2 * y;
        if (held[1] == pair[0].index) { /* One row's lower source is often the next one's upper. */
            float *spare = mixed[0];
            mixed[0] = mixed[1], mixed[1] = spare, held[1] = held[0], held[0] = pair[0].index;
        }
        for (int side = 0; side < 2; side++) {
            if (held[side] == pair[side].index) continue;
            hr_widen_row(job, held[side] = pair[side].index, widened);
            hr_mix_pairs(&job->columns, channels, widened, mixed[side]);
        }
        const float *restrict upper = mixed[0], *restrict lower = mixed[1], share = pair[1].weight;
        float *restrict out = hr_out_row(job, y);
        for (int64_t at = 0; at < size; at++) out[at] = upper[at] + (lower[at] - upper[at]) * share;
    }
}

/* Resizes the first HR_BAND rows of the scratch along their length, into the others. */
HR_INLINE void hr_weigh_along(const hr_resizing *job, int64_t channels) {
    const int64_t pitch = job->pitch, *ends = job->columns.ends, width = job->columns.after;
    const hr_tap *taps = job->columns.taps;
    const float *restrict band = job->scratch;
    float *restrict out = job->scratch + HR_BAND * pitch;
    for (int64_t x = 0, first = 0; x < width; first = ends[x++]) {
        for (int64_t c = 0; c < channels; c += HR_LANES) {
            hr_pixel sums[HR_BAND] = {{0}};
            for (const hr_tap *tap = taps + first; tap < taps + ends[x]; tap++) {
                const float *samples = band + tap->index * channels + c;
                for (int y = 0; y < HR_BAND; y++)
                    sums[y] += hr_pixel_at(samples + y * pitch) * tap->weight;
            }
            for (int y = 0; y < HR_BAND; y++)
                memcpy(out + y * pitch + x * channels + c, &sums[y], sizeof(hr_pixel));
        }
    }
}

typedef float hr_eight __attribute__((vector_size(8 * sizeof(float))));

/* GCC finds the instruction that widens eight bytes only when it is asked for by name. */
HR_INLINE void hr_widen_eight(const char *bytes, hr_eight *out) {
    for (int at = 0; at < 8; at++) (*out)[at] = (uint8_t)bytes[at];
}
typedef void (*hr_widener)(const char *bytes, hr_eight *out);

/* Row y of the image when only its height is changed. `widen` is NULL for floats. */
HR_INLINE void hr_weigh_down(const hr_resizing *job, int64_t y, hr_widener widen, float *out) {
    const hr_tap *first = job->rows.taps + (y ? job->rows.ends[y - 1] : 0);
    const hr_tap *end = job->rows.taps + job->rows.ends[y];
    int64_t at = 0, size = job->columns.before * job->channels;
    for (; at + HR_STRIP <= size; at += HR_STRIP) {
        hr_eight sums[HR_STRIP / 8] = {{0}}, samples;
        for (const hr_tap *tap = first; tap < end; tap++) {
            const char *row = hr_source_row(job, tap->index);
            for (int part = 0; part < HR_STRIP / 8; part++) {
                if (widen) widen(row + at + 8 * part, &samples);
                else memcpy(&samples, (const float *)row + at + 8 * part, sizeof samples);
                sums[part] += samples * tap->weight;
            }
        }
        for (int part = 0; part < HR_STRIP / 8; part++) {
            samples = sums[part];
            memcpy(out + at + 8 * part, &samples, sizeof samples);
        }
    }
    memset(out + at, 0, (size - at) * sizeof(float));
    for (const hr_tap *tap = first; tap < end; tap++) {
        const char *row = hr_source_row(job, tap->index);
        for (int64_t rest = at; rest < size; rest++)
            out[rest] += (widen ? (uint8_t)row[rest] : ((const float *)row)[rest]) * tap->weight;
    }
}

HR_INLINE void hr_rows_first(const hr_resizing *job, int64_t channels, hr_widener widen) {
    for (int64_t top = 0; top < job->rows.after; top += HR_BAND) {
        int64_t count = job->rows.after - top < HR_BAND ? job->rows.after - top : HR_BAND;
        for (int64_t y = 0; y < count; y++) {
            if (job->itemsize > 1) hr_weigh_down(job, top + y, NULL, job->scratch + y * job->pitch);
            else hr_weigh_down(job, top + y, widen, job->scratch + y * job->pitch);
        }
        hr_weigh_along(job, channels);
        for (int64_t y = 0; y < count; y++)
            memcpy(hr_out_row(job, top + y), job->scratch + (HR_BAND + y) * job->pitch,
                   job->columns.after * channels * sizeof(float));
    }
}

/* The mean of each area: sums along the rows, then sums of those. */
HR_INLINE void hr_area_means(const hr_resizing *job, int64_t channels) {
    const hr_axis *rows = &job->rows, *columns = &job->columns;
    const hr_tap *tap = rows->taps;
    int64_t size = columns->after * channels, top = -HR_BAND;
    float share = 1 / (hr_scale(&job->how, rows->before, rows->after) *
                       hr_scale(&job->how, columns->before, columns->after));
    for (int64_t y = 0; y < rows->after; y++) {
        float *restrict out = hr_out_row(job, y);
        memset(out, 0, size * sizeof(float));
        for (; tap < rows->taps + rows->ends[y]; tap++) {
            if (tap->index < top || tap->index >= top + HR_BAND) {
                top = tap->index;
                for (int64_t k = 0; k < HR_BAND && top + k < rows->before; k++)
                    hr_widen_row(job, top + k, job->scratch + k * job->pitch);
                hr_weigh_along(job, channels);
            }
            const float *restrict sums = job->scratch + (HR_BAND + tap->index - top) * job->pitch;
            const float weight = tap->weight;
            for (int64_t at = 0; at < size; at++) out[at] += sums[at] * weight;
        }
        for (int64_t at = 0; at < size; at++) out[at] *= share;
    }
}

HR_INLINE void hr_pick_sized(const hr_resizing *job, int64_t size) {
    for (int64_t y = 0; y < job->rows.after; y++) {
        const char *row = hr_source_row(job, job->rows.taps[y].index);
        const hr_tap *tap = job->columns.taps;
        char *restrict out = job->out + y * job->out_stride;
        for (int64_t x = job->columns.after; x--; tap++, out += size)
            memcpy(out, row + tap->index * size, size);
    }
}

/* Copies the nearest pixels, of any dtype. A constant size turns each memcpy into a move or two. */
static void hr_pick_pixels(const hr_resizing *job) {
    switch (job->channels * job->itemsize) {
    case 1: hr_pick_sized(job, 1); break;
    case 3: hr_pick_sized(job, 3); break;
    case 4: hr_pick_sized(job, 4); break;
    case 12: hr_pick_sized(job, 12); break;
    default: hr_pick_sized(job, job->channels * job->itemsize);
    }
}

HR_INLINE void hr_blend_sized(const hr_resizing *job, int64_t channels, hr_widener widen) {
    const hr_axis *rows = &job->rows, *columns = &job->columns;
    if (job->how.method == HR_AREA) hr_area_means(job, channels);
    else if (job->how.method != HR_LINEAR) hr_rows_first(job, channels, widen);
    else if (rows->before != rows->after || columns->before != columns->after)
        hr_bilinear(job, channels);
    else for (int64_t y = 0; y < rows->after; y++) hr_widen_row(job, y, hr_out_row(job, y));
}

/* Any method but HR_NEAREST. Three channels, the usual number, get loops of their own. */
HR_INLINE void hr_blend(const hr_resizing *job, hr_widener widen) {
    if (job->channels == 3) hr_blend_sized(job, 3, widen);
    else hr_blend_sized(job, job->channels, widen);
}

static void hr_blend_portable(const hr_resizing *job) { hr_blend(job, hr_widen_eight); }

#ifdef HR_X86
HR_VECTOR static inline void hr_widen_eight_vector(const char *bytes, hr_eight *out) {
    *out = _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes)));
}

HR_VECTOR static void hr_blend_vector(const hr_resizing *job) {
    hr_blend(job, hr_widen_eight_vector);
}
#else
#define hr_blend_vector hr_blend_portable
#endif

#endif
