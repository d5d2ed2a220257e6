/* Convolves one image. Each sum runs over the filter's rows, columns and channels in turn, as in
   TensorFlow, whose full convolutions fuse each multiply and add and whose depthwise ones do not.

   The image is first copied into padded planes, one for each channel. In a plane's row the columns
   are dealt out by the stride, so that each tap reads neighbours for neighbouring results. */
#ifndef HEADRACE_CONVOLVING_H
#define HEADRACE_CONVOLVING_H

#include <math.h>

#include "cpu.h"

/* Results are made so many at a time, for which the planes need that much room at their end. */
#define HR_CONVOLVED_AT_ONCE 64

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

#define HR_DEFINE_ENTRY(name)                                                                      \
    static void name(int wide, const void *image, const void *filter, const hr_convolution *job,   \
                     void *planes, int64_t *offsets, void *out) {                                  \
        if (wide) hr_convolve_double(image, filter, job, planes, offsets, out);                    \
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
