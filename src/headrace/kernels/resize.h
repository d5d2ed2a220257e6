/* Resizes one image, a few rows at a time, so that what lies between its two passes stays in cache.
   A pixel's vector type is the compiler's own, and the code is compiled for each kind of processor. */
#ifndef HEADRACE_RESIZE_H
#define HEADRACE_RESIZE_H

#include "cpu.h"
#include "taps.h"

#define HR_LANES 4 /* The channels of a pixel that are done at once. */
#define HR_BAND 8  /* The rows that are done at once along a row, which share their taps. */
#define HR_SCRATCH_ROWS (3 * HR_BAND)
typedef float hr_pixel __attribute__((vector_size(HR_LANES * sizeof(float))));

/* Rows are contiguous, of floats or else bytes. `scratch` has HR_SCRATCH_ROWS, `pitch` floats apart,
   each with room for a row of either image and 8 floats more. Bytes count times `byte_scale`. */
typedef struct {
    hr_sampling how;
    hr_axis rows, columns;
    const char *source;
    char *out;
    int64_t source_stride, out_stride, channels, itemsize, pitch;
    float *scratch, byte_scale;
    int is_box;
    const void *plan; /* For hr_mix_bytes, or NULL. */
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
    const float scale = job->byte_scale;
    if (job->itemsize > 1) memcpy(out, row, size * sizeof(float));
    else for (int64_t at = 0; at < size; at++) out[at] = row[at] * scale;
}

/* Mixes the pairs of columns in one or two source rows, which share the cost of reading the taps. */
HR_INLINE void hr_mix_pairs(const hr_resizing *job, int64_t channels, int count,
                            const hr_tap *rows, float *const *mixed) {
    const float *widened[2] = {job->scratch, job->scratch + job->pitch};
    float *out[2] = {mixed[0], mixed[count - 1]};
    const hr_tap *pair = job->columns.taps;
    for (int y = 0; y < count; y++) hr_widen_row(job, rows[y].index, job->scratch + y * job->pitch);
    for (int64_t at = 0, size = job->columns.after * channels; at < size; at += channels, pair += 2) {
        const int64_t left = pair[0].index * channels, right = pair[1].index * channels;
        const float share = pair[1].weight;
        for (int64_t c = 0; c < channels; c += HR_LANES) {
            for (int y = 0; y < count; y++) {
                hr_pixel pixel = hr_pixel_at(widened[y] + left + c);
                pixel += (hr_pixel_at(widened[y] + right + c) - pixel) * share;
                memcpy(out[y] + at + c, &pixel, sizeof pixel);
            }
        }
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

/* These two set `size` floats to the weighted sum of the source rows that the taps name. */
static void hr_weigh_down(const hr_resizing *job, const hr_tap *tap, const hr_tap *end,
                          int64_t size, float *restrict out) {
    const float scale = job->byte_scale;
    memset(out, 0, size * sizeof(float));
    for (; tap < end; tap++) {
        const uint8_t *restrict bytes = (const uint8_t *)hr_source_row(job, tap->index);
        const float *restrict floats = (const float *)bytes, weight = tap->weight;
        if (job->itemsize > 1) for (int64_t at = 0; at < size; at++) out[at] += floats[at] * weight;
        else for (int64_t at = 0; at < size; at++) out[at] += bytes[at] * scale * weight;
    }
}

#ifdef HR_X86
#include "resize_vector.h"
#else
#define hr_weigh_down_vector hr_weigh_down
#define hr_weigh_along_rgb(job) hr_weigh_along(job, 3)
#define hr_mix_bytes(job, count, rows, mixed) ((void)0)
#endif

HR_INLINE void hr_mix(const hr_resizing *job, int64_t channels, int vector, int count,
                      const hr_tap *rows, float *const *mixed) {
    if (vector && job->plan) hr_mix_bytes(job, count, rows, mixed);
    else hr_mix_pairs(job, channels, count, rows, mixed);
}

/* Mixes pairs of columns, and then pairs of rows. */
HR_INLINE void hr_bilinear(const hr_resizing *job, int64_t channels, int vector) {
    int64_t size = job->columns.after * channels, held[2] = {-1, -1};
    float *mixed[2] = {job->scratch + 2 * job->pitch, job->scratch + 3 * job->pitch};
    for (int64_t y = 0; y < job->rows.after; y++) {
        const hr_tap *pair = job->rows.taps + 2 * y;
        int has_pair = held[0] == pair[0].index && held[1] == pair[1].index;
        if (!has_pair && held[1] == pair[0].index) { /* The lower row becomes the upper one. */
            float *spare = mixed[0];
            mixed[0] = mixed[1], mixed[1] = spare;
            hr_mix(job, channels, vector, 1, pair + 1, mixed + 1);
        } else if (!has_pair) {
            hr_mix(job, channels, vector, 2, pair, mixed);
        }
        held[0] = pair[0].index, held[1] = pair[1].index;
        const float *restrict upper = mixed[0], *restrict lower = mixed[1], share = pair[1].weight;
        float *restrict out = hr_out_row(job, y);
        for (int64_t at = 0; at < size; at++) out[at] = upper[at] + (lower[at] - upper[at]) * share;
    }
}

HR_INLINE void hr_weigh_band(const hr_resizing *job, int64_t channels, int vector) {
    if (vector && channels == 3 && job->columns.after > 8) hr_weigh_along_rgb(job);
    else hr_weigh_along(job, channels);
}

HR_INLINE void hr_rows_first(const hr_resizing *job, int64_t channels, int vector) {
    const hr_tap *first = job->rows.taps;
    for (int64_t top = 0; top < job->rows.after; top += HR_BAND) {
        int64_t count = job->rows.after - top < HR_BAND ? job->rows.after - top : HR_BAND;
        for (int64_t y = 0; y < count; y++) {
            const hr_tap *end = job->rows.taps + job->rows.ends[top + y];
            (vector ? hr_weigh_down_vector : hr_weigh_down)(
                job, first, end, job->columns.before * channels, job->scratch + y * job->pitch);
            first = end;
        }
        hr_weigh_band(job, channels, vector);
        for (int64_t y = 0; y < count; y++)
            memcpy(hr_out_row(job, top + y), job->scratch + (HR_BAND + y) * job->pitch,
                   job->columns.after * channels * sizeof(float));
    }
}

/* The mean of each area: sums along the rows, then sums of those. */
HR_INLINE void hr_area_means(const hr_resizing *job, int64_t channels, int vector) {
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
                hr_weigh_band(job, channels, vector);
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

/* Sets the pixels of a resized box that lie outside the image. */
static void hr_fill_outside(const hr_resizing *job, float level) {
    const int64_t width = job->columns.after, *inside = job->columns.ends;
    int64_t first = 0, end = width; /* Those inside are one run, since the places rise or fall. */
    while (first < end && !inside[first]) first++;
    while (first < end && !inside[end - 1]) end--;
    for (int64_t y = 0; y < job->rows.after; y++) {
        float *out = hr_out_row(job, y);
        for (int64_t at = (job->rows.ends[y] ? first : width) * job->channels; at--;) out[at] = level;
        for (int64_t at = end * job->channels; at < width * job->channels; at++) out[at] = level;
    }
}

HR_INLINE void hr_blend_sized(const hr_resizing *job, int64_t channels, int vector) {
    const hr_axis *rows = &job->rows, *columns = &job->columns;
    if (job->how.method == HR_AREA) hr_area_means(job, channels, vector);
    else if (job->how.method != HR_LINEAR) hr_rows_first(job, channels, vector);
    else if (job->is_box || rows->before != rows->after || columns->before != columns->after)
        hr_bilinear(job, channels, vector);
    else for (int64_t y = 0; y < rows->after; y++) hr_widen_row(job, y, hr_out_row(job, y));
}

/* Any method but HR_NEAREST. Three channels, the usual number, get loops of their own. */
HR_INLINE void hr_blend(const hr_resizing *job, int vector) {
    if (job->channels == 3) hr_blend_sized(job, 3, vector);
    else hr_blend_sized(job, job->channels, vector);
}

static void hr_blend_portable(hr_resizing *job) { hr_blend(job, 0); }

#ifdef HR_X86
HR_VECTOR static void hr_blend_vector(hr_resizing *job) {
    hr_eight_pairs *table = (hr_eight_pairs *)(job->scratch + HR_BAND * job->pitch);
    job->plan = job->how.method == HR_LINEAR && hr_plan_pairs(job, table) ? table : NULL;
    hr_blend(job, 1);
}
#else
#define hr_blend_vector hr_blend_portable
#endif

#endif
