/* Convolves one image. Each sum runs over the filter's rows, columns and channels in turn, as in
   TensorFlow, whose full convolutions fuse each multiply and add and whose depthwise ones do not.

   The image is first copied into padded planes, one for each channel. In a plane's row the columns
   are dealt out by the stride, so that each tap reads neighbours for neighbouring results.
   A blur, which weighs each channel alone, needs no planes: only the few rows that it reaches. */
#ifndef HEADRACE_CONVOLVING_H
#define HEADRACE_CONVOLVING_H

#include <math.h>

#include "cpu.h"

/* Results are made so many at a time, for which the planes need that much room at their end. */
#define HR_CONVOLVED_AT_ONCE 72
/* Weights for each channel are laid out this far, which 1, 2, 3 and 4 channels all divide. */
#define HR_WEIGHTS_IN_A_ROW 24

typedef struct {
    int64_t size, results, taps, stride, dilation, before;
} hr_window_axis;

typedef struct {
    hr_window_axis rows, columns;
    int64_t channels, group_channels, out_channels;
    int fused;
} hr_convolution;

/* The part of the padded axis that any window reaches. */
static inline int64_t hr_reach(const hr_window_axis *axis) {
    return (axis->results - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1;
}

static inline int64_t hr_dealt_span(const hr_window_axis *axis) {
    return (hr_reach(axis) + axis->stride - 1) / axis->stride;
}

#define real float
#define TYPED(name) name##_float
#define FUSED fmaf
#include "convolving_loops.h"

#define real double
#define TYPED(name) name##_double
#define FUSED fma
#include "convolving_loops.h"

static inline int hr_is_blur(const hr_convolution *job) {
    return !job->fused && job->group_channels == 1 && job->out_channels == job->channels &&
           HR_WEIGHTS_IN_A_ROW % job->channels == 0 && job->columns.stride == 1;
}

typedef float hr_eight __attribute__((vector_size(32), aligned(4), may_alias));

HR_INLINE void hr_blur_row(const float *rows, const int64_t *offsets, int64_t taps,
                           const float *weights, int64_t size, float *out) {
    enum { PARTS = HR_CONVOLVED_AT_ONCE / 8, KINDS = HR_WEIGHTS_IN_A_ROW / 8 };
    for (int64_t at = 0; at < size; at += HR_CONVOLVED_AT_ONCE) {
        hr_eight sums[PARTS] = {{0}}, last[PARTS];
        for (int64_t tap = 0; tap < taps; tap++) {
            const hr_eight *taken = (const hr_eight *)(rows + offsets[tap] + at);
            const hr_eight *weight = (const hr_eight *)weights + tap * KINDS;
            for (int k = 0; k < PARTS; k++) sums[k] += taken[k] * weight[k % KINDS];
        }
        int fits = size - at >= HR_CONVOLVED_AT_ONCE;
        for (int k = 0; k < PARTS; k++) (fits ? (hr_eight *)(out + at) : last)[k] = sums[k];
        if (!fits) memcpy(out + at, last, (size - at) * sizeof(float));
    }
}

/* `room` takes the weights, and then the padded rows of one window, each new one over the oldest. */
HR_INLINE void hr_blur(const float *image, const float *filter, const hr_convolution *job,
                       float *room, int64_t *offsets, float *out) {
    const hr_window_axis rows = job->rows, columns = job->columns;
    const int64_t channels = job->channels, taps = rows.taps * columns.taps;
    const int64_t pitch = hr_reach(&columns) * channels, span = (rows.taps - 1) * rows.dilation + 1;
    const int64_t size = columns.size * channels, before = columns.before * channels;
    const int64_t kept = pitch - before < size ? pitch - before : size;
    for (int64_t at = 0; at < taps * HR_WEIGHTS_IN_A_ROW; at++)
        room[at] = filter[at / HR_WEIGHTS_IN_A_ROW * channels + at % channels];
    float *held = room + taps * HR_WEIGHTS_IN_A_ROW;
    memset(held, 0, (span * pitch + HR_CONVOLVED_AT_ONCE) * sizeof(float));
    for (int64_t y = 0, next = 0; y < rows.results; y++, out += columns.results * channels) {
        for (; next < y * rows.stride + span && kept > 0; next++) {
            float *row = held + next % span * pitch + before;
            int64_t source = next - rows.before;
            if (source < 0 || source >= rows.size) memset(row, 0, kept * sizeof(float));
            else memcpy(row, image + source * size, kept * sizeof(float));
        }
        for (int64_t down = 0, tap = 0; down < rows.taps; down++) {
            int64_t start = (y * rows.stride + down * rows.dilation) % span * pitch;
            for (int64_t across = 0; across < columns.taps; across++)
                offsets[tap++] = start + across * columns.dilation * channels;
        }
        hr_blur_row(held, offsets, taps, room, columns.results * channels, out);
    }
}

#define HR_DEFINE_ENTRY(name)                                                                      \
    static void name(int wide, const void *image, const void *filter, const hr_convolution *job,   \
                     void *planes, int64_t *offsets, void *out) {                                  \
        if (wide) hr_convolve_double(image, filter, job, planes, offsets, out);                    \
        else if (hr_is_blur(job)) hr_blur(image, filter, job, planes, offsets, out);               \
        else hr_convolve_float(image, filter, job, planes, offsets, out);                          \
    }
HR_DEFINE_ENTRY(hr_convolve_portable)

#ifdef HR_X86
/* Every processor with AVX2 and BMI2 also has FMA. */
__attribute__((target("avx2,fma"))) HR_DEFINE_ENTRY(hr_convolve_vector)
#else
#define hr_convolve_vector hr_convolve_portable
#endif

#endif
